#include "paddle/tensor/stream.h"

#include <algorithm>

namespace refluid {

void CopyBytes(void* to, const void* from, size_t bytes, Stream* stream) {
  if (stream != nullptr) return stream->Copy(to, from, bytes);
  std::copy_n(static_cast<const std::byte*>(from), bytes, static_cast<std::byte*>(to));
}

}  // namespace refluid
