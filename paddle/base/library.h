#pragma once

#include <string>

#include "paddle/base/error.h"

namespace refluid {

// The address of `symbol` in librefluid_<name>.so, which lies beside this library and is loaded on
// first use. If that fails, throws an error of `kind` that says why, and ends in `advice`. A
// library that was built for another core is refused.
void* LibrarySymbol(const std::string& name, const char* symbol, ErrorKind kind,
                    const std::string& advice);

}  // namespace refluid
