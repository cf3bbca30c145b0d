#include "paddle/tensor/shape.h"

#include <algorithm>

#include "paddle/base/error.h"

namespace refluid {

int64_t NumElements(std::span<const int64_t> shape) {
  // Far enough from the end of int64 that byte counts and their sums cannot overflow either.
  constexpr int64_t kLimit = int64_t{1} << 48;
  int64_t count = 1;
  bool empty = false;
  for (const int64_t size : shape) {
    if (size < 0) Fail("The shape [", Join(shape), "] has a negative size.");
    if (__builtin_mul_overflow(count, std::max<int64_t>(size, 1), &count) || count > kLimit) {
      Fail("The shape [", Join(shape), "] has too many elements: the most is 2^48.");
    }
    empty |= size == 0;
  }
  return empty ? 0 : count;
}

Shape StridesOf(const Shape& shape) {
  Shape strides(shape.size(), 1);
  for (size_t axis = shape.size(); axis-- > 1;) strides[axis - 1] = strides[axis] * shape[axis];
  return strides;
}

}  // namespace refluid
