#pragma once

#include <chrono>
#include <vector>

#include "paddle/executor/frame.h"
#include "paddle/graph/primitives.h"

namespace refluid {

// Runs one Loop instruction of a frame, in a frame of its own for the body. The body is bound again
// only when a size changes, and the loop's outputs stay in this runner's memory.
//
// Carried values are seldom copied. The first iteration reads them where they are, and the runner
// trades the memory that one iteration has read for that which it has written. One that the body
// updates in place is copied once, on entry.
class LoopRunner {
 public:
  LoopRunner(const Plan::Instruction& instruction, Frame& outer);

  // `stage` is the outer frame's.
  void Run(int stage, const RunContext& context);

 private:
  struct Carried {
    Shape shape;
    std::byte* data = nullptr;
    Arena held;
    Arena spare;  // For a copy, while others may still be read from `held`.
    bool is_traded = false;
  };

  std::byte* OuterInput(int index) const;
  const std::byte* BodyResult(int index) const;
  Stream* StreamOfResult(int index) const;
  void Enter();
  void RunForward(const RunContext& context);
  void RunReversed(const RunContext& context);
  void Iterate(const RunContext& context);
  void Advance();
  void Copy(int index, const std::byte* data);
  static void SetShapeSymbols(Frame& frame, const Dims& dims, const Shape& shape,
                              const Dims& symbols, int stage);

  const Plan::Instruction& instruction_;
  const prim::Loop& loop_;
  Frame& outer_;
  Frame body_;
  std::vector<Carried> carried_;
  int64_t iteration_ = 0;
  int64_t tape_ = 0;
  std::chrono::steady_clock::time_point next_poll_;
};

}  // namespace refluid
