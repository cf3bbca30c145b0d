#pragma once

#include <cstddef>
#include <vector>

#include "paddle/executor/devices.h"
#include "paddle/executor/plan.h"
#include "paddle/tensor/allocation.h"

namespace refluid {

// The address of each of a plan's buffers, and the memory behind those that are not external.
//
// A temporary has room for the most that it has held, and more if it has had to grow. So with sizes
// that keep changing, the buffers soon stop moving and the memory levels off.
class FrameMemory {
 public:
  FrameMemory(const Plan& plan, const Devices* devices);

  std::byte*& operator[](int buffer) { return addresses_[buffer]; }
  std::byte* operator[](int buffer) const { return addresses_[buffer]; }

  void SetBytes(int buffer, size_t bytes) { bytes_[buffer] = bytes; }

  // Makes room for the bytes that are set for the stage's buffers.
  void Reserve(int stage);

  // Swaps a carried buffer's memory, with its contents, for `arena`.
  void Trade(int buffer, Arena& arena);

  // The workspace that a place's kernels share.
  struct Scratch {
    Workspace size;
    Arena arena;
  };
  void ReserveScratch(int place, Workspace workspace);
  const Scratch& scratch(int place) const { return scratch_[place - kHost]; }

 private:
  void ReserveOwn(int buffer);
  void PlaceTemporaries(int stage, int place);

  const Plan& plan_;
  const Devices* devices_;

  // By buffer.
  std::vector<std::byte*> addresses_;
  std::vector<size_t> bytes_;
  std::vector<size_t> room_;
  std::vector<Arena> own_;

  // By place, from the host.
  std::vector<Scratch> scratch_;
  std::vector<std::vector<Arena>> temporaries_;  // Then by stage.
};

}  // namespace refluid
