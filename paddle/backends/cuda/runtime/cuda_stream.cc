#include "paddle/backends/cuda/runtime/cuda_stream.h"

#include "paddle/backends/cuda/kernels/kernels.h"
#include "paddle/backends/cuda/runtime/calls.h"
#include "paddle/base/flags.h"

namespace refluid::cuda {
namespace {

using GraphHandle = std::unique_ptr<CUgraph_st, decltype(&cudaGraphDestroy)>;

class CudaGraph : public Recording {
 public:
  CudaGraph(CudaStream& stream, cudaGraph_t graph) : stream_(stream) {
    Check(cudaGraphInstantiate(&executable_, graph, 0), "cudaGraphInstantiate");
  }
  // A launch that is under way still finishes.
  ~CudaGraph() override { cudaGraphExecDestroy(executable_); }
  CudaGraph(const CudaGraph&) = delete;
  CudaGraph& operator=(const CudaGraph&) = delete;

  void Replay() override {
    stream_.Activate();
    Check(cudaGraphLaunch(executable_, stream_.native()), "cudaGraphLaunch");
  }

 private:
  CudaStream& stream_;
  cudaGraphExec_t executable_ = nullptr;
};

}  // namespace

CudaStream::CudaStream(Gpu& gpu)
    : gpu_(gpu),
      requested_(static_cast<Failure*>(AllocatePinned(sizeof(Failure)))),
      request_done_(NewEvent()) {
  // A blocking stream would tie the default stream of other libraries to our captures.
  Check(cudaStreamCreateWithFlags(&native_, cudaStreamNonBlocking), "cudaStreamCreateWithFlags");
}

std::shared_ptr<std::byte> CudaStream::Allocate(size_t bytes) {
  std::shared_ptr<std::byte> memory = gpu_.Allocate(bytes, this);
  gpu_.CatchUp(*this);  // It may have been a variable's, which other executors have used.
  if (CurrentFlags().init_allocated_mem) Fill(memory.get(), 0xff, bytes);
  return memory;
}

void CudaStream::QueueCopy(void* to, const void* from, size_t bytes, cudaMemcpyKind kind) {
  Activate();
  if (bytes > 0) Check(cudaMemcpyAsync(to, from, bytes, kind, native_), "cudaMemcpyAsync");
}

void CudaStream::Fill(void* to, int byte, size_t bytes) {
  Activate();
  if (bytes > 0) Check(cudaMemsetAsync(to, byte, bytes, native_), "cudaMemsetAsync");
}

void CudaStream::Upload(void* to, const void* from, size_t bytes) {
  Activate();
  staging_.Upload(to, from, bytes, native_);
}

void CudaStream::Download(void* to, const void* from, size_t bytes) {
  if (bytes == 0) return;
  QueueCopy(to, from, bytes, cudaMemcpyDeviceToHost);
  Wait();
}

void CudaStream::Copy(void* to, const void* from, size_t bytes) {
  QueueCopy(to, from, bytes, cudaMemcpyDeviceToDevice);
}

void CudaStream::Add(DType dtype, void* total, const void* addend, int64_t count) {
  Activate();
  AddInto(*this, dtype, total, addend, count);
}

void CudaStream::BeginRun() {
  Activate();
  gpu_.CatchUp(*this);
}

void CudaStream::EndRun() {
  Activate();
  gpu_.EndRun(*this);
}

void CudaStream::Wait() { Check(cudaStreamSynchronize(native_), "cudaStreamSynchronize"); }

void CudaStream::Request(const Failure* record) {
  QueueCopy(requested_, record, sizeof(Failure), cudaMemcpyDeviceToHost);
  Check(cudaEventRecord(request_done_, native_), "cudaEventRecord");
}

Failure CudaStream::Collect() {
  Check(cudaEventSynchronize(request_done_), "cudaEventSynchronize");
  return *requested_;
}

std::unique_ptr<Recording> CudaStream::Record(FunctionRef<void()> launch) {
  const auto capturing = gpu_.LockForCapture();
  Activate();
  // In this mode other threads may go on allocating.
  Check(cudaStreamBeginCapture(native_, cudaStreamCaptureModeThreadLocal),
        "cudaStreamBeginCapture");
  std::exception_ptr thrown;
  try {
    launch();
  } catch (...) {
    thrown = std::current_exception();  // The stream is of no use until the capture has ended.
  }
  cudaGraph_t graph = nullptr;
  const cudaError_t status = cudaStreamEndCapture(native_, &graph);
  const GraphHandle owned(graph, cudaGraphDestroy);
  if (thrown) {
    cudaGetLastError();
    std::rethrow_exception(thrown);
  }
  Check(status, "cudaStreamEndCapture");
  return std::make_unique<CudaGraph>(*this, graph);
}

}  // namespace refluid::cuda
