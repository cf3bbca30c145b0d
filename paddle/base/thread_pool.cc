#include "paddle/base/thread_pool.h"

#include <pthread.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <chrono>
#include <cstdlib>
#include <system_error>
#include <thread>

#include "paddle/base/flags.h"
#include "paddle/base/processors.h"

namespace refluid {
namespace {

constexpr int kMaxThreads = 256;

// Below this, handing a part to another core costs about as much as doing it.
constexpr double kMinCyclesPerPart = 12000;

// Long enough to bridge the serial stretches of a step, and the Python between two steps.
constexpr std::chrono::microseconds kSpinTime(500);

// Spins briefly, then offers the core to other threads, so that sharing it stays cheap.
void SpinRound(FunctionRef<bool()> done) {
  for (int spin = 0; spin < 128; ++spin) {
    if (done()) return;
    RelaxProcessor();
  }
  std::this_thread::yield();
}

// Thread i tries part i first, then any part that nobody has claimed. The caller is thread 0, so a
// job never waits for a worker that has not been scheduled.
class ThreadPool {
 public:
  bool TryRun(int parts, FunctionRef<void(int)> task) {
    if (busy_.exchange(true, std::memory_order_acquire)) return false;
    StartWorkers(parts - 1);
    task_ = &task;
    unfinished_.store(parts, std::memory_order_relaxed);
    const uint32_t job = (++jobs_ << kPartBits) | parts;
    for (int part = 0; part < parts; ++part) {
      offers_[part].job.store(job, std::memory_order_release);
    }
    job_.store(job);
    if (sleepers_.load() > 0) job_.notify_all();

    Work(job, 0);
    const auto finished = [&] { return unfinished_.load(std::memory_order_acquire) == 0; };
    while (!finished()) SpinRound(finished);
    busy_.store(false, std::memory_order_release);
    return true;
  }

 private:
  // A job is its serial number and its count of parts, in one word.
  static constexpr int kPartBits = 9;

  struct alignas(64) Offer {
    std::atomic<uint32_t> job = 0;  // 0 once claimed.
  };

  void StartWorkers(int count) {
    try {
      for (; workers_ < count; ++workers_) {
        std::thread([this, thread = workers_ + 1] { Serve(thread); }).detach();
      }
    } catch (const std::system_error&) {
      // Out of threads: those that exist take the other parts.
    }
  }

  void Work(uint32_t job, int thread) {
    const int parts = static_cast<int>(job & ((1 << kPartBits) - 1));
    if (thread >= parts) return;
    for (int step = 0; step < parts; ++step) {
      const int part = (thread + step) % parts;
      // A successful claim proves that the job is still running, and so that task_ is its task.
      uint32_t offered = job;
      if (offers_[part].job.compare_exchange_strong(offered, 0, std::memory_order_acquire)) {
        (*task_)(part);
        unfinished_.fetch_sub(1, std::memory_order_release);
      }
    }
  }

  [[noreturn]] void Serve(int thread) {
    const FlushSubnormals flush;
    for (uint32_t seen = 0;;) {
      const auto arrived = [&] { return job_.load(std::memory_order_acquire) != seen; };
      const auto deadline = std::chrono::steady_clock::now() + kSpinTime;
      while (!arrived() && std::chrono::steady_clock::now() < deadline) SpinRound(arrived);
      if (!arrived()) {
        ++sleepers_;
        job_.wait(seen);
        --sleepers_;
      }
      seen = job_.load(std::memory_order_acquire);
      Work(seen, thread);
    }
  }

  std::atomic<bool> busy_ = false;
  int workers_ = 0;
  uint32_t jobs_ = 0;
  alignas(64) std::atomic<uint32_t> job_ = 0;
  const FunctionRef<void(int)>* task_ = nullptr;
  std::atomic<int> sleepers_ = 0;
  alignas(64) std::atomic<int> unfinished_ = 0;
  std::array<Offer, kMaxThreads> offers_;
};

// Never destroyed, since its workers outlive main. A forked child has none of them, and starts
// anew.
ThreadPool& Pool() {
  static ThreadPool* pool = [] {
    pthread_atfork(nullptr, nullptr, [] { pool = new ThreadPool; });
    return new ThreadPool;
  }();
  return *pool;
}

int DefaultThreadCount() {
  const char* text = std::getenv("OMP_NUM_THREADS");
  const int64_t asked = text == nullptr ? 0 : std::strtol(text, nullptr, 10);
  return static_cast<int>(std::min<int64_t>(asked > 0 ? asked : UsableProcessors(), kMaxThreads));
}

}  // namespace

int ThreadCount() {
  static const int default_count = DefaultThreadCount();
  const int asked = CurrentFlags().num_threads;
  return asked > 0 ? asked : default_count;
}

int PartsFor(double cycles, int64_t limit) {
  if (cycles < 2 * kMinCyclesPerPart || limit < 2) return 1;
  return static_cast<int>(
      std::min({cycles / kMinCyclesPerPart, static_cast<double>(limit), 1.0 * ThreadCount()}));
}

void RunParts(int parts, FunctionRef<void(int)> task) {
  if (parts > 1 && Pool().TryRun(parts, task)) return;
  for (int part = 0; part < parts; ++part) task(part);
}

}  // namespace refluid
