#include "paddle/operators/lower_op.h"

#include <algorithm>

#include "paddle/graph/differentiate.h"
#include "paddle/graph/graph.h"
#include "paddle/program/limits.h"

namespace refluid {
namespace {

void CheckLimits(std::string_view what, const Content& content) {
  if (!content.tensor) return;
  Require(content.tensor.rank() <= kMaxRank, what, " has rank ", content.tensor.rank(),
          ", but may have at most ", kMaxRank, ".");
  Require(content.lod.size() <= kMaxLodLevels, what, " has ", content.lod.size(),
          " levels of LoD, but may have at most ", kMaxLodLevels, ".");
}

// Each use of a variable gets a value of its own, which is where this op's gradient ends.
std::vector<Content> ReadSlot(const std::string& slot, const Names& names, ReadVariable read,
                              Origin& origin) {
  std::vector<Content> contents;
  for (const std::string& name : names) {
    if (name == kEmptyName) {
      contents.emplace_back();
      continue;
    }
    Content& content = contents.emplace_back(read(name));
    if (!content.tensor) continue;
    CheckLimits(name, content);
    content.tensor = StopGradient(content.tensor);
    origin.operands.push_back(
        {Text(slot, '=', name), {content.tensor.dtype(), content.tensor.shape()}});
  }
  return contents;
}

// Runs `lower` under a new origin, which it fills in and which any error names.
LoweredOp WithOrigin(const OpDesc& op, FunctionRef<void(LoweredOp&, Origin&)> lower) {
  Graph& graph = Graph::Current();
  graph.set_origin(static_cast<int>(graph.origins.size()));
  Origin& origin = graph.origins.emplace_back(
      Origin{.op_type = op.type, .location = op.location, .place = op.place});
  LoweredOp lowered{&op};
  try {
    lower(lowered, origin);
  } catch (Error& error) {
    graph.Blame(graph.origin(), error);
    throw;
  }
  return lowered;
}

void CheckSlots(const OperatorSchema& schema, const OpDesc& op) {
  for (const auto& [slot, names] : op.inputs) {
    Require(names.empty() || schema.FindInput(slot) != nullptr, "The operator has no input ", slot,
            ".");
    Require(std::ranges::count(names, kEmptyName) == 0, "The input ", slot, " has an empty entry.");
  }
  for (const SlotSchema& slot : schema.inputs) {
    Require((slot.flags & kOptional) != 0 || !NamesIn(op.inputs, slot.name).empty(), "The input ",
            slot.name, " is missing.");
  }
}

// An op with a block only hands its inputs on to the ops in there.
void RefuseText(const OperatorSchema& schema, const LoweredOp& lowered) {
  for (const SlotSchema& slot : schema.inputs) {
    for (const Content& input : lowered.inputs.at(slot.name)) {
      if (!input.tensor || !IsText(input.tensor.dtype())) continue;
      Require<ErrorKind::kType>((slot.flags & kText) != 0 || !lowered.op->SubBlocks().empty(),
                                "The input ", slot.name, " takes numbers, not a ",
                                input.tensor.dtype(), ". Get ids from layers.faster_tokenizer.");
    }
  }
}

void CheckOutputs(const OpDesc& op, const SlotContents& outputs) {
  for (const auto& [slot, contents] : outputs) {
    const size_t count = NamesIn(op.outputs, slot).size();
    Require(count == 0 || count == contents.size(), "The output ", slot, " has ", count,
            " variables for ", contents.size(), " results.");
    for (const Content& content : contents) CheckLimits(slot, content);
  }
}

void ShareLod(const OperatorSchema& schema, LoweredOp& lowered) {
  for (const auto& [from, to] : schema.shared_lod) {
    const auto sources = lowered.inputs.find(from);
    if (sources == lowered.inputs.end() || sources->second.empty()) continue;
    const Content& source = sources->second[0];
    for (Content& output : lowered.outputs[to]) {
      if (source.lod.empty() || !output.lod.empty() || output.rows) continue;
      if (Decide(output.tensor.dim(0) == source.tensor.dim(0)).value_or(true)) {
        output.lod = source.lod;
      }
    }
  }
}

// The gradient of each input of `forward`, under the input's own slot name.
SlotContents DeriveGradients(const LoweredOp& forward, const SlotContents& given) {
  Gradients seeds;
  for (const auto& [slot, outputs] : forward.outputs) {
    const auto found = given.find(GradName(slot));
    for (size_t i = 0; found != given.end() && i < found->second.size(); ++i) {
      const Content& gradient = found->second[i];
      if (gradient.tensor) Accumulate(seeds, outputs[i].Dense(), gradient.Dense());
    }
  }
  std::set<Value> sources;
  for (const auto& [slot, inputs] : forward.inputs) {
    for (const Content& input : inputs) sources.insert(input.tensor);
  }
  Gradients gradients = Differentiate(std::move(seeds), sources);

  SlotContents result;
  for (const auto& [slot, inputs] : forward.inputs) {
    for (const Content& input : inputs) {
      Value gradient = gradients[input.tensor];
      // Each entry of a repeated row has that row's whole gradient, so they must not add up.
      if (gradient && input.rows) {
        gradient = ScatterRows(FullLike(input.Dense(), 0), input.rows, gradient);
      }
      result[slot].push_back({gradient});
    }
  }
  return result;
}

void CheckGivenGradients(const std::vector<Content>& gradients,
                         const std::vector<Content>& outputs) {
  Require(gradients.size() <= outputs.size(), "There are more gradients than outputs.");
  for (size_t i = 0; i < gradients.size(); ++i) {
    if (!gradients[i].tensor) continue;
    const Value gradient = gradients[i].Dense();
    const Value output = outputs[i].Dense();
    RequireSameDType(gradient, output);
    Require(SameShape(gradient.shape(), output.shape()), "The gradient of a ", output,
            " must have its shape, not ", gradient.shape(), ".");
  }
}

}  // namespace

LoweredOp LowerForwardOp(const OpDesc& op, ReadVariable read, ReadVariable read_if_set,
                         LoweringContext& context) {
  return WithOrigin(op, [&](LoweredOp& lowered, Origin& origin) {
    const OperatorSchema& schema = *ResolveOperator(op.type).first;
    for (const SlotSchema& slot : schema.inputs) {
      lowered.inputs[slot.name] =
          ReadSlot(slot.name, NamesIn(op.inputs, slot.name),
                   (slot.flags & kMayBeUnset) != 0 ? read_if_set : read, origin);
    }

    CheckSlots(schema, op);
    RefuseText(schema, lowered);
    for (const SlotSchema& slot : schema.outputs) {
      if ((slot.flags & kUpdated) == 0) continue;
      lowered.inputs[slot.name] =
          ReadSlot(slot.name, NamesIn(op.outputs, slot.name), read_if_set, origin);
    }
    Lowering lowering(schema, op, lowered.inputs, context);
    schema.lower(lowering);
    lowered.outputs = lowering.TakeOutputs();
    lowered.kept = std::move(lowering.kept);
    CheckOutputs(op, lowered.outputs);
    ShareLod(schema, lowered);
  });
}

LoweredOp LowerGradOp(const OpDesc& op, const LoweredOp& forward, ReadVariable read,
                      LoweringContext& context) {
  return WithOrigin(op, [&](LoweredOp& lowered, Origin& origin) {
    Require<ErrorKind::kUnimplemented>(op.SubBlocks().empty(),
                                       "This gradient of control flow was made by Paddle. Load the "
                                       "forward program, and minimize again.");
    SlotContents given;
    for (const auto& [slot, outputs] : forward.outputs) {
      const std::string name = GradName(slot);
      given[name] = ReadSlot(name, NamesIn(op.inputs, name), read, origin);
      CheckGivenGradients(given[name], outputs);
    }

    const auto [schema, order] = ResolveOperator(op.type);
    GradientLowering lowering(Lowering(*schema, *forward.op, forward.inputs, context), op,
                              forward.outputs, given,
                              [&] { return DeriveGradients(forward, given); });
    lowering.kept = forward.kept;
    Require<ErrorKind::kUnimplemented>(order == 1 || schema->FindAttr("sub_block") == nullptr,
                                       "Control flow has no second derivatives.");
    if (order == 1 && schema->gradient) {
      schema->gradient(lowering);
    } else {
      lowering.Derive();
    }

    SlotContents gradients = lowering.TakeOutputs();
    for (const auto& [slot, inputs] : forward.inputs) {
      if (NamesIn(op.outputs, GradName(slot)).empty()) continue;
      std::vector<Content>& outputs = lowered.outputs[GradName(slot)] = std::move(gradients[slot]);
      outputs.resize(inputs.size());
      for (size_t i = 0; i < inputs.size(); ++i) {
        if (!outputs[i].tensor && inputs[i].tensor) outputs[i] = {FullLike(inputs[i].Dense(), 0)};
        if (!outputs[i].rows) outputs[i].lod = inputs[i].lod;
      }
    }
    CheckOutputs(op, lowered.outputs);
    lowered.inputs = forward.inputs;
    lowered.inputs.merge(given);
  });
}

}  // namespace refluid
