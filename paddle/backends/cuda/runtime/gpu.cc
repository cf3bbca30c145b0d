#include "paddle/backends/cuda/runtime/gpu.h"

#include <algorithm>
#include <map>

#include "paddle/backends/cuda/runtime/calls.h"
#include "paddle/backends/cuda/runtime/cuda_stream.h"
#include "paddle/tensor/allocation.h"

namespace refluid::cuda {

Gpu::Gpu(int id) : id_(id) {}

Gpu& Gpu::Get(int id) {
  static std::mutex mutex;
  static auto& gpus = *new std::map<int, Gpu*>();
  const std::lock_guard lock(mutex);
  Gpu*& gpu = gpus[id];
  if (gpu == nullptr) gpu = new Gpu(id);
  return *gpu;
}

void Gpu::Activate() const { Check(cudaSetDevice(id_), "cudaSetDevice"); }

Gpu::Lane& Gpu::LaneOf(const CudaStream& stream) {
  return *std::ranges::find(lanes_, &stream, [](const Lane& lane) { return lane.stream.get(); });
}

std::shared_ptr<DeviceStream> Gpu::LendStream() {
  const std::lock_guard lock(mutex_);
  const auto idle = std::ranges::find(lanes_, false, &Lane::is_lent);
  Activate();
  Lane& lane = idle != lanes_.end()
                   ? *idle
                   : lanes_.emplace_back(Lane{std::make_unique<CudaStream>(*this), NewEvent()});
  lane.is_lent = true;
  return {lane.stream.get(), [this](CudaStream* returned) {
            const std::lock_guard lock(mutex_);
            LaneOf(*returned).is_lent = false;
          }};
}

void Gpu::CatchUp(const CudaStream& stream) {
  const std::lock_guard lock(mutex_);
  const uint64_t since = std::exchange(LaneOf(stream).caught_up, ended_runs_);
  for (const Lane& other : lanes_) {
    if (other.stream.get() == &stream || other.last_run <= since) continue;
    Check(cudaStreamWaitEvent(stream.native(), other.run_ended, cudaEventWaitDefault),
          "cudaStreamWaitEvent");
  }
}

void Gpu::EndRun(const CudaStream& stream) {
  const std::lock_guard lock(mutex_);
  Lane& lane = LaneOf(stream);
  Check(cudaEventRecord(lane.run_ended, stream.native()), "cudaEventRecord");
  lane.last_run = ++ended_runs_;
}

std::shared_ptr<std::byte> Gpu::Allocate(size_t bytes, const void* owner) const {
  Activate();
  if (auto memory = allocator_.Allocate(bytes, owner)) return memory;
  Trim();
  if (auto memory = allocator_.Allocate(bytes, owner)) return memory;
  size_t free = 0;
  size_t total = 0;
  Check(cudaMemGetInfo(&free, &total), "cudaMemGetInfo");
  throw OutOfMemory(Text("Cannot allocate ", bytes, " bytes on GPU ", id_, ". Of its ", total >> 20,
                         " MiB, ", free >> 20, " are free and this process's tensors take ",
                         allocator_.bytes_in_use() >> 20, ". Try a smaller batch."));
}

void Gpu::Trim() const {
  const auto no_capture = LockForCapture();
  Activate();
  allocator_.FreeUnused();
}

void Gpu::CopyAndWait(void* to, const void* from, size_t bytes, cudaMemcpyKind kind) const {
  if (bytes == 0) return;
  const auto no_capture = LockForCapture();
  Activate();
  // Our streams and cudaMemcpy do not wait for each other, and it may return before it is done.
  Check(cudaDeviceSynchronize(), "cudaDeviceSynchronize");
  Check(cudaMemcpy(to, from, bytes, kind), "cudaMemcpy");
  Check(cudaDeviceSynchronize(), "cudaDeviceSynchronize");
}

std::shared_ptr<std::byte> Gpu::CopyIn(const void* from, size_t bytes) const {
  std::shared_ptr<std::byte> memory = Allocate(bytes, this);
  CopyAndWait(memory.get(), from, bytes, cudaMemcpyHostToDevice);
  return memory;
}

void Gpu::CopyOut(void* to, const void* from, size_t bytes) const {
  CopyAndWait(to, from, bytes, cudaMemcpyDeviceToHost);
}

}  // namespace refluid::cuda
