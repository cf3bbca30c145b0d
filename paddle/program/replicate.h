#pragma once

#include <set>
#include <string>

#include "paddle/program/program.h"

// Data parallelism, as a rewrite into one ordinary program.

namespace refluid {

// What each place starts its backward pass from. Numbered as Fluid's GradientScaleStrategy.
enum class GradientScale {
  kShare = 0,  // One over the count of places, or for a mean loss the place's share of its terms.
  kOne = 1,
  kFed = 2,
};

struct Replicas {
  Program program;
  std::set<std::string> per_place;  // The variables that end a run with a value in each place.
};

// The name of a place's own copy of a variable. Place 0 keeps the original.
std::string NameInPlace(const std::string& name, int place);

// Repeats the forward and backward ops for each place, and sums the parameters' gradients. Schedule
// and optimizer ops stay single. Each place is fed its own `fed`, and only place 0 writes
// persistables.
Replicas Replicate(const Program& program, int place_count, const Names& fed, GradientScale scale);

}  // namespace refluid
