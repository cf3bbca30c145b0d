#include "paddle/tensor/tensor.h"

#include <algorithm>

#include "paddle/tensor/allocation.h"

namespace refluid {

Tensor::Tensor(DType dtype, Shape shape)
    : dtype_(dtype), shape_(std::move(shape)), data_(Allocate(bytes())) {}

Tensor Tensor::CopyOf(DType dtype, Shape shape, const void* elements) {
  Tensor copy(dtype, std::move(shape));
  std::copy_n(static_cast<const std::byte*>(elements), copy.bytes(), copy.data());
  return copy;
}

Tensor Tensor::Clone() const {
  Tensor copy = initialized() ? CopyOf(dtype_, shape_, data()) : Tensor();
  copy.lod_ = lod_;
  return copy;
}

}  // namespace refluid
