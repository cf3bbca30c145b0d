#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "paddle/graph/builder/indexing.h"

namespace refluid {

struct VarDesc;

// What several tensors have in common: the elements of an array, or a variable's values in a loop.
struct Pattern {
  DType dtype;
  std::vector<std::optional<Dim>> shape;  // Empty where they differ.
  size_t lod_levels = 0;
  bool is_guess = false;  // Only a declaration says so: there is no such tensor yet.
};

// What a variable holds at one point of a program.
struct Content {
  Value tensor;  // For selected rows, their values. For a tensor array, its handle.
  Values lod;    // For each level, an int64 vector of offsets, or an array of them.
  Value rows;    // Set only for selected rows.
  Dim height;
  std::optional<Pattern> elements;  // Of a tensor array, if they are known.
  Value is_set;  // A bool, if only a loop or a branch that may not have run gives it a value.

  bool is_array() const { return tensor && tensor.dtype() == DType::kHandle; }
  bool CanHaveGradient() const { return tensor && (is_array() || IsFloating(tensor.dtype())); }
  SparseRows AsSparse() const { return {rows, tensor, height}; }
  Value Dense() const { return rows ? ToDense(AsSparse()) : tensor; }

  // A level that it lacks is given as one with no offsets, which a fetch leaves out.
  Value LodLevel(size_t level) const;
};

using Variables = std::map<std::string, Content>;

// The pattern of a tensor, or of an array's elements.
std::optional<Pattern> PatternOf(const Content& content);

// What both have in common, the fewer levels of LoD included. Throws, naming `what`, if their types
// or ranks differ.
std::optional<Pattern> JoinPatterns(const std::optional<Pattern>& a,
                                    const std::optional<Pattern>& b, const std::string& what);

// An empty array, with the declaration as a guess at its elements.
Content DeclaredArray(const VarDesc& var);

}  // namespace refluid
