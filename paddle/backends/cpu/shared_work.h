#pragma once

#include <cstdint>

#include "paddle/base/thread_pool.h"

// Cores are seldom equally fast: they may be of two kinds, or shared with other work. So a part
// that has done its own items takes over some of another's. That suits work whose result does not
// depend on who does an item.

namespace refluid::cpu {

// One part's access to the items.
class Share {
 public:
  // The items that a part has not started, as two halves of a word.
  struct alignas(64) Rest {
    uint64_t ends;
  };

  Share(int part, Range own) : part_(part), own_(own) {}
  Share(int part, Rest* rests, int parts, int64_t run)
      : part_(part), rests_(rests), parts_(parts), run_(run) {}

  int part() const { return part_; }

  // The next run of items. It is empty once none are left.
  Range Next();

 private:
  int part_;
  Range own_ = {0, 0};
  Rest* rests_ = nullptr;
  int parts_ = 1;
  int64_t run_ = 1;
};

// Whether so many cycles are enough for the parts to gain by helping each other.
bool IsWorthBalancing(int parts, double cycles);

// Like RunParts, for `count` items that take `cycles` in all. Each part starts on its PartOf them.
void ShareItems(int parts, int64_t count, double cycles, FunctionRef<void(Share&)> task);

// Calls task(part, run) for runs that cover the items.
inline void ShareRuns(int parts, int64_t count, double cycles, FunctionRef<void(int, Range)> task) {
  ShareItems(parts, count, cycles, [&](Share& share) {
    for (Range run = share.Next(); run.size() > 0; run = share.Next()) task(share.part(), run);
  });
}

}  // namespace refluid::cpu
