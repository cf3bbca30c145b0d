#pragma once

#include <exception>
#include <string>
#include <string_view>

#include "paddle/base/printable.h"
#include "paddle/base/text.h"

namespace refluid {

// Decides which exception Python raises.
enum class ErrorKind {
  kValue,          // A value or a shape is wrong.
  kType,           // An element type or a kind of variable is wrong.
  kPrecondition,   // Something had to be done first.
  kUnimplemented,  // Valid in Fluid, but not supported here.
  kIo,
  kUninitialized,  // A precondition: the startup program has not run.
  kDevice,         // A device, its driver or a library for it is missing or has failed.
};

// The one exception for everything that a user can get wrong. Its message says what failed, the
// actual and expected values, and what to do.
class Error : public std::exception {
 public:
  Error(ErrorKind kind, std::string_view message) : kind_(kind), message_(Shown(message)) {}

  ErrorKind kind() const { return kind_; }
  const char* what() const noexcept override { return message_.c_str(); }

  // Adds an indented line that says where the error arose.
  void AddContext(const std::string& context) {
    if (!context.empty()) message_ += "\n  " + Shown(context);
  }

 private:
  // A message may quote a name, or the bytes of a damaged file.
  static std::string Shown(std::string_view text) { return Printable(text, "\n\t"); }

  ErrorKind kind_;
  std::string message_;
};

template <ErrorKind kKind = ErrorKind::kValue, typename... Parts>
[[noreturn, gnu::cold, gnu::noinline]] void Fail(const Parts&... message) {
  throw Error(kKind, Text(message...));
}

template <ErrorKind kKind = ErrorKind::kValue, typename... Parts>
void Require(bool condition, const Parts&... message) {
  if (!condition) Fail<kKind>(message...);
}

}  // namespace refluid
