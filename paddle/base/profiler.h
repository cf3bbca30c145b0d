#pragma once

#include <cstdint>
#include <map>
#include <string>

// The process's tally of time by name. Any thread may use it.

namespace refluid {

struct Timing {
  int64_t calls = 0;
  double total_seconds = 0;
  double min_seconds = 0;
  double max_seconds = 0;
};

bool IsProfiling();
void SetProfiling(bool on);

void RecordCall(const std::string& name, double seconds);

// Returns the tally, and starts a new one.
std::map<std::string, Timing> TakeProfile();

}  // namespace refluid
