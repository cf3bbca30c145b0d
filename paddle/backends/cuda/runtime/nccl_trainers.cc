#include "paddle/backends/cuda/runtime/nccl_trainers.h"

#include <map>
#include <thread>

#include "paddle/backends/cpu/collectives.h"
#include "paddle/backends/cuda/runtime/calls.h"
#include "paddle/backends/cuda/runtime/gpu.h"
#include "paddle/backends/cuda/runtime/nccl_collectives.h"

namespace refluid::cuda {
namespace {

// A stream of its own lets a sum overlap the backward pass.
struct Link {
  ncclComm_t communicator = nullptr;
  cudaStream_t stream = nullptr;
};

Link Connect(const Ranks& ranks) {
  ncclUniqueId id = {};
  if (ranks.own == 0) CheckNccl(ncclGetUniqueId(&id), "ncclGetUniqueId");
  GroupOf(ranks).Broadcast(&id, sizeof id);
  Link link;
  CheckNccl(ncclCommInitRank(&link.communicator, ranks.count(), id, ranks.own), "ncclCommInitRank");
  Check(cudaStreamCreateWithFlags(&link.stream, cudaStreamNonBlocking),
        "cudaStreamCreateWithFlags");
  return link;
}

// NCCL's kernel spins for ever if a trainer is lost, until it is aborted.
void AwaitOrAbort(const Link& link, ProcessGroup& group) {
  try {
    cudaError_t status = cudaSuccess;
    while ((status = cudaStreamQuery(link.stream)) == cudaErrorNotReady) {
      group.RequireAll();
      ncclResult_t fault = ncclSuccess;
      CheckNccl(ncclCommGetAsyncError(link.communicator, &fault), "ncclCommGetAsyncError");
      CheckNccl(fault, "ncclAllReduce");
      std::this_thread::sleep_for(std::chrono::microseconds(20));
    }
    Check(status, "cudaStreamQuery");
  } catch (const Error&) {
    ncclCommAbort(link.communicator);
    throw;
  }
}

void SumWithNccl(const prim::Collective& collective, const Tensor& packed) {
  thread_local std::map<int, Link> links;  // By device. Each group has a thread of its own.
  const auto& gpu = static_cast<const Gpu&>(*packed.device());
  gpu.Activate();
  Link& link = links[gpu.id()];
  if (link.communicator == nullptr) link = Connect(collective.ranks);
  CheckNccl(ncclAllReduce(packed.data(), packed.data(), packed.size(), NcclType(packed.dtype()),
                          ncclSum, link.communicator, link.stream),
            "ncclAllReduce");
  AwaitOrAbort(link, GroupOf(collective.ranks));
}

Kernel BindStart(const BoundNode& node) {
  return cpu::BindStartCollectiveWith(node, {"NCCL", SumWithNccl});
}

}  // namespace

KernelBinder FindTrainersKernel(const Node& node) {
  const auto* part = node.As<prim::CollectiveNode>();
  if (part == nullptr || part->collective->kind != prim::Collective::kSum) return nullptr;
  return node.As<prim::StartCollective>() != nullptr ? BindStart : cpu::BindFinishCollective;
}

}  // namespace refluid::cuda
