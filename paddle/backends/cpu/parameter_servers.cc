#include "paddle/backends/cpu/parameter_servers.h"

#include <cstring>

#include "paddle/backends/cpu/dispatch.h"
#include "paddle/backends/cpu/random_bits.h"
#include "paddle/base/thread_pool.h"
#include "paddle/graph/server_primitives.h"

namespace refluid::cpu {
namespace {

Tensor Borrow(DType dtype, const Shape& shape, std::byte* data) {
  return {dtype, shape, std::shared_ptr<std::byte>(data, [](std::byte* /*unowned*/) {})};
}

Tensor Input(const BoundNode& node, const Buffers& buffers, int index) {
  return Borrow(node.input_dtype(index), node.inputs[index], buffers.inputs[index]);
}

Tensor Output(const BoundNode& node, const Buffers& buffers, int index) {
  return Borrow(node.output_dtype(index), node.outputs[index], buffers.out(index));
}

void CopyUnlessSame(const Tensor& from, const Tensor& to) {
  Require(from.bytes() == to.bytes(), "The update turned a ", to.dtype(), to.shape(), " into a ",
          from.dtype(), from.shape(), ".");
  if (from.data() != to.data()) std::memcpy(to.data(), from.data(), to.bytes());
}

}  // namespace

Kernel BindJoinJob(const BoundNode& node) {
  return {[&spec = node.primitive<prim::JoinJob>().spec](const Buffers& buffers) {
    ParameterServerLibrary().Join(spec);
    *buffers.out<bool>() = true;
  }};
}

Kernel BindSend(const BoundNode& node) {
  return {[node](const Buffers& buffers) {
    const auto& send = node.primitive<prim::Send>();
    Parcels parcels;
    for (int i = 0, input = 0; i < send.names.size(); ++i) {
      parcels.push_back({send.names[i], Input(node, buffers, input++)});
      if (send.sparse[i]) parcels.back().rows = Input(node, buffers, input++);
    }
    ParameterServerLibrary().Joined()->Send(parcels);
  }};
}

Kernel BindReceive(const BoundNode& node) {
  return {[node](const Buffers& buffers) {
    const auto& receive = node.primitive<prim::Receive>();
    Parcels parcels;
    for (int i = 0; i < receive.names.size(); ++i) {
      parcels.push_back({receive.names[i], Output(node, buffers, i)});
    }
    ParameterServerLibrary().Joined()->Receive(parcels);
  }};
}

Kernel BindRemoteRows(const BoundNode& node) {
  return {[node](const Buffers& buffers) {
    const Tensor found = Output(node, buffers, 0);
    std::memset(found.data(), 0, found.bytes());
    ParameterServerLibrary().Joined()->Receive(
        {{node.primitive<prim::RemoteRows>().table, found, Input(node, buffers, 0)}});
  }};
}

// The server updates the outputs in place, so that it holds its state only once.
Kernel BindServe(const BoundNode& node) {
  return {[node](const Buffers& buffers) {
    std::vector<Tensor> stored;
    for (int i = 0; i < node.inputs.size(); ++i) {
      CopyUnlessSame(Input(node, buffers, i), stored.emplace_back(Output(node, buffers, i)));
    }
    stored = ParameterServerLibrary().Serve(node.primitive<prim::Serve>().spec, std::move(stored));
    for (int i = 0; i < stored.size(); ++i) CopyUnlessSame(stored[i], Output(node, buffers, i));
  }};
}

Kernel BindRandomRows(const BoundNode& node) {
  const int64_t stream = node.primitive<prim::RandomRows>().stream;
  const int64_t key_size = NumElements(node.inputs[0]);
  const int64_t rows = node.outputs[0][0];
  const int64_t width = NumElements(std::span(node.outputs[0]).subspan(1));
  const int64_t first = node.sizes[0];
  const int64_t step = node.sizes[1];
  return VisitFloatType(node.output_dtype(), [&]<typename T>(T) {
    return Kernel{[=](const Buffers& buffers) {
      const uint64_t seed = SeedOf(stream, buffers.in<int64_t>(), key_size);
      ParallelFor(rows, 4 * static_cast<double>(width), [&](Range range) {
        for (int64_t row = range.begin; row < range.end; ++row) {
          T* const out = buffers.out<T>() + row * width;
          const int64_t start = (first + row * step) * width;
          for (int64_t i = 0; i < width; ++i) out[i] = ToUniform<T>(SplitMix(seed, start + i));
        }
      });
    }};
  });
}

}  // namespace refluid::cpu
