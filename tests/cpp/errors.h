#pragma once

#include <gmock/gmock.h>

#include <string>

#include "paddle/base/error.h"

namespace refluid {

// Matches a callable that throws an Error whose message has `text` in it.
inline auto FailsWith(const std::string& text) {
  return testing::ThrowsMessage<Error>(testing::HasSubstr(text));
}

}  // namespace refluid
