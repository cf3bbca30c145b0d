#include "paddle/backends/cpu/collectives.h"

#include <array>
#include <map>

#include "paddle/graph/device.h"

namespace refluid::cpu {
namespace {

using prim::Collective;

struct Started {
  Tensor packed;
  ProcessGroup::Pending pending;
};

// A run stays on one thread. One that fails may leave an entry, which the next one replaces.
thread_local std::map<const Collective*, Started> under_way;

Stream* StreamOf(const Buffers& buffers) {
  return buffers.device != nullptr ? buffers.device->stream : nullptr;
}

std::vector<size_t> BytesOfEach(const std::vector<Shape>& shapes, DType dtype) {
  std::vector<size_t> bytes;
  bytes.reserve(shapes.size());
  for (const Shape& shape : shapes) bytes.push_back(NumElements(shape) * SizeOf(dtype));
  return bytes;
}

void TransferWithGloo(const Collective& collective, const Tensor& packed) {
  ProcessGroup& group = GroupOf(collective.ranks);
  switch (collective.kind) {
    case Collective::kSum:
      return group.Sum(packed.data(), packed.dtype(), packed.size());
    case Collective::kBroadcast:
      return group.Broadcast(packed.data(), packed.bytes());
    case Collective::kGather:
      return group.Gather(packed.data(), packed.bytes());
  }
}

}  // namespace

Kernel BindStartCollectiveWith(const BoundNode& node, Transport transport) {
  constexpr std::array kNames = {"all-reduce", "broadcast", "all-gather"};
  const auto collective = node.primitive<prim::CollectiveNode>().collective;
  const DType dtype = node.input_dtype();
  const std::vector<size_t> bytes = BytesOfEach(node.inputs, dtype);
  const std::string description = Text(transport.name, ' ', kNames[collective->kind], " of ",
                                       collective->subject, " (", dtype, Join(node.inputs), ')');
  int64_t count = 0;
  for (const Shape& shape : node.inputs) count += NumElements(shape);
  const bool gathers = collective->kind == Collective::kGather;
  const size_t first = gathers ? bytes[0] * collective->ranks.own : 0;
  const Shape shape = {gathers ? count * collective->ranks.count() : count};

  return {[=, packed = Tensor()](const Buffers& buffers) mutable {
    Stream* const stream = StreamOf(buffers);
    if (packed.memory().use_count() != 1) packed = Tensor(dtype, shape, stream);
    size_t offset = first;
    for (int i = 0; i < bytes.size(); offset += bytes[i++]) {
      CopyBytes(packed.data() + offset, buffers.in(i), bytes[i], stream);
    }
    if (stream != nullptr) static_cast<DeviceStream*>(stream)->Wait();
    const auto transfer = [=] {
      if (packed.size() > 0) transport.transfer(*collective, packed);
    };
    under_way[collective.get()] = {packed, GroupOf(collective->ranks).Start(description, transfer)};
  }};
}

Kernel BindStartCollective(const BoundNode& node) {
  return BindStartCollectiveWith(node, {"Gloo", TransferWithGloo});
}

Kernel BindFinishCollective(const BoundNode& node) {
  const Collective* collective = node.primitive<prim::CollectiveNode>().collective.get();
  return {[=, bytes = BytesOfEach(node.outputs, node.output_dtype())](const Buffers& buffers) {
    Started started = std::move(under_way.extract(collective).mapped());
    GroupOf(collective->ranks).Wait(std::move(started.pending));
    size_t offset = 0;
    for (int i = 0; i < bytes.size(); offset += bytes[i++]) {
      CopyBytes(buffers.out(i), started.packed.data() + offset, bytes[i], StreamOf(buffers));
    }
  }};
}

}  // namespace refluid::cpu
