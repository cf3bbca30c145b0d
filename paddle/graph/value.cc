#include "paddle/graph/value.h"

#include "paddle/graph/graph.h"

namespace refluid {

DType Value::dtype() const { return node_->outputs[index_].dtype; }

const Dims& Value::shape() const { return node_->outputs[index_].shape; }

int Value::Axis(int64_t axis) const { return NormalizeAxis(axis, rank()); }

std::ostream& operator<<(std::ostream& out, Value value) {
  return out << value.dtype() << value.shape();
}

int NormalizeAxis(int64_t axis, int rank) {
  Require(-rank <= axis && axis < rank, "axis ", axis, " is outside [", -rank, ", ", rank, ").");
  return static_cast<int>(axis < 0 ? axis + rank : axis);
}

void RequireFloating(Value value, std::string_view what) {
  Require<ErrorKind::kType>(IsFloating(value.dtype()), what, " must have a floating type, not ",
                            value.dtype(), ". Use fluid.layers.cast.");
}

void RequireInteger(Value value, std::string_view what) {
  Require<ErrorKind::kType>(IsInteger(value.dtype()), what, " must have an integer type, not ",
                            value.dtype(), ". Use fluid.layers.cast.");
}

void RequireSameDType(Value a, Value b) {
  Require<ErrorKind::kType>(a.dtype() == b.dtype(), "The operands must have one type, not ",
                            a.dtype(), " and ", b.dtype(), ". Use fluid.layers.cast.");
}

}  // namespace refluid
