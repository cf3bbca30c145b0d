#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>
#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <thread>
#include <vector>

// The state behind the stand-ins for the CUDA runtime and NCCL.

using SimulatedWork = std::vector<std::function<void()>>;

struct CUstream_st {
  int device;
  std::deque<std::function<void()>> queue;
  uint64_t finished = 0;
  bool is_running = false;
  std::optional<SimulatedWork> capture;
  std::thread::id capturing_thread;

  uint64_t queued() const { return finished + queue.size(); }
};

namespace refluid::cuda::simulator {

inline constexpr int kDeviceCount = 4;

// One device's memory, which the host can touch only while it is open.
class Memory {
 public:
  Memory();

  void* Allocate(size_t bytes);  // Full of NaNs. Null if the capacity does not allow it.
  void Free(void* pointer);
  bool Holds(const void* pointer, size_t bytes) const;
  void SetOpen(bool open);

  size_t capacity;
  size_t used = 0;

 private:
  std::byte* base_;
  size_t end_ = 0;  // Addresses are never used twice.
  std::map<const std::byte*, size_t> allocations_;
  bool is_open_ = false;
};

struct Machine {
  std::recursive_mutex mutex;
  std::vector<Memory> memories = std::vector<Memory>(kDeviceCount);
  std::map<const std::byte*, size_t> pinned;
  std::deque<CUstream_st> streams;
  std::map<std::string, int64_t> calls;
};

Machine& TheMachine();

extern thread_local int current_device;

// Held by each stand-in while it runs, and counts the call.
class Call {
 public:
  enum Kind { kAnyTime, kNotInCapture };
  Call(const char* name, Kind kind);

 private:
  std::lock_guard<std::recursive_mutex> lock_;
};

// Whether the bytes lie in one of `ranges`.
bool Covers(const std::map<const std::byte*, size_t>& ranges, const void* pointer, size_t bytes);

// Runs the stream's work until `count` items have finished. Within work, it waits for another
// stream.
void RunUntil(cudaStream_t stream, uint64_t count);

// Opens that device's memory alone, or none for -1. Returns the one that was open.
int OpenMemory(int device);

}  // namespace refluid::cuda::simulator
