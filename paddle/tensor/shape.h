#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace refluid {

// Sizes, outermost first. Data is always row-major and contiguous.
using Shape = std::vector<int64_t>;

// Throws for a negative size, or a count beyond what any machine holds.
int64_t NumElements(std::span<const int64_t> shape);

// The distance in elements between neighbours along each axis.
Shape StridesOf(const Shape& shape);

inline int64_t CeilDiv(int64_t a, int64_t b) { return (a + b - 1) / b; }
inline int64_t RoundUp(int64_t a, int64_t multiple) { return CeilDiv(a, multiple) * multiple; }

}  // namespace refluid
