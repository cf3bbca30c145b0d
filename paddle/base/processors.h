#pragma once

#include <cstdint>

namespace refluid {

// The processors that affinity and the cgroup's CPU quota let this process use; at least 1.
int UsableProcessors();

// Tells the processor that this is a spin loop.
void RelaxProcessor();

// While one lives, the thread treats subnormal numbers as zero. Optimizer moments decay into them,
// and many processors are a hundred times slower there.
class FlushSubnormals {
 public:
  FlushSubnormals();
  ~FlushSubnormals();
  FlushSubnormals(const FlushSubnormals&) = delete;
  FlushSubnormals& operator=(const FlushSubnormals&) = delete;

 private:
  uint64_t saved_;
};

}  // namespace refluid
