#include "paddle/base/profiler.h"

#include <algorithm>
#include <atomic>
#include <mutex>
#include <utility>

namespace refluid {
namespace {

std::atomic<bool> profiling = false;
std::mutex tally_mutex;
std::map<std::string, Timing> tally;

}  // namespace

bool IsProfiling() { return profiling.load(std::memory_order_relaxed); }

void SetProfiling(bool on) { profiling = on; }

void RecordCall(const std::string& name, double seconds) {
  const std::lock_guard lock(tally_mutex);
  Timing& timing = tally[name];
  timing.min_seconds = timing.calls++ == 0 ? seconds : std::min(timing.min_seconds, seconds);
  timing.max_seconds = std::max(timing.max_seconds, seconds);
  timing.total_seconds += seconds;
}

std::map<std::string, Timing> TakeProfile() {
  const std::lock_guard lock(tally_mutex);
  return std::exchange(tally, {});
}

}  // namespace refluid
