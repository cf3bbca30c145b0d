#pragma once

#include <optional>
#include <set>
#include <vector>

#include "paddle/backends/cpu/fold_constants.h"
#include "paddle/backends/cpu/vector/layer_routines.h"
#include "paddle/passes/uses.h"

namespace refluid::cpu {

// The element-wise work after a product that its kernel can do: first steps with one number for
// each channel, as a bias or a batch norm has, then a residual sum, then an activation.
struct Sequel {
  std::vector<Use> channel_steps;  // The numbers, in a sum, difference, product or quotient.
  Use addend;
  Activation activation;
  Value result;
};

// Finds the sequels of a graph's products, and gives no node to two of them.
class SequelFinder {
 public:
  SequelFinder(const Graph& graph, ConstantValues& constants);

  // The channels are the last axis. If the weights are constant, they stay so.
  Sequel Take(Value product, bool constant_weights, bool may_add);

  // A sequel of one step that adds a number to each channel, or else of none.
  Sequel TakeBias(Value product);

 private:
  // A clipped linear function of a value.
  struct Ramp;

  // The only use of `value` behind any views that keep the channels, if that is a free Map which
  // does not broadcast it.
  Use NextMap(Value value) const;
  std::optional<float> Number(Value value) const;
  bool IsChannelStep(Use operand, bool must_be_constant) const;
  bool Extend(Ramp& ramp, Use use) const;
  void TakeClip(Sequel& sequel) const;
  void TakeGate(Sequel& sequel) const;

  ConstantValues& constants_;
  Uses uses_;
  std::set<const Node*> taken_sums_;
};

}  // namespace refluid::cpu
