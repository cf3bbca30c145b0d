#include "paddle/distributed/parameter_server/server.h"

#include <algorithm>
#include <condition_variable>
#include <map>

#include "paddle/base/error.h"
#include "paddle/base/interrupt.h"
#include "paddle/distributed/parameter_server/admission.h"
#include "paddle/distributed/parameter_server/roster.h"
#include "paddle/distributed/parameter_server/shard.h"

namespace refluid::ps {
namespace {

// One SEND. It starts a step with its gradients, or continues one with its totals.
struct Turn {
  int trainer;
  uint64_t process;
  uint64_t sequence;
  Parcels gradients;
  std::vector<double> totals;
  std::shared_ptr<Step> step;                // Null before it starts, and once it is applied.
  std::optional<std::vector<double>> reply;  // This server's parts of the next sums.
};

using Turns = std::vector<std::shared_ptr<Turn>>;

// The listener's threads answer the trainers and queue their turns. The thread that calls Run takes
// those, for all trainers at once in sync mode, and updates the shard.
class Server {
 public:
  Server(const ServerSpec& spec, Shard& shard)
      : spec_(spec),
        shard_(shard),
        admission_(spec, settings_),
        roster_(spec.endpoint, spec.trainers, spec.sync, settings_),
        latest_turns_(spec.trainers),
        latest_values_(spec.trainers),
        listener_(spec.endpoint, settings_, [this](ByteStream& stream) { Answer(stream); }) {}

  // The listener waits for its threads, which must therefore stop waiting for their turns.
  ~Server() {
    const std::lock_guard lock(mutex_);
    roster_.Abort(Text("The server at ", spec_.endpoint, " was stopped."));
    answered_.notify_all();
  }

  void Run() {
    std::unique_lock lock(mutex_);
    while (!roster_.IsOver()) {
      queued_.wait_for(lock, kPollInterval, [&] { return IsReady() || roster_.IsOver(); });
      if (IsReady()) TakeTurns(lock);
      roster_.Watch();
      answered_.notify_all();
      lock.unlock();
      PollForInterrupt();
      lock.lock();
    }
    Require<ErrorKind::kPrecondition>(roster_.failure().empty(), roster_.failure());
  }

 private:
  void Answer(ByteStream& stream) {
    const wire::Header request = ReadHeader(stream);
    admission_.RequireMember(request.identity());
    Hear(request);
    Parcels parcels = admission_.ReadParcels(request, stream);
    Message reply;
    switch (request.call()) {
      case wire::Header::BEAT:
      case wire::Header::LEAVE:
        break;
      case wire::Header::DESCRIBE:
        reply.header.set_server_process(settings_.process);
        for (const Piece& piece : spec_.pieces) *reply.header.add_pieces() = ToWire(piece);
        break;
      case wire::Header::SEND:
        for (const double part : AwaitTurn(request, std::move(parcels)))
          reply.header.add_sums(part);
        break;
      case wire::Header::RECEIVE:
        reply.parcels = shard_.Read(parcels);
        break;
      case wire::Header::LOAD:
        reply.header.set_skipped(IsLatecomer(request.identity()));
        if (!reply.header.skipped()) shard_.Write(parcels);
        break;
      default:
        Fail("There is no call ", request.call(), ".");
    }
    WriteMessage(reply, stream);
  }

  void Hear(const wire::Header& request) {
    const std::lock_guard lock(mutex_);
    const int trainer = request.identity().trainer();
    roster_.Hear(trainer, request.identity().trainer_process());
    if (request.call() != wire::Header::LEAVE) return;
    roster_.Leave(trainer, request.failure());
    queued_.notify_one();
  }

  std::shared_ptr<Turn> LatestTurn(const wire::Identity& identity) const {
    const auto& turn = latest_turns_[identity.trainer()];
    return turn != nullptr && turn->process == identity.trainer_process() ? turn : nullptr;
  }

  // A trainer that starts late or again must not take the job back to its script's checkpoint.
  bool IsLatecomer(const wire::Identity& identity) {
    const std::lock_guard lock(mutex_);
    return has_trained_ && LatestTurn(identity) == nullptr;
  }

  std::vector<double> AwaitTurn(const wire::Header& request, Parcels parcels) {
    std::unique_lock lock(mutex_);
    std::shared_ptr<Turn> turn = LatestTurn(request.identity());
    if (turn == nullptr || turn->sequence != request.sequence()) {
      turn = Enqueue(request, std::move(parcels), turn.get());
    }
    answered_.wait(lock, [&] { return turn->reply || !roster_.failure().empty(); });
    Require(turn->reply.has_value(), roster_.failure());
    return *turn->reply;
  }

