// Messages, end to end: the requests that a server answers, or after an odd first byte the replies
// that a trainer reads. This file takes the place of transport.cc, so no socket is opened.

#include <cstring>
#include <future>
#include <mutex>

#include "paddle/base/error.h"
#include "paddle/distributed/parameter_server/message.h"
#include "paddle/distributed/parameter_server/rows.h"
#include "paddle/distributed/parameter_server/server.h"
#include "paddle/distributed/parameter_server/trainer.h"
#include "paddle/program/program.h"

namespace refluid::ps {
namespace {

struct MemoryStream : ByteStream {
  explicit MemoryStream(std::string_view bytes = {}) : unread(bytes) {}

  void Write(const std::vector<std::span<const std::byte>>& parts) override {
    for (const auto part : parts)
      written.append(reinterpret_cast<const char*>(part.data()), part.size());
  }

  // Not Disconnected, after which a trainer would try again for ever.
  void Read(std::span<std::byte> bytes) override {
    Require(bytes.size() <= unread.size(), "The input ends.");
    unread.remove_prefix(unread.copy(reinterpret_cast<char*>(bytes.data()), bytes.size()));
  }

  std::string_view unread;
  std::string written;
};

// Gives a trainer's calls the input as their replies. Its heartbeats come at any time, so they get
// an empty header.
struct ReplyStream : MemoryStream {
  explicit ReplyStream(MemoryStream& input) : MemoryStream({"\0\0\0\0", 4}), replies(input) {}

  void Write(const std::vector<std::span<const std::byte>>& parts) override {
    MemoryStream::Write(parts);
    MemoryStream request(written);
    const wire::Header::Call call = ReadHeader(request).call();
    is_heartbeat = call == wire::Header::BEAT || call == wire::Header::LEAVE;
  }

  void Read(std::span<std::byte> bytes) override {
    is_heartbeat ? MemoryStream::Read(bytes) : replies.Read(bytes);
  }

  MemoryStream& replies;
  bool is_heartbeat = false;
};

// What stands for the network.
struct Link {
  explicit Link(std::string_view bytes) : input(bytes) {}

  void Call(ByteStream& stream) {
    const std::lock_guard lock(mutex);
    try {
      if (answer) answer(stream);
    } catch (const Error&) {
    }
  }

  MemoryStream input;
  std::promise<void> listening;
  std::mutex mutex;
  std::function<void(ByteStream&)> answer;
};

Link* current_link = nullptr;

Tensor Zeros(Shape shape) {
  Tensor tensor(DType::kFloat32, std::move(shape));
  std::memset(tensor.data(), 0, tensor.bytes());
  return tensor;
}

// An asynchronous job, so that a send is answered without the other trainer's. make_seeds.py knows
// its pieces.
ServerSpec SpecOfJob() {
  using enum Piece::Kind;
  const auto piece = [](Piece::Kind kind, const std::string& name, const Shape& shape) {
    return Piece{kind, name, name, DType::kFloat32, shape, 0, 1, shape[0]};
  };
  const auto program = std::make_shared<Program>();
  const int block = program->AppendBlock(0);
  *program->DeclareVar(0, "w") = {.name = "w", .shape = {3, 2}, .persistable = true};
  program->AppendOp(block, {"fill_constant",
                            {},
                            {{"Out", {"norm@PART"}}},
                            {{"shape", Shape{1}}, {"dtype", static_cast<int>(DType::kFloat64)}}});
  program->AppendOp(block, {"sgd",
                            {{"Param", {"w"}}, {"Grad", {"w@GRAD"}}, {"LearningRate", {"rate"}}},
                            {{"ParamOut", {"w"}}}});
  return {.trainers = 2,
          .sync = false,
          .pieces = {piece(kState, "w", {3, 2}), piece(kGradient, "w@GRAD", {3, 2}),
                     piece(kValue, "rate", {-1}), piece(kValue, "words@DIGEST", {1})},
          .program = program,
          .update_block = block,
          .sum_rounds = {{"norm"}}};
}

void AnswerRequests(Link& link) {
  static const ServerSpec kSpec = SpecOfJob();
  auto served = std::async(std::launch::async, [] { Serve(kSpec, {Zeros({3, 2})}); });
  link.listening.get_future().wait();
  for (size_t left = 0;
       std::exchange(left, link.input.unread.size()) != link.input.unread.size();) {
    link.Call(link.input);
  }

  // A new process takes each trainer's place, and leaves.
  for (int trainer = 0; trainer < kSpec.trainers; ++trainer) {
    Message leave;
    leave.header.set_call(wire::Header::LEAVE);
    leave.header.mutable_identity()->set_trainer(trainer);
    leave.header.mutable_identity()->set_trainer_process(Settings::Current().process);
    MemoryStream stream;
    WriteMessage(leave, stream);
    const std::string request = stream.written;
    stream.unread = request;
    link.Call(stream);
  }
  served.get();
}

void ReadReplies() {
  ConnectedTrainer trainer({.endpoints = {"memory"}});
  const Tensor rows = RowsTensor(std::vector<int64_t>{2, 0, 2});
  try {
    trainer.Load({{"w", Zeros({3, 2})}});
    trainer.Send({{"w@GRAD", Zeros({3, 2}), rows}, {"rate", Zeros({1})}});
    trainer.Receive({{"w", Zeros({3, 2})}});
    trainer.Receive({{"w", Zeros({3, 2}), rows}});
  } catch (const Error&) {
  }
  trainer.End("");
}

}  // namespace

Channel::Channel(const std::string& /*endpoint*/, const Settings& /*settings*/) {}

void Channel::Call(FunctionRef<void(ByteStream&)> talk, const std::stop_token& /*stop*/,
                   std::optional<Duration> /*timeout*/) const {
  ReplyStream stream(current_link->input);
  talk(stream);
}

struct Listener::Grpc {};

Listener::Listener(const std::string& /*endpoint*/, const Settings& /*settings*/,
                   std::function<void(ByteStream&)> answer) {
  current_link->answer = std::move(answer);
  current_link->listening.set_value();
}

Listener::~Listener() {
  const std::lock_guard lock(current_link->mutex);
  current_link->answer = nullptr;
}

}  // namespace refluid::ps

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  using namespace refluid::ps;
  if (size == 0) return 0;
  Link link({data + 1, size - 1});
  current_link = &link;
  try {
    data[0] % 2 == 0 ? AnswerRequests(link) : ReadReplies();
  } catch (const refluid::Error&) {
  }
  return 0;
}
