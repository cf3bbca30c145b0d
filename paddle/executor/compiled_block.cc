#include "paddle/executor/compiled_block.h"

#include <algorithm>

#include "paddle/base/flags.h"

namespace refluid {
namespace {

Value AddInput(Graph& graph, DType dtype, const Shape& shape) {
  Dims symbols;
  for (const int64_t size : shape) symbols.push_back(graph.sizes.NewSymbol(size));
  return graph.AddInput({dtype, symbols});
}

Content AddInputs(Graph& graph, Argument argument) {
  const Tensor& tensor = *argument.tensor();
  Content content = {AddInput(graph, tensor.dtype(), tensor.shape())};
  if (argument.sparse != nullptr) {
    content.rows = AddInput(graph, DType::kInt64, {std::ssize(argument.sparse->rows)});
    content.height = argument.sparse->height;
    Require(content.rows.dim(0) == content.tensor.dim(0), "SelectedRows with ", content.rows.dim(0),
            " rows cannot have values of shape ", tensor.shape(), ".");
    return content;
  }
  for (const auto& offsets : tensor.lod()) {
    content.lod.push_back(AddInput(graph, DType::kInt64, {std::ssize(offsets)}));
  }
  return content;
}

int AddResult(Graph& graph, Value value) {
  graph.results.push_back(value);
  return static_cast<int>(graph.results.size()) - 1;
}

CompiledBlock::Sink AddSink(Graph& graph, const std::string& name, int tensor,
                            const Content& content) {
  CompiledBlock::Sink sink = {.name = name, .tensor = tensor, .height = content.height};
  for (const Value level : content.lod) sink.lod.push_back(AddResult(graph, level));
  if (content.rows) sink.rows = AddResult(graph, content.rows);
  return sink;
}

// Feeds, LoDs and sparse rows are the host's. A fetch is read from wherever it is.
Boundary BoundaryOf(const CompiledBlock& block, const Graph& graph) {
  Boundary boundary = {std::vector(graph.inputs.size(), kHost),
                       std::vector(graph.results.size(), kHost)};
  for (const CompiledBlock::Source& source : block.sources) {
    if (source.feed < 0) boundary.inputs[source.first_input] = 0;
  }
  for (const CompiledBlock::Sink& fetch : block.fetches) boundary.results[fetch.tensor] = kAnywhere;
  return boundary;
}

}  // namespace

Signature::Signature(Argument argument)
    : dtype(argument.tensor()->dtype()),
      rank(argument.tensor()->shape().size()),
      lod_levels(argument.tensor()->lod().size()) {
  if (argument.sparse != nullptr) sparse_height = argument.sparse->height;
}

CompiledBlock CompileBlock(const Program& program, const BlockSlice& slice, const Names& feeds,
                           FunctionRef<Argument(const std::string&)> look_up,
                           const Target& target) {
  auto graph = std::make_unique<Graph>();
  const Graph::Building building(*graph);
  CompiledBlock compiled;
  std::map<std::string, Value> old_values;
  std::map<std::string, Content> inputs;
  const auto read = [&](const std::string& name) {
    if (inputs.contains(name)) return inputs[name];
    const Argument argument = look_up(name);
    const auto fed = std::ranges::find(feeds, name);
    compiled.sources.push_back({name,
                                fed == feeds.end() ? -1 : static_cast<int>(fed - feeds.begin()),
                                Signature(argument), static_cast<int>(graph->inputs.size())});
    const Content& content = inputs[name] = AddInputs(*graph, argument);
    if (fed == feeds.end()) old_values[name] = content.tensor;
    return content;
  };

  LoweredBlock lowered = LowerBlock(program, slice, feeds, read, CurrentFlags().check_nan_inf);
  // Feeding a persistable stores it, as one more write of the step.
  for (const std::string& name : feeds) {
    const VarDesc* var = program.FindVar(0, name);
    if (var != nullptr && var->persistable) lowered.writes.try_emplace(name, read(name));
  }
  for (size_t i = 0; i < slice.fetches.size(); ++i) {
    const Content& content = lowered.fetches[i];
    compiled.fetches.push_back(AddSink(*graph, slice.fetches[i], AddResult(*graph, content.Dense()),
                                       {.lod = content.lod}));
  }
  for (const auto& [name, content] : lowered.writes) {
    compiled.writes.push_back(
        AddSink(*graph, name, static_cast<int>(graph->updates.size()), content));
    graph->updates.push_back({content.tensor, old_values[name]});
  }
  const Boundary boundary = BoundaryOf(compiled, *graph);
  compiled.plan = MakePlan(std::move(graph), target, boundary);
  return compiled;
}

}  // namespace refluid
