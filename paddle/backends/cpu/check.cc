#include <cstring>

#include "paddle/backends/cpu/kernels.h"
#include "paddle/backends/cpu/map_routine.h"

namespace refluid::cpu {
namespace {

void Substitute(std::string& message, const std::string& field, const std::string& text) {
  const size_t at = message.rfind(field);
  if (at != std::string::npos) message.replace(at, field.size(), text);
}

template <typename T>
std::string ShowAs(DType shown_as, const std::byte* element, DType dtype) {
  T value;
  FindMapRoutine(MapFunction::kConvert, dtype, shown_as)(element, nullptr, nullptr, &value, 1);
  return value == value ? Text(value) : "nan";  // Whatever its sign.
}

}  // namespace

Kernel BindCheck(const BoundNode& node) {
  const Shape& shape = node.inputs[0];
  const int64_t count = NumElements(shape);
  const int64_t row_size = shape.empty() ? 1 : shape.back();
  const DType dtype = node.input_dtype(1);
  return {[=, &check = node.primitive<prim::Check>(), sizes = node.sizes](const Buffers& buffers) {
    const auto* failed = static_cast<const std::byte*>(std::memchr(buffers.in(0), 0, count));
    if (failed == nullptr) return;
    const int64_t index = failed - buffers.in(0);
    const std::byte* element = buffers.in(1) + index * SizeOf(dtype);
    std::string message = check.message;
    Substitute(message, "{value}",
               IsFloating(dtype) ? ShowAs<double>(DType::kFloat64, element, dtype)
                                 : ShowAs<int64_t>(DType::kInt64, element, dtype));
    Substitute(message, "{row}", Text(index / row_size));
    for (size_t i = 0; i < sizes.size(); ++i) {
      Substitute(message, Text('{', i, '}'), Text(sizes[i]));
    }
    Fail(message);
  }};
}

}  // namespace refluid::cpu
