#include "paddle/distributed/parameter_server/connection.h"

#include <condition_variable>

#include "paddle/base/error.h"

namespace refluid::ps {
namespace {

void Sleep(Duration duration, const std::stop_token& stop) {
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any().wait_for(lock, stop, duration, [] { return false; });
}

wire::Identity IdentityOf(const TrainerSpec& spec, int server, const Settings& settings) {
  wire::Identity identity;
  identity.set_token(settings.token);
  identity.set_job(settings.job);
  identity.set_fingerprint(spec.fingerprint);
  identity.set_trainer(spec.index);
  identity.set_trainer_process(settings.process);
  identity.set_server(server);
  return identity;
}

void ReadReplyParcels(const wire::Header& reply, const Parcels& destinations, ByteStream& stream) {
  Require(reply.parcels_size() == destinations.size(), "Its reply has ", reply.parcels_size(),
          " variables, not ", destinations.size(), ".");
  for (int i = 0; i < destinations.size(); ++i) {
    const wire::Parcel& parcel = reply.parcels(i);
    const Tensor& values = destinations[i].values;
    Require(parcel.values().dtype() == static_cast<int>(values.dtype()) &&
                ShapeOf(parcel.values()) == values.shape() && !parcel.has_row_count(),
            "Its '", parcel.name(), "' is not ", values.dtype(), values.shape(), ".");
    ReadParcel(parcel, values, stream);
  }
}

}  // namespace

void Ending::Declare(const std::string& failure) {
  const std::lock_guard lock(mutex_);
  if (stop_.stop_requested()) return;
  failure_ = failure;
  stop_.request_stop();
}

std::string Ending::failure() const {
  const std::lock_guard lock(mutex_);
  return failure_;
}

void Ending::ThrowIfDeclared() const {
  if (!stop_.stop_requested()) return;
  Fail<ErrorKind::kPrecondition>(failure().empty() ? "This trainer has left its job." : failure());
}

Connection::Connection(const TrainerSpec& spec, int server, const Settings& settings,
                       Ending& ending)
    : endpoint_(spec.endpoints[server]),
      settings_(settings),
      ending_(ending),
      identity_(IdentityOf(spec, server, settings)),
      channel_(endpoint_, settings),
      silence_(settings),
      heart_([this] { Beat(); }) {}

wire::Header Connection::Attempt(Message& request, const Parcels& destinations,
                                 const std::stop_token& stop, std::optional<Duration> timeout) {
  *request.header.mutable_identity() = identity_;
  request.header.mutable_identity()->set_server_process(server_process_);
  wire::Header reply;
  const auto talk = [&](ByteStream& stream) {
    WriteMessage(request, stream);
    reply = ReadHeader(stream);
    ReadReplyParcels(reply, destinations, stream);
  };
  channel_.Call(talk, stop, timeout);
  if (reply.server_process() != 0) server_process_ = reply.server_process();
  return reply;
}

void Connection::DeclareRefusal(const std::exception& error) {
  ending_.Declare(Text("Cannot train with ", endpoint_, ". ", error.what()));
}

wire::Header Connection::Call(Message request, const Parcels& destinations) {
  while (true) {
    ending_.ThrowIfDeclared();
    try {
      return Attempt(request, destinations, ending_.token(), std::nullopt);
    } catch (const Disconnected&) {
      Sleep(kPollInterval, ending_.token());
    } catch (const std::exception& error) {
      DeclareRefusal(error);
    }
  }
}

void Connection::Beat() {
  const std::stop_token stop = ending_.token();
  Message beat;
  while (!stop.stop_requested()) {
    try {
      Attempt(beat, {}, stop, settings_.failure_timeout / 4);
      silence_.Break();
    } catch (const Disconnected& error) {
      if (server_process_ != 0 && !silence_.was_broken()) silence_.Break();
      if (const auto verdict = silence_.Verdict()) {
        return ending_.Declare(Text("The server at ", endpoint_, " is lost: ", *verdict,
                                    ". The last attempt gave: ", error.what()));
      }
    } catch (const std::exception& error) {
      return DeclareRefusal(error);
    }
    Sleep(settings_.failure_timeout / 20, stop);
  }
  Leave();
}

// A server that misses a failure soon finds it out, but must not miss that all went well.
void Connection::Leave() {
  Message leave;
  leave.header.set_call(wire::Header::LEAVE);
  leave.header.set_failure(ending_.failure());
  do {
    try {
      Attempt(leave, {}, {}, settings_.failure_timeout / 4);
      return;
    } catch (const Disconnected&) {
      Sleep(kPollInterval, {});
    } catch (const std::exception&) {
      return;
    }
  } while (ending_.failure().empty() && !silence_.Verdict());
}

}  // namespace refluid::ps
