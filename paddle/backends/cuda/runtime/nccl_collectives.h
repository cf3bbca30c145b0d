#pragma once

#include <nccl.h>

#include <memory>
#include <vector>

#include "paddle/graph/device.h"

namespace refluid::cuda {

// Unless `status` is success, throws an error that names `call`.
void CheckNccl(ncclResult_t status, const char* call);

ncclDataType_t NcclType(DType dtype);

std::unique_ptr<Collectives> ConnectWithNccl(std::vector<DeviceStream*> streams);

}  // namespace refluid::cuda
