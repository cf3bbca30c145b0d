// MultiSlot text, read for several sets of slots. The lines that parse make well-formed batches.

#include "paddle/tensor/multi_slot.h"

#include <cstdlib>
#include <sstream>

#include "paddle/base/error.h"

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  using namespace refluid;
  static const std::vector<multi_slot::Slot> kSlotSets[] = {
      {{"words", DType::kInt64, {-1, 1}, 1}, {"dense", DType::kFloat32, {-1, 2}, 0}},
      {{"pairs", DType::kFloat32, {-1, 2}, 1}},
      {{"columns", DType::kInt64, {3, -1}, 0}, {"fixed", DType::kInt64, {1}, 0}},
  };
  std::vector<std::string> lines;
  std::istringstream text({data, size});
  for (std::string line; std::getline(text, line);) lines.push_back(line);

  for (const auto& slots : kSlotSets) {
    multi_slot::Samples samples(slots);
    try {
      samples.Parse(lines, "input", 1);
    } catch (const Error&) {
    }
    samples.Shuffle(size);
    for (int64_t first = 0; first <= samples.size(); first += 3) {
      for (const Tensor& tensor : samples.Batch(first, 3)) {
        if (!LodFault(tensor.lod(), tensor.rows()).empty()) std::abort();
      }
    }
  }
  return 0;
}
