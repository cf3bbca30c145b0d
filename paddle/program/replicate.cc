#include "paddle/program/replicate.h"

#include <algorithm>
#include <map>
#include <utility>

#include "paddle/base/error.h"
#include "paddle/base/function_ref.h"

namespace refluid {
namespace {

using NameSet = std::set<std::string>;

bool IsShared(const OpDesc& op) { return (op.role() & (kOptimizeRole | kLrSchedRole)) != 0; }

bool ReadsAny(const OpDesc& op, const NameSet& names) {
  return std::ranges::any_of(AllNames(op.inputs),
                             [&](const auto& name) { return names.contains(name); });
}

void AddOutputs(const OpDesc& op, NameSet& names) {
  for (std::string& name : AllNames(op.outputs)) names.insert(std::move(name));
}

// Visits `op` and the ops of its blocks, at any depth.
void Visit(const Program& program, const OpDesc& op, FunctionRef<void(const OpDesc&)> visit) {
  visit(op);
  for (const int block : op.SubBlocks()) {
    for (const auto& inner : program.block(block).ops) Visit(program, *inner, visit);
  }
}

// With these ops no weights give the single place's result, so Fluid's equal ones stay.
bool DependsOnSplit(const Program& program) {
  bool depends = false;
  for (const auto& outer : program.block(0).ops) {
    Visit(program, *outer,
          [&](const OpDesc& op) { depends |= op.type == "batch_norm" || op.type == "dropout"; });
  }
  return depends;
}

// The grad ops of the means that a loss is a weighted sum of.
std::set<const OpDesc*> MeanGradOps(const Program& program) {
  static const NameSet kLinear = {"assign_grad",          "cast_grad",       "elementwise_add_grad",
                                  "elementwise_sub_grad", "reduce_sum_grad", "reshape2_grad",
                                  "scale_grad",           "sum_grad"};
  std::set<const OpDesc*> found;
  NameSet constant_gradients;
  for (const auto& op : program.block(0).ops) {
    const bool reached = ReadsAny(*op, constant_gradients);
    if (op->is_loss_seed() || (reached && kLinear.contains(op->type))) {
      AddOutputs(*op, constant_gradients);
    } else if (reached && (op->type == "mean_grad" || op->type == "reduce_mean_grad")) {
      const VarDesc* mean = program.FindVar(0, NamesIn(op->inputs, GradName("Out")).at(0));
      const bool keeps_batch = mean == nullptr || std::ranges::count(mean->shape, -1) > 0;
      if (!keeps_batch) found.insert(op.get());
    }
  }
  return found;
}

// The second of each (parameter, gradient) pair that `append_backward` has marked the op with.
Names FinishedGradients(const OpDesc& op) {
  const auto marks = op.attrs.find("op_role_var");
  if (marks == op.attrs.end() || (op.role() & kBackwardRole) == 0) return {};
  const auto* pairs = std::get_if<Names>(&marks->second);
  Names gradients;
  for (size_t i = 1; pairs != nullptr && i < pairs->size(); i += 2) {
    gradients.push_back((*pairs)[i]);
  }
  return gradients;
}

class Replicator {
 public:
  Replicator(const Program& source, int place_count, const Names& fed)
      : source_(source),
        program_(source),
        place_count_(place_count),
        per_place_(fed.begin(), fed.end()) {
    program_.Edit(0).ops.clear();
    for (int place = 1; place < place_count_; ++place) DeclareCopies(0, 0, place);
  }

  Replicas Build(GradientScale scale) {
    const bool shares = scale == GradientScale::kShare;
    std::set<const OpDesc*> means;
    if (shares && !DependsOnSplit(source_)) means = MeanGradOps(source_);
    for (const auto& op : source_.block(0).ops) {
      if (IsShared(*op)) {
        AppendShared(*op);
      } else if (op->is_loss_seed() && scale == GradientScale::kFed) {
        AddOutputs(*op, per_place_);
      } else {
        AppendInEachPlace(means.contains(op.get()) ? WeighedByTerms(*op) : *op);
        if (op->is_loss_seed() && shares) DivideAmongPlaces(AllNames(op->outputs).at(0));
        for (const std::string& gradient : FinishedGradients(*op)) {
          SumOverPlaces(gradient, gradient);
        }
      }
    }
    return {std::move(program_), std::move(per_place_)};
  }

