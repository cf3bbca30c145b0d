#pragma once

#include <memory>
#include <vector>

#include "paddle/graph/device.h"

namespace refluid::cuda {

std::unique_ptr<Collectives> ConnectWithNccl(std::vector<DeviceStream*> streams);

}  // namespace refluid::cuda
