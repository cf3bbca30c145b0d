#pragma once

#include <compare>
#include <iosfwd>
#include <vector>

#include "paddle/graph/dim.h"
#include "paddle/tensor/dtype.h"

namespace refluid {

struct Node;

// One output of a node: a tensor that is computed once and never changes. It may have rank 0.
// A default-made Value stands for "none".
class Value {
 public:
  Value() = default;
  Value(Node* node, int index) : node_(node), index_(index) {}

  explicit operator bool() const { return node_ != nullptr; }
  Node* node() const { return node_; }
  int index() const { return index_; }

  DType dtype() const;
  const Dims& shape() const;
  int rank() const { return static_cast<int>(shape().size()); }
  Dim dim(int64_t axis) const { return shape()[Axis(axis)]; }
  Dim size() const { return Product(shape()); }

  // `axis` counted from the front; a negative one counts from the back. Throws if out of range.
  int Axis(int64_t axis) const;

  // Identity, for use as a key. Equal() and Less() compare elements.
  auto operator<=>(const Value&) const = default;

 private:
  Node* node_ = nullptr;
  int index_ = 0;
};

using Values = std::vector<Value>;

// Prints the type: "float32[64, 10]".
std::ostream& operator<<(std::ostream& out, Value value);

// `axis` in [0, rank), a negative one counting from the back. Throws if out of range.
int NormalizeAxis(int64_t axis, int rank);

// Throw a type error that names `what`.
void RequireFloating(Value value, std::string_view what);
void RequireInteger(Value value, std::string_view what);
void RequireSameDType(Value a, Value b);

}  // namespace refluid
