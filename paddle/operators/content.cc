#include "paddle/operators/content.h"

#include <algorithm>

#include "paddle/graph/builder/arrays.h"
#include "paddle/graph/builder/creation.h"
#include "paddle/program/program.h"

namespace refluid {

Value Content::LodLevel(size_t level) const {
  if (level < lod.size()) return lod[level];
  return is_array() ? EmptyArray() : Full({0}, 0, DType::kInt64);
}

std::optional<Pattern> PatternOf(const Content& content) {
  if (!content.tensor || content.is_array()) return content.elements;
  const Dims& shape = content.tensor.shape();
  return Pattern{content.tensor.dtype(), {shape.begin(), shape.end()}, content.lod.size()};
}

std::optional<Pattern> JoinPatterns(const std::optional<Pattern>& a,
                                    const std::optional<Pattern>& b, const std::string& what) {
  if (!a || (b && a->is_guess)) return b;
  if (!b || b->is_guess) return a;
  Require<ErrorKind::kType>(a->dtype == b->dtype && a->shape.size() == b->shape.size(), what,
                            " must keep one type and rank, but there is ", a->dtype, " of rank ",
                            a->shape.size(), " and then ", b->dtype, " of rank ", b->shape.size(),
                            ".");
  Pattern joined = {a->dtype, a->shape, std::min(a->lod_levels, b->lod_levels)};
  for (size_t axis = 0; axis < joined.shape.size(); ++axis) {
    std::optional<Dim>& size = joined.shape[axis];
    const std::optional<Dim>& other = b->shape[axis];
    if (!size || !other || !Known(*size == *other)) size.reset();
  }
  return joined;
}

Content DeclaredArray(const VarDesc& var) {
  Content array = {.tensor = EmptyArray()};
  if (var.shape.empty()) return array;
  array.lod.resize(std::max(var.lod_level, 0), array.tensor);
  array.elements = Pattern{var.dtype, {}, array.lod.size(), true};
  for (const int64_t size : var.shape) {
    array.elements->shape.push_back(size < 0 ? std::nullopt : std::optional<Dim>(size));
  }
  return array;
}

}  // namespace refluid
