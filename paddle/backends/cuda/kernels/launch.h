#pragma once

#include <cstdint>
#include <functional>

#include "paddle/backends/cuda/kernels/portable/block.h"
#include "paddle/backends/cuda/kernels/queue.h"
#include "paddle/tensor/shape.h"

// For .cu files, which nvcc compiles for a GPU, and the host's compiler for the simulator.

namespace refluid::cuda {

#ifdef __CUDACC__
template <typename Body>
__global__ void __launch_bounds__(kThreads)
    RunBody(const int* failed, const __grid_constant__ Body body) {
  RunUnless(failed, body, Block());
}
#else
void SimulateLaunch(cudaStream_t stream, unsigned blocks, std::function<void(const Block&)> body);
#endif

// Queues body(block) for each of `blocks`.
template <typename Body>
void Launch(const Queue& queue, int64_t blocks, const Body& body) {
  if (blocks == 0) return;
#ifdef __CUDACC__
  RunBody<<<GridOf(blocks), kThreads, 0, queue.stream>>>(queue.failed, body);
  Check(cudaGetLastError(), "cudaLaunchKernel");
#else
  SimulateLaunch(queue.stream, GridOf(blocks), [body, failed = queue.failed](const Block& block) {
    RunUnless(failed, body, block);
  });
#endif
}

template <typename Function>
struct EachIndex {
  REFLUID_DEVICE void operator()(const Block& block) const {
    block.EachThread([&](int thread) {
      const int64_t index = block.index() * kThreads + thread;
      if (index < count) function(index);
    });
  }
  int64_t count;
  Function function;
};

// Queues function(i) for each i in [0, count), in any order.
template <typename Function>
void ForEach(const Queue& queue, int64_t count, const Function& function) {
  Launch(queue, CeilDiv(count, kThreads), EachIndex<Function>{count, function});
}

}  // namespace refluid::cuda