 private:
  void AppendShared(const OpDesc& op) {
    for (const std::string& name : AllNames(op.inputs)) {
      Require<ErrorKind::kUnimplemented>(
          place_count_ == 1 || !partial_gradients_.contains(name), "The update op ", op.type,
          " reads '", name, "', which comes from one place's gradient. Only the gradients from ",
          "minimize or append_backward are summed over places.");
    }
    program_.AppendOp(0, op);
    Visit(source_, op, [&](const OpDesc& inner) {
      for (const std::string& name : AllNames(inner.outputs)) MarkShared(name);
    });
  }

  void AppendInEachPlace(const OpDesc& op) {
    if (!op.SubBlocks().empty()) SeparateBlockOutputs(op);
    // Place 0 goes last, since it may overwrite a shared variable that the others read.
    for (int place = 1; place < place_count_; ++place) AppendCopy(op, 0, place);
    program_.AppendOp(0, op);
    AddOutputs(op, per_place_);
    if ((op.role() & kBackwardRole) != 0 || ReadsAny(op, partial_gradients_)) {
      AddOutputs(op, partial_gradients_);
    }
  }

  // A block may read a variable before it writes it, or not run, so each place starts with a copy.
  void SeparateBlockOutputs(const OpDesc& outer) {
    Visit(source_, outer, [&](const OpDesc& op) {
      Require<ErrorKind::kUnimplemented>(
          place_count_ == 1 || !op.outputs.contains("ParamOut"),
          "An optimizer inside a loop or a branch runs on one place only, not ", place_count_, ".");
      for (const std::string& name : AllNames(op.outputs)) {
        const VarDesc* var = source_.FindVar(0, name);
        const bool has_value = shared_.contains(name) || (var != nullptr && var->persistable);
        if (!per_place_.insert(name).second || !has_value) continue;
        for (int place = 1; place < place_count_; ++place) {
          program_.AppendOp(0, Op("assign", {{"X", {name}}}, NameInPlace(name, place)));
        }
      }
    });
  }

  void AppendCopy(const OpDesc& op, int block, int place) {
    const auto rename = [&](Names& names, bool written) {
      for (std::string& name : names) {
        if (written ? name != kEmptyName : per_place_.contains(name)) {
          name = NameInPlace(name, place);
        }
      }
    };
    OpDesc copy = op;
    copy.place = place;
    for (auto& [slot, names] : copy.inputs) rename(names, false);
    for (auto& [slot, names] : copy.outputs) rename(names, true);
    for (auto& [name, value] : copy.attrs) {
      if (auto* names = std::get_if<Names>(&value)) rename(*names, false);
      if (auto* inner = std::get_if<BlockIndex>(&value)) {
        inner->index = BlockInPlace(inner->index, place);
      }
      if (auto* list = std::get_if<std::vector<BlockIndex>>(&value)) {
        for (BlockIndex& inner : *list) inner.index = BlockInPlace(inner.index, place);
      }
    }
    // An id of its own gives the copy its own random numbers.
    copy.id = -1;
    const auto forward = op_ids_.find({op.forward_id, place});
    if (op.forward_id >= 0 && forward != op_ids_.end()) copy.forward_id = forward->second;
    const int32_t id = program_.AppendOp(block, std::move(copy))->id;
    op_ids_[{op.id, place}] = id;
  }

