#pragma once

#include <cstdint>
#include <vector>

#include "paddle/graph/dim.h"

namespace refluid {

// A number for each size, by its id, which starts as -1. A loop's body uses few of its program's
// sizes, so pages are made as they are written.
class SizeValues {
 public:
  int64_t& operator[](int id) {
    if (id / kPage >= pages_.size()) pages_.resize(id / kPage + 1);
    std::vector<int64_t>& page = pages_[id / kPage];
    if (page.empty()) page.assign(kPage, -1);
    return page[id % kPage];
  }

  int64_t operator[](int id) const {
    const bool is_set = id / kPage < pages_.size() && !pages_[id / kPage].empty();
    return is_set ? pages_[id / kPage][id % kPage] : -1;
  }

 private:
  static constexpr unsigned kPage = 256;

  std::vector<std::vector<int64_t>> pages_;
};

inline int64_t ValueOf(Dim dim, const SizeValues& values) {
  return dim.is_constant() ? dim.constant() : values[dim.id()];
}

}  // namespace refluid
