#pragma once

#include <string_view>

#include "paddle/operators/lowering.h"
#include "paddle/program/program.h"

namespace refluid {

// An attribute that the op's schema declares as a list of strings.
Names StringsAttr(const Lowering& op, std::string_view name);

}  // namespace refluid
