#pragma once

#include <vector>

#include "paddle/graph/parameter_servers.h"

namespace refluid::ps {

// See ParameterServers::Serve.
std::vector<Tensor> Serve(const ServerSpec& spec, std::vector<Tensor> stored);

}  // namespace refluid::ps
