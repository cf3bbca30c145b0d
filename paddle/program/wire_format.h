#pragma once

#include <string>
#include <string_view>

#include "paddle/program/program.h"

// A program as the bytes of Paddle's ProgramDesc message.

namespace refluid {

std::string SerializeProgram(const Program& program);

// Throws a value error that says what is wrong with the bytes.
Program ParseProgram(std::string_view bytes);

// The same message in protobuf's text format.
std::string ProgramToText(const Program& program);

}  // namespace refluid
