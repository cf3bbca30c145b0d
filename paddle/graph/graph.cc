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

Graph::Building::Building(Graph& graph) : previous_(std::exchange(current_graph, &graph)) {}

Graph::Building::~Building() { current_graph = previous_; }

Graph& Graph::Current() { return *current_graph; }

Node& Graph::Add(std::shared_ptr<const Primitive> primitive, Values inputs,
                 std::vector<TensorType> outputs, Dims sizes) {
  Node& node = shared_.nodes.emplace_back(
      Node{std::move(primitive), std::move(inputs), std::move(outputs), std::move(sizes),
           static_cast<int>(shared_.nodes.size()), node_count_++, origin_, this});
  if (node.primitive->is_check()) checks.push_back(&node);
  return node;
}

Value Graph::AddInput(TensorType type) {
  const int index = static_cast<int>(inputs.size());
  return inputs.emplace_back(
      Add(std::make_shared<prim::Input>(index), {}, {std::move(type)}).output());
}

void Graph::Blame(int origin, Error& error, const SizeValues* values) const {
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
  // A large graph does not fit the cache. So its nodes are visited once, depth first, and the
  // sorting works on a copy of the edges.
  struct Entry {
    Node* node;
    int origin;
    int first_edge = 0;
    int end_edge = 0;
    bool placed = false;
  };
  std::vector<Entry> entries;
  std::vector<int> edges;
  std::vector<int> stack;
  std::vector<int> entry_of(node_count(), -1);

  const auto need = [&](Node* node) {
    if (node->graph != this) return;
    if (entry_of[node->index] < 0) {
      stack.push_back(entry_of[node->index] = static_cast<int>(entries.size()));
      entries.push_back({node, node->origin});
      __builtin_prefetch(node->inputs.data());
    }
    edges.push_back(entry_of[node->index]);
  };
  for (const Value result : results) need(result.node());
  for (const Update& update : updates) need(update.value.node());
  for (Node* check : checks) need(check);
  while (!stack.empty()) {
    const int index = stack.back();
    stack.pop_back();
    entries[index].first_edge = static_cast<int>(edges.size());
    for (const Value input : entries[index].node->inputs) need(input.node());
    entries[index].end_edge = static_cast<int>(edges.size());
  }

  // The first origin and its first node go on top. Nodes of one origin come in runs, which are
  // quicker to sort than the nodes.
  std::erase(entry_of, -1);
  std::vector<std::tuple<int, int, int>> runs;  // Origin, begin and end.
  for (int i = 0; i < entry_of.size(); ++i) {
    const int origin = entries[entry_of[i]].origin;
    if (runs.empty() || std::get<0>(runs.back()) != origin) runs.emplace_back(origin, i, i);
    ++std::get<2>(runs.back());
  }
  std::ranges::stable_sort(runs);
  for (const auto& [origin, begin, end] : runs) {
    stack.insert(stack.end(), entry_of.begin() + begin, entry_of.begin() + end);
  }
  std::ranges::reverse(stack);

  // Passes may point a node at a later one, which then moves up.
  std::vector<Node*> sorted;
  sorted.reserve(entries.size());
  while (!stack.empty()) {
    Entry& entry = entries[stack.back()];
    const size_t depth = stack.size();
    for (int edge = entry.first_edge; edge < entry.end_edge; ++edge) {
      if (!entries[edges[edge]].placed) stack.push_back(edges[edge]);
    }
    if (stack.size() > depth) continue;
    stack.pop_back();
    if (!std::exchange(entry.placed, true)) sorted.push_back(entry.node);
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
