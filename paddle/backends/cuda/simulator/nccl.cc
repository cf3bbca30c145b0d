// Stands in for the calls of NCCL that the back end makes. Within a process there is one operation
// to a group. Between processes, a sum goes through files in a temporary folder.

#include <nccl.h>

#include <algorithm>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <memory>
#include <set>
#include <utility>

#include "paddle/backends/cpu/map_routine.h"
#include "paddle/backends/cuda/simulator/machine.h"
#include "paddle/backends/cuda/simulator/simulator.h"
#include "paddle/base/text.h"

using namespace refluid::cuda::simulator;
using refluid::DType;

struct ncclComm {
  int rank;
  int size;
  int device;
  std::filesystem::path folder;
  int sums = 0;
};

namespace {

// One rank's call. What it sends is added up with the others', and each receiver gets the total.
struct Share {
  std::string operation;
  const void* source;
  void* target;
  size_t count;
  DType dtype;
  int root;  // Or the peer.
  ncclComm_t comm;
  cudaStream_t stream;
  uint64_t position = 0;  // In the stream.
};

struct Operation {
  std::vector<Share> shares;
  bool is_done = false;
};

thread_local std::optional<std::vector<Share>> group;

ncclResult_t Add(const char* name, const void* source, void* target, size_t count,
                 ncclDataType_t type, int root, ncclComm_t comm, cudaStream_t stream) {
  static const std::map<ncclDataType_t, DType> kTypes = {{ncclUint8, DType::kUint8},
                                                         {ncclFloat16, DType::kFloat16},
                                                         {ncclBfloat16, DType::kBFloat16},
                                                         {ncclFloat32, DType::kFloat32},
                                                         {ncclFloat64, DType::kFloat64}};
  const Call call(name, Call::kNotInCapture);
  if (!group) Misuse("a call of NCCL outside a group, which would block this thread.");
  if (stream->device != comm->device) Misuse("a communicator with another device's stream.");
  group->push_back({name, source, target, count, kTypes.at(type), root, comm, stream});
  return ncclSuccess;
}

void RequireMatching(const std::vector<Share>& shares) {
  const Share& first = shares.front();
  const Share& last = shares.back();
  const bool is_pair =
      std::set{first.operation, last.operation} == std::set<std::string>{"ncclSend", "ncclRecv"};
  std::set<int> ranks;
  bool agree = !is_pair || (first.root == last.comm->rank && last.root == first.comm->rank);
  for (const Share& share : shares) {
    agree &= ranks.insert(share.comm->rank).second && share.count == first.count &&
             share.dtype == first.dtype &&
             (is_pair || (share.operation == first.operation && share.root == first.root));
  }
  if (!agree || shares.size() != (is_pair ? 2 : first.comm->size)) {
    Misuse("the calls of a group do not match, so it would hang.");
  }
}

// Visits the `buffer` of each share that has one, with its device's memory open.
template <typename Pointer, typename Visitor>
void VisitBuffers(const Operation& operation, Pointer Share::*buffer, size_t bytes, Visitor visit) {
  for (const Share& share : operation.shares) {
    if (share.*buffer == nullptr) continue;
    const int outer = OpenMemory(current_device = share.comm->device);
    RequireDeviceMemory(share.*buffer, bytes);
    visit(share.*buffer);
    OpenMemory(current_device = outer);
  }
}

// The first stream to arrive brings the others up, and does the work for all.
void Run(Operation& operation) {
  if (std::exchange(operation.is_done, true)) return;
  for (const Share& share : operation.shares) RunUntil(share.stream, share.position);
  const DType dtype = operation.shares[0].dtype;
  const auto count = static_cast<int64_t>(operation.shares[0].count);
  const size_t bytes = count * SizeOf(dtype);
  std::vector<std::byte> total;
  VisitBuffers(operation, &Share::source, bytes, [&](const void* source) {
    const auto* begin = static_cast<const std::byte*>(source);
    if (total.empty()) return total.assign(begin, begin + bytes);
    refluid::cpu::FindMapRoutine(refluid::MapFunction::kAdd, dtype, dtype)(
        source, total.data(), nullptr, total.data(), count);
  });
  VisitBuffers(operation, &Share::target, bytes,
               [&](void* target) { std::memcpy(target, total.data(), bytes); });
}

// Leaves this rank's part for the others, and adds up everyone's.
std::vector<char> SumThroughFiles(ncclComm& comm, std::vector<char> part, DType dtype) {
  const auto file = [&](int sum, int rank) { return comm.folder / refluid::Text(sum, '.', rank); };
  const int sum = comm.sums++;
  const auto bytes = std::ssize(part);
  std::ofstream(file(-1, comm.rank)).write(part.data(), bytes);
  std::filesystem::rename(file(-1, comm.rank), file(sum, comm.rank));
  std::vector<char> total(bytes);
  for (int rank = 0; rank < comm.size; ++rank) {
    while (!exists(file(sum, rank))) std::this_thread::sleep_for(std::chrono::milliseconds(1));
    if (file_size(file(sum, rank)) != bytes) Misuse("the ranks' sums differ in size.");
    std::ifstream(file(sum, rank)).read(part.data(), bytes);
    refluid::cpu::FindMapRoutine(refluid::MapFunction::kAdd, dtype, dtype)(
        part.data(), total.data(), nullptr, total.data(), bytes / SizeOf(dtype));
  }
  std::filesystem::remove(file(sum - 1, comm.rank));
  return total;
}

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)

