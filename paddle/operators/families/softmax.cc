#include "paddle/operators/lowering.h"

namespace refluid {
namespace {

void DeclareAlongAxis(const char* type, const char* summary, Value (*function)(Value, int64_t)) {
  Operator(type, summary)
      .Input("X")
      .Output("Out")
      .Attr("axis", -1)
      .ShareLod("X", "Out")
      .Lower([function](Lowering& op) { op.Set("Out", function(op.In("X"), op.Int("axis"))); });
}

const OperatorFamily kSoftmax("Softmax", [] {
  DeclareAlongAxis("softmax", "exp(X) / sum(exp(X)) along axis.", Softmax);
  DeclareAlongAxis("log_softmax", "X - log(sum(exp(X))) along axis.", LogSoftmax);
});

}  // namespace
}  // namespace refluid
