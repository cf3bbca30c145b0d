#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <stdexcept>
#include <stop_token>
#include <string>
#include <vector>

#include "paddle/base/function_ref.h"
#include "paddle/distributed/parameter_server/settings.h"

// Calls that carry a stream of bytes each way. Nothing else sees gRPC.

namespace refluid::ps {

// The bytes may not have arrived. An Error from a call is the other side's refusal instead.
struct Disconnected : std::runtime_error {
  using std::runtime_error::runtime_error;
};

class ByteStream {
 public:
  virtual ~ByteStream() = default;

  // Writes all that this side has to say, without copying it.
  virtual void Write(const std::vector<std::span<const std::byte>>& parts) = 0;
  virtual void Read(std::span<std::byte> bytes) = 0;
};

// A trainer's link to an endpoint, which connects again whenever it must. Thread-safe.
class Channel {
 public:
  Channel(const std::string& endpoint, const Settings& settings);

  // `talk` writes, then reads.
  void Call(FunctionRef<void(ByteStream&)> talk, const std::stop_token& stop,
            std::optional<Duration> timeout) const;

 private:
  struct Grpc;
  std::shared_ptr<Grpc> grpc_;
};

// Answers calls while it lives, each in a thread of its own.
class Listener {
 public:
  // `answer` reads, then writes. What it throws goes to the caller.
  Listener(const std::string& endpoint, const Settings& settings,
           std::function<void(ByteStream&)> answer);
  ~Listener();

 private:
  struct Grpc;
  std::unique_ptr<Grpc> grpc_;
};

}  // namespace refluid::ps
