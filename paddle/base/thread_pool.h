#pragma once

#include <cstdint>

#include "paddle/base/function_ref.h"

// The process's one pool of compute threads. It survives fork. Tasks must neither block nor throw.
// Work that arrives while the pool is busy, nested work included, runs on the calling thread.

namespace refluid {

// FLAGS_paddle_num_threads, else OMP_NUM_THREADS, else what affinity and cgroup limits allow.
int ThreadCount();

// How many parts, from 1 to `limit`, work of about `cycles` processor cycles is worth cutting into.
int PartsFor(double cycles, int64_t limit);

// Calls task(0) ... task(parts - 1) and returns when all are done. `parts` comes from PartsFor.
// A part tends to run on the same thread each time, which keeps its data in that core's cache.
void RunParts(int parts, FunctionRef<void(int)> task);

struct Range {
  int64_t begin;
  int64_t end;
  int64_t size() const { return end - begin; }
};

// One of `parts` nearly equal pieces of [0, count).
inline Range PartOf(int64_t count, int part, int parts) {
  return {count * part / parts, count * (part + 1) / parts};
}

// Calls `task` on pieces that together cover [0, count).
inline void ParallelFor(int64_t count, double cycles_each, FunctionRef<void(Range)> task) {
  const int parts = PartsFor(static_cast<double>(count) * cycles_each, count);
  RunParts(parts, [&](int part) { task(PartOf(count, part, parts)); });
}

}  // namespace refluid
