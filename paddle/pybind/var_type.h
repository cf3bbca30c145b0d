#pragma once

namespace refluid {

// Python's VarDesc.VarType, which numbers element types and kinds of variables together.
enum class VarType : int {};

}  // namespace refluid
