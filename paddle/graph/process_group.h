#pragma once

#include <cstddef>
#include <functional>
#include <future>
#include <string>
#include <vector>

#include "paddle/tensor/dtype.h"

// What kernels ask of the library for collectives, which is loaded on first use.

namespace refluid {

// The trainers of a job, and which of them this is.
struct Ranks {
  std::vector<std::string> endpoints;
  int own;

  int count() const { return static_cast<int>(endpoints.size()); }
};

// One trainer's link to the others. It has a thread of its own, which runs transfers in order.
// After one has failed, so do all.
class ProcessGroup {
 public:
  struct Pending {
    std::string description;
    std::future<void> done;
  };

  virtual ~ProcessGroup() = default;

  // Queues `transfer`. It runs once every trainer has got as far, with the same description, and
  // may outlive the caller, so it must own its memory.
  virtual Pending Start(std::string description, std::function<void()> transfer) = 0;

  // Waits as long as all trainers are alive. Otherwise throws an error that names the lost one.
  virtual void Wait(Pending pending) = 0;

  // The rest is for transfers. These work in place on the host's memory.
  virtual void Sum(void* data, DType dtype, size_t count) = 0;
  virtual void Broadcast(void* data, size_t bytes) = 0;  // From trainer 0.
  virtual void Gather(void* data, size_t bytes) = 0;     // Each has filled its own equal part.

  // Throws if a trainer is lost.
  virtual void RequireAll() = 0;
};

// A group lasts as long as the process.
ProcessGroup& GroupOf(const Ranks& ranks);

}  // namespace refluid

// The one symbol that the library exports.
extern "C" refluid::ProcessGroup* RefluidProcessGroup(const refluid::Ranks& ranks);
