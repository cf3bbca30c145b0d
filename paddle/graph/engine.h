#pragma once

#include <memory>
#include <string>
#include <vector>

#include "paddle/graph/kernel.h"

// An engine computes whole regions of a graph on the CPU, in place of our kernels.

namespace refluid {

// One region in the engine's hands. Several threads may run it at once.
class RegionRunner {
 public:
  virtual ~RegionRunner() = default;

  // `region` is a prim::Region. Each tensor in it has from 1 to INT32_MAX elements, and each of its
  // sizes fits in an int32.
  virtual void Run(const BoundNode& region, const Buffers& buffers) = 0;
};

class Engine {
 public:
  virtual ~Engine() = default;

  // By node index, why it cannot compute each node of the current graph, or "" if it can. That may
  // rest on new guards. It takes any constant or view whose readers it takes.
  virtual std::vector<std::string> Refusals(const Graph& graph) const = 0;

  // `sizes` are all the symbolic sizes in `body`, and both belong to a prim::Region.
  virtual std::unique_ptr<RegionRunner> Take(const Graph& body, const Dims& sizes) const = 0;
};

// Loads the nGraph engine on first use. If it cannot, the error says what to install.
const Engine& NgraphEngine();

namespace prim {

// (the inputs of `body`) -> its results. Its sizes are all the symbolic ones that `body` uses.
struct Region : Primitive {
  std::string_view name() const override { return "region"; }
  std::string Attributes() const override { return Text(number); }

  int number = 0;
  const Graph* body = nullptr;
  std::unique_ptr<RegionRunner> runner;
};

}  // namespace prim
}  // namespace refluid

// The entry point of an engine's library.
extern "C" const refluid::Engine* RefluidEngine();
