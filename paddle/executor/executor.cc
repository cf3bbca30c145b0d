#include "paddle/executor/executor.h"

#include <glog/logging.h>

#include <algorithm>
#include <random>

#include "paddle/base/flags.h"
#include "paddle/base/interrupt.h"
#include "paddle/base/printable.h"
#include "paddle/executor/feed.h"
#include "paddle/executor/runner.h"
#include "paddle/graph/engine.h"

namespace refluid {
namespace {

constexpr size_t kMaxTasks = 32;
constexpr size_t kMaxVariants = 8;

// One compilation of a task, for certain types and guards.
struct Variant {
  std::shared_ptr<const CompiledBlock> block;
  Devices* devices;
  std::vector<std::unique_ptr<Runner>> idle;
};

// A runner that is taken from a variant for one run.
class Lease {
 public:
  explicit Lease(std::shared_ptr<Variant> variant) : variant_(std::move(variant)) {
    if (variant_->idle.empty()) {
      variant_->idle.push_back(std::make_unique<Runner>(variant_->block, variant_->devices));
    }
    runner_ = std::move(variant_->idle.back());
    variant_->idle.pop_back();
  }
  ~Lease() {
    runner_->Detach();
    // A start-up program seldom runs again, and its temporaries can be as large as the weights.
    const auto is_seed = [](const auto& source) { return source.name == kRandomState; };
    const CompiledBlock& block = *variant_->block;
    const bool only_initializes =
        block.fetches.empty() && std::ranges::all_of(block.sources, is_seed);
    if (!only_initializes || variant_->devices != nullptr)
      variant_->idle.push_back(std::move(runner_));
  }
  Lease(const Lease&) = delete;
  Lease& operator=(const Lease&) = delete;

  Runner* operator->() const { return runner_.get(); }

 private:
  std::shared_ptr<Variant> variant_;
  std::unique_ptr<Runner> runner_;
};

void RequireValues(const Program& program, const Names& names,
                   FunctionRef<Argument(const std::string&)> look_up) {
  Names unfed;
  Names uninitialized;
  for (const std::string& name : names) {
    if (look_up(name)) continue;
    const VarDesc* var = program.FindVar(0, name);
    for (int block = 1; var == nullptr && block < program.block_count(); ++block) {
      Require(!program.block(block).vars.contains(name), "The variable '", name,
              "' exists only inside a loop or a branch. Assign it to one that is made outside.");
    }
    Require(var != nullptr, "The variable '", name,
            "' is not in this program. Does it belong to another one, or was it pruned?");
    (var->persistable ? uninitialized : unfed).push_back(name);
  }
  Require<ErrorKind::kUninitialized>(
      uninitialized.empty(),
      "These variables are not initialized: ", Printable(Join(uninitialized)),
      ". Run the startup program that they were created under, in this scope and after the last "
      "layer and optimizer are added.");
  Require(unfed.empty(),
          "The program needs these variables, which are not in the feed: ", Printable(Join(unfed)),
          ".");
}

bool IsLossSeed(const Program& program, const std::string& name) {
  return name.ends_with(kGradSuffix) &&
         std::ranges::any_of(program.block(0).ops, [&](const auto& op) {
           return op->is_loss_seed() && AllNames(op->outputs) == Names{name};
         });
}

void SeedIfNew(Scope& scope) {
  if (ArgumentOf(scope.FindVar(kRandomState).get())) return;
  std::random_device entropy;
  const std::array<int64_t, 2> state = {std::uniform_int_distribution<int64_t>()(entropy), 0};
  scope.Var(kRandomState)->Get<Tensor>() = Tensor::CopyOf(DType::kInt64, {2}, state.data());
}

std::shared_ptr<Variant> Compile(const Program& program, const BlockSlice& slice,
                                 const RunRequest& request, Scope& scope, Devices* devices,
                                 bool freeze_weights, bool use_ngraph) {
  const auto look_up = [&](const std::string& name) {
    const auto fed = std::ranges::find(request.feed_names, name);
    if (fed != request.feed_names.end()) {
      return Argument{&request.feeds[fed - request.feed_names.begin()]};
    }
    if (name == kRandomState) SeedIfNew(scope);
    return ArgumentOf(scope.FindVar(name).get());
  };
  RequireValues(program, slice.reads, look_up);
  const auto checked_look_up = [&](const std::string& name) {
    RequireValues(program, {name}, look_up);
    return look_up(name);
  };
  VLOG(1) << "Compiling " << slice.ops.size() << " ops for the fetches "
          << Printable(Join(slice.fetches));
  if (devices != nullptr) devices->stream(0).Activate();  // Its model decides among kernels.
  const Target target = devices != nullptr
                            ? devices->target()
                            : Target{.engine = use_ngraph ? &NgraphEngine() : nullptr};
  auto block = std::make_shared<CompiledBlock>(
      CompileBlock(program, slice, request.feed_names, checked_look_up, target, freeze_weights));
  if (devices != nullptr && CurrentFlags().print_transfers) {
    LOG(INFO) << "The transfers of a run that fetches " << Printable(Text(slice.fetches));
    for (const std::string& line : DescribeTransfers(block->plan))
      LOG(INFO) << "  " << Printable(line);
  }
  return std::make_shared<Variant>(Variant{std::move(block), devices});
}

// Empty if `variant` does not suit the feeds and the scope.
std::optional<std::vector<Tensor>> TryRun(const std::shared_ptr<Variant>& variant,
                                          const RunRequest& request, Scope& scope, Host& host) {
  const Lease runner(variant);
  if (!runner->Attach(request.feeds, scope)) return std::nullopt;
  for (const CompiledBlock::Sink& fetch : variant->block->fetches) {
    Require<ErrorKind::kPrecondition>(
        !request.refuse_lod || fetch.lod.empty() ||
            IsText(variant->block->plan.graph->results[fetch.tensor].dtype()),
        "The fetch '", fetch.name,
        "' has a LoD, which an array cannot hold. Pass return_numpy=False to get a LoDTensor.");
  }
  const auto poll = [&] { host.Poll(); };
  host.Compute([&] {
    const Interruptible interruptible(poll);
    runner->Run(poll);
  });
  return runner->Finish(scope);
}

}  // namespace

// One state of a program, with certain feeds and fetches.
struct Executor::Task {
  bool IsStale() const {
    const auto current = revision.lock();
    return current == nullptr || *current != revision_number || flags_version != FlagsVersion();
  }

