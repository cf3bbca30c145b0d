#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <utility>
#include <vector>

#include "paddle/tensor/tensor.h"

namespace refluid {

// What a loop keeps of one iteration for its gradient.
struct TapeEntry {
  std::vector<Tensor> values;
  std::vector<int64_t> sizes;
};

// The tensor arrays and tapes of one run. The graph holds only handles to them, which are plain
// numbers, so nothing else in a plan needs to know that they exist.
//
// An array never changes: writing gives a new handle. That costs no copy unless an older handle is
// written to again. Handle 0 is the empty array.
class RunStore {
 public:
  // An uninitialised `element` leaves the position empty.
  int64_t Write(int64_t array, int64_t index, Tensor element);

  // Null if the position is empty.
  const Tensor* Read(int64_t array, int64_t index) const;

  // One past the last position that was written.
  int64_t Length(int64_t array) const { return array == 0 ? 0 : versions_.at(array - 1).length; }

  // The positions that are not empty, and a bound on their number that costs nothing.
  std::vector<int64_t> Positions(int64_t array) const;
  size_t MaxPositions(int64_t array) const;

  int64_t NewTape();
  std::vector<TapeEntry>& Tape(int64_t tape) { return tapes_.at(tape); }

  void Clear();

 private:
  // Arrays that were written one from another. Each position lists its elements by first handle.
  struct Lineage {
    std::map<int64_t, std::vector<std::pair<int64_t, Tensor>>> history;
    int64_t latest = 0;
  };
  struct Version {
    Lineage* lineage;
    int64_t length;
  };

  std::deque<Lineage> lineages_;
  std::vector<Version> versions_;  // By handle, from 1.
  std::deque<std::vector<TapeEntry>> tapes_;
};

}  // namespace refluid
