#include "paddle/base/interrupt.h"

namespace refluid {
namespace {

thread_local const FunctionRef<void()>* current_poll = nullptr;

}  // namespace

void PollForInterrupt() {
  if (current_poll != nullptr) (*current_poll)();
}

Interruptible::Interruptible(FunctionRef<void()> poll)
    : poll_(poll), previous_(std::exchange(current_poll, &poll_)) {}

Interruptible::~Interruptible() { current_poll = previous_; }

}  // namespace refluid
