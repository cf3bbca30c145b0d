#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "paddle/graph/value.h"

// Checks on the elements of tensors. A step that fails one raises a value error and changes
// nothing.

namespace refluid {

// Fails at the first element where `ok` is false. In `message`, "{value}" becomes that element of
// `shown`, "{row}" its index over all axes but the last, and "{0}", "{1}" ... the `sizes`.
void CheckElements(Value ok, Value shown, std::string message, const Dims& sizes = {});

// Fails with "<what> 12 in row 3 is outside [0, 10)." for an index that is not `ignored`.
void CheckRange(Value index, Dim limit, const std::string& what,
                std::optional<int64_t> ignored = std::nullopt);

}  // namespace refluid
