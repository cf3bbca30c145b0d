#include "paddle/operators/lower_block.h"

#include <algorithm>
#include <set>

#include "paddle/graph/graph.h"
#include "paddle/operators/grad_pairing.h"

namespace refluid {
namespace {

bool IsPersistable(const Program& program, const std::string& name) {
  const VarDesc* var = program.FindVar(0, name);
  return var != nullptr && var->persistable;
}

// Feed and fetch ops only record a saved model's interface; the caller names what it exchanges.
bool ExchangesWithCaller(const Program& program, const OpDesc& op) {
  const auto any_of_kind = [&](const Slots& slots, VarKind kind) {
    return std::ranges::any_of(AllNames(slots), [&](const std::string& name) {
      const VarDesc* var = program.FindVar(0, name);
      return var != nullptr && var->kind == kind;
    });
  };
  return any_of_kind(op.inputs, VarKind::kFeedMinibatch) ||
         any_of_kind(op.outputs, VarKind::kFetchList);
}

// A grad op takes the forward values from its forward op, whatever their variables hold by now.
Names VariablesRead(const OpDesc& op, const OpDesc* forward) {
  if (forward == nullptr) return AllNames(op.inputs);
  Slots gradients;
  for (const auto& [slot, names] : forward->outputs) {
    gradients[slot] = NamesIn(op.inputs, GradName(slot));
  }
  return AllNames(gradients);
}

class BlockLowerer : public LoweringContext {
 public:
  BlockLowerer(const Program& program, ReadVariable read) : program_(program), read_(read) {}

  LoweredBlock Lower(const BlockSlice& slice, bool check_nan_inf) {
    const auto read = [&](const std::string& name) { return Read(name); };
    std::map<int, LoweredOp> lowered;
    for (const int index : slice.ops) {
      const OpDesc& op = *program_.block(0).ops[index];
      const int forward = slice.forward[index];
      Require(forward != kNoForwardOp || ResolveOperator(op.type).second == 0, "The op ", op.type,
              " has no forward op before it in the program.");
      lowered[index] = forward == kNoForwardOp ? LowerForwardOp(op, read, *this)
                                               : LowerGradOp(op, lowered.at(forward), read, *this);
      WriteOutputs(lowered[index], check_nan_inf);
    }
    for (const std::string& name : slice.fetches) result_.fetches.push_back(Read(name));
    AdvanceRandomState();
    return std::move(result_);
  }

  // A seeded program gives the same initial parameters on every run, and they restart the count, so
  // that what follows repeats as well.
  Value RandomKey(const OpDesc& op) override {
    const Value state = Read(kRandomState).tensor;
    if (program_.random_seed() == 0) return state;
    const Value seed = Literal(std::vector{program_.random_seed()}, {1}, DType::kInt64);
    const bool initializes = std::ranges::any_of(AllNames(op.outputs), [&](const auto& name) {
      const VarDesc* var = program_.FindVar(0, name);
      return var != nullptr && var->is_parameter;
    });
    restarts_count_ |= initializes;
    return initializes ? seed : Concat({seed, Slice(state, 0, 1, 1)}, 0);
  }

 private:
  Content Read(const std::string& name) {
    const auto found = contents_.find(name);
    return found != contents_.end() ? found->second : contents_[name] = read_(name);
  }

  void WriteOutputs(const LoweredOp& lowered, bool check_nan_inf) {
    for (const auto& [slot, names] : lowered.op->outputs) {
      const auto computed = lowered.outputs.find(slot);
      if (computed == lowered.outputs.end()) continue;
      for (size_t i = 0; i < names.size(); ++i) {
        if (names[i] == kEmptyName) continue;
        const Content& content = contents_[names[i]] = computed->second.at(i);
        if (IsPersistable(program_, names[i])) result_.writes[names[i]] = content;
        if (check_nan_inf && IsFloating(content.tensor.dtype())) {
          CheckElements(IsFinite(content.tensor), content.tensor,
                        Text("The output ", slot, '=', names[i], " holds {value} in row {row}."));
        }
      }
    }
  }

  void AdvanceRandomState() {
    if (!contents_.contains(kRandomState)) return;
    const Value state = contents_[kRandomState].tensor;
    const auto pair = [](int64_t seed, int64_t count) {
      return Literal(std::vector{seed, count}, {2}, DType::kInt64);
    };
    result_.writes[kRandomState] = {restarts_count_ ? state * pair(1, 0) : state + pair(0, 1)};
  }

  const Program& program_;
  const ReadVariable read_;
  std::map<std::string, Content> contents_;
  LoweredBlock result_;
  bool restarts_count_ = false;
};

}  // namespace

BlockSlice SliceBlock(const Program& program, const Names& fetches) {
  const auto& ops = program.block(0).ops;
  BlockSlice slice{.fetches = fetches, .forward = PairGradOps(program.block(0))};
  std::set<std::string> needed(fetches.begin(), fetches.end());
  std::vector<bool> differentiated(ops.size());
  for (int index = static_cast<int>(ops.size()) - 1; index >= 0; --index) {
    const OpDesc& op = *ops[index];
    if (ExchangesWithCaller(program, op)) continue;
    const Names outputs = AllNames(op.outputs);
    // An op without outputs is there for its effect, and one that we lack may have any.
    bool live = differentiated[index] || outputs.empty() ||
                (FindOperator(op.type) == nullptr && slice.forward[index] == kNoForwardOp);
    for (const std::string& name : outputs) {
      live |= needed.erase(name) > 0 || IsPersistable(program, name);
    }
    if (!live) continue;
    ResolveOperator(op.type);
    slice.ops.push_back(index);
    const int forward = slice.forward[index];
    if (forward != kNoForwardOp) differentiated[forward] = true;
    for (std::string& name :
         VariablesRead(op, forward == kNoForwardOp ? nullptr : ops[forward].get())) {
      needed.insert(std::move(name));
    }
  }
  std::ranges::reverse(slice.ops);
  slice.reads.assign(needed.begin(), needed.end());
  return slice;
}

LoweredBlock LowerBlock(const Program& program, const BlockSlice& slice, ReadVariable read,
                        bool check_nan_inf) {
  return BlockLowerer(program, read).Lower(slice, check_nan_inf);
}

}  // namespace refluid
