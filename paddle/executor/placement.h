#pragma once

#include <cstddef>
#include <vector>

namespace refluid {

// A buffer that is live from instruction `first` to instruction `last`, inclusive.
struct Lifetime {
  size_t bytes;
  int first;
  int last;
};

struct Placement {
  std::vector<size_t> offsets;
  size_t bytes = 0;
};

// Offsets, multiples of `alignment`, in one arena, such that buffers that are live together do not
// overlap.
Placement PlaceBuffers(const std::vector<Lifetime>& buffers, size_t alignment);

}  // namespace refluid
