#include "paddle/distributed/collective/connection.h"

#include <netdb.h>
#include <netinet/tcp.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstring>

#include "paddle/base/error.h"

namespace refluid::collective {
namespace {

// A message is its kind, the length of its text in network order, and the text.
constexpr size_t kHeaderBytes = 1 + sizeof(uint32_t);
constexpr size_t kMaxTextBytes = 1 << 24;
constexpr std::chrono::seconds kSendTimeout(5);  // It bounds `connect` too.

using Address = std::unique_ptr<addrinfo, decltype(&freeaddrinfo)>;

Address Resolve(const std::string& endpoint) {
  const addrinfo hints = {.ai_flags = AI_NUMERICSERV, .ai_socktype = SOCK_STREAM};
  const std::string port = endpoint.substr(endpoint.rfind(':') + 1);
  addrinfo* found = nullptr;
  getaddrinfo(HostOf(endpoint).c_str(), port.c_str(), &hints, &found);
  return {found, freeaddrinfo};
}

int OpenSocket(const addrinfo& address) {
  return socket(address.ai_family, SOCK_STREAM | SOCK_CLOEXEC, 0);
}

template <typename T>
void SetOption(int socket, int level, int name, const T& value) {
  setsockopt(socket, level, name, &value, sizeof value);
}

}  // namespace

std::string HostOf(const std::string& endpoint) {
  std::string host = endpoint.substr(0, endpoint.rfind(':'));
  std::erase_if(host, [](char c) { return c == '[' || c == ']'; });
  return host;
}

Connection::Connection(int socket) : socket_(socket) {
  SetOption(socket, IPPROTO_TCP, TCP_NODELAY, 1);
  SetOption(socket, SOL_SOCKET, SO_RCVTIMEO, timeval{0, std::chrono::microseconds(kTick).count()});
  SetOption(socket, SOL_SOCKET, SO_SNDTIMEO, timeval{kSendTimeout.count(), 0});
}

Connection::~Connection() { close(socket_); }

std::unique_ptr<Connection> Connection::Dial(const std::string& endpoint) {
  const Address address = Resolve(endpoint);
  if (address == nullptr) return nullptr;
  auto connection = std::make_unique<Connection>(OpenSocket(*address));
  if (connect(connection->socket_, address->ai_addr, address->ai_addrlen) != 0) return nullptr;
  return connection;
}

void Connection::Send(const Message& message) {
  std::string bytes = std::string(kHeaderBytes, message.kind) + message.text;
  const uint32_t length = htonl(message.text.size());
  std::memcpy(&bytes[1], &length, sizeof length);
  const std::lock_guard lock(send_mutex_);
  for (std::string_view rest = bytes; !rest.empty();) {
    const ssize_t sent = send(socket_, rest.data(), rest.size(), MSG_NOSIGNAL);
    if (sent < 0 && errno == EINTR) continue;
    if (sent < 0) return static_cast<void>(shutdown(socket_, SHUT_RDWR));
    rest.remove_prefix(sent);
  }
}

Message Connection::Receive() {
  while (true) {
    if (received_.size() >= kHeaderBytes) {
      uint32_t length = 0;
      std::memcpy(&length, &received_[1], sizeof length);
      length = ntohl(length);
      if (length > kMaxTextBytes) return {Message::kClosed};
      if (received_.size() >= kHeaderBytes + length) {
        Message message = {Message::Kind{received_[0]}, received_.substr(kHeaderBytes, length)};
        received_.erase(0, kHeaderBytes + length);
        return message;
      }
    }
    std::array<char, 4096> chunk;
    const ssize_t count = recv(socket_, chunk.data(), chunk.size(), 0);
    if (count < 0 && (errno == EAGAIN || errno == EINTR)) return {Message::kSilence};
    if (count <= 0) return {Message::kClosed};
    received_.append(chunk.data(), count);
  }
}

Listener::Listener(const std::string& endpoint) {
  const Address address = Resolve(endpoint);
  Require(address != nullptr, "This trainer's endpoint, ", endpoint, ", is no known host:port.");
  socket_ = OpenSocket(*address);
  SetOption(socket_, SOL_SOCKET, SO_REUSEADDR, 1);
  if (bind(socket_, address->ai_addr, address->ai_addrlen) != 0 ||
      listen(socket_, SOMAXCONN) != 0) {
    const char* why = std::strerror(errno);
    close(socket_);
    Fail<ErrorKind::kIo>("This trainer cannot listen at ", endpoint, ": ", why, ".");
  }
}

std::unique_ptr<Connection> Listener::Accept() const {
  const int socket = accept4(socket_, nullptr, nullptr, SOCK_CLOEXEC);
  return socket < 0 ? nullptr : std::make_unique<Connection>(socket);
}

}  // namespace refluid::collective
