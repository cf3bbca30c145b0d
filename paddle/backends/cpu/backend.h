#pragma once

#include <string>
#include <vector>

#include "paddle/graph/kernel.h"

namespace refluid::cpu {

const Backend& CpuBackend();

// The values of FLAGS_cpu_vector_level that this processor can run, lowest first.
std::vector<std::string> VectorLevels();

}  // namespace refluid::cpu
