#pragma once

#include <optional>

#include "paddle/graph/graph.h"

// For passes that look for layers in the graph as it was lowered, across operators' boundaries.

namespace refluid {

// The number that `value` is, if it is a floating constant of rank 0.
std::optional<double> AsNumber(Value value);

// Walks from a value towards its sources. Each Skip steps over what it names, if that comes next.
class Chain {
 public:
  explicit Chain(Value end);

  Value value() const { return value_; }
  Node& node() const { return *value_.node(); }
  void Follow(int input);

  // Returns the product of the constant factors.
  double SkipFactors();

  // where(keep, x, 0), with `keep` of x's shape. Returns `keep`, or none.
  Value SkipMask();

  // Whether each node on the way was differentiated for the gradient that the one before it gave,
  // and for no other.
  bool HasOneGradient() const;

 private:
  struct Link {
    Node* node;
    int input;
  };

  Value value_;
  std::vector<Link> links_;
};

// Whether the node was differentiated in its own graph. In a loop it is not, since the gradient
// has a body of its own.
bool HasGradientHere(const Node& node);

// Makes everything that reads `value`, the only output of its node, read `replacement`.
void Redirect(Value value, Value replacement);

// The same for a gradient that `derivation` gave, unless that took no work.
void RedirectGradient(const Derivation& derivation, int input, Value replacement);

}  // namespace refluid
