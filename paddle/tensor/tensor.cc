#include "paddle/tensor/tensor.h"

#include "paddle/tensor/allocation.h"
#include "paddle/tensor/stream.h"

namespace refluid {

Tensor::Tensor(DType dtype, Shape shape, Stream* stream)
    : dtype_(dtype),
      shape_(std::move(shape)),
      data_(Allocate(bytes(), stream)),
      device_(stream == nullptr ? nullptr : &stream->memory()) {}

Tensor Tensor::CopyOf(DType dtype, Shape shape, const void* elements, Stream* stream) {
  Tensor copy(dtype, std::move(shape), stream);
  CopyBytes(copy.data(), elements, copy.bytes(), stream);
  return copy;
}

Tensor Tensor::Clone() const {
  if (device_ != nullptr) return On(nullptr);
  Tensor copy = initialized() ? CopyOf(dtype_, shape_, data()) : Tensor();
  copy.lod_ = lod_;
  return copy;
}

Tensor Tensor::On(const DeviceMemory* device) const {
  Tensor moved = *this;
  if (device == device_ || !initialized()) return moved;
  if (device_ != nullptr) {
    moved.data_ = Allocate(bytes());
    device_->CopyOut(moved.data(), data(), bytes());
  }
  if (device != nullptr) moved.data_ = device->CopyIn(moved.data(), bytes());
  moved.device_ = device;
  return moved;
}

}  // namespace refluid
