#pragma once

#include <cstdint>

// What a kernel on a device gets beside its tensors. Device compilers read this file too.

namespace refluid {

class Stream;

// The first check to fail, in device memory. It is all zeros until then, and stays set until the
// executor has raised the error.
struct Failure {
  int failed;
  uint64_t check;  // That kernel's DeviceCall::check.
  int64_t index;   // Of the first element that is not ok.
  uint64_t bits;   // Begins with the bytes of the element to show.
};

struct DeviceCall {
  Stream* stream;

  // Set for a kernel that writes state, which must do nothing if this is not zero when it runs.
  const int* failed = nullptr;

  // Set for a check, which records its failure unless another has.
  Failure* failure = nullptr;
  uint64_t check = 0;
};

}  // namespace refluid
