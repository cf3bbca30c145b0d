#pragma once

#include <deque>
#include <mutex>

#include "paddle/distributed/parameter_server/connection.h"

namespace refluid::ps {

// Cuts variables into the servers' pieces, and talks to all servers at once. Threads take turns.
class ConnectedTrainer : public Trainer {
 public:
  // Waits for the servers, and learns their pieces.
  explicit ConnectedTrainer(const TrainerSpec& spec);

  // Tells the servers, and waits until they know. With no `failure`, the trainer has finished.
  void End(const std::string& failure);

  const TrainerSpec& spec() const { return spec_; }

  const std::vector<std::vector<Piece>>& layout() const override { return layout_; }
  void Send(const Parcels& parcels) override;
  void Receive(const Parcels& parcels) override;
  bool Load(const Parcels& parcels) override;

 private:
  struct Location {
    int server;
    const Piece* piece;
  };

  const std::vector<Location>& Locate(const Parcel& parcel, bool stored) const;
  std::vector<Message> Requests(wire::Header::Call call) const;
  std::vector<Message> Distribute(wire::Header::Call call, const Parcels& parcels) const;
  std::vector<wire::Header> Exchange(std::vector<Message> requests,
                                     std::vector<Parcels> destinations = {});

  const TrainerSpec spec_;
  const Settings settings_ = Settings::Current();
  Ending ending_;

  std::mutex mutex_;
  std::deque<Connection> connections_;
  std::vector<std::vector<Piece>> layout_;
  std::map<std::pair<std::string, bool>, std::vector<Location>> locations_;
  uint64_t sequence_ = 0;
};

}  // namespace refluid::ps
