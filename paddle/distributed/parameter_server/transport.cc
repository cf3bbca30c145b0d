#include "paddle/distributed/parameter_server/transport.h"

#include <glog/logging.h>
#include <grpcpp/grpcpp.h>
#include <grpcpp/support/method_handler.h>
#include <grpcpp/support/sync_stream.h>
#include <netdb.h>

#include <algorithm>
#include <cstring>

#include "paddle/base/error.h"

// Generated stubs would copy every tensor into a protobuf message, so this file makes the two calls
// into grpc::internal that they make, with raw buffers for messages.

namespace refluid::ps {
namespace {

using grpc::ByteBuffer;
using grpc::internal::RpcMethod;

constexpr const char* kMethod = "/refluid.ParameterServer/Call";
constexpr size_t kChunkBytes = size_t{1} << 20;
constexpr size_t kMaxErrorBytes = 2000;  // A status travels in metadata, which is limited.
constexpr grpc::StatusCode kRefused = grpc::StatusCode::FAILED_PRECONDITION;

template <typename GrpcStream>
class ChunkedStream : public ByteStream {
 public:
  explicit ChunkedStream(GrpcStream& stream) : stream_(stream) {}

  void Write(const std::vector<std::span<const std::byte>>& parts) override {
    std::vector<grpc::Slice> chunk;
    size_t room = kChunkBytes;
    const auto flush = [&](grpc::WriteOptions options) {
      if (!stream_.Write(ByteBuffer(chunk.data(), chunk.size()), options)) {
        throw Disconnected("The connection broke.");
      }
      chunk.clear();
      room = kChunkBytes;
    };
    for (std::span<const std::byte> part : parts) {
      while (!part.empty()) {
        if (room == 0) flush({});
        const size_t count = std::min(room, part.size());
        chunk.emplace_back(part.data(), count, grpc::Slice::STATIC_SLICE);
        part = part.subspan(count);
        room -= count;
      }
    }
    flush({});
  }

  void Read(std::span<std::byte> bytes) override {
    while (!bytes.empty()) {
      while (unread_.empty()) NextSlice();
      const size_t count = std::min(unread_.size(), bytes.size());
      std::memcpy(bytes.data(), unread_.data(), count);
      bytes = bytes.subspan(count);
      unread_ = unread_.subspan(count);
    }
  }

 private:
  void NextSlice() {
    while (next_ == slices_.size()) {
      ByteBuffer chunk;
      if (!stream_.Read(&chunk) || !chunk.Dump(&slices_).ok()) {
        throw Disconnected("The message ends too soon.");
      }
      next_ = 0;
    }
    unread_ = {slices_[next_].begin(), slices_[next_].size()};
    ++next_;
  }

