#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

#include "paddle/tensor/dtype.h"

namespace refluid {

// A device's memory, as code outside a run sees it. Any thread may use it, and each call waits for
// the runs that have returned. A device lasts as long as the process.
class DeviceMemory {
 public:
  virtual ~DeviceMemory() = default;

  virtual std::shared_ptr<std::byte> CopyIn(const void* from, size_t bytes) const = 0;
  virtual void CopyOut(void* to, const void* from, size_t bytes) const = 0;
};

// A queue of work for one device, for one thread at a time. Work runs in order, but later.
class Stream {
 public:
  virtual ~Stream() = default;

  virtual const DeviceMemory& memory() const = 0;

  // The memory may be let go while work on it is still queued.
  virtual std::shared_ptr<std::byte> Allocate(size_t bytes) = 0;

  // Neither needs the host's memory once it returns, so a download waits for the queue.
  virtual void Upload(void* to, const void* from, size_t bytes) = 0;
  virtual void Download(void* to, const void* from, size_t bytes) = 0;

  virtual void Copy(void* to, const void* from, size_t bytes) = 0;
  virtual void Zero(void* to, size_t bytes) = 0;
  virtual void Add(DType dtype, void* total, const void* addend, int64_t count) = 0;
};

// Copies within the memory of the stream's device, or else of the host.
void CopyBytes(void* to, const void* from, size_t bytes, Stream* stream);

}  // namespace refluid
