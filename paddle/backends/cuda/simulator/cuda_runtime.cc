// Stands in for the calls of the CUDA runtime that the back end makes.

#include <cstdlib>
#include <cstring>
#include <memory>
#include <utility>

#include "paddle/backends/cuda/simulator/machine.h"
#include "paddle/backends/cuda/simulator/simulator.h"

using namespace refluid::cuda::simulator;

struct CUevent_st {
  int device;
  cudaStream_t stream = nullptr;
  uint64_t count = 0;  // Of the stream's work that comes before it.
};

struct CUgraph_st {
  SimulatedWork work;
};

struct CUgraphExec_st {
  std::shared_ptr<SimulatedWork> work;
};

namespace {

thread_local cudaError_t last_error = cudaSuccess;

Memory& CurrentMemory() { return TheMachine().memories[current_device]; }

void Finish(cudaStream_t stream) {
  if (stream->capture) Misuse("a wait for a stream that is capturing.");
  RunUntil(stream, stream->queued());
}

// What cudaMemcpy leaves unfinished goes here, and other streams do not wait for it.
cudaStream_t DefaultStream() {
  static std::map<int, cudaStream_t> streams;
  cudaStream_t& stream = streams[current_device];
  if (stream == nullptr) stream = &TheMachine().streams.emplace_back(CUstream_st{current_device});
  return stream;
}

// As in CUDA, a copy from pageable memory has read it on return, and a copy to it has finished.
void Copy(void* to, const void* from, size_t bytes, cudaMemcpyKind kind, cudaStream_t stream) {
  const bool uploads = kind == cudaMemcpyHostToDevice;
  const bool downloads = kind == cudaMemcpyDeviceToHost;
  const bool pageable =
      (uploads || downloads) && !Covers(TheMachine().pinned, uploads ? from : to, bytes);
  if (pageable && stream->capture) Misuse("a copy of pageable memory during a capture.");
  const auto* source = static_cast<const std::byte*>(from);
  if (source < static_cast<std::byte*>(to) + bytes && to < source + bytes) {
    Misuse("a copy between ranges that overlap.");
  }
  std::vector<std::byte> staged;
  if (pageable && uploads) staged.assign(source, source + bytes);
  Enqueue(stream, [=, staged = std::move(staged)] {
    if (!uploads) RequireDeviceMemory(from, bytes);
    if (!downloads) RequireDeviceMemory(to, bytes);
    std::memcpy(to, staged.empty() ? from : staged.data(), bytes);
  });
  if (pageable && downloads) Finish(stream);
}

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)

cudaError_t cudaGetLastError() { return std::exchange(last_error, cudaSuccess); }

const char* cudaGetErrorString(cudaError_t error) {
  return error == cudaErrorMemoryAllocation ? "out of memory" : "invalid device ordinal";
}

cudaError_t cudaDriverGetVersion(int* version) {
  *version = CUDART_VERSION;
  return cudaSuccess;
}

cudaError_t cudaGetDeviceCount(int* count) {
  *count = kDeviceCount;
  return cudaSuccess;
}

cudaError_t cudaGetDevice(int* device) {
  *device = current_device;
  return cudaSuccess;
}

cudaError_t cudaSetDevice(int device) {
  if (device < 0 || device >= kDeviceCount) return last_error = cudaErrorInvalidDevice;
  current_device = device;
  return cudaSuccess;
}

cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr attribute, int /*device*/) {
  static const std::map<cudaDeviceAttr, int> kOfAnH100 = {{cudaDevAttrComputeCapabilityMajor, 9},
                                                          {cudaDevAttrComputeCapabilityMinor, 0},
                                                          {cudaDevAttrMultiProcessorCount, 132}};
  *value = kOfAnH100.at(attribute);
  return cudaSuccess;
}

cudaError_t cudaDeviceSynchronize() {
  const Call call(__func__, Call::kNotInCapture);
  for (CUstream_st& stream : TheMachine().streams) {
    if (stream.device == current_device) Finish(&stream);
  }
  return cudaSuccess;
}

cudaError_t cudaMalloc(void** pointer, size_t bytes) {
  const Call call(__func__, Call::kNotInCapture);
  *pointer = CurrentMemory().Allocate(bytes);
  return *pointer != nullptr ? cudaSuccess : last_error = cudaErrorMemoryAllocation;
}

// CUDA does not promise to wait here, so work that still uses the memory is a misuse.
cudaError_t cudaFree(void* pointer) {
  const Call call(__func__, Call::kNotInCapture);
  CurrentMemory().Free(pointer);
  return cudaSuccess;
}

