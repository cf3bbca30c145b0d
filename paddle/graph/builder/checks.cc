#include "paddle/graph/builder/checks.h"

#include "paddle/graph/builder/creation.h"
#include "paddle/graph/builder/elementwise.h"
#include "paddle/graph/builder/layout.h"
#include "paddle/graph/primitives.h"

namespace refluid {

void CheckElements(Value ok, Value shown, std::string message, const Dims& sizes) {
  Graph::Current().Add(std::make_shared<prim::Check>(std::move(message)),
                       {ok, BroadcastTo(shown, ok.shape())}, {}, sizes);
}

void CheckRange(Value index, Dim limit, const std::string& what, std::optional<int64_t> ignored) {
  RequireInteger(index, what);
  const Value column = Reshape(Cast(index, DType::kInt64), {index.size(), 1});
  Value ok = And(GreaterEqual(column, 0), Less(column, SizeToValue(limit, DType::kInt64)));
  if (ignored) ok = Or(ok, Equal(column, IntegerScalar(*ignored, DType::kInt64)));
  CheckElements(ok, column, what + " {value} in row {row} is outside [0, {0}).", {limit});
}

}  // namespace refluid
