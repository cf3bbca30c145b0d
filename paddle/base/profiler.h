#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <utility>
#include <vector>

// The process's record of where time goes. Any thread may use it.

namespace refluid {

// An operator's type, and the line that created it. Of fused operators it lists all.
using Site = std::pair<std::string, std::string>;

struct Timing {
  int64_t calls = 0;
  double total_seconds = 0;
  double min_seconds = 0;
  double max_seconds = 0;
  int64_t max_bytes = 0;  // That one call wrote.
};

// One run of one kernel.
struct Span {
  Site site;
  std::string kernel;
  double start;  // In seconds on the steady clock.
  double seconds;
  int64_t bytes;
  int thread = 0;
};

struct Profile {
  std::map<Site, Timing> timings;
  std::vector<Span> spans;  // Only the first ones of a long profile.
  int64_t dropped_spans = 0;
};

bool IsProfiling();
void SetProfiling(bool on);

void RecordCall(const Site& site, double seconds, int64_t bytes);
void RecordSpan(Span span);

// Returns the profile, and starts a new one.
Profile TakeProfile();

}  // namespace refluid
