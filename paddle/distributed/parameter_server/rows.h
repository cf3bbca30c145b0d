#pragma once

#include <span>
#include <vector>

#include "paddle/graph/parameter_servers.h"

// Moving rows between variables and their pieces.

namespace refluid::ps {

using Rows = std::span<const int64_t>;

// The elements of an int64 tensor, and back.
Rows RowsIn(const Tensor& rows);
Tensor RowsTensor(Rows rows);

Shape WithRowCount(Shape shape, int64_t count);

// x[rows], and x[rows] = values.
Tensor TakeRows(const Tensor& x, Rows rows);
void PutRows(const Tensor& x, Rows rows, const Tensor& values);

// Which of a parcel's rows a piece has.
struct Overlap {
  std::vector<int64_t> in_parcel;
  std::vector<int64_t> in_piece;
};
Overlap OverlapOf(const Parcel& parcel, const Piece& piece);

// The piece's share of a parcel. Unless that has rows, they share memory.
Parcel Cut(const Parcel& parcel, const Piece& piece);

// Throws unless the piece is one of the variable that the parcel has values for.
void RequireFit(const Parcel& parcel, const Piece& piece);

}  // namespace refluid::ps
