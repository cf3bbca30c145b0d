#pragma once

#include <deque>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "paddle/graph/size_table.h"
#include "paddle/graph/value.h"

namespace refluid {

// What a node computes. Its shape rule is the builder function that makes it, and each back end
// has a kernel under its name.
class Primitive {
 public:
  virtual ~Primitive() = default;

  virtual std::string_view name() const = 0;

  // Everything else that sets it apart: nodes that agree in this and their operands are merged.
  virtual std::string Attributes() const { return ""; }

  // The gradients of the inputs, given those of the outputs, of which some but not all may be none.
  // Missing entries count as none.
  virtual Values Gradient(Node& /*node*/, const Values& /*output_gradients*/) const { return {}; }

  // Its output is the memory of input 0, so nothing runs.
  virtual bool is_view() const { return false; }

  // It may fail the step, so it is never pruned, and no state changes before it.
  virtual bool is_check() const { return false; }

  // Its sizes are new symbols, which get their values when it runs. It must be a check.
  virtual bool defines_sizes() const { return false; }

  // Whether `output` may be written over `input`, given that they are of one size.
  virtual bool MayOverwrite(int /*input*/, int /*output*/) const { return false; }
};

struct TensorType {
  DType dtype;
  Dims shape;
};

class Graph;

// What differentiating a node once was given, and what it gave. A pass that fuses forward nodes
// finds their gradients here, so none has to match a backward graph.
struct Derivation {
  Values output_gradients;
  Values input_gradients;
};

struct Node {
  std::shared_ptr<const Primitive> primitive;
  Values inputs;
  std::vector<TensorType> outputs;
  Dims sizes;  // Further integers for the kernel. Each primitive says what they are.
  int id;      // In order of creation, among all graphs that belong together.
  int index;   // Below its own graph's node_count().
  int origin;  // Indexes Graph::origins.
  Graph* graph;
  std::vector<Derivation> derivations;

  Value output(int index = 0) { return {this, index}; }
  Values AllOutputs();
  bool DefinesSizes() const { return primitive->defines_sizes() && !sizes.empty(); }

  template <typename P>
  const P* As() const {
    return dynamic_cast<const P*>(primitive.get());
  }
};

// The operator that nodes were made for, as error messages show it.
struct Origin {
  struct Operand {
    std::string label;
    TensorType type;
  };
  std::string op_type;
  std::vector<Operand> operands;
  std::string location;
  int place = 0;  // Under data parallelism.
};

// A write to state that outlives the run.
struct Update {
  Value value;
  Value old_value;  // The input that reads the same state, if there is one.
};

// A fact that the user must meet, about sizes that compilation did not know.
struct SizeCheck {
  Dim holds;
  std::string message;  // A template of the size table's.
  int origin;
};

// A computation in single-assignment form. Only what its roots need is part of it.
class Graph {
  // What a graph and its bodies have in common.
  struct Shared;
  std::unique_ptr<Shared> owned_;
  Shared& shared_;

 public:
  Graph();
  ~Graph();
  Graph(const Graph&) = delete;
  Graph& operator=(const Graph&) = delete;

  // While one lives, the thread's builder functions and size arithmetic work on `graph`.
  class Building {
   public:
    explicit Building(Graph& graph);
    ~Building();
    Building(const Building&) = delete;
    Building& operator=(const Building&) = delete;

   private:
    Graph* previous_;
  };
  static Graph& Current();

  // A graph for a loop to run, which lives as long as the outermost one. Until CloseBodies, its
  // nodes may use the values of other graphs.
  Graph& NewBody();
  bool is_body() const { return owned_ == nullptr; }

  Node& Add(std::shared_ptr<const Primitive> primitive, Values inputs,
            std::vector<TensorType> outputs, Dims sizes = {});
  Value AddInput(TensorType type);
  int node_count() const { return node_count_; }

  // The origin that new nodes get.
  int origin() const { return origin_; }
  void set_origin(int origin) { origin_ = origin; }

  // Adds the operator's line to `error`, with the hints for sizes unless `values` are given.
  void Blame(int origin, Error& error, const SizeValues* values = nullptr) const;

  // Its own nodes that the roots need, each after its inputs and otherwise in program order.
  std::vector<Node*> Sorted() const;

  SizeTable& sizes;
  std::deque<Origin>& origins;
  Values inputs;
  Dims symbols;  // In a body, those that its loop sets before each iteration.
  std::vector<SizeCheck> size_checks;

  // The roots.
  Values results;
  std::vector<Update> updates;
  std::vector<Node*> checks;

 private:
  explicit Graph(Shared& shared);

  int origin_ = 0;
  int node_count_ = 0;
};

// Adds a node of one output to the current graph.
template <typename P>
Value Emit(P primitive, Values inputs, TensorType output, Dims sizes = {}) {
  return Graph::Current()
      .Add(std::make_shared<P>(std::move(primitive)), std::move(inputs), {std::move(output)},
           std::move(sizes))
      .output();
}

// The value whose memory `value` shares, behind any views.
Value StorageOf(Value value);

// One line for each node.
std::string ToString(const Graph& graph);

}  // namespace refluid
