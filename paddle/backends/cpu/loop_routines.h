#pragma once

#include <array>
#include <vector>

#include "paddle/backends/cpu/map_routine.h"
#include "paddle/graph/primitives.h"

// The routines that carry out a FusedLoop's steps. Values are numbered as in the loop.

namespace refluid::cpu {

struct RoutineCall {
  static constexpr int kUnused = -1;

  MapRoutine routine;
  std::array<int, 3> operands;
  int result;
};

// How many steps and outputs read each value.
std::vector<int> CountReaders(const prim::FusedLoop& loop);

// One call for each step; or for two, where a routine can keep the first one's result in a
// register.
std::vector<RoutineCall> ChooseRoutines(const prim::FusedLoop& loop,
                                        const std::vector<DType>& dtypes);

}  // namespace refluid::cpu
