#pragma once

#include <atomic>
#include <mutex>
#include <stop_token>
#include <string>
#include <thread>

#include "paddle/distributed/parameter_server/message.h"

namespace refluid::ps {

// How a trainer's part in a job ends. The first ending counts. Thread-safe.
class Ending {
 public:
  // With no `failure`, the trainer has finished.
  void Declare(const std::string& failure);

  std::stop_token token() const { return stop_.get_token(); }
  std::string failure() const;
  void ThrowIfDeclared() const;

 private:
  mutable std::mutex mutex_;
  std::stop_source stop_;
  std::string failure_;
};

// A trainer's connection to one server. A thread of its own shows that the trainer lives, declares
// a failure if the server does not, and at the end tells the server of the ending.
class Connection {
 public:
  Connection(const TrainerSpec& spec, int server, const Settings& settings, Ending& ending);

  // Waits until the server knows of the ending, which is a failure unless another was declared.
  ~Connection() { ending_.Declare("It gave up its connections."); }

  // Repeats the request until it is answered or the job ends, and then throws. The reply's parcels
  // must be like `destinations`, and are read into them.
  wire::Header Call(Message request, const Parcels& destinations);

 private:
  wire::Header Attempt(Message& request, const Parcels& destinations, const std::stop_token& stop,
                       std::optional<Duration> timeout);
  void DeclareRefusal(const std::exception& error);
  void Beat();
  void Leave();

  std::string endpoint_;
  const Settings& settings_;
  Ending& ending_;
  wire::Identity identity_;
  std::atomic<uint64_t> server_process_ = 0;
  Channel channel_;
  Silence silence_;
  std::jthread heart_;
};

}  // namespace refluid::ps
