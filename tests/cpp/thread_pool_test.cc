#include "paddle/base/thread_pool.h"

#include <gmock/gmock.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <chrono>
#include <thread>
#include <vector>

#include "paddle/base/flags.h"

namespace refluid {
namespace {

constexpr double kHeavy = 1e9;

class ThreadPoolTest : public testing::Test {
  void SetUp() override { SetFlag("FLAGS_paddle_num_threads", "4"); }
  void TearDown() override { SetFlag("FLAGS_paddle_num_threads", "0"); }
};

bool VisitsEachOnce(int count) {
  std::vector<int> visits(count);
  ParallelFor(count, kHeavy, [&](Range range) {
    for (int64_t i = range.begin; i < range.end; ++i) ++visits[i];
  });
  return visits == std::vector(count, 1);
}

// Whether two parts are ever running at the same time.
bool RunsInParallel() {
  std::atomic<int> inside = 0;
  std::atomic<bool> met = false;
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(10);
  RunParts(2, [&](int) {
    if (++inside == 2) met = true;
    while (!met && std::chrono::steady_clock::now() < deadline) std::this_thread::yield();
    --inside;
  });
  return met;
}

TEST_F(ThreadPoolTest, VisitsEachIndexOnceInJobAfterJob) {
  for (int job = 0; job < 5000; ++job) ASSERT_TRUE(VisitsEachOnce(job % 9));
}

TEST_F(ThreadPoolTest, StaysOutOfSmallWork) {
  EXPECT_EQ(PartsFor(1000, 1000), 1);
  EXPECT_EQ(PartsFor(kHeavy, 3), 3);
  EXPECT_EQ(PartsFor(kHeavy, 1000), 4);
}

TEST_F(ThreadPoolTest, WakesWorkersThatHaveGoneToSleep) {
  EXPECT_TRUE(RunsInParallel());
  std::this_thread::sleep_for(std::chrono::milliseconds(20));
  EXPECT_TRUE(RunsInParallel());
}

TEST_F(ThreadPoolTest, RunsNestedWork) {
  std::atomic<int> complete = 0;
  RunParts(4, [&](int) { complete += VisitsEachOnce(10); });
  EXPECT_EQ(complete, 4);
}

TEST_F(ThreadPoolTest, ServesSeveralCallersAtOnce) {
  std::atomic<int> complete = 0;
  std::vector<std::jthread> callers(3);
  for (std::jthread& caller : callers) {
    caller = std::jthread([&] {
      for (int job = 0; job < 1000; ++job) complete += VisitsEachOnce(8);
    });
  }
  callers.clear();
  EXPECT_EQ(complete, 3000);
}

// ThreadSanitizer cannot follow threads that start after a fork.
#ifndef __SANITIZE_THREAD__
TEST_F(ThreadPoolTest, HasWorkersAfterFork) {
  ASSERT_TRUE(RunsInParallel());
  const pid_t child = fork();
  if (child == 0) _exit(RunsInParallel() && VisitsEachOnce(100) ? 0 : 1);
  int status = -1;
  waitpid(child, &status, 0);
  EXPECT_EQ(status, 0);
}
#endif

}  // namespace
}  // namespace refluid
