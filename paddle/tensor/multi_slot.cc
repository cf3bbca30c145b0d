#include "paddle/tensor/multi_slot.h"

#include <algorithm>
#include <bit>
#include <charconv>
#include <cmath>
#include <iterator>
#include <optional>
#include <random>
#include <span>

#include "paddle/base/error.h"

namespace refluid::multi_slot {
namespace {

// Control characters separate words too, so that tabs and line ends do.
bool IsSpace(char c) { return static_cast<unsigned char>(c) <= ' '; }

// Removes the first word from `line`. It is empty at the end.
std::string_view TakeWord(std::string_view& line) {
  const auto* const begin = std::ranges::find_if_not(line, IsSpace);
  const auto* const end = std::find_if(begin, line.end(), IsSpace);
  line = {end, line.end()};
  return {begin, end};
}

std::string Quoted(std::string_view word) {
  constexpr size_t kShown = 40;
  return Text('\'', word.substr(0, kShown), word.size() > kShown ? "...'" : "'");
}

template <typename T>
std::optional<T> ToNumber(std::string_view word) {
  if (word.starts_with('+') && !word.starts_with("+-")) word.remove_prefix(1);
  T number;
  const auto [end, error] = std::from_chars(word.begin(), word.end(), number);
  return error == std::errc() && end == word.end() ? std::optional(number) : std::nullopt;
}

std::optional<int64_t> ToElement(std::string_view word, DType dtype) {
  if (dtype == DType::kInt64) {
    if (word.starts_with('-')) return ToNumber<int64_t>(word);
    return ToNumber<uint64_t>(word);  // Hashes use all 64 bits.
  }
  // As a double, so that a tiny number becomes 0 and is no error.
  const std::optional<double> number = ToNumber<double>(word);
  if (!number || std::isinf(static_cast<float>(*number)) != std::isinf(*number))
    return std::nullopt;
  return std::bit_cast<int32_t>(static_cast<float>(*number));
}

// The axis that grows with the batch: the unknown one, else the first.
size_t BatchAxis(const Shape& shape) {
  const auto unknown = std::ranges::find(shape, -1);
  return unknown == shape.end() ? 0 : unknown - shape.begin();
}

Shape WithRows(Shape shape, int64_t rows) {
  shape[BatchAxis(shape)] = rows;
  return shape;
}

void CheckSlot(const Slot& slot) {
  Require<ErrorKind::kType>(slot.dtype == DType::kInt64 || slot.dtype == DType::kFloat32,
                            "The slot '", slot.name, "' is ", slot.dtype,
                            ", but a dataset holds only int64 and float32.");
  Require(slot.lod_level <= 1, "The slot '", slot.name, "' has lod_level ", slot.lod_level,
          ", but a dataset gives at most one level.");
  Require(!slot.shape.empty() && std::ranges::min(WithRows(slot.shape, 1)) > 0, "The slot '",
          slot.name, "' has shape ", slot.shape, ", but needs sizes for all axes but one.");
}

}  // namespace

Samples::Samples(std::vector<Slot> slots) : slots_(std::move(slots)), usual_counts_(slots_.size()) {
  for (const Slot& slot : slots_) {
    CheckSlot(slot);
    row_sizes_.push_back(NumElements(WithRows(slot.shape, 1)));
  }
}

void Samples::ParseSlot(size_t index, std::string_view& line, Sample& sample) {
  const Slot& slot = slots_[index];
  const auto fail = [&](const auto&... fault) {
    Fail("slot ", index + 1, " of ", slots_.size(), ", '", slot.name, "', ", fault..., ".");
  };
  const std::string_view first = TakeWord(line);
  if (first.empty()) fail("is missing");
  const int64_t count = ToNumber<int64_t>(first).value_or(-1);
  if (count < 0) fail("must start with a count, but starts with ", Quoted(first));
  if (count % row_sizes_[index] != 0 || (count == 0 && slot.lod_level == 0)) {
    fail("has a count of ", count, ", which does not fit its shape ", slot.shape);
  }
  if (slot.lod_level == 0) {
    int64_t& usual = usual_counts_[index];
    if (usual == 0) usual = count;
    if (count != usual) {
      fail("has a count of ", count, ", but had ", usual, " before. To vary, it needs lod_level=1");
    }
  }

  sample.push_back(count);
  for (int64_t i = 0; i < count; ++i) {
    const std::string_view word = TakeWord(line);
    if (word.empty()) fail("has a count of ", count, ", but the line ends after ", i);
    const std::optional<int64_t> element = ToElement(word, slot.dtype);
    if (!element) {
      fail("holds ", Quoted(word), ", which is not ",
           slot.dtype == DType::kInt64 ? "a 64-bit integer" : "a float32");
    }
    sample.push_back(element.value_or(0));
  }
}

void Samples::Parse(const std::vector<std::string>& lines, std::string_view source,
                    int64_t first_number) {
  Sample sample;
  for (int64_t i = 0; i < std::ssize(lines); ++i) {
    std::string_view line = lines[i];
    if (std::ranges::all_of(line, IsSpace)) continue;
    sample.clear();
    try {
      for (size_t slot = 0; slot < slots_.size(); ++slot) ParseSlot(slot, line, sample);
      if (const std::string_view extra = TakeWord(line); !extra.empty()) {
        Fail(Quoted(extra), " follows the last of the ", slots_.size(),
             " slots. set_use_var needs a variable for every slot.");
      }
    } catch (const Error& error) {
      Fail(source, ", line ", first_number + i, ": ", error.what());
    }
    samples_.push_back(sample);
  }
}

void Samples::Absorb(Samples& other) {
  std::ranges::move(other.samples_, std::back_inserter(samples_));
  other.Clear();
}

void Samples::Shuffle(uint64_t seed) { std::ranges::shuffle(samples_, std::mt19937_64(seed)); }

std::vector<Tensor> Samples::Batch(int64_t first, int64_t count) const {
  std::vector<const int64_t*> cursors;  // Each points at its sample's next count.
  for (int64_t i = first; i < std::min(first + count, size()); ++i) {
    cursors.push_back(samples_.at(i).data());
  }

  std::vector<Tensor> batch;
  for (size_t index = 0; index < slots_.size(); ++index) {
    const Slot& slot = slots_[index];
    std::vector<int64_t> offsets = {0};
    for (const int64_t* cursor : cursors) {
      offsets.push_back(offsets.back() + *cursor / row_sizes_[index]);
    }
    Tensor& tensor = batch.emplace_back(slot.dtype, WithRows(slot.shape, offsets.back()));
    if (slot.lod_level > 0) tensor.set_lod({std::move(offsets)});

    int64_t filled = 0;
    for (const int64_t*& cursor : cursors) {
      for (const int64_t element : std::span(cursor + 1, *cursor)) {
        if (slot.dtype == DType::kInt64) {
          tensor.data<int64_t>()[filled++] = element;
        } else {
          tensor.data<float>()[filled++] = std::bit_cast<float>(static_cast<int32_t>(element));
        }
      }
      cursor += 1 + *cursor;
    }
  }
  return batch;
}

}  // namespace refluid::multi_slot
