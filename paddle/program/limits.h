#pragma once

#include <cstdint>

// What a file may ask for. Each is far above real use. docs/reference/formats.md lists them.

namespace refluid {

inline constexpr uint64_t kMaxProgramBytes = uint64_t{256} << 20;
inline constexpr int kMaxBlockNesting = 100;
inline constexpr int kMaxRank = 32;
inline constexpr int kMaxLodLevels = 32;

}  // namespace refluid