  int BlockInPlace(int index, int place) {
    if (index <= 0) return index;
    if (blocks_.contains({index, place})) return blocks_.at({index, place});
    const Block& block = source_.block(index);
    const int copy = program_.AppendBlock(BlockInPlace(block.parent, place));
    blocks_[{index, place}] = copy;
    const int forward = BlockInPlace(block.forward_block, place);
    program_.Edit(copy).forward_block = forward;
    for (const auto& [name, var] : block.vars) *program_.DeclareVar(copy, name) = *var;
    DeclareCopies(index, copy, place);
    for (const auto& op : block.ops) AppendCopy(*op, copy, place);
    return copy;
  }

  void DeclareCopies(int from, int to, int place) {
    for (const auto& [name, var] : source_.block(from).vars) {
      VarDesc& copy = *program_.DeclareVar(to, NameInPlace(name, place)) = *var;
      copy.name = NameInPlace(name, place);
      copy.persistable = copy.is_parameter = false;
    }
  }

  void DivideAmongPlaces(const std::string& seed) {
    // Dividing is exact in float64 too, where a float attribute of 1/3 is not.
    const std::string count = seed + "@PLACES";
    AppendInEachPlace(
        Op("fill_any_like", {{"X", {seed}}}, count, {{"value", static_cast<float>(place_count_)}}));
    AppendInEachPlace(Op("elementwise_div", {{"X", {seed}}, {"Y", {count}}}, seed));
  }

  // A mean's grad op, with its gradient times this place's count of terms over the average count.
  OpDesc WeighedByTerms(OpDesc op) {
    std::string& gradient = op.inputs.at(GradName("Out")).at(0);
    const auto dtype = static_cast<int32_t>(source_.FindVar(0, gradient)->dtype);
    const std::string terms = gradient + "@TERMS";
    const std::string total = gradient + "@TOTAL";
    const std::string weighed = gradient + "@WEIGHED";
    AppendInEachPlace(Op("size", {{"Input", NamesIn(op.inputs, "X")}}, terms));
    AppendInEachPlace(Op("cast", {{"X", {terms}}}, terms, {{"out_dtype", dtype}}));
    SumOverPlaces(terms, total);
    AppendInEachPlace(
        Op("scale", {{"X", {terms}}}, terms, {{"scale", static_cast<float>(place_count_)}}));
    AppendInEachPlace(Op("elementwise_div", {{"X", {terms}}, {"Y", {total}}}, terms));
    AppendInEachPlace(Op("elementwise_mul", {{"X", {gradient}}, {"Y", {terms}}}, weighed));
    gradient = weighed;
    return op;
  }

  void SumOverPlaces(const std::string& name, const std::string& total) {
    if (!per_place_.contains(name)) return;
    Names parts;
    for (int place = 0; place < place_count_; ++place) parts.push_back(NameInPlace(name, place));
    program_.AppendOp(0, Op("sum", {{"X", parts}}, total));
    MarkShared(total);
  }

  void MarkShared(const std::string& name) {
    shared_.insert(name);
    per_place_.erase(name);
    partial_gradients_.erase(name);
  }

  OpDesc Op(std::string type, Slots inputs, const std::string& out, Attributes attrs = {}) {
    program_.DeclareVar(0, out);
    return {std::move(type), std::move(inputs), {{"Out", {out}}}, std::move(attrs)};
  }

  const Program& source_;
  Program program_;
  const int place_count_;

  // Variables by their value at this point of the program.
  NameSet per_place_;
  NameSet shared_;
  NameSet partial_gradients_;

  // Copies, by their original and their place.
  std::map<std::pair<int32_t, int>, int32_t> op_ids_;
  std::map<std::pair<int, int>, int> blocks_;
};

}  // namespace

// A prefix, so that the gradient of a copy is still named by adding kGradSuffix.
std::string NameInPlace(const std::string& name, int place) {
  return place == 0 ? name : Text("@PLACE", place, '/', name);
}

Replicas Replicate(const Program& program, int place_count, const Names& fed, GradientScale scale) {
  Require(place_count > 0, "A program needs at least one place, not ", place_count, ".");
  return Replicator(program, place_count, fed).Build(scale);
}

}  // namespace refluid