const char* ncclGetErrorString(ncclResult_t /*result*/) { return "invalid usage"; }

ncclResult_t ncclCommInitAll(ncclComm_t* comms, int count, const int* devices) {
  const Call call(__func__, Call::kNotInCapture);
  if (std::set(devices, devices + count).size() != count) return ncclInvalidUsage;
  for (int rank = 0; rank < count; ++rank) comms[rank] = new ncclComm{rank, count, devices[rank]};
  return ncclSuccess;
}

ncclResult_t ncclGroupStart() {
  group.emplace();
  return ncclSuccess;
}

ncclResult_t ncclGroupEnd() {
  const Call call(__func__, Call::kNotInCapture);
  const auto operation = std::make_shared<Operation>(Operation{*std::exchange(group, {})});
  RequireMatching(operation->shares);
  for (Share& share : operation->shares) {
    share.position = share.stream->queued();
    share.stream->queue.emplace_back([operation] { Run(*operation); });
  }
  return ncclSuccess;
}

ncclResult_t ncclSend(const void* source, size_t count, ncclDataType_t type, int peer,
                      ncclComm_t comm, cudaStream_t stream) {
  return Add(__func__, source, nullptr, count, type, peer, comm, stream);
}

ncclResult_t ncclRecv(void* target, size_t count, ncclDataType_t type, int peer, ncclComm_t comm,
                      cudaStream_t stream) {
  return Add(__func__, nullptr, target, count, type, peer, comm, stream);
}

ncclResult_t ncclBroadcast(const void* source, void* target, size_t count, ncclDataType_t type,
                           int root, ncclComm_t comm, cudaStream_t stream) {
  return Add(__func__, comm->rank == root ? source : nullptr, target, count, type, root, comm,
             stream);
}

ncclResult_t ncclReduce(const void* source, void* target, size_t count, ncclDataType_t type,
                        ncclRedOp_t reduction, int root, ncclComm_t comm, cudaStream_t stream) {
  if (reduction != ncclSum) Misuse("only sums are simulated.");
  return Add(__func__, source, comm->rank == root ? target : nullptr, count, type, root, comm,
             stream);
}

ncclResult_t ncclGetUniqueId(ncclUniqueId* id) {
  const std::string folder = std::filesystem::temp_directory_path() / "nccl-XXXXXX";
  *id = {};
  folder.copy(id->internal, sizeof id->internal - 1);
  return mkdtemp(id->internal) != nullptr ? ncclSuccess : ncclSystemError;
}

ncclResult_t ncclCommInitRank(ncclComm_t* comm, int count, ncclUniqueId id, int rank) {
  if (!std::filesystem::is_directory(id.internal)) return ncclInvalidUsage;
  *comm = new ncclComm{rank, count, current_device, id.internal};
  return ncclSuccess;
}

ncclResult_t ncclAllReduce(const void* source, void* target, size_t count, ncclDataType_t type,
                           ncclRedOp_t reduction, ncclComm_t comm, cudaStream_t stream) {
  if (reduction != ncclSum) Misuse("only sums are simulated.");
  const DType dtype = type == ncclFloat64 ? DType::kFloat64 : DType::kFloat32;
  std::vector<char> part(count * SizeOf(dtype));
  {
    const Call call(__func__, Call::kNotInCapture);
    if (stream->device != comm->device) Misuse("a communicator with another device's stream.");
    RequireDeviceMemory(source, part.size());
    RequireDeviceMemory(target, part.size());
    Enqueue(stream, [&] { std::memcpy(part.data(), source, part.size()); });
    RunUntil(stream, stream->queued());
  }
  Enqueue(stream, [target, total = SumThroughFiles(*comm, std::move(part), dtype)] {
    std::memcpy(target, total.data(), total.size());
  });
  return ncclSuccess;
}

ncclResult_t ncclCommGetAsyncError(ncclComm_t /*comm*/, ncclResult_t* error) {
  return *error = ncclSuccess;
}

ncclResult_t ncclCommAbort(ncclComm_t comm) {
  delete comm;
  return ncclSuccess;
}

// NOLINTEND(readability-inconsistent-declaration-parameter-name)
