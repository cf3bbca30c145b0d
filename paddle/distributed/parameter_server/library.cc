#include <unistd.h>

#include <cstdlib>

#include "paddle/base/error.h"
#include "paddle/distributed/parameter_server/server.h"
#include "paddle/distributed/parameter_server/trainer.h"

namespace refluid::ps {
namespace {

// gRPC reads into fresh memory, which glibc would give back to the system after every message, to
// fault it in again for the next. Once a large block has been freed, it keeps twice that much.
void KeepFreedMemory() {
  void* volatile block = std::malloc(size_t{30} << 20);
  std::free(block);
}

class Library : public ParameterServers {
 public:
  Library() {
    KeepFreedMemory();
    // Trainers often just exit, and their status says whether they finished.
    const auto leave = [](int status, void* self) {
      static_cast<Library*>(self)->End(status == 0 ? "" : Text("It exited with ", status, "."));
    };
    on_exit(leave, this);
  }

  std::vector<Tensor> Serve(const ServerSpec& spec, std::vector<Tensor> stored) override {
    return ps::Serve(spec, std::move(stored));
  }

  void Join(const TrainerSpec& spec) override {
    if (HasJoined()) {
      return Require<ErrorKind::kPrecondition>(
          Current()->spec() == spec,
          "This process is a trainer of another job or program. Leave it with Executor.close().");
    }
    const auto trainer = std::make_shared<ConnectedTrainer>(spec);
    const std::lock_guard lock(mutex_);
    trainer_ = trainer;
    owner_ = getpid();
  }

  bool HasJoined() override { return Current() != nullptr; }

  std::shared_ptr<Trainer> Joined() override {
    std::shared_ptr<Trainer> trainer = Current();
    Require<ErrorKind::kPrecondition>(trainer != nullptr,
                                      "This needs the parameter servers, but the process is not "
                                      "their trainer. It stops being one "
                                      "at Executor.close(), and a forked process is none.");
    return trainer;
  }

  void Leave() override { End(""); }

 private:
  // A forked process lacks the trainer's threads.
  std::shared_ptr<ConnectedTrainer> Current() {
    if (owner_ != getpid()) return nullptr;
    const std::lock_guard lock(mutex_);
    return trainer_;
  }

  void End(const std::string& failure) {
    if (const auto trainer = Current()) trainer->End(failure);
    owner_ = 0;
  }

  std::mutex mutex_;
  std::shared_ptr<ConnectedTrainer> trainer_;
  std::atomic<pid_t> owner_ = 0;
};

}  // namespace
}  // namespace refluid::ps

// It is never destroyed, since the handler at exit uses it.
refluid::ParameterServers* RefluidParameterServers() {
  static auto* const library = new refluid::ps::Library;
  return library;
}
