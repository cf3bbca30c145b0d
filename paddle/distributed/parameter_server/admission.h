#pragma once

#include <map>
#include <mutex>
#include <string>

#include "paddle/distributed/parameter_server/message.h"

namespace refluid::ps {

// Judges requests by what the server's program declares, before any memory is spent on them. What
// it lets through cannot harm the server. Thread-safe.
class Admission {
 public:
  Admission(const ServerSpec& spec, const Settings& settings);

  void RequireMember(const wire::Identity& identity) const;

  // Reads the parcels that `header` announces.
  Parcels ReadParcels(const wire::Header& header, ByteStream& stream);

  // What a SEND with a step must have, each once.
  size_t parcels_in_step() const { return sent_.size(); }
  bool IsGradient(const std::string& name) const;

 private:
  const Piece& PieceFor(const wire::Parcel& parcel, wire::Header::Call call) const;
  Tensor GradientMemory(int trainer, const Piece& piece);

  const ServerSpec& spec_;
  const Settings& settings_;
  std::map<std::string, const Piece*> sent_;
  std::map<std::string, const Piece*> stored_;

  std::mutex mutex_;
  std::map<std::pair<int, const Piece*>, Tensor> gradient_memory_;
};

}  // namespace refluid::ps
