#include <array>

#include "paddle/backends/cuda/kernels/generated_kernel.h"
#include "paddle/backends/cuda/kernels/portable/block.h"

namespace refluid::cuda {

// A library belongs to no context, so its kernel serves every device of its architecture.
GeneratedKernel* Load(const std::string& /*whole_source*/, const std::string& cubin) {
  cudaLibrary_t library = nullptr;
  Check(cudaLibraryLoadData(&library, cubin.data(), nullptr, nullptr, 0, nullptr, nullptr, 0),
        "cudaLibraryLoadData");
  cudaKernel_t kernel = nullptr;
  Check(cudaLibraryGetKernel(&kernel, library, "Run"), "cudaLibraryGetKernel");
  return reinterpret_cast<GeneratedKernel*>(kernel);
}

void Launch(GeneratedKernel* kernel, const Queue& queue, int64_t blocks,
            std::span<const int64_t> body) {
  const int* failed = queue.failed;
  std::array<void*, 2> arguments = {&failed, const_cast<int64_t*>(body.data())};
  Check(cudaLaunchKernel(kernel, GridOf(blocks), kThreads, arguments.data(), 0, queue.stream),
        "cudaLaunchKernel");
}

}  // namespace refluid::cuda
