#pragma once

#include <cuda_runtime_api.h>

#include <cstdint>
#include <memory>
#include <mutex>
#include <vector>

#include "paddle/backends/cuda/runtime/allocator.h"
#include "paddle/graph/device.h"

namespace refluid::cuda {

class CudaStream;

// One device, with its memory and its streams. None of them is ever destroyed, so nothing calls
// CUDA while the process exits. Any thread may use it.
class Gpu : public DeviceMemory {
 public:
  static Gpu& Get(int id);

  int id() const { return id_; }
  void Activate() const;

  // A stream that nothing else has. Once let go it serves the next caller, with its cached memory.
  std::shared_ptr<DeviceStream> LendStream();

  // Gives back the unused blocks of all streams if that makes room. Throws OutOfMemory.
  std::shared_ptr<std::byte> Allocate(size_t bytes, const void* owner) const;
  void Trim() const;

  std::shared_ptr<std::byte> CopyIn(const void* from, size_t bytes) const override;
  void CopyOut(void* to, const void* from, size_t bytes) const override;

  // Makes `stream` wait for the runs of other streams that have ended since it last did.
  void CatchUp(const CudaStream& stream);
  void EndRun(const CudaStream& stream);

  // CUDA forbids waiting for the whole device while any of its streams is capturing.
  std::unique_lock<std::mutex> LockForCapture() const { return std::unique_lock(capture_mutex_); }

 private:
  struct Lane {
    std::unique_ptr<CudaStream> stream;
    cudaEvent_t run_ended;
    bool is_lent = false;
    // In the device's count of ended runs.
    uint64_t last_run = 0;
    uint64_t caught_up = 0;
  };

  explicit Gpu(int id);

  Lane& LaneOf(const CudaStream& stream);
  void CopyAndWait(void* to, const void* from, size_t bytes, cudaMemcpyKind kind) const;

  const int id_;
  mutable Allocator allocator_;
  mutable std::mutex capture_mutex_;

  std::mutex mutex_;  // Of what follows.
  std::vector<Lane> lanes_;
  uint64_t ended_runs_ = 0;
};

}  // namespace refluid::cuda
