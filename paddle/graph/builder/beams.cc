#include "paddle/graph/builder/beams.h"

#include "paddle/graph/beam_primitives.h"
#include "paddle/graph/builder/arrays.h"
#include "paddle/graph/builder/creation.h"
#include "paddle/graph/builder/elementwise.h"
#include "paddle/graph/builder/layout.h"

namespace refluid {

BeamStep ExtendBeams(const Candidates& candidates, int64_t beam_size, int64_t end_id) {
  Values inputs = {candidates.sentences, candidates.last_ids,
                   Cast(candidates.last_scores, DType::kFloat64),
                   Cast(candidates.scores, DType::kFloat64)};
  if (candidates.ids) inputs.push_back(candidates.ids);
  const Dim rows = candidates.scores.dim(0);
  const Dim room = Min(Max(candidates.sentences.size() - 1, 0) * beam_size,
                       rows * Max(candidates.scores.dim(1), 1));
  Node& node = Graph::Current().Add(std::make_shared<prim::ExtendBeams>(end_id), inputs,
                                    {{DType::kInt64, {room}},
                                     {DType::kFloat64, {room}},
                                     {DType::kInt32, {room}},
                                     {DType::kInt64, {rows + 1}},
                                     {DType::kInt64, {1}}},
                                    {beam_size});
  const Dim count = ValueToSizes(node.output(4))[0];
  const auto used = [&](int output) { return Slice(node.output(output), 0, 0, count); };
  return {{used(0), Cast(used(1), candidates.scores.dtype()), candidates.sentences, node.output(3)},
          used(2)};
}

Beams TraceBeams(const Beams& steps, DType score_dtype, int64_t end_id) {
  const Value traced =
      Emit(prim::TraceBeams(end_id), {steps.ids, steps.scores, steps.sentences, steps.hypotheses},
           {DType::kHandle, {1}});
  const auto read = [&](int64_t position, DType dtype) {
    const Value index = IntegerScalar(position, DType::kInt64);
    return ArrayRead(traced, index, dtype, ArrayElementShape(traced, index, 1));
  };
  return {read(0, DType::kInt64), read(1, score_dtype), read(2, DType::kInt64),
          read(3, DType::kInt64)};
}

}  // namespace refluid
