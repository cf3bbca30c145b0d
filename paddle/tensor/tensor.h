#pragma once

#include <cstddef>
#include <memory>
#include <utility>
#include <vector>

#include "paddle/tensor/dtype.h"
#include "paddle/tensor/lod.h"
#include "paddle/tensor/shape.h"

namespace refluid {

class DeviceMemory;
class Stream;

// Fluid's LoDTensor: a dense array, and optionally the sequences that its rows form. Copies share
// the elements; Clone() does not.
class Tensor {
 public:
  Tensor() = default;

  // Allocates, on the stream's device or else on the host, without initialising the elements.
  Tensor(DType dtype, Shape shape, Stream* stream = nullptr);

  // Uses `data`, which must hold the shape's elements.
  Tensor(DType dtype, Shape shape, std::shared_ptr<std::byte> data,
         const DeviceMemory* device = nullptr)
      : dtype_(dtype), shape_(std::move(shape)), data_(std::move(data)), device_(device) {}

  // A copy within the memory of the stream's device, or else of the host.
  static Tensor CopyOf(DType dtype, Shape shape, const void* elements, Stream* stream = nullptr);

  // A copy on the host.
  Tensor Clone() const;

  // This tensor if it is on `device` (null is the host), or else a copy there.
  Tensor On(const DeviceMemory* device) const;

  // Where the elements are. Unless that is the host, host code must not read data().
  const DeviceMemory* device() const { return device_; }

  bool initialized() const { return data_ != nullptr; }
  DType dtype() const { return dtype_; }
  const Shape& shape() const { return shape_; }
  int64_t rows() const { return shape_.empty() ? 1 : shape_[0]; }
  int64_t size() const { return NumElements(shape_); }
  size_t bytes() const { return size() * SizeOf(dtype_); }

  template <typename T = std::byte>
  T* data() const {
    return reinterpret_cast<T*>(data_.get());
  }
  const std::shared_ptr<std::byte>& memory() const { return data_; }

  const Lod& lod() const { return lod_; }
  void set_lod(Lod lod) { lod_ = std::move(lod); }

 private:
  DType dtype_ = DType::kFloat32;
  Shape shape_;
  std::shared_ptr<std::byte> data_;
  const DeviceMemory* device_ = nullptr;
  Lod lod_;
};

// Some rows of a tensor of `height` rows, the others being zero. Repeated rows add up.
struct SelectedRows {
  std::vector<int64_t> rows;
  int64_t height = 0;
  Tensor values;
};

}  // namespace refluid
