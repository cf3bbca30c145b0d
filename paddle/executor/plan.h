#pragma once

#include <memory>
#include <vector>

#include "paddle/graph/kernel.h"

namespace refluid {

// A graph in running order, with its kernels chosen and its values assigned to buffers. It is
// immutable, holds no memory, and serves all input sizes that meet the graph's guards.
struct Plan {
  static constexpr int kNoBuffer = -1;

  struct Instruction {
    const Node* node;
    KernelBinder binder;  // Null for what the executor does itself: a loop, or a read of sizes.
    std::vector<int> operands;  // The buffers of the inputs, then of the outputs.
    bool depends_on_sizes_alone;
    std::unique_ptr<const Plan> body;
  };

  struct Buffer {
    Value value;  // The first that it holds.
    bool is_temporary;
    // The instructions between which it is live.
    int first;
    int last;
  };

  // The instructions whose sizes become known together.
  struct Stage {
    int begin;
    int end;
    std::vector<int> sizes;  // To compute on arrival.
    std::vector<const SizeCheck*> checks;
  };

  const Graph* graph;
  std::unique_ptr<const Graph> owned_graph;  // Null in the plan of a body.
  Dims guards;
  Dims outer_symbols;  // Those that it uses but does not set.
  std::vector<Instruction> instructions;
  std::vector<Stage> stages;
  std::vector<Buffer> buffers;  // The first are the graph's inputs.
  std::vector<int> result_buffers;
  std::vector<int> update_buffers;  // kNoBuffer for an update that changes nothing.
};

// Optimises and schedules `graph`.
Plan MakePlan(std::unique_ptr<Graph> graph, const Backend& backend);

}  // namespace refluid
