#include "paddle/graph/graph.h"

#include <algorithm>

#include "paddle/base/printable.h"
#include "paddle/graph/primitives.h"

namespace refluid {
namespace {

thread_local Graph* current_graph = nullptr;

}  // namespace

Values Node::AllOutputs() {
  Values values;
  for (int index = 0; index < outputs.size(); ++index) values.push_back(output(index));
  return values;
}

struct Graph::Shared {
  SizeTable sizes;
  std::deque<Origin> origins = {{}};
  std::deque<Node> nodes;
  std::vector<std::unique_ptr<Graph>> bodies;
};

Graph::Graph()
    : owned_(std::make_unique<Shared>()),
      shared_(*owned_),
      sizes(shared_.sizes),
      origins(shared_.origins) {}

Graph::Graph(Shared& shared) : shared_(shared), sizes(shared.sizes), origins(shared.origins) {}

Graph::~Graph() = default;

Graph& Graph::NewBody() {
  Graph& body = *shared_.bodies.emplace_back(new Graph(shared_));
  body.origin_ = origin_;
  return body;
}

int Graph::node_count() const { return static_cast<int>(shared_.nodes.size()); }

Graph::Building::Building(Graph& graph) : previous_(std::exchange(current_graph, &graph)) {}

Graph::Building::~Building() { current_graph = previous_; }

Graph& Graph::Current() { return *current_graph; }

Node& Graph::Add(std::shared_ptr<const Primitive> primitive, Values inputs,
                 std::vector<TensorType> outputs, Dims sizes) {
  Node& node =
      shared_.nodes.emplace_back(Node{std::move(primitive), std::move(inputs), std::move(outputs),
                                      std::move(sizes), node_count(), origin_, this});
  if (node.primitive->is_check()) checks.push_back(&node);
  return node;
}

Value Graph::AddInput(TensorType type) {
  const int index = static_cast<int>(inputs.size());
  return inputs.emplace_back(
      Add(std::make_shared<prim::Input>(index), {}, {std::move(type)}).output());
}

void Graph::Blame(int origin, Error& error, const std::vector<int64_t>* values) const {
  const Origin& op = origins[origin];
  if (op.op_type.empty()) return;
  std::vector<std::string> operands;
  for (const auto& [label, type] : op.operands) {
    std::vector<int64_t> shape;
    for (const Dim dim : type.shape) {
      shape.push_back(values != nullptr ? sizes.EvaluateOne(dim, *values)
                                        : sizes.HintOf(dim).value_or(-1));
    }
    operands.push_back(Text(label, ' ', type.dtype, shape));
  }
  error.AddContext(Text(op.op_type, '(', Join(operands), ')'));
  if (!op.location.empty()) error.AddContext("created at " + op.location);
}

std::vector<Node*> Graph::Sorted() const {
  // Nodes lie all over the heap, so the sort gets a copy of what it compares.
  std::vector<std::tuple<int, int, Node*>> needed;
  std::vector<bool> seen(node_count());
  const auto need = [&](Node* node) {
    if (!seen[node->id] && node->graph == this) needed.emplace_back(node->origin, node->id, node);
    seen[node->id] = true;
  };
  for (const Value result : results) need(result.node());
  for (const Update& update : updates) need(update.value.node());
  for (Node* check : checks) need(check);
  for (size_t next = 0; next < needed.size(); ++next) {
    for (const Value input : std::get<Node*>(needed[next])->inputs) need(input.node());
  }
  std::ranges::sort(needed, std::greater());

  // Passes may point a node at a later one, which then moves up. A stack bounds the recursion.
  std::vector<Node*> sorted;
  std::vector<bool> placed(node_count());
  std::vector<Node*> stack;
  for (const auto& [origin, id, node] : needed) stack.push_back(node);
  while (!stack.empty()) {
    Node* node = stack.back();
    const size_t depth = stack.size();
    for (const Value input : node->inputs) {
      if (!placed[input.node()->id] && input.node()->graph == this) stack.push_back(input.node());
    }
    if (stack.size() > depth) continue;
    stack.pop_back();
    if (!placed[node->id]) sorted.push_back(node);
    placed[node->id] = true;
  }
  return sorted;
}

Value StorageOf(Value value) {
  while (value.node()->primitive->is_view()) value = value.node()->inputs[0];
  return value;
}

std::string ToString(const Graph& graph) {
  const auto names = [](const Values& values) {
    std::vector<std::string> texts;
    for (const Value value : values) {
      texts.push_back(
          Text('%', value.node()->id, value.index() > 0 ? Text('.', value.index()) : ""));
    }
    return Join(texts);
  };
  std::ostringstream out;
  for (Node* node : graph.Sorted()) {
    out << '%' << node->id << " = " << node->primitive->name();
    if (const std::string text = node->primitive->Attributes(); !text.empty()) {
      out << '{' << Printable(text.substr(0, 200)) << '}';
    }
    out << '(' << names(node->inputs) << ") " << Join(node->AllOutputs()) << "  # "
        << graph.origins[node->origin].op_type << '\n';
  }
  Values updated;
  for (const Update& update : graph.updates) updated.push_back(update.value);
  out << "results: " << names(graph.results) << "\nupdates: " << names(updated) << '\n';
  return out.str();
}

}  // namespace refluid
