#include "paddle/graph/builder/collectives.h"

#include "paddle/graph/builder.h"
#include "paddle/graph/collective_primitives.h"

namespace refluid {
namespace {

using prim::Collective;

Value Start(Collective collective, const Values& tensors) {
  return Emit(prim::StartCollective(std::make_shared<Collective>(std::move(collective))), tensors,
              {DType::kInt64, {}});
}

}  // namespace

Value StartSum(const Ranks& ranks, std::string subject, const Values& tensors) {
  return Start({Collective::kSum, ranks, std::move(subject)}, tensors);
}

Value StartBroadcast(const Ranks& ranks, std::string subject, const Values& tensors) {
  return Start({Collective::kBroadcast, ranks, std::move(subject)}, tensors);
}

Values Finish(Value started) {
  const auto& collective = started.node()->As<prim::StartCollective>()->collective;
  std::vector<TensorType> results;
  for (const Value tensor : started.node()->inputs) {
    Dims shape = tensor.shape();
    if (collective->kind == Collective::kGather) shape[0] = shape[0] * collective->ranks.count();
    results.push_back({tensor.dtype(), shape});
  }
  return Graph::Current()
      .Add(std::make_shared<prim::FinishCollective>(collective), {started}, results)
      .AllOutputs();
}

Value GatherFromAll(const Ranks& ranks, std::string subject, Value tensor) {
  return Finish(Start({Collective::kGather, ranks, std::move(subject)}, {tensor}))[0];
}

SparseRows SumOfAll(const Ranks& ranks, const std::string& subject, const SparseRows& sparse) {
  // Each pads its rows to the greatest number, with unused ones.
  const Dim own = sparse.rows.dim(0);
  const Value counts = GatherFromAll(ranks, "the row count of " + subject, SizesToValue({own}));
  const Dim missing = ValueToSizes(ReduceMax(counts, {0}))[0] - own;
  const Value rows = Pad(sparse.rows + 1, 0, 0, missing) - 1;
  return {GatherFromAll(ranks, "the rows of " + subject, rows),
          GatherFromAll(ranks, subject, Pad(sparse.values, 0, 0, missing)), sparse.height};
}

}  // namespace refluid
