#pragma once

#include <string>
#include <string_view>

namespace refluid {

// A name may come from a stranger's file, and must not forge a line of a log or control a terminal.
// This spells control characters, invisible ones and bytes that are not UTF-8 as Python does, such
// as \n and \x1b, but for the ASCII characters in `kept`.
std::string Printable(std::string_view text, std::string_view kept = "");

}  // namespace refluid
