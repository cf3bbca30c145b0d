#include "paddle/executor/devices.h"

#include <algorithm>
#include <array>
#include <cstring>

#include "paddle/backends/cpu/backend.h"
#include "paddle/graph/collective_primitives.h"
#include "paddle/tensor/tensor.h"

namespace refluid {
namespace {

// Shows the failing element to the host's kernel, so that the error is the same on every device.
void Raise(const CheckSite& check, const Failure& failure) {
  const Node& node = check.bound.node;
  const Tensor ok(DType::kBool, check.bound.inputs[0]);
  const Tensor shown(check.bound.input_dtype(1), ok.shape());
  const size_t width = SizeOf(shown.dtype());
  std::fill_n(ok.data<bool>(), failure.index, true);
  ok.data<bool>()[failure.index] = false;
  std::memcpy(shown.data() + failure.index * width, &failure.bits, width);
  const std::array inputs = {ok.data(), shown.data()};
  try {
    cpu::CpuBackend().Choose(node)(check.bound).run({.inputs = inputs.data()});
  } catch (Error& error) {
    node.graph->Blame(node.origin, error, &check.sizes);
    throw;
  }
}

uint64_t IdOf(const std::shared_ptr<CheckSite>& check) {
  return reinterpret_cast<uintptr_t>(check.get());
}

}  // namespace

Devices::Devices(const DeviceBackend& backend, const std::vector<int>& ids) : backend_(backend) {
  std::vector<DeviceStream*> streams;
  for (const int id : ids) {
    Require(std::ranges::count(ids, id) == 1, "Device ", id, " is twice among the places ", ids,
            ", but each place needs a device of its own.");
    streams.push_back(streams_.emplace_back(backend.OpenStream(id)).get());
  }
  if (ids.size() > 1) collectives_ = backend.Connect(streams);
  record_ = stream(0).Allocate(sizeof(Failure));
  stream(0).Zero(record(), sizeof(Failure));
}

void Devices::Run(std::shared_ptr<const Plan> plan, FunctionRef<void()> enqueue) {
  const std::lock_guard lock(mutex_);
  const auto end = [&] {
    for (const auto& stream : streams_) stream->EndRun();
  };
  for (const auto& stream : streams_) stream->BeginRun();
  try {
    enqueue();
  } catch (...) {
    end();
    Settle();  // An earlier failure on the device goes first, and may be the cause.
    throw;
  }
  end();
  // The device has this run to work on meanwhile.
  if (!requested_.checks.empty()) RaiseIfFailed();
  queued_.plan = std::move(plan);
  requested_ = std::exchange(queued_, {});
  if (!requested_.checks.empty()) stream(0).Request(record());
}

void Devices::Close() {
  const std::lock_guard lock(mutex_);
  for (const auto& stream : streams_) stream->Trim();
  Settle();
}

DeviceCall Devices::Prepare(const Plan::Instruction& instruction,
                            const std::shared_ptr<CheckSite>& check) {
  // Other trainers must not get the gradients of a step that has failed.
  if (instruction.node->As<prim::StartCollective>() != nullptr) Settle();
  stream(instruction.place).Activate();
  if (check != nullptr) Watch(check);
  return {.stream = &stream(instruction.place),
          .failed = instruction.writes_state ? &record()->failed : nullptr,
          .failure = check != nullptr ? record() : nullptr,
          .check = IdOf(check)};
}

void Devices::RaiseIfFailed() {
  const Failure failure = stream(0).Collect();
  Unsettled suspects = std::exchange(requested_, {});
  if (failure.failed == 0) return;
  stream(0).Zero(record(), sizeof(Failure));
  suspects.checks.merge(std::exchange(queued_, {}).checks);
  Raise(**std::ranges::find(suspects.checks, failure.check, IdOf), failure);
}

void Devices::Settle() { Download(0, nullptr, nullptr, 0); }

void Devices::Download(int place, void* to, const void* from, size_t bytes) {
  // Requested first, so that one wait serves for both.
  if (!IsSettled()) stream(0).Request(record());
  stream(place).Download(to, from, bytes);
  if (!IsSettled()) RaiseIfFailed();
  queued_ = {};
}

void Devices::Move(int from, const void* source, int to, void* target, size_t bytes) {
  if (from == to) return CopyBytes(target, source, bytes, StreamAt(this, to));
  if (from == kHost) return stream(to).Upload(target, source, bytes);
  if (to == kHost) return Download(from, target, source, bytes);
  collectives_->Send(from, source, to, target, bytes);
}

Kernel Devices::BindTransfer(const BoundNode& bound, int from) {
  const auto& transfer = bound.primitive<Transfer>();
  const DType dtype = bound.output_dtype();
  const size_t count = NumElements(bound.outputs[0]);
  return {[=, this, &transfer](const Buffers& buffers) {
    const size_t bytes = count * SizeOf(dtype);
    const std::vector<int>& to = transfer.to;
    if (transfer.sums) {
      collectives_->Sum({buffers.inputs, streams_.size()}, buffers.out(), dtype, count);
    } else if (from == 0 && to[0] == 1 && to.size() + 1 == streams_.size()) {
      collectives_->Broadcast(buffers.in(), {buffers.outputs, to.size()}, bytes);
    } else {
      for (int i = 0; i < to.size(); ++i) Move(from, buffers.in(), to[i], buffers.out(i), bytes);
    }
  }};
}

}  // namespace refluid
