#pragma once

#include "paddle/graph/collective_primitives.h"
#include "paddle/graph/kernel.h"
#include "paddle/tensor/tensor.h"

// A collective packs its tensors into one buffer, which the group's thread transfers in place.
// Packing and unpacking work on a device too.

namespace refluid::cpu {

struct Transport {
  const char* name;
  void (*transfer)(const prim::Collective& collective, const Tensor& packed);
};

Kernel BindStartCollectiveWith(const BoundNode& node, Transport transport);

Kernel BindStartCollective(const BoundNode& node);  // With Gloo.
Kernel BindFinishCollective(const BoundNode& node);

}  // namespace refluid::cpu
