#pragma once

#include "paddle/base/function_ref.h"

namespace refluid {

// Code that blocks calls this now and then. It throws if the user wants to stop, as with Ctrl-C.
void PollForInterrupt();

// While one lives, PollForInterrupt calls `poll` in this thread.
class Interruptible {
 public:
  explicit Interruptible(FunctionRef<void()> poll);
  ~Interruptible();
  Interruptible(const Interruptible&) = delete;
  Interruptible& operator=(const Interruptible&) = delete;

 private:
  FunctionRef<void()> poll_;
  const FunctionRef<void()>* previous_;
};

}  // namespace refluid
