#include "paddle/distributed/parameter_server/roster.h"

#include <glog/logging.h>

#include <algorithm>

#include "paddle/base/error.h"

namespace refluid::ps {

Roster::Roster(std::string endpoint, int trainers, bool sync, const Settings& settings)
    : endpoint_(std::move(endpoint)), sync_(sync), members_(trainers, {Silence(settings)}) {}

void Roster::Hear(int trainer, uint64_t process) {
  Require(0 <= trainer && trainer < members_.size(), "There is no trainer ", trainer,
          " in a job of ", members_.size(), ".");
  Member& member = members_[trainer];
  if (member.state != State::kAbsent && member.process != process) {
    // In sync mode the lost process may have sent its last step to only some servers.
    Require(!sync_, "Another process has already joined as trainer ", trainer,
            ". In sync mode, restart the whole job.");
    Require(std::ranges::count(member.replaced, process) == 0,
            "A newer process has taken the place of trainer ", trainer, ".");
    member.replaced.push_back(member.process);
    member.state = State::kAbsent;
  }
  member.process = process;
  member.silence.Break();
  if (member.state != State::kFinished) {
    member.state = failure_.empty() ? State::kLive : State::kLost;
  }
  Require(failure_.empty(), failure_);
}

void Roster::Leave(int trainer, const std::string& failure) {
  if (failure.empty()) {
    members_[trainer].state = State::kFinished;
  } else {
    Lose(trainer, "it stopped. " + failure);
  }
}

void Roster::Watch() {
  for (int trainer = 0; trainer < members_.size(); ++trainer) {
    if (!IsExpected(trainer)) continue;
    if (const auto verdict = members_[trainer].silence.Verdict()) Lose(trainer, *verdict + '.');
  }
}

void Roster::Abort(const std::string& failure) {
  if (failure_.empty()) failure_ = failure;
}

bool Roster::IsExpected(int trainer) const {
  return IsLive(trainer) || members_[trainer].state == State::kAbsent;
}

bool Roster::IsOver() const {
  return Count(State::kLive) == 0 && (Count(State::kAbsent) == 0 || !failure_.empty());
}

int Roster::Count(State state) const {
  return static_cast<int>(std::ranges::count(members_, state, &Member::state));
}

void Roster::Lose(int trainer, const std::string& why) {
  members_[trainer].state = State::kLost;
  const std::string message =
      Text("The server at ", endpoint_, " lost trainer ", trainer, " in step ", step_, ": ", why);
  if (sync_ || Count(State::kLost) == members_.size()) {
    Abort(message);
  } else {
    LOG(WARNING) << message << " The job goes on without it.";
  }
}

}  // namespace refluid::ps
