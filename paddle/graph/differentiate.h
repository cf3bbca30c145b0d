#pragma once

#include <map>
#include <set>

#include "paddle/graph/value.h"

namespace refluid {

using Gradients = std::map<Value, Value>;

// Adds `gradient` to what `value` has so far.
void Accumulate(Gradients& gradients, Value value, Value gradient);

// Reverse-mode differentiation, from the gradients of some values back to `sources`. A source that
// they do not depend on gets no entry. No pass may have run yet.
Gradients Differentiate(Gradients gradients, const std::set<Value>& sources);

}  // namespace refluid
