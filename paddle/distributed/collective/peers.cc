#include "paddle/distributed/collective/peers.h"

#include <algorithm>
#include <cstdlib>
#include <thread>

#include "paddle/base/error.h"
#include "paddle/base/flags.h"

namespace refluid::collective {
namespace {

using Clock = std::chrono::steady_clock;

std::chrono::milliseconds Milliseconds(const char* flag) {
  return std::chrono::milliseconds(std::get<int64_t>(GetFlag(flag)));
}

double Seconds(std::chrono::duration<double> time) { return time.count(); }

std::string OrEmpty(const char* text) { return text != nullptr ? text : ""; }

}  // namespace

Peers::Peers(Ranks ranks)
    : start_timeout(Milliseconds("FLAGS_rpc_deadline")),
      failure_timeout(Milliseconds("FLAGS_rpc_failure_timeout")),
      ranks_(std::move(ranks)),
      job_(Text('\'', OrEmpty(std::getenv("PADDLE_JOB_ID")), "' at ", ranks_.endpoints)),
      token_(OrEmpty(std::getenv("PADDLE_JOB_TOKEN"))),
      listener_(ranks_.endpoints[ranks_.own]),
      peers_(ranks_.count()) {
  for (int rank = 0; rank < ranks_.own; ++rank) std::thread(&Peers::Dial, this, rank).detach();
  std::thread([this] {
    while (true) {
      if (auto connection = listener_.Accept()) {
        std::thread(&Peers::Admit, this, std::move(connection)).detach();
      } else {
        std::this_thread::sleep_for(kTick);
      }
    }
  }).detach();
}

std::string Peers::NameOf(int rank) const {
  return Text("trainer ", rank, " (", ranks_.endpoints[rank], ')');
}

std::string Peers::ExitOf(int rank) const {
  return NameOf(rank) + " has exited. It failed, was killed, or had fewer steps to run.";
}

std::string Peers::Hello(int rank) const { return Text(rank, ' ', job_, ' ', token_); }

Message Peers::FirstMessage(Connection& connection) const {
  Message message = {Message::kSilence};
  for (auto ticks = failure_timeout / kTick; ticks > 0 && message.kind == Message::kSilence;
       --ticks) {
    message = connection.Receive();
  }
  return message;
}

void Peers::Dial(int rank) {
  for (const auto deadline = Clock::now() + start_timeout; Clock::now() < deadline;
       std::this_thread::sleep_for(kTick)) {
    auto connection = Connection::Dial(ranks_.endpoints[rank]);
    if (connection == nullptr) continue;
    connection->Send({Message::kHello, Hello(ranks_.own)});
    const Message answer = FirstMessage(*connection);
    if (answer.kind == Message::kWelcome) return Watch(rank, std::move(connection));
    if (answer.kind == Message::kFailure) {
      return Abandon(Text(NameOf(rank), " is of the job ", answer.text, ", and ",
                          NameOf(ranks_.own), " is of ", job_,
                          ". These must be equal, and so must PADDLE_JOB_TOKEN."));
    }
  }
}

void Peers::Admit(std::unique_ptr<Connection> connection) {
  const Message hello = FirstMessage(*connection);
  if (hello.kind != Message::kHello) return;
  for (int rank = ranks_.own + 1; rank < ranks_.count(); ++rank) {
    if (hello.text == Hello(rank)) return Watch(rank, std::move(connection));
  }
  connection->Send({Message::kFailure, job_});
}

void Peers::Watch(int rank, std::unique_ptr<Connection> connection) {
  Peer& peer = peers_[rank];
  {
    const std::lock_guard lock(mutex_);
    // A restarted trainer gets no answer, and so dials until this one has been restarted too.
    if (peer.connection != nullptr || !failure_.empty()) return;
    if (rank > ranks_.own) connection->Send({Message::kWelcome});
    peer.connection = std::move(connection);
    changed_.notify_all();
  }
  // Counting ticks, not time, spares a job that was suspended as a whole.
  Clock::time_point last_beat;
  for (int silent_ticks = 0; silent_ticks * kTick < failure_timeout;) {
    if (Clock::now() - last_beat > failure_timeout / 20) {
      peer.connection->Send({Message::kAlive});
      last_beat = Clock::now();
    }
    Message message = peer.connection->Receive();
    silent_ticks = message.kind == Message::kSilence ? silent_ticks + 1 : 0;
    if (message.kind == Message::kFailure) return Abandon(message.text);

    const std::lock_guard lock(mutex_);
    if (message.kind == Message::kShare) peer.shares.push_back(std::move(message.text));
    peer.has_exited = message.kind == Message::kClosed;
    changed_.notify_all();
    if (peer.has_exited) return;
  }
  Abandon(Text(NameOf(rank), " has been silent for ", Seconds(failure_timeout),
               " s (FLAGS_rpc_failure_timeout). It is frozen, or cut off."));
}

void Peers::SendToAll(const Message& message) {
  for (const Peer& peer : peers_) {
    if (peer.connection != nullptr) peer.connection->Send(message);
  }
}

// The others hear the reason before they see this trainer exit, so all name the first cause.
void Peers::Abandon(const std::string& reason) {
  const std::lock_guard lock(mutex_);
  if (!failure_.empty()) return;
  failure_ = reason;
  SendToAll({Message::kFailure, reason});
  changed_.notify_all();
}

void Peers::RequireNoFailure() {
  const std::lock_guard lock(mutex_);
  Require<ErrorKind::kIo>(failure_.empty(), failure_);
}

void Peers::RequireAll(std::chrono::milliseconds patience) {
  std::unique_lock lock(mutex_);
  const auto exited = [&] { return std::ranges::find_if(peers_, &Peer::has_exited); };
  if (changed_.wait_for(lock, patience,
                        [&] { return !failure_.empty() || exited() != peers_.end(); })) {
    Fail<ErrorKind::kIo>(failure_.empty() ? ExitOf(static_cast<int>(exited() - peers_.begin()))
                                          : failure_);
  }
}

std::vector<std::string> Peers::Share(const std::string& text) {
  AwaitConnections();
  SendToAll({Message::kShare, text});  // The connections no longer change.
  std::unique_lock lock(mutex_);
  peers_[ranks_.own].shares.push_back(text);
  const auto is_due = [](const Peer& peer) { return peer.shares.empty(); };
  while (std::ranges::any_of(peers_, is_due)) {
    Require<ErrorKind::kIo>(failure_.empty(), failure_);
    for (int rank = 0; rank < ranks_.count(); ++rank) {
      if (is_due(peers_[rank]) && peers_[rank].has_exited) Fail<ErrorKind::kIo>(ExitOf(rank));
    }
    changed_.wait(lock);
  }
  std::vector<std::string> texts;
  for (Peer& peer : peers_) {
    texts.push_back(std::move(peer.shares.front()));
    peer.shares.pop_front();
  }
  return texts;
}

void Peers::AwaitConnections() {
  std::unique_lock lock(mutex_);
  std::vector<std::string> absent;
  changed_.wait_for(lock, start_timeout, [&] {
    absent.clear();
    for (int rank = 0; rank < ranks_.count(); ++rank) {
      if (rank != ranks_.own && peers_[rank].connection == nullptr) absent.push_back(NameOf(rank));
    }
    return absent.empty() || !failure_.empty() || std::ranges::any_of(peers_, &Peer::has_exited);
  });
  lock.unlock();
  RequireNoFailure();
  if (absent.empty()) return;
  RequireAll();
  Fail<ErrorKind::kIo>(Join(absent, " and "), " did not join within ", Seconds(start_timeout),
                       " s (FLAGS_rpc_deadline).");
}

}  // namespace refluid::collective
