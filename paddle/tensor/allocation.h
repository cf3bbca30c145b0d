#pragma once

#include <cstddef>
#include <memory>

namespace refluid {

inline constexpr size_t kAlignment = 64;

// Uninitialised host memory, aligned for every vector width. Throws std::bad_alloc.
std::shared_ptr<std::byte> Allocate(size_t bytes);

// Memory that only grows, and keeps its contents only while it does not.
class Arena {
 public:
  std::byte* Reserve(size_t bytes);

 private:
  std::shared_ptr<std::byte> memory_;
  size_t bytes_ = 0;
};

}  // namespace refluid
