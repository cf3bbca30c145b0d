#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "paddle/tensor/tensor.h"

// The MultiSlot text format. A line is a sample: for each slot in turn, a count and that many
// numbers.

namespace refluid::multi_slot {

// The variable that a slot fills.
struct Slot {
  std::string name;
  DType dtype;
  Shape shape;
  int lod_level;
};

// A list of parsed samples.
class Samples {
 public:
  // Throws for a slot that the format cannot fill.
  explicit Samples(std::vector<Slot> slots);

  // Adds a sample for each line that is not blank. Errors name `source` and the line's number.
  void Parse(const std::vector<std::string>& lines, std::string_view source, int64_t first_number);

  // Moves the samples of `other`, which has the same slots, to the end.
  void Absorb(Samples& other);

  void Shuffle(uint64_t seed);
  void Clear() { samples_.clear(); }
  int64_t size() const { return std::ssize(samples_); }

  // A tensor for each slot, from up to `count` samples that start at `first`.
  std::vector<Tensor> Batch(int64_t first, int64_t count) const;

 private:
  // The line's numbers in order, a float being stored as its bits.
  using Sample = std::vector<int64_t>;

  void ParseSlot(size_t index, std::string_view& line, Sample& sample);

  std::vector<Slot> slots_;
  std::vector<int64_t> row_sizes_;
  std::vector<int64_t> usual_counts_;  // Of the slots without a LoD; 0 before the first sample.
  std::vector<Sample> samples_;
};

}  // namespace refluid::multi_slot
