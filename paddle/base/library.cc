#include "paddle/base/library.h"

#include <dlfcn.h>

#include <filesystem>

namespace refluid {

void* LibrarySymbol(const std::string& name, const char* symbol, ErrorKind kind,
                    const std::string& advice) {
  Dl_info self;
  dladdr(reinterpret_cast<void*>(&LibrarySymbol), &self);
  const std::string path =
      std::filesystem::path(self.dli_fname).replace_filename("librefluid_" + name + ".so");
  void* const library = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
  void* const address = library == nullptr ? nullptr : dlsym(library, symbol);
  if (address != nullptr) return address;
  throw Error(kind, Text("The ", name, " library cannot be loaded: ", dlerror(), ". ", advice));
}

}  // namespace refluid