cudaError_t cudaMallocHost(void** pointer, size_t bytes) {
  const Call call(__func__, Call::kNotInCapture);
  *pointer = std::malloc(bytes);
  TheMachine().pinned[static_cast<std::byte*>(*pointer)] = bytes;
  return cudaSuccess;
}

cudaError_t cudaMemGetInfo(size_t* free, size_t* total) {
  const Call call(__func__, Call::kAnyTime);
  *total = CurrentMemory().capacity;
  *free = *total - std::min(*total, CurrentMemory().used);
  return cudaSuccess;
}

cudaError_t cudaMemcpy(void* to, const void* from, size_t bytes, cudaMemcpyKind kind) {
  const Call call(__func__, Call::kNotInCapture);
  Copy(to, from, bytes, kind, DefaultStream());
  return cudaSuccess;
}

cudaError_t cudaMemcpyAsync(void* to, const void* from, size_t bytes, cudaMemcpyKind kind,
                            cudaStream_t stream) {
  const Call call(__func__, Call::kAnyTime);
  Copy(to, from, bytes, kind, stream);
  return cudaSuccess;
}

cudaError_t cudaMemsetAsync(void* to, int byte, size_t bytes, cudaStream_t stream) {
  Enqueue(stream, [=] {
    RequireDeviceMemory(to, bytes);
    std::memset(to, byte, bytes);
  });
  return cudaSuccess;
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned flags) {
  const Call call(__func__, Call::kAnyTime);
  if (flags != cudaStreamNonBlocking) Misuse("only non-blocking streams are simulated.");
  *stream = &TheMachine().streams.emplace_back(CUstream_st{current_device});
  return cudaSuccess;
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
  const Call call(__func__, Call::kNotInCapture);
  Finish(stream);
  return cudaSuccess;
}

// Work that is asked after finishes, but only for the next caller.
cudaError_t cudaStreamQuery(cudaStream_t stream) {
  const Call call(__func__, Call::kNotInCapture);
  const bool was_done = stream->queue.empty();
  RunUntil(stream, stream->queued());
  return was_done ? cudaSuccess : cudaErrorNotReady;
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned /*flags*/) {
  *event = new CUevent_st{current_device};
  return cudaSuccess;
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
  const Call call(__func__, Call::kNotInCapture);
  if (event->device != stream->device) Misuse("an event on another device's stream.");
  *event = {stream->device, stream, stream->queued()};
  return cudaSuccess;
}

cudaError_t cudaEventSynchronize(cudaEvent_t event) {
  const Call call(__func__, Call::kNotInCapture);
  if (event->stream != nullptr) RunUntil(event->stream, event->count);
  return cudaSuccess;
}

cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned /*flags*/) {
  const Call call(__func__, Call::kNotInCapture);
  if (event->stream == nullptr) return cudaSuccess;
  stream->queue.emplace_back([awaited = *event] { RunUntil(awaited.stream, awaited.count); });
  return cudaSuccess;
}

cudaError_t cudaStreamBeginCapture(cudaStream_t stream, cudaStreamCaptureMode mode) {
  const Call call(__func__, Call::kNotInCapture);
  if (mode != cudaStreamCaptureModeThreadLocal) Misuse("only thread-local capture is simulated.");
  if (stream->capture) Misuse("a capture within a capture.");
  stream->capture.emplace();
  stream->capturing_thread = std::this_thread::get_id();
  return cudaSuccess;
}

cudaError_t cudaStreamEndCapture(cudaStream_t stream, cudaGraph_t* graph) {
  const Call call(__func__, Call::kAnyTime);
  if (!stream->capture || stream->capturing_thread != std::this_thread::get_id()) {
    Misuse("the end of a capture that this thread did not begin.");
  }
  *graph = new CUgraph_st{*std::exchange(stream->capture, std::nullopt)};
  return cudaSuccess;
}

cudaError_t cudaGraphInstantiate(cudaGraphExec_t* executable, cudaGraph_t graph,
                                 unsigned long long /*flags*/) {  // NOLINT(google-runtime-int)
  const Call call(__func__, Call::kNotInCapture);
  *executable = new CUgraphExec_st{std::make_shared<SimulatedWork>(graph->work)};
  return cudaSuccess;
}

cudaError_t cudaGraphLaunch(cudaGraphExec_t executable, cudaStream_t stream) {
  const Call call(__func__, Call::kNotInCapture);
  Enqueue(stream, [recorded = executable->work] {
    for (const auto& work : *recorded) work();
  });
  return cudaSuccess;
}

cudaError_t cudaGraphDestroy(cudaGraph_t graph) {
  delete graph;
  return cudaSuccess;
}

cudaError_t cudaGraphExecDestroy(cudaGraphExec_t executable) {
  delete executable;
  return cudaSuccess;
}

// NOLINTEND(readability-inconsistent-declaration-parameter-name)
