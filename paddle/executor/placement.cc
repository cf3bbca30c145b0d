#include "paddle/executor/placement.h"

#include <algorithm>
#include <cstdint>
#include <map>
#include <tuple>

#include "paddle/tensor/shape.h"

namespace refluid {
namespace {

// A best-fit allocator of offsets. Its last gap is endless.
class Gaps {
 public:
  size_t Take(size_t bytes) {
    const auto best = std::ranges::min_element(
        size_at_, {}, [&](const auto& gap) { return gap.second >= bytes ? gap.second : SIZE_MAX; });
    const auto [offset, size] = *best;
    size_at_.erase(best);
    if (size > bytes) size_at_[offset + bytes] = size - bytes;
    return offset;
  }

  void Return(size_t offset, size_t bytes) {
    auto next = size_at_.upper_bound(offset);
    if (next != size_at_.end() && next->first == offset + bytes) {
      bytes += next->second;
      next = size_at_.erase(next);
    }
    if (next != size_at_.begin() && std::prev(next)->first + std::prev(next)->second == offset) {
      std::prev(next)->second += bytes;
    } else {
      size_at_[offset] = bytes;
    }
  }

 private:
  std::map<size_t, size_t> size_at_ = {{0, SIZE_MAX / 2}};
};

}  // namespace

Placement PlaceBuffers(const std::vector<Lifetime>& buffers, size_t alignment) {
  // (instruction, is a release, buffer): at one instruction, buffers are taken before any is freed.
  std::vector<std::tuple<int, bool, size_t>> events;
  for (size_t i = 0; i < buffers.size(); ++i) {
    events.emplace_back(buffers[i].first, false, i);
    events.emplace_back(buffers[i].last, true, i);
  }
  std::ranges::sort(events);

  Placement placement = {std::vector<size_t>(buffers.size())};
  Gaps gaps;
  for (const auto& [instruction, is_release, i] : events) {
    const size_t bytes = RoundUp(std::max<int64_t>(static_cast<int64_t>(buffers[i].bytes), 1),
                                 static_cast<int64_t>(alignment));
    if (is_release) {
      gaps.Return(placement.offsets[i], bytes);
    } else {
      placement.offsets[i] = gaps.Take(bytes);
      placement.bytes = std::max(placement.bytes, placement.offsets[i] + bytes);
    }
  }
  return placement;
}

}  // namespace refluid
