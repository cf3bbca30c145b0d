#include "paddle/executor/device_library.h"

#include <dlfcn.h>

#include <filesystem>

namespace refluid {

const DeviceBackend& LoadDeviceBackend(const std::string& name) {
  Dl_info self;
  dladdr(reinterpret_cast<void*>(&LoadDeviceBackend), &self);
  const std::string path =
      std::filesystem::path(self.dli_fname).replace_filename("librefluid_" + name + ".so");
  Require<ErrorKind::kDevice>(std::filesystem::exists(path), "This build has no ", name,
                              " back end: ", path,
                              " is missing. It is built where CMake finds nvcc, cuDNN and NCCL.");
  void* const library = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
  void* const entry = library == nullptr ? nullptr : dlsym(library, "RefluidDeviceBackend");
  if (entry == nullptr) {
    Fail<ErrorKind::kDevice>(
        "The ", name, " back end cannot be loaded: ", dlerror(),
        ". Install NVIDIA's libraries with pip install 'refluid[cuda]', or put "
        "their folder in LD_LIBRARY_PATH.");
  }
  return *reinterpret_cast<decltype(&RefluidDeviceBackend)>(entry)();
}

}  // namespace refluid