  GrpcStream& stream_;
  std::vector<grpc::Slice> slices_;
  size_t next_ = 0;
  std::span<const uint8_t> unread_;
};

// A write to a frozen peer outlasts its call's cancellation. With keepalive set, gRPC has the
// kernel drop a connection whose bytes are not taken in time. The pings themselves are not needed.
std::vector<std::pair<const char*, int>> StallOptions(const Settings& settings) {
  return {{GRPC_ARG_KEEPALIVE_TIME_MS, INT_MAX - 1},
          {GRPC_ARG_KEEPALIVE_TIMEOUT_MS, static_cast<int>(settings.failure_timeout.count())}};
}

std::shared_ptr<grpc::ChannelCredentials> TrainerCredentials(const Settings& settings) {
  const auto& tls = settings.tls;
  return tls ? grpc::SslCredentials({tls->authority, tls->key, tls->certificate})
             : grpc::InsecureChannelCredentials();
}

std::shared_ptr<grpc::ServerCredentials> ServerCredentials(const Settings& settings) {
  if (!settings.tls) return grpc::InsecureServerCredentials();
  grpc::SslServerCredentialsOptions options(
      GRPC_SSL_REQUEST_AND_REQUIRE_CLIENT_CERTIFICATE_AND_VERIFY);
  options.pem_root_certs = settings.tls->authority;
  options.pem_key_cert_pairs = {{settings.tls->key, settings.tls->certificate}};
  return grpc::SslServerCredentials(options);
}

bool IsLoopback(const std::string& endpoint) {
  std::string host = endpoint.substr(0, endpoint.rfind(':'));
  std::erase_if(host, [](char c) { return c == '[' || c == ']'; });
  addrinfo* found = nullptr;
  if (getaddrinfo(host.c_str(), nullptr, nullptr, &found) != 0) return false;
  bool loopback = true;
  for (const addrinfo* entry = found; entry != nullptr; entry = entry->ai_next) {
    const auto* v4 = reinterpret_cast<const sockaddr_in*>(entry->ai_addr);
    const auto* v6 = reinterpret_cast<const sockaddr_in6*>(entry->ai_addr);
    loopback &= entry->ai_family == AF_INET ? ntohl(v4->sin_addr.s_addr) >> 24 == IN_LOOPBACKNET
                                            : IN6_IS_ADDR_LOOPBACK(&v6->sin6_addr);
  }
  freeaddrinfo(found);
  return loopback;
}

}  // namespace

struct Channel::Grpc {
  std::shared_ptr<grpc::Channel> channel;
  RpcMethod method = {kMethod, RpcMethod::BIDI_STREAMING, channel};
};

Channel::Channel(const std::string& endpoint, const Settings& settings) {
  grpc::ChannelArguments arguments;
  arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
  arguments.SetInt(GRPC_ARG_ENABLE_RETRIES, 0);  // They would keep borrowed bytes.
  arguments.SetInt(GRPC_ARG_SERVICE_CONFIG_DISABLE_RESOLUTION, 1);
  arguments.SetInt(GRPC_ARG_INITIAL_RECONNECT_BACKOFF_MS, 100);
  arguments.SetInt(GRPC_ARG_MAX_RECONNECT_BACKOFF_MS, 500);
  arguments.SetInt(GRPC_ARG_DNS_MIN_TIME_BETWEEN_RESOLUTIONS_MS, 1000);
  for (const auto& [name, value] : StallOptions(settings)) arguments.SetInt(name, value);
  grpc_ = std::make_shared<Grpc>(Grpc{
      grpc::CreateCustomChannel("dns:///" + endpoint, TrainerCredentials(settings), arguments)});
}

void Channel::Call(FunctionRef<void(ByteStream&)> talk, const std::stop_token& stop,
                   std::optional<Duration> timeout) const {
  // gRPC connects only while a thread waits in it, and a call that fails at once does not.
  if (grpc_->channel->GetState(true) != GRPC_CHANNEL_READY) {
    grpc_->channel->WaitForConnected(std::chrono::system_clock::now() + 2 * kPollInterval);
  }
  grpc::ClientContext context;
  context.set_initial_metadata_corked(true);
  if (timeout) context.set_deadline(std::chrono::system_clock::now() + *timeout);
  const std::stop_callback cancel(stop, [&] { context.TryCancel(); });
  const std::unique_ptr<grpc::ClientReaderWriter<ByteBuffer, ByteBuffer>> call(
      grpc::internal::ClientReaderWriterFactory<ByteBuffer, ByteBuffer>::Create(
          grpc_->channel.get(), grpc_->method, &context));
  bool is_complete = true;
  try {
    ChunkedStream stream(*call);
    talk(stream);
  } catch (const Disconnected&) {
    is_complete = false;
  } catch (...) {
    context.TryCancel();
    throw;
  }
  const grpc::Status status = call->Finish();
  Require<ErrorKind::kPrecondition>(status.error_code() != kRefused, status.error_message());
  if (!is_complete) throw Disconnected(status.error_message());
}

struct Listener::Grpc : grpc::Service {
  using Stream = grpc::ServerReaderWriter<ByteBuffer, ByteBuffer>;

  explicit Grpc(std::function<void(ByteStream&)> answer) {
    const auto handle = [answer = std::move(answer)](Grpc*, grpc::ServerContext*, Stream* call) {
      try {
        ChunkedStream stream(*call);
        answer(stream);
        return grpc::Status::OK;
      } catch (const Disconnected& error) {
        return grpc::Status(grpc::StatusCode::DATA_LOSS, error.what());
      } catch (const std::exception& error) {
        return grpc::Status(kRefused, std::string(error.what()).substr(0, kMaxErrorBytes));
      }
    };
    AddMethod(new grpc::internal::RpcServiceMethod(
        kMethod, RpcMethod::BIDI_STREAMING,
        new grpc::internal::BidiStreamingHandler<Grpc, ByteBuffer, ByteBuffer>(handle, this)));
  }

  std::unique_ptr<grpc::Server> server;
};

Listener::Listener(const std::string& endpoint, const Settings& settings,
                   std::function<void(ByteStream&)> answer)
    : grpc_(std::make_unique<Grpc>(std::move(answer))) {
  grpc::ServerBuilder builder;
  builder.AddChannelArgument(GRPC_ARG_ALLOW_REUSEPORT, 0);
  for (const auto& [name, value] : StallOptions(settings)) builder.AddChannelArgument(name, value);
  builder.AddListeningPort(endpoint, ServerCredentials(settings));
  grpc_->server = builder.RegisterService(grpc_.get()).BuildAndStart();
  Require<ErrorKind::kIo>(grpc_->server != nullptr, "Cannot listen on ", endpoint,
                          ". The port may be in use, or the address another machine's",
                          settings.tls ? ", or the TLS key not the certificate's." : ".");
  LOG_IF(WARNING, !settings.tls && settings.token.empty() && !IsLoopback(endpoint))
      << "Anyone who can reach " << endpoint << " can read and change the model. Set "
      << "PADDLE_JOB_TOKEN, or PADDLE_TLS_CA, PADDLE_TLS_CERT and PADDLE_TLS_KEY.";
}

Listener::~Listener() {
  grpc_->server->Shutdown(std::chrono::system_clock::now() + std::chrono::seconds(2));
}

}  // namespace refluid::ps
