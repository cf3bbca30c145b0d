#include "paddle/operators/add_op.h"

#include <algorithm>

#include "paddle/graph/graph.h"
#include "paddle/operators/lowered_body.h"
#include "paddle/operators/release.h"
#include "paddle/program/limits.h"

namespace refluid {
namespace {

class BuildTime : public LoweringContext {
  bool at_build_time() const override { return true; }
  LoweredBody LowerBody(int /*block*/, const Variables& /*given*/, const Names& /*wanted*/,
                        Value /*iteration*/) override {
    Fail("The attribute sub_block must be a block.");
  }
  Value RandomKey(const OpDesc& /*op*/) override {
    return Graph::Current().AddInput({DType::kInt64, {2}});
  }
};

void CheckAttributes(const OperatorSchema& schema, OpDesc& op) {
  for (const AttrSchema& attr : schema.attrs) {
    const auto given = op.attrs.find(attr.name);
    Require(given != op.attrs.end() || !attr.required, "The attribute ", attr.name, " is missing.");
    if (given != op.attrs.end()) {
      given->second = attr.Check(given->second);
    } else if (IsReadableByFluid(attr.default_value)) {
      op.attrs[attr.name] = attr.default_value;
    }
  }
}

bool HasKnownRank(const VarDesc& var) {
  const bool holds_tensors =
      var.kind == VarKind::kLodTensor || var.kind == VarKind::kSelectedRows ||
      var.kind == VarKind::kLodRankTable || var.kind == VarKind::kLodTensorArray;
  return IsText(var.dtype) || (holds_tensors && !var.shape.empty());
}

Content DeclaredContent(const VarDesc& var) {
  Require(var.lod_level <= kMaxLodLevels, var.name, " has ", var.lod_level,
          " levels of LoD, but may have at most ", kMaxLodLevels, ".");
  if (var.kind == VarKind::kLodTensorArray) {
    Content array = DeclaredArray(var);
    if (array.elements) array.elements->is_guess = false;
    return array;
  }
  Graph& graph = Graph::Current();
  const auto unknown = [&] { return graph.sizes.NewSymbol(); };
  if (IsText(var.dtype)) {
    const Value bytes = graph.AddInput({var.dtype, {unknown()}});
    if (var.dtype == DType::kVocabulary) return {bytes};
    const Dim count = var.shape.empty() || var.shape[0] < 0 ? unknown() : var.shape[0];
    return {bytes, {graph.AddInput({DType::kInt64, {count + 1}})}};
  }
  Dims shape;
  for (const int64_t size : var.shape) shape.push_back(size < 0 ? unknown() : size);
  Content content;
  if (var.kind == VarKind::kSelectedRows) {
    content.height = std::exchange(shape[0], unknown());
    content.rows = graph.AddInput({DType::kInt64, {shape[0]}});
  }
  if (var.kind == VarKind::kLodRankTable) content.height = unknown();
  content.tensor = graph.AddInput({var.dtype, shape});
  while (std::ssize(content.lod) < var.lod_level) {
    content.lod.push_back(graph.AddInput({DType::kInt64, {unknown()}}));
  }
  return content;
}

void Declare(const Content& content, VarDesc& var) {
  std::optional<Pattern> pattern = PatternOf(content);
  if (!pattern || IsText(pattern->dtype)) return;  // The shape of text is not that of its bytes.
  if (content.rows) pattern->shape[0] = content.height;
  if (var.kind != VarKind::kLodRankTable) {
    var.kind = content.is_array() ? VarKind::kLodTensorArray
               : content.rows     ? VarKind::kSelectedRows
                                  : VarKind::kLodTensor;
  }
  var.dtype = pattern->dtype;
  var.lod_level = static_cast<int>(pattern->lod_levels);
  var.shape.clear();
  for (const auto& size : pattern->shape) {
    var.shape.push_back(size ? size->hint().value_or(-1) : -1);
  }
}

// Lowers the op into a graph of its own, and reads the types off the result.
void InferOutputs(Program& program, int block, const OpDesc& op) {
  const auto var = [&](const std::string& name) -> VarDesc& {
    return *program.FindVar(block, name);
  };
  if (!op.SubBlocks().empty() || !std::ranges::all_of(AllNames(op.inputs), HasKnownRank, var)) {
    return;
  }

  Graph graph;
  const Graph::Building building(graph);
  BuildTime context;
  const auto read = [&](const std::string& name) { return DeclaredContent(var(name)); };
  const LoweredOp lowered = LowerForwardOp(op, read, read, context);
  for (const auto& [slot, contents] : lowered.outputs) {
    const Names& names = NamesIn(op.outputs, slot);
    for (size_t i = 0; i < names.size(); ++i) {
      if (names[i] != kEmptyName) Declare(contents[i], var(names[i]));
    }
  }
}

}  // namespace

const std::shared_ptr<OpDesc>& AddOp(Program& program, int block, size_t index, OpDesc op) {
  const auto [schema, order] = ResolveOperator(op.type);
  try {
    Require(index <= program.block(block).ops.size(), "There is no position ", index, ".");
    for (const Slots* slots : {&op.inputs, &op.outputs}) {
      for (const std::string& name : AllNames(*slots)) {
        Require(program.FindVar(block, name) != nullptr, "The variable '", name,
                "' is not in this program. Was it made under another program_guard?");
      }
    }
    if (order == 0) CheckAttributes(*schema, op);
  } catch (Error& error) {
    error.AddContext(op.type);
    if (!op.location.empty()) error.AddContext("created at " + op.location);
    throw;
  }
  if (order == 0) InferOutputs(program, block, op);
  KeepFluidRules(program, op);
  return program.InsertOp(block, index, std::move(op));
}

}  // namespace refluid
