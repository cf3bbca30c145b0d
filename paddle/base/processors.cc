#include "paddle/base/processors.h"

#include <sched.h>

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <fstream>
#include <string>
#include <thread>

#if defined(__x86_64__)
#include <xmmintrin.h>
#endif

namespace refluid {
namespace {

#if defined(__x86_64__)
constexpr uint64_t kFlushBits = 0x8040;  // MXCSR's FTZ and DAZ.
uint64_t FloatControl() { return _mm_getcsr(); }
void SetFloatControl(uint64_t bits) { _mm_setcsr(bits); }
#elif defined(__aarch64__)
constexpr uint64_t kFlushBits = 1 << 24;  // FPCR's FZ.
uint64_t FloatControl() { return __builtin_aarch64_get_fpcr64(); }
void SetFloatControl(uint64_t bits) { __builtin_aarch64_set_fpcr64(bits); }
#else
#error "Refluid runs on x86-64 and AArch64."
#endif

// Lowers `processors` to a cgroup's quota. An unlimited one reads "max" or -1.
void ApplyQuota(std::istream& quota_text, std::istream& period_text, int& processors) {
  double quota = 0;
  double period = 0;
  if (quota_text >> quota && period_text >> period && quota > 0 && period > 0) {
    processors = static_cast<int>(std::min<double>(processors, std::ceil(quota / period)));
  }
}

std::filesystem::path OwnCgroup() {
  std::ifstream groups("/proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    if (line.starts_with("0::/")) return line.substr(4);
  }
  return {};
}

}  // namespace

int UsableProcessors() {
  cpu_set_t allowed;
  int processors = sched_getaffinity(0, sizeof(allowed), &allowed) == 0
                       ? CPU_COUNT(&allowed)
                       : static_cast<int>(std::thread::hardware_concurrency());

  const std::filesystem::path root = "/sys/fs/cgroup";
  for (std::filesystem::path group = OwnCgroup();; group = group.parent_path()) {
    std::ifstream limit(root / group / "cpu.max");
    ApplyQuota(limit, limit, processors);
    if (group.empty()) break;
  }
  std::ifstream version1_quota(root / "cpu/cpu.cfs_quota_us");
  std::ifstream version1_period(root / "cpu/cpu.cfs_period_us");
  ApplyQuota(version1_quota, version1_period, processors);
  return std::max(processors, 1);
}

void RelaxProcessor() {
#if defined(__x86_64__)
  _mm_pause();
#else
  asm volatile("yield");
#endif
}

FlushSubnormals::FlushSubnormals() : saved_(FloatControl()) {
  SetFloatControl(saved_ | kFlushBits);
}

FlushSubnormals::~FlushSubnormals() { SetFloatControl(saved_); }

}  // namespace refluid
