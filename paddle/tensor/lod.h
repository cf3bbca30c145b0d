#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace refluid {

// Level of detail: how a tensor's rows group into sequences, outermost level first. Each level
// holds offsets into the next one, and the last into the rows.
using Lod = std::vector<std::vector<int64_t>>;

Lod LodFromLengths(const Lod& lengths);
Lod LengthsFromLod(const Lod& lod);

// What is wrong with `lod` for a tensor of `rows` rows, or "" if nothing is.
std::string LodFault(const Lod& lod, int64_t rows);

}  // namespace refluid
