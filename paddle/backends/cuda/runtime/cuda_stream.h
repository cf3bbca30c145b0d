#pragma once

#include <cuda_runtime_api.h>

#include "paddle/backends/cuda/runtime/gpu.h"
#include "paddle/backends/cuda/runtime/staging.h"
#include "paddle/graph/device.h"

namespace refluid::cuda {

class CudaStream : public DeviceStream {
 public:
  // `gpu` must be the current device.
  explicit CudaStream(Gpu& gpu);

  cudaStream_t native() const { return native_; }
  const Gpu& memory() const override { return gpu_; }

  std::shared_ptr<std::byte> Allocate(size_t bytes) override;
  void Upload(void* to, const void* from, size_t bytes) override;
  void Download(void* to, const void* from, size_t bytes) override;
  void Copy(void* to, const void* from, size_t bytes) override;
  void Zero(void* to, size_t bytes) override { Fill(to, 0, bytes); }
  void Add(DType dtype, void* total, const void* addend, int64_t count) override;

  void Activate() override { gpu_.Activate(); }
  void BeginRun() override;
  void EndRun() override;
  void Wait() override;
  void Request(const Failure* record) override;
  Failure Collect() override;
  std::unique_ptr<Recording> Record(FunctionRef<void()> launch) override;
  void Trim() override { gpu_.Trim(); }

 private:
  void Fill(void* to, int byte, size_t bytes);
  void QueueCopy(void* to, const void* from, size_t bytes, cudaMemcpyKind kind);

  Gpu& gpu_;
  cudaStream_t native_ = nullptr;
  Staging staging_;
  Failure* requested_;  // Pinned.
  cudaEvent_t request_done_;
};

}  // namespace refluid::cuda
