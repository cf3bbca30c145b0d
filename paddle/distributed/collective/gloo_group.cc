#include <gloo/allgather.h>
#include <gloo/allreduce.h>
#include <gloo/broadcast.h>
#include <gloo/math.h>
#include <gloo/rendezvous/context.h>
#include <gloo/rendezvous/store.h>
#include <gloo/transport/tcp/device.h>
#include <unistd.h>

#include <map>
#include <thread>

#include "paddle/base/error.h"
#include "paddle/base/interrupt.h"
#include "paddle/distributed/collective/peers.h"

namespace refluid::collective {
namespace {

// Where Gloo's trainers leave their addresses for each other. All of them set keys in step.
class SharedStore : public gloo::rendezvous::Store {
 public:
  explicit SharedStore(Peers& peers) : peers_(peers) {}

  void set(const std::string& key, const std::vector<char>& data) override {
    const std::vector<std::string> keys = peers_.Share(key);
    const std::vector<std::string> values = peers_.Share({data.begin(), data.end()});
    for (size_t i = 0; i < keys.size(); ++i) {
      entries_[keys[i]].assign(values[i].begin(), values[i].end());
    }
  }
  std::vector<char> get(const std::string& key) override { return entries_.at(key); }
  void wait(const std::vector<std::string>& /*keys*/) override {}

 private:
  Peers& peers_;
  std::map<std::string, std::vector<char>> entries_;
};

template <typename T>
void SumAs(const std::shared_ptr<gloo::Context>& context, void* data, size_t count) {
  gloo::AllreduceOptions options(context);
  options.setOutput(static_cast<T*>(data), count);
  options.setReduceFunction(
      [](void* sum, const void* a, const void* b, size_t n) { gloo::sum<T>(sum, a, b, n); });
  gloo::allreduce(options);
}

// Gloo cannot be interrupted, and cannot tell a slow trainer from a frozen one. So it runs on a
// thread that nothing waits for, and only when all trainers are ready.
class GlooGroup : public ProcessGroup {
 public:
  explicit GlooGroup(const Ranks& ranks) : ranks_(ranks), peers_(ranks) {
    std::thread([this] {
      while (true) NextTask()();
    }).detach();
  }

  Pending Start(std::string description, std::function<void()> transfer) override {
    Require<ErrorKind::kPrecondition>(
        getpid() == process_, "A process that a trainer has forked cannot run collectives.");
    std::packaged_task<void()> task(
        [this, description, transfer = std::move(transfer)] { Run(description, transfer); });
    const std::lock_guard lock(mutex_);
    queued_.notify_one();
    return {std::move(description), tasks_.emplace_back(std::move(task)).get_future()};
  }

  void Wait(Pending pending) override {
    try {
      while (pending.done.wait_for(kTick) != std::future_status::ready) {
        peers_.RequireNoFailure();
        PollForInterrupt();
      }
      pending.done.get();
    } catch (const Error& error) {
      Fail<ErrorKind::kIo>("The job has stopped: ", error.what(), "\n  in the ",
                           pending.description);
    } catch (...) {
      peers_.Abandon(peers_.NameOf(ranks_.own) + " was interrupted.");
      throw;
    }
  }

  void Sum(void* data, DType dtype, size_t count) override {
    (dtype == DType::kFloat64 ? SumAs<double> : SumAs<float>)(context_, data, count);
  }

  void Broadcast(void* data, size_t bytes) override {
    gloo::BroadcastOptions options(context_);
    options.setOutput(static_cast<char*>(data), bytes);
    options.setRoot(0);
    gloo::broadcast(options);
  }

  void Gather(void* data, size_t bytes) override {
    gloo::AllgatherOptions options(context_);
    options.setOutput(static_cast<char*>(data), bytes);
    gloo::allgather(options);
  }

  void RequireAll() override { peers_.RequireAll(); }

 private:
  std::packaged_task<void()> NextTask() {
    std::unique_lock lock(mutex_);
    queued_.wait(lock, [&] { return !tasks_.empty(); });
    std::packaged_task<void()> task = std::move(tasks_.front());
    tasks_.pop_front();
    return task;
  }

  void Run(const std::string& description, const std::function<void()>& transfer) {
    try {
      RequireAgreement(peers_.Share(description));
      Transfer(transfer);
      peers_.Share("");  // None may exit while another still reads what it has sent.
    } catch (const Error& error) {
      peers_.Abandon(error.what());
      peers_.RequireNoFailure();
    }
  }

  void RequireAgreement(const std::vector<std::string>& descriptions) const {
    for (int rank = 1; rank < ranks_.count(); ++rank) {
      if (descriptions[rank] == descriptions[0]) continue;
      Fail(peers_.NameOf(0), " is at the ", descriptions[0], ", but ", peers_.NameOf(rank),
           " is at the ", descriptions[rank], ". All must run the same programs equally often.");
    }
  }

  void Transfer(const std::function<void()>& transfer) {
    try {
      if (context_ == nullptr) Connect();
      transfer();
    } catch (const std::exception& error) {
      peers_.RequireAll(peers_.failure_timeout);  // The likely cause, and a clearer one.
      Fail("a transfer failed on ", peers_.NameOf(ranks_.own), ": ", error.what());
    }
  }

  void Connect() {
    gloo::transport::tcp::attr address;
    address.hostname = HostOf(ranks_.endpoints[ranks_.own]);
    auto device = gloo::transport::tcp::CreateDevice(address);
    SharedStore store(peers_);
    context_ = std::make_shared<gloo::rendezvous::Context>(ranks_.own, ranks_.count());
    context_->setTimeout(peers_.start_timeout);
    context_->connectFullMesh(store, device);
  }

  const Ranks ranks_;
  const pid_t process_ = getpid();
  Peers peers_;
  std::shared_ptr<gloo::rendezvous::Context> context_;

  std::mutex mutex_;  // Of what follows.
  std::condition_variable queued_;
  std::deque<std::packaged_task<void()>> tasks_;
};

}  // namespace
}  // namespace refluid::collective

refluid::ProcessGroup* RefluidProcessGroup(const refluid::Ranks& ranks) {
  using Key = std::pair<std::vector<std::string>, int>;
  static std::mutex mutex;
  static auto& groups = *new std::map<Key, refluid::ProcessGroup*>();
  const std::lock_guard lock(mutex);
  refluid::ProcessGroup*& group = groups[{ranks.endpoints, ranks.own}];
  if (group == nullptr) group = new refluid::collective::GlooGroup(ranks);
  return group;
}
