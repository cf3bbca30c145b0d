#pragma once

#include <memory>
#include <span>
#include <vector>

#include "paddle/base/function_ref.h"
#include "paddle/graph/device_call.h"
#include "paddle/graph/kernel.h"
#include "paddle/tensor/stream.h"

// What the executor asks of a back end that has devices.

namespace refluid {

// Work that can be queued again with one call, on the stream that recorded it.
class Recording {
 public:
  virtual ~Recording() = default;
  virtual void Replay() = 0;
};

class DeviceStream : public Stream {
 public:
  // Makes its device the one that this thread's kernels are bound for and launched on.
  virtual void Activate() = 0;

  // The work of a run comes after that of all runs on the device that had ended when it began.
  virtual void BeginRun() = 0;
  virtual void EndRun() = 0;

  virtual void Wait() = 0;

  // Queues a read of a record on the device; and waits for the latest such read alone.
  virtual void Request(const Failure* record) = 0;
  virtual Failure Collect() = 0;

  // Records the kernels that `launch` starts, in place of running them.
  virtual std::unique_ptr<Recording> Record(FunctionRef<void()> launch) = 0;

  // Gives the device's unused memory back to the system.
  virtual void Trim() = 0;
};

// Transfers among the streams of several devices, which go by their position.
class Collectives {
 public:
  virtual ~Collectives() = default;

  virtual void Send(int from, const void* source, int to, void* target, size_t bytes) = 0;

  // From the first to all others.
  virtual void Broadcast(const void* source, std::span<std::byte* const> targets, size_t bytes) = 0;

  // From all to the first.
  virtual void Sum(std::span<std::byte* const> parts, void* total, DType dtype, size_t count) = 0;
};

class DeviceBackend : public Backend {
 public:
  // At least 1. Throws an error that says why if there is none.
  virtual int CountDevices() const = 0;

  // False for a node that only the host can run.
  virtual bool HasKernel(const Node& node) const = 0;

  virtual std::shared_ptr<DeviceStream> OpenStream(int device) const = 0;
  virtual std::unique_ptr<Collectives> Connect(std::vector<DeviceStream*> streams) const = 0;
};

}  // namespace refluid

// The one symbol that the library of such a back end exports.
extern "C" const refluid::DeviceBackend* RefluidDeviceBackend();
