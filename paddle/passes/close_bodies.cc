#include <algorithm>
#include <functional>

#include "paddle/graph/builder/layout.h"
#include "paddle/graph/primitives.h"
#include "paddle/passes/passes.h"
#include "paddle/passes/rewrite.h"

// A loop's body is built with free use of the values around it, and the body of its gradient with
// free use of the forward body's. Here those become inputs: captured once, or taped each iteration.

namespace refluid {
namespace {

// The values of other graphs that `body` uses.
Values FreeValues(const Graph& body) {
  Values used = body.results;
  for (const Node* node : body.Sorted()) {
    used.insert(used.end(), node->inputs.begin(), node->inputs.end());
  }
  std::erase_if(used, [&](Value value) { return value.node()->graph == &body; });
  return used;
}

// Makes `forward` record the sizes that it sets, which its gradient then starts from.
void RecordSizes(Node& forward, Graph& gradient_body) {
  auto recording = std::make_shared<prim::Loop>(*forward.As<prim::Loop>());
  Dims& symbols = gradient_body.symbols = recording->body->symbols;
  for (const Node* check : recording->body->checks) {
    if (check->DefinesSizes()) {
      symbols.insert(symbols.end(), check->sizes.begin(), check->sizes.end());
    }
  }
  recording->recorded_sizes = symbols;
  forward.primitive = std::move(recording);
}

void Close(Node& node) {
  auto loop = std::make_shared<prim::Loop>(*node.As<prim::Loop>());
  Graph& body = *loop->body;
  CloseBodies(body);
  const Graph::Building building(body);
  Graph* forward_body = nullptr;
  if (loop->reverses != nullptr) {
    forward_body = loop->reverses->As<prim::Loop>()->body;
    RecordSizes(*loop->reverses, body);
  }

  Values free = FreeValues(body);
  const auto is_taped = [&](Value value) { return StorageOf(value).node()->graph == forward_body; };
  std::stable_partition(free.begin(), free.end(), std::not_fn(is_taped));
  Replacements local;
  for (const Value value : free) {
    const Value storage = StorageOf(value);
    if (!local.contains(storage)) {
      const Node& source = *storage.node();
      if (source.As<prim::Constant>() != nullptr) {
        local[storage] = body.Add(source.primitive, {}, source.outputs).output();
      } else {
        local[storage] = body.AddInput({storage.dtype(), storage.shape()});
        if (is_taped(value)) {
          const int first_taped = loop->reverses->As<prim::Loop>()->carried + 1;
          loop->taped.push_back(static_cast<int>(forward_body->results.size()) - first_taped);
          forward_body->results.push_back(storage);
        } else {
          node.inputs.push_back(storage);
        }
      }
    }
    if (!local.contains(value)) {
      local[value] = Emit(prim::Reshape(), {local[storage]}, {value.dtype(), value.shape()});
    }
  }
  for (Node* inner : body.Sorted()) ReplaceInputs(*inner, local);
  ReplaceRoots(body, local);
  node.primitive = std::move(loop);
}

}  // namespace

// Last first, since a gradient adds to what its forward loop computes.
void CloseBodies(Graph& graph) {
  for (auto check = graph.checks.rbegin(); check != graph.checks.rend(); ++check) {
    if ((*check)->As<prim::Loop>() != nullptr) Close(**check);
  }
}

}  // namespace refluid
