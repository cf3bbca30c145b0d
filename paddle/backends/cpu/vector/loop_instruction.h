#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "paddle/backends/cpu/map_routine.h"

// The machine that runs fused loops. It takes a strip of elements through all the instructions, and
// holds the latest float32 value of that strip, `x`, in vector registers.

namespace refluid::cpu {

constexpr int kStripVectors = 8;

// Where a value's elements are. A stride of 0 marks a buffer that holds one strip.
struct Slot {
  std::byte* data;
  int64_t stride;  // In bytes.
};

struct LoopInstruction {
  enum Action {
    kLoad,               // x = a
    kStore,              // a = x
    kAddTo,              // a += x
    kCall,               // d = routine(a, b, c), of any type. x is lost.
    kNegate,             // x = -x, and so on.
    kAbs,                // |x|
    kRelu,               // max(x, 0)
    kSqrt,               // The root of x
    kAdd,                // x + a
    kSubtract,           // x - a
    kSubtractFrom,       // a - x
    kMultiply,           // x * a
    kDivide,             // x / a
    kDivideInto,         // a / x
    kMaximum,            // max(x, a)
    kMinimum,            // min(x, a)
    kMultiplyAdd,        // x * a + b
    kAddProduct,         // a * b + x
    kTakeWherePositive,  // x > 0 ? a : 0
    kKeepWherePositive,  // a > 0 ? x : 0
    kKeepWhere,          // a ? x : b
  };

  Action action;
  std::array<int, 4> slots = {};  // Of a, b, c and d.
  MapRoutine routine = nullptr;
};

}  // namespace refluid::cpu
