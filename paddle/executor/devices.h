#pragma once

#include <memory>
#include <mutex>
#include <set>
#include <vector>

#include "paddle/executor/plan.h"
#include "paddle/graph/device.h"

namespace refluid {

// A check on a device, with what its error needs, since that is raised later.
struct CheckSite {
  BoundNode bound;
  SizeValues sizes;
};

// The devices of one executor: a stream on each, and the checks whose outcome is not known yet.
// All checks and all writes to state run on the first, so one record of failure serves.
class Devices {
 public:
  Devices(const DeviceBackend& backend, const std::vector<int>& ids);

  Target target() const { return {&backend_, static_cast<int>(streams_.size())}; }
  DeviceStream& stream(int place) const { return *streams_[place]; }

  // Queues one run, and does not wait for it. If a check of the run before has failed, this one
  // changes nothing either, and raises that error. `plan` is kept while an error may need it.
  void Run(std::shared_ptr<const Plan> plan, FunctionRef<void()> enqueue);

  // Raises any failure that is left, and gives back unused memory.
  void Close();

  // The rest is for use within Run.

  // Readies the instruction's device. `check` is null unless it is one.
  DeviceCall Prepare(const Plan::Instruction& instruction, const std::shared_ptr<CheckSite>& check);

  void Watch(const std::shared_ptr<CheckSite>& check) { queued_.checks.insert(check); }

  // These wait for the queued checks, and raise if one has failed.
  void Settle();
  void Download(int place, void* to, const void* from, size_t bytes);

  Kernel BindTransfer(const BoundNode& bound, int from);

 private:
  struct Unsettled {
    std::set<std::shared_ptr<CheckSite>> checks;
    std::shared_ptr<const Plan> plan;
  };

  Failure* record() const { return reinterpret_cast<Failure*>(record_.get()); }
  bool IsSettled() const { return queued_.checks.empty() && requested_.checks.empty(); }
  void RaiseIfFailed();
  void Move(int from, const void* source, int to, void* target, size_t bytes);

  const DeviceBackend& backend_;
  std::vector<std::shared_ptr<DeviceStream>> streams_;
  std::unique_ptr<Collectives> collectives_;
  std::shared_ptr<std::byte> record_;
  std::recursive_mutex mutex_;  // A signal handler may start a run within a run.
  Unsettled queued_;
  Unsettled requested_;  // Of the last run. A read of the record is queued after them.
};

// Null for the host.
inline Stream* StreamAt(const Devices* devices, int place) {
  return place == kHost ? nullptr : &devices->stream(place);
}

}  // namespace refluid
