#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <variant>

#include "paddle/program/program.h"
#include "paddle/tensor/tensor.h"

// Loading an inference model. Its files are data: whatever they hold, the result is a model that
// only computes, or an Error.

namespace refluid {

struct ModelFiles {
  std::filesystem::path program;
  std::filesystem::path weights;  // If empty, each has a file beside the program.
};

struct SavedModel {
  Program program;
  Names inputs;  // In the order of their columns.
  Names outputs;
  std::map<std::string, std::variant<Tensor, SelectedRows>> weights;
};

// The files that a config means, of which any may be empty. A folder's program is __model__.
ModelFiles LocateModel(const std::filesystem::path& folder, const std::filesystem::path& program,
                       const std::filesystem::path& weights);

SavedModel LoadModel(const ModelFiles& files);
SavedModel LoadModelFromMemory(std::string_view program, std::string weights);

// A model without its weights, whatever operators it has.
SavedModel ReadModelOutline(const std::filesystem::path& program);

// Why a saved tensor cannot be the value of `var`, or "" if it can.
std::string Misfit(const VarDesc& var, DType dtype, const Shape& shape);

}  // namespace refluid
