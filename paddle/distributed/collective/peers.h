#pragma once

#include <chrono>
#include <condition_variable>
#include <deque>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "paddle/distributed/collective/connection.h"
#include "paddle/graph/process_group.h"

namespace refluid::collective {

// A connection to each other trainer, for all but the tensors. Each has a thread that sends and
// awaits heartbeats, whatever the trainer is busy with, which tells a slow peer from a lost one.
// Those threads never end while the peers live, so an object must never be destroyed.
class Peers {
 public:
  // Listens, and begins to connect.
  explicit Peers(Ranks ranks);

  // Everyone's `text`, by rank. Throws if a trainer never comes, or is lost before it sends one.
  std::vector<std::string> Share(const std::string& text);

  // Throws if a trainer has exited, or does within `patience`, or if the job has failed.
  void RequireAll(std::chrono::milliseconds patience = {});
  void RequireNoFailure();

  // Fails the job for all trainers, unless it has failed already.
  void Abandon(const std::string& reason);

  std::string NameOf(int rank) const;

  const std::chrono::milliseconds start_timeout;
  const std::chrono::milliseconds failure_timeout;

 private:
  struct Peer {
    std::unique_ptr<Connection> connection;  // Set once.
    std::deque<std::string> shares;
    bool has_exited = false;
  };

  std::string Hello(int rank) const;
  Message FirstMessage(Connection& connection) const;
  void Dial(int rank);
  void Admit(std::unique_ptr<Connection> connection);
  void Watch(int rank, std::unique_ptr<Connection> connection);

  void AwaitConnections();
  void SendToAll(const Message& message);
  std::string ExitOf(int rank) const;

  const Ranks ranks_;
  const std::string job_;
  const std::string token_;
  const Listener listener_;

  std::mutex mutex_;  // Of what follows.
  std::condition_variable changed_;
  std::vector<Peer> peers_;
  std::string failure_;
};

}  // namespace refluid::collective
