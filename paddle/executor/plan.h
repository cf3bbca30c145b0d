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
    KernelBinder binder;        // Null for a read of sizes, which ends its stage.
    std::vector<int> operands;  // The buffers of the inputs, then of the outputs.
    bool depends_on_sizes_alone;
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
  };

  std::unique_ptr<const Graph> graph;
  std::vector<Instruction> instructions;
  std::vector<Stage> stages;
  std::vector<Buffer> buffers;  // The first are the graph's inputs.
  std::vector<int> result_buffers;
  std::vector<int> update_buffers;  // kNoBuffer for an update that changes nothing.
};

// Optimises and schedules `graph`.
Plan MakePlan(std::unique_ptr<Graph> graph, const Backend& backend);

}  // namespace refluid
