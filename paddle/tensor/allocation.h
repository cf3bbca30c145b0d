#pragma once

#include <cstddef>
#include <memory>

namespace refluid {

inline constexpr size_t kAlignment = 64;

// Uninitialised host memory, aligned for every vector width. Throws std::bad_alloc.
std::shared_ptr<std::byte> Allocate(size_t bytes);

}  // namespace refluid
