#pragma once

#include <memory>
#include <string>
#include <vector>

#include "paddle/executor/locations.h"
#include "paddle/graph/kernel.h"

namespace refluid {

class Engine;

// A graph in running order, with its kernels chosen and its values assigned to buffers. It is
// immutable, holds no memory, and serves all input sizes that meet the graph's guards.
struct Plan {
  static constexpr int kNoBuffer = -1;

  struct Instruction {
    enum Kind { kKernel, kTransfer, kLoop, kScan, kReadSizes };

    Kind kind;
    const Node* node;
    int place;
    KernelBinder binder;
    std::vector<int> operands;      // The buffers of the inputs, then of the outputs.
    std::vector<int> kept_readers;  // The kept instructions that read its outputs.
    bool writes_state;
    std::unique_ptr<const Plan> body;
    std::vector<int> origins;  // Of the operators whose work it does, ascending.
  };

  struct Buffer {
    enum Kind {
      kExternal,   // An input, a constant, state, or a loop's output.
      kTemporary,  // Shares an arena with others.
      kKept,       // Lasts from run to run.
      kCarried,    // A body's result, whose memory the loop takes.
    };

    Kind kind;
    Value value;  // The first that it holds.
    int place;
    // The instructions between which it is live.
    int first;
    int last;
  };

  // The instructions whose sizes become known together.
  struct Stage {
    std::vector<int> sizes;  // To compute on arrival.
    std::vector<const SizeCheck*> checks;
    std::vector<int> kept;  // These depend on sizes alone, and run only when those change.
    std::vector<int> steps;
    std::vector<int> buffers;  // Those that its instructions are the first to write.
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

// What a plan is for: the host alone, perhaps with an engine, or so many devices of a back end.
struct Target {
  const DeviceBackend* backend = nullptr;
  int device_count = 0;
  const Engine* engine = nullptr;
};

// Optimises and schedules `graph`. The boundary matters only if there are devices.
Plan MakePlan(std::unique_ptr<Graph> graph, const Target& target = {},
              const Boundary& boundary = {});

// A line for each transfer that every run makes, and for each node that it leaves to the host.
std::vector<std::string> DescribeTransfers(const Plan& plan);

}  // namespace refluid
