#include "paddle/backends/cpu/shared_work.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <utility>

namespace refluid::cpu {
namespace {

constexpr int kMostParts = 256;

// Claiming a run waits for the core's stores, so a run is not shorter than this.
constexpr double kCyclesPerRun = 15000;

uint64_t Joined(Range items) { return items.begin << 32 | items.end; }

Range Split(uint64_t ends) {
  return {static_cast<int64_t>(ends >> 32), static_cast<int64_t>(ends & UINT32_MAX)};
}

// Removes choose(rest), which lies at one end of the rest.
template <typename Chooser>
Range Take(Share::Rest& from, const Chooser& choose) {
  const std::atomic_ref ends(from.ends);
  for (uint64_t seen = ends.load();;) {
    const Range rest = Split(seen);
    const Range taken = choose(rest);
    const Range left =
        taken.begin == rest.begin ? Range{taken.end, rest.end} : Range{rest.begin, taken.begin};
    if (taken.size() == 0 || ends.compare_exchange_weak(seen, Joined(left))) return taken;
  }
}

}  // namespace

Range Share::Next() {
  if (rests_ == nullptr) return std::exchange(own_, {0, 0});
  const auto first_run = [&](Range rest) {
    return Range{rest.begin, std::min(rest.begin + run_, rest.end)};
  };
  if (const Range run = Take(rests_[part_], first_run); run.size() > 0) return run;

  const auto later_half = [](Range rest) { return Range{rest.end - rest.size() / 2, rest.end}; };
  for (int other = 1; other < parts_; ++other) {
    const Range taken = Take(rests_[(part_ + other) % parts_], later_half);
    if (taken.size() == 0) continue;
    const Range run = first_run(taken);
    std::atomic_ref(rests_[part_].ends).store(Joined({run.end, taken.end}));
    return run;
  }
  return {0, 0};
}

bool IsWorthBalancing(int parts, double cycles) {
  return parts > 1 && cycles >= 4 * kCyclesPerRun * parts;
}

void ShareItems(int parts, int64_t count, double cycles, FunctionRef<void(Share&)> task) {
  if (!IsWorthBalancing(parts, cycles) || count > INT32_MAX || parts > kMostParts) {
    return RunParts(parts, [&](int part) {
      Share share(part, PartOf(count, part, parts));
      task(share);
    });
  }
  std::array<Share::Rest, kMostParts> rests;
  for (int part = 0; part < parts; ++part) rests[part].ends = Joined(PartOf(count, part, parts));
  const auto run = 1 + static_cast<int64_t>(kCyclesPerRun / cycles * static_cast<double>(count));
  RunParts(parts, [&](int part) {
    Share share(part, rests.data(), parts, run);
    task(share);
  });
}

}  // namespace refluid::cpu
