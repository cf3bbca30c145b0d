#include "paddle/backends/cuda/kernels/kernels.h"
#include "paddle/backends/cuda/kernels/queue.h"
#include "paddle/backends/cuda/runtime/calls.h"
#include "paddle/backends/cuda/runtime/gpu.h"
#include "paddle/backends/cuda/runtime/nccl_collectives.h"
#include "paddle/backends/cuda/runtime/nccl_trainers.h"
#include "paddle/graph/device.h"

namespace refluid::cuda {
namespace {

class CudaBackend : public DeviceBackend {
  int CountDevices() const override {
    // Within a major version, any driver serves.
    constexpr int kMajor = CUDART_VERSION / 1000;
    int driver = 0;
    Check(cudaDriverGetVersion(&driver), "cudaDriverGetVersion");
    Require<ErrorKind::kDevice>(driver != 0, "No NVIDIA driver is installed.");
    Require<ErrorKind::kDevice>(driver / 1000 >= kMajor, "The NVIDIA driver supports CUDA ",
                                driver / 1000, '.', driver % 1000 / 10, ", but this build needs ",
                                kMajor, ".0 or later.");
    int count = 0;
    const cudaError_t status = cudaGetDeviceCount(&count);
    Require<ErrorKind::kDevice>(
        status != cudaErrorNoDevice,
        "The NVIDIA driver finds no GPU. Does CUDA_VISIBLE_DEVICES hide it?");
    Check(status, "cudaGetDeviceCount");
    const int capability = ComputeCapability();
    Require<ErrorKind::kDevice>(capability >= 75, "The GPU has compute capability ",
                                capability / 10, '.', capability % 10, ", but CUDA ", kMajor,
                                " needs 7.5. CUDA_VISIBLE_DEVICES can choose another.");
    return count;
  }

  bool HasKernel(const Node& node) const override { return Choose(node) != nullptr; }
  bool HasHalfKernel(const Node& node) const override { return cuda::HasHalfKernel(node); }
  KernelBinder Choose(const Node& node) const override {
    const KernelBinder binder = FindTrainersKernel(node);
    return binder != nullptr ? binder : FindKernel(node);
  }

  std::shared_ptr<DeviceStream> OpenStream(int device) const override {
    return Gpu::Get(device).LendStream();
  }

  std::unique_ptr<Collectives> Connect(std::vector<DeviceStream*> streams) const override {
    return ConnectWithNccl(std::move(streams));
  }
};

}  // namespace
}  // namespace refluid::cuda

const refluid::DeviceBackend* RefluidDeviceBackend() {
  static const auto* const backend = new refluid::cuda::CudaBackend();
  return backend;
}
