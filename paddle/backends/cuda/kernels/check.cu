#include <array>
#include <optional>

#include "paddle/backends/cuda/kernels/binders.h"
#include "paddle/backends/cuda/kernels/launch.h"
#include "paddle/backends/cuda/kernels/loop.h"
#include "paddle/backends/cuda/kernels/portable/scalar_functions.h"
#include "paddle/backends/cuda/kernels/portable/teams.h"
#include "paddle/tensor/allocation.h"

namespace refluid::cuda {
namespace {

// One block searches, which is quick only up to about this many elements.
constexpr int64_t kMostSearched = 1 << 13;

struct RecordFirstFailure {
  REFLUID_DEVICE void operator()(const Block& block) const {
    if (all_ok != nullptr && *all_ok) return;
    PerThread<int64_t> first;
    block.EachThread([&](int thread) {
      first[thread] = count;
      for (int64_t i = count - 1 - thread; i >= 0; i -= kThreads) {
        if (!ok[i]) first[thread] = i;
      }
    });
    Teams{kThreadBits}.Combine(block, first,
                               [](int64_t a, int64_t b) { return scalar::Minimum(a, b); });
    block.EachThread([&](int thread) {
      if (thread != 0 || first[thread] == count || failure->failed != 0) return;
      uint64_t bits = 0;
      for (int i = 0; i < element_size; ++i) {
        bits |= uint64_t{shown[first[thread] * element_size + i]} << 8 * i;
      }
      *failure = {1, check, first[thread], bits};
    });
  }

  int64_t count;
  int element_size;
  const bool* all_ok;  // Null if unknown.
  const bool* ok;
  const uint8_t* shown;
  uint64_t check;
  Failure* failure;
};

}  // namespace

Kernel BindCheck(const BoundNode& node) {
  const int64_t count = NumElements(node.inputs[0]);
  const auto element_size = static_cast<int>(SizeOf(node.input_dtype(1)));
  std::optional<Loop> all;
  if (count > kMostSearched) {
    const Formula least = {{DType::kBool}, {}, {{0, true}}, MapFunction::kMinimum};
    all = Loop::Broadcasting(least, {count}, {{count}, {1}});
  }
  const auto run = [=](const Buffers& buffers) {
    const Queue queue = QueueOf(buffers);
    std::byte* const all_ok = all ? buffers.workspace : nullptr;
    if (all) (*all)(queue, std::array{buffers.inputs[0], all_ok}, all_ok + kAlignment);
    Launch(queue, 1,
           RecordFirstFailure{count, element_size, reinterpret_cast<const bool*>(all_ok),
                              buffers.in<bool>(0), buffers.in<uint8_t>(1), buffers.device->check,
                              buffers.device->failure});
  };
  return {run, {all ? kAlignment + all->workspace_bytes() : 0}};
}

}  // namespace refluid::cuda
