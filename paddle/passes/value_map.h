#pragma once

#include <functional>
#include <unordered_map>

#include "paddle/graph/value.h"

namespace refluid {

struct ValueHash {
  size_t operator()(Value value) const noexcept {
    return std::hash<Node*>()(value.node()) + value.index();
  }
};

// For tables that may have an entry for every value of a large graph.
template <typename T>
using ValueMap = std::unordered_map<Value, T, ValueHash>;

}  // namespace refluid
