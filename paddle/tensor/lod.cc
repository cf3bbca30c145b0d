#include "paddle/tensor/lod.h"

#include <algorithm>

#include "paddle/base/text.h"

namespace refluid {

namespace {

// Wild numbers wrap, and LodFault then finds the offsets out of order.
int64_t Sum(uint64_t a, uint64_t b) { return static_cast<int64_t>(a + b); }
int64_t Difference(uint64_t a, uint64_t b) { return static_cast<int64_t>(a - b); }

}  // namespace

Lod LodFromLengths(const Lod& lengths) {
  Lod lod;
  for (const auto& level : lengths) {
    auto& offsets = lod.emplace_back(1, 0);
    for (const int64_t length : level) offsets.push_back(Sum(offsets.back(), length));
  }
  return lod;
}

Lod LengthsFromLod(const Lod& lod) {
  Lod lengths;
  for (const auto& offsets : lod) {
    auto& level = lengths.emplace_back();
    for (size_t i = 1; i < offsets.size(); ++i)
      level.push_back(Difference(offsets[i], offsets[i - 1]));
  }
  return lengths;
}

std::string LodFault(const Lod& lod, int64_t rows) {
  for (size_t level = 0; level < lod.size(); ++level) {
    const auto& offsets = lod[level];
    if (offsets.empty() || offsets.front() != 0) {
      return Text("level ", level, " does not start at offset 0");
    }
    const auto drop = std::is_sorted_until(offsets.begin(), offsets.end());
    if (drop != offsets.end()) {
      return Text("level ", level, " decreases from offset ", *(drop - 1), " to ", *drop);
    }
    const bool last = level + 1 == lod.size();
    const int64_t end = last ? rows : std::ssize(lod[level + 1]) - 1;
    if (offsets.back() != end) {
      return Text("level ", level, " ends at offset ", offsets.back(), ", but there are ", end,
                  last ? " rows" : " sequences in the next level");
    }
  }
  return "";
}

}  // namespace refluid
