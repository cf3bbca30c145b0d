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
  const std::string reason = dlerror();
  // The loader names the version of the core's symbols that it missed. See stamp_exports.cmake.
  if (reason.find("REFLUID_BUILD_") != std::string::npos) {
    throw Error(kind, Text(path, " comes from another build of Refluid than ", self.dli_fname,
                           ". Install or build Refluid again, or remove that file."));
  }
  throw Error(kind, Text("The ", name, " library cannot be loaded: ", reason, ". ", advice));
}

}  // namespace refluid
