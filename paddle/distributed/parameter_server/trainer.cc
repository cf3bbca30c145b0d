#include "paddle/distributed/parameter_server/trainer.h"

#include <algorithm>
#include <future>
#include <set>
#include <unordered_map>

#include "paddle/base/error.h"
#include "paddle/base/interrupt.h"
#include "paddle/distributed/parameter_server/rows.h"

namespace refluid::ps {
namespace {

// Asks for each row once, however often a parcel lists it.
struct RowRequest {
  RowRequest(const Parcel& parcel, const Piece& piece) : into(parcel.values) {
    Overlap overlap = OverlapOf(parcel, piece);
    std::unordered_map<int64_t, int64_t> index_of(overlap.in_piece.size());
    std::vector<int64_t> distinct;
    for (const int64_t row : overlap.in_piece) {
      const auto [entry, is_new] = index_of.try_emplace(row, distinct.size());
      if (is_new) distinct.push_back(row);
      in_reply.push_back(entry->second);
    }
    in_parcel = std::move(overlap.in_parcel);
    rows = RowsTensor(distinct);
    reply = Tensor(piece.dtype, WithRowCount(piece.shape, rows.size()));
  }

  void Deliver() const { PutRows(into, in_parcel, TakeRows(reply, in_reply)); }

  Tensor into;
  Tensor rows;
  Tensor reply;
  std::vector<int64_t> in_parcel;
  std::vector<int64_t> in_reply;
};

// In the servers' order, so that every trainer gets the same bits.
std::vector<double> AddSums(const std::vector<wire::Header>& replies) {
  std::vector<double> totals(replies[0].sums_size());
  for (const wire::Header& reply : replies) {
    Require(reply.sums_size() == totals.size(), "The servers disagree on what to sum.");
    for (int i = 0; i < totals.size(); ++i) totals[i] += reply.sums(i);
  }
  return totals;
}

}  // namespace

ConnectedTrainer::ConnectedTrainer(const TrainerSpec& spec) : spec_(spec) {
  Require(!spec.endpoints.empty(), "A trainer needs at least one server.");
  for (int server = 0; server < spec.endpoints.size(); ++server) {
    connections_.emplace_back(spec_, server, settings_, ending_);
  }
  for (const wire::Header& reply : Exchange(Requests(wire::Header::DESCRIBE))) {
    std::vector<Piece>& pieces = layout_.emplace_back();
    std::ranges::transform(reply.pieces(), std::back_inserter(pieces), FromWire);
  }
  for (int server = 0; server < layout_.size(); ++server) {
    for (const Piece& piece : layout_[server]) {
      locations_[{piece.variable, piece.is_stored()}].push_back({server, &piece});
    }
  }
}

void ConnectedTrainer::End(const std::string& failure) {
  ending_.Declare(failure);
  const std::lock_guard lock(mutex_);
  connections_.clear();
}

const std::vector<ConnectedTrainer::Location>& ConnectedTrainer::Locate(const Parcel& parcel,
                                                                        bool stored) const {
  const auto found = locations_.find({parcel.name, stored});
  Require(found != locations_.end(), "No server knows of '", parcel.name, "'.");
  for (const Location& location : found->second) RequireFit(parcel, *location.piece);
  return found->second;
}

std::vector<Message> ConnectedTrainer::Requests(wire::Header::Call call) const {
  Message request;
  request.header.set_call(call);
  return {spec_.endpoints.size(), request};
}

std::vector<Message> ConnectedTrainer::Distribute(wire::Header::Call call,
                                                  const Parcels& parcels) const {
  std::vector<Message> requests = Requests(call);
  for (const Parcel& parcel : parcels) {
    for (const auto [server, piece] : Locate(parcel, call == wire::Header::LOAD)) {
      requests[server].parcels.push_back(Cut(parcel, *piece));
    }
  }
  return requests;
}

std::vector<wire::Header> ConnectedTrainer::Exchange(std::vector<Message> requests,
                                                     std::vector<Parcels> destinations) {
  ending_.ThrowIfDeclared();
  destinations.resize(requests.size());
  std::vector<std::future<wire::Header>> calls;
  std::vector<wire::Header> replies;
  try {
    for (size_t server = 0; server < requests.size(); ++server) {
      calls.push_back(std::async(std::launch::async, [&, server] {
        return connections_[server].Call(std::move(requests[server]), destinations[server]);
      }));
    }
    for (auto& call : calls) {
      while (call.wait_for(kPollInterval) != std::future_status::ready) PollForInterrupt();
      replies.push_back(call.get());
    }
  } catch (...) {
    // Only some servers may have the request. This also ends the other calls.
    ending_.Declare("It was interrupted in an exchange with the servers.");
    throw;
  }
  return replies;
}

void ConnectedTrainer::Send(const Parcels& parcels) {
  const std::lock_guard lock(mutex_);
  std::vector<Message> requests = Distribute(wire::Header::SEND, parcels);
  std::vector<double> totals;
  do {
    ++sequence_;
    for (Message& request : requests) {
      request.header.set_sequence(sequence_);
      request.header.mutable_sums()->Assign(totals.begin(), totals.end());
    }
    totals = AddSums(Exchange(std::exchange(requests, Requests(wire::Header::SEND))));
  } while (!totals.empty());
}

void ConnectedTrainer::Receive(const Parcels& parcels) {
  const std::lock_guard lock(mutex_);
  std::vector<Message> requests = Requests(wire::Header::RECEIVE);
  std::vector<Parcels> destinations(requests.size());
  std::vector<RowRequest> row_requests;
  for (const Parcel& parcel : parcels) {
    std::set<int64_t>
        first_rows;  // Small variables have a copy beside each of a parameter's pieces.
    for (const auto [server, piece] : Locate(parcel, true)) {
      if (!first_rows.insert(piece->first_row).second) continue;
      if (parcel.rows.initialized()) {
        const RowRequest& request = row_requests.emplace_back(parcel, *piece);
        requests[server].parcels.push_back({.name = piece->name, .rows = request.rows});
        destinations[server].push_back({piece->name, request.reply});
      } else {
        requests[server].parcels.push_back({piece->name});
        destinations[server].push_back(Cut(parcel, *piece));
      }
    }
  }
  Exchange(std::move(requests), std::move(destinations));
  for (const RowRequest& request : row_requests) request.Deliver();
}

bool ConnectedTrainer::Load(const Parcels& parcels) {
  const std::lock_guard lock(mutex_);
  return std::ranges::none_of(Exchange(Distribute(wire::Header::LOAD, parcels)),
                              &wire::Header::skipped);
}

}  // namespace refluid::ps
