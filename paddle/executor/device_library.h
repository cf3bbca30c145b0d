#pragma once

#include <string>

#include "paddle/graph/device.h"

namespace refluid {

// The back end in librefluid_<name>.so, which lies beside this library and is loaded on first use.
// Throws an error that says what is missing.
const DeviceBackend& LoadDeviceBackend(const std::string& name);

}  // namespace refluid
