#pragma once

#include <string>

#include "paddle/base/function_ref.h"

namespace refluid::cuda {

// What make() gives, or gave for the same key in any of this user's processes. The key must hold
// all that the result depends on. A damaged entry is made again, and a folder that cannot be
// written, or that someone else could write, is not used.
std::string CachedOnDisk(const std::string& key, FunctionRef<std::string()> make);

}  // namespace refluid::cuda
