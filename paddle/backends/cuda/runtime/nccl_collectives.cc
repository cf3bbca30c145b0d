#include "paddle/backends/cuda/runtime/nccl_collectives.h"

#include <map>
#include <mutex>

#include "paddle/backends/cuda/runtime/calls.h"
#include "paddle/backends/cuda/runtime/gpu.h"

namespace refluid::cuda {

void CheckNccl(ncclResult_t status, const char* call) {
  if (status == ncclSuccess) return;
  Fail<ErrorKind::kDevice>(call, " failed: ", ncclGetErrorString(status),
                           ". NCCL_DEBUG=WARN tells more.");
}

ncclDataType_t NcclType(DType dtype) {
  if (dtype == DType::kFloat16) return ncclFloat16;
  if (dtype == DType::kBFloat16) return ncclBfloat16;
  return dtype == DType::kFloat32 ? ncclFloat32 : ncclFloat64;
}

namespace {

// Operations that reached the devices in different orders would wait for each other for ever.
std::mutex nccl_mutex;

// Making them takes seconds, so all executors on the same devices share them.
std::vector<ncclComm_t> CommunicatorsOf(const std::vector<int>& ids) {
  static auto& made = *new std::map<std::vector<int>, std::vector<ncclComm_t>>();
  const std::lock_guard lock(nccl_mutex);
  if (!made.contains(ids)) {
    std::vector<ncclComm_t> ranks(ids.size());
    CheckNccl(ncclCommInitAll(ranks.data(), static_cast<int>(ids.size()), ids.data()),
              "ncclCommInitAll");
    made[ids] = ranks;
  }
  return made[ids];
}

class NcclCollectives : public Collectives {
 public:
  explicit NcclCollectives(std::vector<DeviceStream*> streams) : streams_(std::move(streams)) {
    std::vector<int> ids;
    for (const Stream* stream : streams_)
      ids.push_back(static_cast<const Gpu&>(stream->memory()).id());
    ranks_ = CommunicatorsOf(ids);
  }

  void Send(int from, const void* source, int to, void* target, size_t bytes) override {
    Group("ncclSend", bytes, [&](int rank, ncclComm_t comm, cudaStream_t stream) {
      if (rank == from) return ncclSend(source, bytes, ncclUint8, to, comm, stream);
      return rank == to ? ncclRecv(target, bytes, ncclUint8, from, comm, stream) : ncclSuccess;
    });
  }

  void Broadcast(const void* source, std::span<std::byte* const> targets, size_t bytes) override {
    Group("ncclBroadcast", bytes, [&](int rank, ncclComm_t comm, cudaStream_t stream) {
      // In place, which at the root writes nothing.
      void* const buffer = rank == 0 ? const_cast<void*>(source) : targets[rank - 1];
      return ncclBroadcast(buffer, buffer, bytes, ncclUint8, 0, comm, stream);
    });
  }

  void Sum(std::span<std::byte* const> parts, void* total, DType dtype, size_t count) override {
    Group("ncclReduce", count, [&](int rank, ncclComm_t comm, cudaStream_t stream) {
      return ncclReduce(parts[rank], rank == 0 ? total : nullptr, count, NcclType(dtype), ncclSum,
                        0, comm, stream);
    });
  }

 private:
  // One thread drives all devices, so their calls must form a group.
  void Group(const char* name, size_t size,
             FunctionRef<ncclResult_t(int, ncclComm_t, cudaStream_t)> call) {
    if (size == 0) return;
    const std::lock_guard lock(nccl_mutex);
    CheckNccl(ncclGroupStart(), "ncclGroupStart");
    ncclResult_t status = ncclSuccess;
    for (int rank = 0; rank < ranks_.size() && status == ncclSuccess; ++rank) {
      status = call(rank, ranks_[rank], NativeOf(*streams_[rank]));
    }
    const ncclResult_t ended = ncclGroupEnd();
    CheckNccl(status != ncclSuccess ? status : ended, name);
  }

  std::vector<DeviceStream*> streams_;
  std::vector<ncclComm_t> ranks_;
};

}  // namespace

std::unique_ptr<Collectives> ConnectWithNccl(std::vector<DeviceStream*> streams) {
  return std::make_unique<NcclCollectives>(std::move(streams));
}

}  // namespace refluid::cuda
