#include "paddle/backends/cuda/kernels/disk_cache.h"

#include <sys/stat.h>
#include <unistd.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <functional>
#include <optional>

#include "paddle/base/flags.h"
#include "paddle/base/text.h"

namespace refluid::cuda {
namespace {

namespace fs = std::filesystem;

// A key's hash picks one of this many files, which bounds the cache without any bookkeeping.
constexpr size_t kSlots = 1 << 15;

fs::path ChosenFolder() {
  if (std::string chosen = CurrentFlags().kernel_cache_dir; !chosen.empty()) return chosen;
  const auto variable = [](const char* name) {
    const char* value = std::getenv(name);
    return fs::path(value == nullptr ? "" : value);
  };
  if (const fs::path caches = variable("XDG_CACHE_HOME"); caches.is_absolute()) {
    return caches / "refluid";
  }
  const fs::path home = variable("HOME");
  return home.is_absolute() ? home / ".cache/refluid" : fs::path();
}

// The entries are code that will be run, so nobody else may have written them.
std::optional<fs::path> PrivateFolder() {
  const fs::path folder = ChosenFolder();
  std::error_code ignored;
  if (fs::create_directories(folder, ignored))
    fs::permissions(folder, fs::perms::owner_all, ignored);
  struct stat status = {};
  if (stat(folder.c_str(), &status) != 0 || status.st_uid != geteuid() ||
      (status.st_mode & (S_IWGRP | S_IWOTH)) != 0) {
    return std::nullopt;
  }
  return folder;
}

// An entry's first line. It tells a whole entry for this key from anything else.
std::string SealOf(const std::string& key, const std::string& content) {
  return Text(std::hash<std::string>()(key), ' ', std::hash<std::string>()(content));
}

// Readers see the old file or the new one, never a part.
void Replace(const fs::path& path, const std::string& text) {
  std::string temporary = path.string() + ".XXXXXX";
  const int file = mkstemp(temporary.data());
  if (file < 0) return;
  const bool written = write(file, text.data(), text.size()) == std::ssize(text);
  if (close(file) != 0 || !written || rename(temporary.c_str(), path.c_str()) != 0) {
    unlink(temporary.c_str());
  }
}

}  // namespace

std::string CachedOnDisk(const std::string& key, FunctionRef<std::string()> make) {
  const std::optional<fs::path> folder = PrivateFolder();
  if (!folder) return make();
  const fs::path path = *folder / Text(std::hash<std::string>()(key) % kSlots, ".kernel");
  std::ifstream file(path, std::ios::binary);
  std::string seal;
  std::getline(file, seal);
  std::string content = Text(file.rdbuf());
  if (seal != SealOf(key, content)) {
    content = make();
    Replace(path, SealOf(key, content) + '\n' + content);
  }
  return content;
}

}  // namespace refluid::cuda
