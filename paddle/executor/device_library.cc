#include "paddle/executor/device_library.h"

#include "paddle/base/library.h"

namespace refluid {

const DeviceBackend& LoadDeviceBackend(const std::string& name) {
  void* const entry =
      LibrarySymbol(name, "RefluidDeviceBackend", ErrorKind::kDevice,
                    "That library is built where CMake finds nvcc, cuDNN and NCCL. If one of "
                    "NVIDIA's is missing, "
                    "run pip install 'refluid[cuda]', or put their folder in LD_LIBRARY_PATH.");
  return *reinterpret_cast<decltype(&RefluidDeviceBackend)>(entry)();
}

}  // namespace refluid
