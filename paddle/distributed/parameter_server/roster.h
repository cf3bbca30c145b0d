#pragma once

#include <string>
#include <vector>

#include "paddle/distributed/parameter_server/settings.h"

namespace refluid::ps {

// Which trainers a server has, and whether the job can go on. Not thread-safe.
class Roster {
 public:
  Roster(std::string endpoint, int trainers, bool sync, const Settings& settings);

  // Notes a sign of life. Throws if the process has no place in the job, or that has failed.
  void Hear(int trainer, uint64_t process);
  void Leave(int trainer, const std::string& failure);

  // Call it often. It gives up on the trainers that have been silent for too long.
  void Watch();

  void CountStep() { ++step_; }
  void Abort(const std::string& failure);
  const std::string& failure() const { return failure_; }

  bool IsLive(int trainer) const { return members_[trainer].state == State::kLive; }
  bool IsExpected(int trainer) const;  // It is live, or yet to start.

  // Whether every trainer has left, is lost, or has been told of the failure.
  bool IsOver() const;

 private:
  enum class State { kAbsent, kLive, kFinished, kLost };
  struct Member {
    Silence silence;
    State state = State::kAbsent;
    uint64_t process = 0;
    std::vector<uint64_t> replaced;
  };

  int Count(State state) const;
  void Lose(int trainer, const std::string& why);

  std::string endpoint_;
  bool sync_;
  std::vector<Member> members_;
  int64_t step_ = 1;
  std::string failure_;
};

}  // namespace refluid::ps