  std::shared_ptr<Turn> Enqueue(const wire::Header& request, Parcels parcels, const Turn* last) {
    const uint64_t next = last == nullptr ? 1 : last->sequence + (last->reply ? 1 : 0);
    Require(request.sequence() == next, "This is send ", request.sequence(), ", but ", next,
            " is due.");
    const int trainer = request.identity().trainer();
    auto turn =
        std::make_shared<Turn>(Turn{.trainer = trainer,
                                    .process = request.identity().trainer_process(),
                                    .sequence = next,
                                    .totals = {request.sums().begin(), request.sums().end()},
                                    .step = last == nullptr ? nullptr : last->step});
    const size_t parcels_due = turn->step == nullptr ? admission_.parcels_in_step() : 0;
    const size_t totals_due = turn->step == nullptr ? 0 : last->reply->size();
    Require(parcels.size() == parcels_due && turn->totals.size() == totals_due, "The send has ",
            parcels.size(), " variables and ", turn->totals.size(), " sums, but ", parcels_due,
            " and ", totals_due, " are due.");
    for (const Parcel& parcel : parcels) RequireSameVocabulary(parcel, trainer);
    if (turn->step == nullptr) latest_values_[trainer].clear();
    for (Parcel& parcel : parcels) {
      (admission_.IsGradient(parcel.name) ? turn->gradients : latest_values_[trainer])
          .push_back(std::move(parcel));
    }
    queue_.push_back(turn);
    queued_.notify_one();
    return latest_turns_[trainer] = turn;
  }

  // A vocabulary stays with its trainer, which sends only its digest.
  void RequireSameVocabulary(const Parcel& parcel, int trainer) {
    constexpr std::string_view kSuffix = "@DIGEST";
    if (!parcel.name.ends_with(kSuffix)) return;
    const std::string digest(parcel.values.data<char>(), parcel.values.bytes());
    const auto& [first_trainer, first_digest] =
        first_digests_.try_emplace(parcel.name, trainer, digest).first->second;
    Require(digest == first_digest, "The vocabulary '",
            parcel.name.substr(0, parcel.name.size() - kSuffix.size()), "' of trainer ", trainer,
            " differs from that of trainer ", first_trainer,
            ". Each trainer keeps its own, so give them all the same file.");
  }

  // Trainers that have finished leave the barrier.
  bool IsReady() const {
    if (queue_.empty() || !roster_.failure().empty()) return false;
    for (int trainer = 0; spec_.sync && trainer < spec_.trainers; ++trainer) {
      const auto& turn = latest_turns_[trainer];
      if (roster_.IsExpected(trainer) && (turn == nullptr || turn->reply)) return false;
    }
    return true;
  }

  std::shared_ptr<Step> StartStep(const Turns& turns) const {
    auto step = std::make_shared<Step>();
    for (const auto& turn : turns) step->gradients.push_back(std::move(turn->gradients));
    int lowest = 0;
    while (lowest < turns[0]->trainer &&
           (!roster_.IsLive(lowest) || latest_values_[lowest].empty())) {
      ++lowest;
    }
    step->values = latest_values_[lowest];
    return step;
  }

  void TakeTurns(std::unique_lock<std::mutex>& lock) {
    Turns turns(queue_.begin(), spec_.sync ? queue_.end() : queue_.begin() + 1);
    queue_.erase(queue_.begin(), queue_.begin() + std::ssize(turns));
    std::ranges::sort(turns, {}, [](const auto& turn) { return turn->trainer; });
    std::shared_ptr<Step> step = turns[0]->step;
    if (step == nullptr) {
      step = StartStep(turns);
    } else {
      step->totals.push_back(turns[0]->totals);
    }
    has_trained_ = true;

    lock.unlock();
    std::vector<double> parts;
    try {
      parts = shard_.Advance(*step);
    } catch (const std::exception& error) {
      lock.lock();
      return roster_.Abort(Text("The update failed at ", spec_.endpoint, ": ", error.what()));
    }
    lock.lock();
    if (parts.empty()) roster_.CountStep();
    for (const auto& turn : turns) {
      turn->step = parts.empty() ? nullptr : step;
      turn->reply = parts;
    }
  }

  const ServerSpec& spec_;
  const Settings settings_ = Settings::Current();
  Shard& shard_;
  Admission admission_;

  std::mutex mutex_;
  std::condition_variable queued_;
  std::condition_variable answered_;
  Roster roster_;
  Turns queue_;
  Turns latest_turns_;  // By trainer.
  std::vector<Parcels> latest_values_;
  std::map<std::string, std::pair<int, std::string>> first_digests_;  // With their senders.
  bool has_trained_ = false;

  Listener listener_;  // Last, since its threads use all else.
};

}  // namespace

std::vector<Tensor> Serve(const ServerSpec& spec, std::vector<Tensor> stored) {
  Shard shard(spec, std::move(stored));
  Server(spec, shard).Run();
  std::vector<Tensor> trained;
  for (const Piece& piece : spec.pieces) {
    if (piece.is_stored()) trained.push_back(shard.Read({{piece.name}})[0].values);
  }
  return trained;
}

}  // namespace refluid::ps
