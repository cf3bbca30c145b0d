#include "paddle/tensor/run_store.h"

#include <algorithm>

namespace refluid {

int64_t RunStore::Write(int64_t array, int64_t index, Tensor element) {
  const int64_t handle = std::ssize(versions_) + 1;
  Lineage* lineage = array == 0 ? nullptr : versions_.at(array - 1).lineage;
  if (lineage == nullptr || lineage->latest != array) {
    lineage = &lineages_.emplace_back();
    for (const int64_t position : Positions(array)) {
      lineage->history[position].emplace_back(handle, *Read(array, position));
    }
  }
  lineage->history[index].emplace_back(handle, std::move(element));
  lineage->latest = handle;
  versions_.push_back({lineage, std::max(Length(array), index + 1)});
  return handle;
}

const Tensor* RunStore::Read(int64_t array, int64_t index) const {
  if (array == 0) return nullptr;
  const auto& history = versions_.at(array - 1).lineage->history;
  const auto found = history.find(index);
  if (found == history.end()) return nullptr;
  const auto& elements = found->second;
  const auto later =
      std::ranges::upper_bound(elements, array, {}, &std::pair<int64_t, Tensor>::first);
  if (later == elements.begin() || !std::prev(later)->second.initialized()) return nullptr;
  return &std::prev(later)->second;
}

std::vector<int64_t> RunStore::Positions(int64_t array) const {
  std::vector<int64_t> positions;
  if (array == 0) return positions;
  for (const auto& [position, elements] : versions_.at(array - 1).lineage->history) {
    if (Read(array, position) != nullptr) positions.push_back(position);
  }
  return positions;
}

size_t RunStore::MaxPositions(int64_t array) const {
  return array == 0 ? 0 : versions_.at(array - 1).lineage->history.size();
}

int64_t RunStore::NewTape() {
  tapes_.emplace_back();
  return std::ssize(tapes_) - 1;
}

void RunStore::Clear() {
  versions_.clear();
  lineages_.clear();
  tapes_.clear();
}

}  // namespace refluid
