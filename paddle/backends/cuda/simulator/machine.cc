#include "paddle/backends/cuda/simulator/machine.h"

#include <sys/mman.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <utility>

#include "paddle/backends/cuda/simulator/simulator.h"
#include "paddle/base/text.h"
#include "paddle/tensor/allocation.h"
#include "paddle/tensor/shape.h"

namespace refluid::cuda::simulator {
namespace {

constexpr size_t kAddressSpace = size_t{1} << 37;
constexpr size_t kCapacity = size_t{8} << 30;
constexpr size_t kPage = size_t{2} << 20;  // Huge pages make opening and closing quick.
constexpr size_t kQueueLength = 4096;      // A real queue is bounded too.

}  // namespace

thread_local int current_device = 0;

Machine& TheMachine() {
  static auto& machine = *new Machine();
  return machine;
}

void Misuse(const std::string& what) {
  std::fprintf(stderr, "Misuse of the simulated device: %s\n", what.c_str());
  std::abort();
}

bool Covers(const std::map<const std::byte*, size_t>& ranges, const void* pointer, size_t bytes) {
  const auto* begin = static_cast<const std::byte*>(pointer);
  auto range = ranges.upper_bound(begin);
  return range-- != ranges.begin() && begin + bytes <= range->first + range->second;
}

Memory::Memory() : capacity(kCapacity) {
  void* mapped =
      mmap(nullptr, kAddressSpace, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (mapped == MAP_FAILED) Misuse("there is no address space for its memory.");
  madvise(mapped, kAddressSpace, MADV_HUGEPAGE);
  base_ = static_cast<std::byte*>(mapped) + kPage - reinterpret_cast<uintptr_t>(mapped) % kPage;
}

void Memory::SetOpen(bool open) {
  if (std::exchange(is_open_, open) == open) return;
  mprotect(base_, RoundUp(end_, kPage), open ? PROT_READ | PROT_WRITE : PROT_NONE);
}

void* Memory::Allocate(size_t bytes) {
  if (used + bytes > capacity) return nullptr;
  std::byte* const pointer = base_ + end_;
  // The gap after it is poisoned too, to catch a read that runs over.
  const size_t span = RoundUp(bytes, kDeviceAlignment) + kDeviceAlignment;
  end_ += span;
  if (end_ + 2 * kPage > kAddressSpace) Misuse("its addresses have run out.");
  SetOpen(true);
  std::memset(pointer, 0xff, span);
  SetOpen(false);
  used += allocations_[pointer] = bytes;
  return pointer;
}

void Memory::Free(void* pointer) {
  const auto allocation = allocations_.extract(static_cast<std::byte*>(pointer));
  if (allocation.empty()) Misuse("cudaFree of memory that the current device did not allocate.");
  used -= allocation.mapped();
  const int64_t begin = RoundUp(allocation.key() - base_, kPage);
  const int64_t end = (allocation.key() - base_ + allocation.mapped()) / kPage * kPage;
  if (begin < end) madvise(base_ + begin, end - begin, MADV_DONTNEED);
}

bool Memory::Holds(const void* pointer, size_t bytes) const {
  return Covers(allocations_, pointer, bytes);
}

int OpenMemory(int device) {
  static int open = -1;
  for (int i = 0; i < kDeviceCount; ++i) TheMachine().memories[i].SetOpen(i == device);
  return std::exchange(open, device);
}

Call::Call(const char* name, Kind kind) : lock_(TheMachine().mutex) {
  ++TheMachine().calls[name];
  if (kind == kNotInCapture && IsCapturing()) Misuse(Text(name, " during a capture."));
}

bool IsCapturing() {
  const std::lock_guard lock(TheMachine().mutex);
  return std::ranges::any_of(TheMachine().streams, [](const CUstream_st& stream) {
    return stream.capture && stream.capturing_thread == std::this_thread::get_id();
  });
}

void RequireDeviceMemory(const void* pointer, size_t bytes) {
  const std::lock_guard lock(TheMachine().mutex);
  if (bytes == 0 || TheMachine().memories[current_device].Holds(pointer, bytes)) return;
  Misuse(
      Text(bytes, " bytes at ", pointer, " are in no allocation of device ", current_device, '.'));
}

void RunUntil(cudaStream_t stream, uint64_t count) {
  if (stream->finished >= count) return;
  if (std::exchange(stream->is_running, true)) Misuse("streams wait for each other.");
  const int outer_device = std::exchange(current_device, stream->device);
  const int outer_memory = OpenMemory(stream->device);
  for (; stream->finished < count; ++stream->finished) {
    stream->queue.front()();
    stream->queue.pop_front();
  }
  OpenMemory(outer_memory);
  current_device = outer_device;
  stream->is_running = false;
}

void Enqueue(cudaStream_t stream, std::function<void()> work) {
  const Call call("work", Call::kAnyTime);
  if (stream == nullptr) Misuse("work on the default stream.");
  if (stream->device != current_device) {
    Misuse(Text("work for device ", stream->device, " while ", current_device, " is current."));
  }
  if (stream->capture) return stream->capture->push_back(std::move(work));
  if (IsCapturing()) Misuse("work on another stream during a capture.");
  if (stream->queue.size() >= kQueueLength) RunUntil(stream, stream->finished + kQueueLength / 2);
  stream->queue.push_back(std::move(work));
}

}  // namespace refluid::cuda::simulator

// For tests, which call these through ctypes.

// How often the stand-in of that name has been called. "work" counts all that was queued.
extern "C" int64_t RefluidSimulatedCalls(const char* name) {
  using refluid::cuda::simulator::TheMachine;
  const std::lock_guard lock(TheMachine().mutex);
  return TheMachine().calls[name];
}

extern "C" size_t RefluidSimulatedBytes(int device) {
  return refluid::cuda::simulator::TheMachine().memories[device].used;
}

// Returns the old capacity.
extern "C" size_t RefluidSimulateCapacity(int device, size_t bytes) {
  return std::exchange(refluid::cuda::simulator::TheMachine().memories[device].capacity, bytes);
}
