// The simulator is only worth its tests if it catches the mistakes that it is meant to.

#include "paddle/backends/cuda/simulator/simulator.h"

#include <gtest/gtest.h>
#include <nccl.h>

#include <array>
#include <cmath>

namespace refluid::cuda::simulator {
namespace {

class SimulatorTest : public testing::Test {
 protected:
  SimulatorTest() {
    cudaSetDevice(0);
    cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
    cudaStreamCreateWithFlags(&other, cudaStreamNonBlocking);
    cudaMalloc(&memory, sizeof(float));
  }

  float Read(cudaStream_t on) const {
    float value = 1;
    cudaMemcpyAsync(&value, memory, sizeof(value), cudaMemcpyDeviceToHost, on);
    return value;
  }
  void Zero() const { cudaMemsetAsync(memory, 0, sizeof(float), stream); }

  cudaStream_t stream = nullptr;
  cudaStream_t other = nullptr;
  void* memory = nullptr;
};

TEST_F(SimulatorTest, MemoryIsPoisonedAndClosedToTheHost) {
  EXPECT_TRUE(std::isnan(Read(stream)));
  EXPECT_DEATH(*static_cast<volatile float*>(memory) = 0, "");
}

TEST_F(SimulatorTest, AStreamSeesAnothersWorkOnlyIfItWaits) {
  Zero();
  EXPECT_TRUE(std::isnan(Read(other)));
  cudaEvent_t event = nullptr;
  cudaEventCreateWithFlags(&event, cudaEventDisableTiming);
  cudaEventRecord(event, stream);
  cudaStreamWaitEvent(other, event);
  EXPECT_EQ(Read(other), 0);
}

TEST_F(SimulatorTest, PinnedMemoryIsReadLate) {
  void* pinned = nullptr;
  cudaMallocHost(&pinned, sizeof(float));
  *static_cast<float*>(pinned) = 2;
  cudaMemcpyAsync(memory, pinned, sizeof(float), cudaMemcpyHostToDevice, stream);
  *static_cast<float*>(pinned) = 3;
  EXPECT_EQ(Read(stream), 3);
}

TEST_F(SimulatorTest, MemoryMustOutliveItsWorkAndBeOnItsDevice) {
  EXPECT_DEATH((Zero(), cudaFree(memory), cudaStreamSynchronize(stream)), "in no allocation");
  EXPECT_DEATH((cudaSetDevice(1), Zero()), "while 1 is current");
}

TEST_F(SimulatorTest, ACaptureRunsNothingAndForbidsWaitsAndAllocations) {
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeThreadLocal);
  Zero();
  EXPECT_DEATH(cudaMalloc(&memory, 1), "cudaMalloc during a capture");
  EXPECT_DEATH(cudaStreamSynchronize(stream), "during a capture");
  EXPECT_DEATH(Read(stream), "pageable");
  cudaGraph_t graph = nullptr;
  cudaStreamEndCapture(stream, &graph);
  EXPECT_TRUE(std::isnan(Read(stream)));

  cudaGraphExec_t executable = nullptr;
  cudaGraphInstantiate(&executable, graph);
  cudaGraphLaunch(executable, stream);
  EXPECT_EQ(Read(stream), 0);
}

TEST_F(SimulatorTest, ACollectiveThatWouldHangAborts) {
  const std::array devices = {0, 1};
  std::array<ncclComm_t, 2> ranks = {};
  ncclCommInitAll(ranks.data(), 2, devices.data());
  const auto send = [&] { ncclSend(memory, 4, ncclUint8, 1, ranks[0], stream); };
  EXPECT_DEATH(send(), "outside a group");
  EXPECT_DEATH((ncclGroupStart(), send(), ncclGroupEnd()), "do not match");
}

}  // namespace
}  // namespace refluid::cuda::simulator
