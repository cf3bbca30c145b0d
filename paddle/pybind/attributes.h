#pragma once

#include <pybind11/pybind11.h>

#include <memory>
#include <string>

#include "paddle/program/program.h"

// Operator attributes as Python values, and back.

namespace refluid {

// Python's BlockDesc.
struct BlockHandle {
  std::shared_ptr<Program> program;
  int index;
};

// Takes the type that the schema of `op_type` gives the attribute, if it has one.
Attribute AttributeFromPython(const std::string& op_type, const std::string& name,
                              pybind11::handle value);

// A block becomes its index.
pybind11::object AttributeToPython(const Attribute& value);

}  // namespace refluid
