#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>

namespace refluid::ps {

using Clock = std::chrono::steady_clock;
using Duration = std::chrono::milliseconds;

// How often a waiting thread polls for interrupts.
inline constexpr Duration kPollInterval{50};

// What the flags and the environment say of the job.
struct Settings {
  // The contents of PEM files.
  struct Tls {
    std::string authority;
    std::string certificate;
    std::string key;
  };

  static Settings Current();

  std::string job;
  std::string token;
  std::optional<Tls> tls;
  Duration start_timeout;
  Duration failure_timeout;
  uint64_t process;  // Random, and not 0.
};

// How long a peer has not been heard from. Time in which this process was itself stopped or busy
// counts for little, since the peer may have tried.
class Silence {
 public:
  explicit Silence(const Settings& settings) : settings_(&settings) {}

  void Break();
  bool was_broken() const { return was_broken_; }

  // Call it often. Says why the peer is lost, or nothing if it is not.
  std::optional<std::string> Verdict();

 private:
  const Settings* settings_;
  bool was_broken_ = false;
  Clock::time_point counted_until_ = Clock::now();
  Clock::duration length_{};
};

}  // namespace refluid::ps
