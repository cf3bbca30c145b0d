#include "paddle/backends/cpu/vector/routines.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <numbers>
#include <utility>

#include "paddle/backends/cpu/backend.h"
#include "paddle/backends/cpu/vector/targets.h"
#include "paddle/base/flags.h"

// Highway includes this file again for each target, which the "-inl.h" files rely on.
// clang-format off
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "paddle/backends/cpu/vector/routines.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>
#include <hwy/contrib/math/math-inl.h>

HWY_BEFORE_NAMESPACE();
namespace refluid::cpu::HWY_NAMESPACE {
extern const LayerRoutines kLayerRoutines;

namespace {
namespace hn = hwy::HWY_NAMESPACE;
#include "paddle/backends/cpu/vector/lanes-inl.h"
#include "paddle/backends/cpu/vector/map-inl.h"
#include "paddle/backends/cpu/vector/loop-inl.h"
#include "paddle/backends/cpu/vector/moments-inl.h"
#include "paddle/backends/cpu/vector/pool-inl.h"
#include "paddle/backends/cpu/vector/tile-inl.h"
#include "paddle/backends/cpu/vector/product-inl.h"
#include "paddle/backends/cpu/vector/rows-inl.h"
// clang-format on

template <typename T>
constexpr TypedRoutines<T> kTyped = {kLanes<T>, Pack<T>, Multiply<T>, MaxPool<T>, kRows<T>};
constexpr VectorRoutines kRoutines = {
    FindMap, RunLoop, Sum, MomentsOfColumns, kTyped<float>, kTyped<double>, &kLayerRoutines};

}  // namespace
}  // namespace refluid::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace refluid::cpu {
namespace {

struct Level {
  std::string name;
  const VectorRoutines* routines;
};

const std::vector<Level>& SupportedLevels() {
  static const std::vector<Level> levels = [] {
    std::vector<Level> found = {{"baseline", &HWY_STATIC_DISPATCH(kRoutines)}};
    const auto add = [&](const char* name, int64_t target, const VectorRoutines* routines) {
      if (routines != nullptr && (hwy::SupportedTargets() & target) != 0) {
        found.push_back({name, routines});
      }
    };
    add("sse4", HWY_SSE4, HWY_CHOOSE_SSE4(kRoutines));
    add("avx2", HWY_AVX2, HWY_CHOOSE_AVX2(kRoutines));
    add("avx512", HWY_AVX3, HWY_CHOOSE_AVX3(kRoutines));
    add("neon", HWY_NEON, HWY_CHOOSE_NEON(kRoutines));
    return found;
  }();
  return levels;
}

}  // namespace

std::vector<std::string> VectorLevels() {
  std::vector<std::string> names;
  for (const Level& level : SupportedLevels()) names.push_back(level.name);
  return names;
}

const VectorRoutines& CurrentVectorRoutines() {
  const std::string name = CurrentFlags().cpu_vector_level;
  if (name.empty()) return *SupportedLevels().back().routines;
  for (const Level& level : SupportedLevels()) {
    if (level.name == name) return *level.routines;
  }
  Fail("FLAGS_cpu_vector_level is '", name, "', but this processor runs ", VectorLevels(), ".");
}

}  // namespace refluid::cpu
#endif
