#pragma once

#include <chrono>
#include <memory>
#include <mutex>
#include <string>

namespace refluid::collective {

inline constexpr std::chrono::milliseconds kTick(100);

struct Message {
  enum Kind : char {
    kHello = 'H',
    kWelcome = 'W',
    kAlive = 'A',
    kShare = 'S',
    kFailure = 'F',
    // These are never sent.
    kSilence = 0,  // Nothing came for one tick.
    kClosed = 1,
  };
  Kind kind;
  std::string text;
};

// The host of "host:port", without the brackets of an IPv6 address.
std::string HostOf(const std::string& endpoint);

// A TCP connection for small messages. Any thread may send, and one may receive.
class Connection {
 public:
  explicit Connection(int socket);
  ~Connection();
  Connection(const Connection&) = delete;
  Connection& operator=(const Connection&) = delete;

  // Null if nothing listens there, or if the name is unknown so far.
  static std::unique_ptr<Connection> Dial(const std::string& endpoint);

  // A failure shows when receiving.
  void Send(const Message& message);
  Message Receive();

 private:
  const int socket_;
  std::mutex send_mutex_;
  std::string received_;
};

// Listens at one address, as long as the process lives.
class Listener {
 public:
  explicit Listener(const std::string& endpoint);

  // Null if the attempt failed.
  std::unique_ptr<Connection> Accept() const;

 private:
  int socket_;
};

}  // namespace refluid::collective
