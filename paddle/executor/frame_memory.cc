#include "paddle/executor/frame_memory.h"

#include <glog/logging.h>

#include <algorithm>
#include <set>

#include "paddle/executor/placement.h"
#include "paddle/graph/primitives.h"

namespace refluid {

// AddressSanitizer cannot see a kernel overrun one buffer of an arena into the next.
#ifdef __SANITIZE_ADDRESS__
constexpr bool kSharesArenas = false;
#else
constexpr bool kSharesArenas = true;
#endif

FrameMemory::FrameMemory(const Plan& plan, const Devices* devices)
    : plan_(plan),
      devices_(devices),
      addresses_(plan.buffers.size()),
      bytes_(plan.buffers.size()),
      room_(plan.buffers.size()),
      own_(plan.buffers.size()),
      scratch_(1 + (devices == nullptr ? 0 : devices->target().device_count)),
      temporaries_(scratch_.size(), std::vector<Arena>(plan.stages.size())) {
  for (size_t i = 0; i < plan.buffers.size(); ++i) {
    if (const auto* constant = plan.buffers[i].value.node()->As<prim::Constant>()) {
      addresses_[i] = constant->tensor.data();
    }
  }
}

void FrameMemory::ReserveOwn(int buffer) {
  addresses_[buffer] =
      own_[buffer].Reserve(bytes_[buffer], StreamAt(devices_, plan_.buffers[buffer].place));
}

void FrameMemory::Reserve(int stage) {
  std::set<int> outgrown;
  for (const int buffer : plan_.stages[stage].buffers) {
    if (plan_.buffers[buffer].kind != Plan::Buffer::kTemporary || !kSharesArenas) {
      ReserveOwn(buffer);
    } else if (bytes_[buffer] > room_[buffer] || addresses_[buffer] == nullptr) {
      room_[buffer] = GrownSize(room_[buffer], bytes_[buffer]);
      outgrown.insert(plan_.buffers[buffer].place);
    }
  }
  for (const int place : outgrown) PlaceTemporaries(stage, place);
}

void FrameMemory::PlaceTemporaries(int stage, int place) {
  std::vector<int> placed;
  std::vector<Lifetime> lifetimes;
  for (const int index : plan_.stages[stage].buffers) {
    const Plan::Buffer& buffer = plan_.buffers[index];
    if (buffer.kind != Plan::Buffer::kTemporary || buffer.place != place) continue;
    placed.push_back(index);
    lifetimes.push_back({room_[index], buffer.first, buffer.last});
  }
  const Placement placement =
      PlaceBuffers(lifetimes, place == kHost ? kAlignment : kDeviceAlignment);
  std::byte* const arena =
      temporaries_[place - kHost][stage].Reserve(placement.bytes, StreamAt(devices_, place));
  for (size_t i = 0; i < placed.size(); ++i) addresses_[placed[i]] = arena + placement.offsets[i];
  VLOG(1) << "Placed " << placed.size() << " temporaries in " << placement.bytes << " bytes.";
}

void FrameMemory::Trade(int buffer, Arena& arena) {
  std::swap(own_[buffer], arena);
  ReserveOwn(buffer);
}

void FrameMemory::ReserveScratch(int place, Workspace workspace) {
  auto& [size, arena] = scratch_[place - kHost];
  size = {std::max(size.bytes, workspace.bytes), std::max(size.parts, workspace.parts)};
  arena.Reserve(size.bytes * size.parts, StreamAt(devices_, place));
}

}  // namespace refluid
