#include "paddle/backends/cuda/kernels/queue.h"

namespace refluid::cuda {

int CurrentDevice() {
  int device = 0;
  Check(cudaGetDevice(&device), "cudaGetDevice");
  return device;
}

int ComputeCapability() {
  const auto read = [device = CurrentDevice()](cudaDeviceAttr attribute) {
    int value = 0;
    Check(cudaDeviceGetAttribute(&value, attribute, device), "cudaDeviceGetAttribute");
    return value;
  };
  return 10 * read(cudaDevAttrComputeCapabilityMajor) + read(cudaDevAttrComputeCapabilityMinor);
}

unsigned GridOf(int64_t blocks) {
  Require(blocks <= INT32_MAX, "This needs ", blocks,
          " blocks of threads, but a GPU takes at most ", INT32_MAX, ".");
  return static_cast<unsigned>(blocks);
}

}  // namespace refluid::cuda
