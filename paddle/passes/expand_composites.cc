#include "paddle/graph/builder.h"
#include "paddle/graph/primitives.h"
#include "paddle/passes/passes.h"
#include "paddle/passes/rewrite.h"

namespace refluid {

void ExpandComposites(Graph& graph) {
  Rewrite(graph, [](Node& node) {
    if (node.As<prim::Moments>() == nullptr) return Values();
    // Two passes, because the mean of squares cancels badly when the mean is large.
    const Value x = node.inputs[0];
    const Dims& shape = node.outputs[0].shape;
    // An empty batch has moments of 0, not NaN, which would spread to the weights.
    const Value count = SizeToValue(Max(x.size() / Product(shape), 1), x.dtype());
    const Value mean = SumTo(x, shape) / count;
    return Values{mean, SumTo(Square(x - mean), shape) / count};
  });
}

}  // namespace refluid