  std::weak_ptr<const uint64_t> revision;
  uint64_t revision_number;
  uint64_t flags_version;
  Names feed_names;
  std::vector<std::optional<VarDesc>> feed_vars;  // Empty for a name that the program lacks.
  BlockSlice slice;
  std::list<std::shared_ptr<Variant>> variants;  // The newest first.
};

void Host::Warn(const std::string& message) { LOG(WARNING) << message; }

Executor::Executor() = default;
Executor::Executor(const DeviceBackend& backend, const std::vector<int>& device_ids)
    : devices_(std::make_unique<Devices>(backend, device_ids)) {}
Executor::~Executor() = default;

void Executor::UseNgraph() {
  NgraphEngine();
  uses_ngraph_ = true;
}

void Executor::Close(Host& host) {
  tasks_.clear();
  if (devices_ != nullptr) host.Compute([&] { devices_->Close(); });
}

std::shared_ptr<Executor::Task> Executor::TaskFor(const Program& program, const RunRequest& request,
                                                  Host& host) {
  const auto found = std::ranges::find_if(tasks_, [&](const auto& task) {
    return task->revision.lock() == program.revision() && !task->IsStale() &&
           task->feed_names == request.feed_names && task->slice.fetches == request.fetches;
  });
  if (found != tasks_.end()) {
    tasks_.splice(tasks_.begin(), tasks_, found);
    return tasks_.front();
  }

  auto task = std::make_shared<Task>(Task{.revision = program.revision(),
                                          .revision_number = *program.revision(),
                                          .flags_version = FlagsVersion(),
                                          .feed_names = request.feed_names,
                                          .slice = SliceBlock(program, 0, request.fetches)});
  for (const std::string& name : request.feed_names) {
    const VarDesc* var = program.FindVar(0, name);
    task->feed_vars.push_back(var == nullptr ? std::nullopt : std::optional(*var));
    const char* why_ignored = var == nullptr ? "the program has no such variable."
                              : IsLossSeed(program, name)
                                  ? "the backward pass sets it. To use it, compile "
                                    "with_data_parallel and GradientScaleStrategy.Customized."
                                  : nullptr;
    if (why_ignored != nullptr && warned_feeds_.insert(name).second) {
      host.Warn(Text("The feed '", Printable(name), "' is ignored, since ", why_ignored));
    }
  }
  tasks_.remove_if([](const auto& old) { return old->IsStale(); });
  if (tasks_.size() == kMaxTasks) tasks_.pop_back();
  return tasks_.emplace_front(std::move(task));
}

void Executor::AdmitFeeds(const Task& task, RunRequest& request, Host& host) {
  for (size_t i = 0; i < request.feeds.size(); ++i) {
    const std::optional<VarDesc>& var = task.feed_vars[i];
    if (request.feeds[i].device() != nullptr) request.feeds[i] = request.feeds[i].On(nullptr);
    if (var && !AdmitFeed(*var, request.feeds[i]) && warned_feeds_.insert(var->name).second) {
      host.Warn(Printable(ShapeMismatch(*var, request.feeds[i])));
    }
  }
}

std::vector<Tensor> Executor::RunTask(const Program& program, Task& task, Scope& scope,
                                      const RunRequest& request, Host& host) {
  for (const auto& variant : task.variants) {
    if (auto fetches = TryRun(variant, request, scope, host)) return std::move(*fetches);
  }
  const std::shared_ptr<Variant> variant =
      Compile(program, task.slice, request, scope, devices_.get(), freezes_weights_,
              uses_ngraph_ || CurrentFlags().use_ngraph);
  if (task.variants.size() == kMaxVariants) task.variants.pop_back();
  task.variants.push_front(variant);
  return TryRun(variant, request, scope, host).value();
}

std::vector<Tensor> Executor::Run(const Program& program, Scope& scope, RunRequest request,
                                  Host& host) {
  const std::shared_ptr<Task> task = TaskFor(program, request, host);
  AdmitFeeds(*task, request, host);
  try {
    return RunTask(program, *task, scope, request, host);
  } catch (const std::bad_alloc&) {
    tasks_.clear();  // With their frames, so that the next run has all the room that there is.
    throw;
  }
}

}  // namespace refluid
