#pragma once

#include <cudnn_graph.h>

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "paddle/base/error.h"

namespace refluid::cuda {

inline void Check(cudnnStatus_t status, const char* call) {
  if (status == CUDNN_STATUS_SUCCESS) return;
  char detail[512] = {};
  cudnnGetLastErrorString(detail, sizeof(detail));
  Fail<ErrorKind::kDevice>(call, " failed: ", cudnnGetErrorString(status), ". ", detail);
}

// An object of cuDNN's back-end interface. Copies share it, and it keeps those that it refers to.
class CudnnDescriptor {
 public:
  using Name = cudnnBackendAttributeName_t;
  using Type = cudnnBackendAttributeType_t;

  explicit CudnnDescriptor(cudnnBackendDescriptorType_t type) {
    cudnnBackendDescriptor_t made = nullptr;
    Check(cudnnBackendCreateDescriptor(type, &made), "cudnnBackendCreateDescriptor");
    native_.reset(made, cudnnBackendDestroyDescriptor);
  }

  cudnnBackendDescriptor_t native() const { return native_.get(); }

  CudnnDescriptor& SetArray(Name name, Type type, int64_t count, const void* values) {
    Check(cudnnBackendSetAttribute(native(), name, type, count, values),
          "cudnnBackendSetAttribute");
    return *this;
  }
  template <typename T>
  CudnnDescriptor& Set(Name name, Type type, T value) {
    return SetArray(name, type, 1, &value);
  }
  CudnnDescriptor& Set(Name name, std::span<const int64_t> values) {
    return SetArray(name, CUDNN_TYPE_INT64, std::ssize(values), values.data());
  }
  CudnnDescriptor& Set(Name name, const CudnnDescriptor& other) {
    referred_to_.push_back(other);
    return Set(name, CUDNN_TYPE_BACKEND_DESCRIPTOR, other.native());
  }

  CudnnDescriptor& Finalize() {
    Check(cudnnBackendFinalize(native()), "cudnnBackendFinalize");
    return *this;
  }

  // Reads up to `capacity` values, and gives their count. With no capacity it only counts.
  int64_t Get(Name name, Type type, int64_t capacity, void* values) const {
    int64_t count = 0;
    Check(cudnnBackendGetAttribute(native(), name, type, capacity, &count, values),
          "cudnnBackendGetAttribute");
    return count;
  }

  // cuDNN fills in descriptors that the caller has made.
  std::vector<CudnnDescriptor> GetDescriptors(Name name, cudnnBackendDescriptorType_t type,
                                              int64_t capacity) const {
    std::vector<CudnnDescriptor> found;
    std::vector<cudnnBackendDescriptor_t> natives;
    for (int64_t i = 0; i < capacity; ++i) {
      natives.push_back(found.emplace_back(type).native());
      found.back().referred_to_.push_back(*this);
    }
    const int64_t count = Get(name, CUDNN_TYPE_BACKEND_DESCRIPTOR, capacity, natives.data());
    found.erase(found.begin() + std::min(count, capacity), found.end());
    return found;
  }

 private:
  std::vector<CudnnDescriptor> referred_to_;
  std::shared_ptr<void> native_;
};

}  // namespace refluid::cuda
