#include "paddle/distributed/parameter_server/rows.h"

#include <cstring>

#include "paddle/base/error.h"

namespace refluid::ps {
namespace {

size_t RowBytes(const Tensor& x) {
  return NumElements(std::span(x.shape()).subspan(1)) * SizeOf(x.dtype());
}

bool LiesInsideVariable(const Piece& piece) {
  if (piece.shape.empty() || piece.first_row < 0 || piece.first_row > piece.height ||
      piece.row_step <= 0) {
    return false;
  }
  const int64_t room = piece.height - piece.first_row;
  const int64_t rows = piece.shape[0];
  return rows == 0 || (rows > 0 && room > 0 && rows - 1 <= (room - 1) / piece.row_step);
}

}  // namespace

Rows RowsIn(const Tensor& rows) { return {rows.data<int64_t>(), static_cast<size_t>(rows.size())}; }

Tensor RowsTensor(Rows rows) {
  return Tensor::CopyOf(DType::kInt64, {std::ssize(rows)}, rows.data());
}

Shape WithRowCount(Shape shape, int64_t count) {
  shape.at(0) = count;
  return shape;
}

Tensor TakeRows(const Tensor& x, Rows rows) {
  Tensor taken(x.dtype(), WithRowCount(x.shape(), std::ssize(rows)));
  const size_t bytes = RowBytes(x);
  for (size_t i = 0; i < rows.size(); ++i) {
    std::memcpy(taken.data() + i * bytes, x.data() + rows[i] * bytes, bytes);
  }
  return taken;
}

void PutRows(const Tensor& x, Rows rows, const Tensor& values) {
  const size_t bytes = RowBytes(x);
  for (size_t i = 0; i < rows.size(); ++i) {
    std::memcpy(x.data() + rows[i] * bytes, values.data() + i * bytes, bytes);
  }
}

Overlap OverlapOf(const Parcel& parcel, const Piece& piece) {
  Overlap overlap;
  const Rows rows = RowsIn(parcel.rows);
  for (int64_t i = 0; i < rows.size(); ++i) {
    if (rows[i] < piece.first_row) continue;
    const auto [row, rest] = std::div(rows[i] - piece.first_row, piece.row_step);
    if (rest != 0 || row >= piece.shape[0]) continue;
    overlap.in_parcel.push_back(i);
    overlap.in_piece.push_back(row);
  }
  return overlap;
}

Parcel Cut(const Parcel& parcel, const Piece& piece) {
  const Tensor& values = parcel.values;
  if (piece.kind == Piece::Kind::kValue) return {piece.name, values};
  if (parcel.rows.initialized()) {
    const Overlap overlap = OverlapOf(parcel, piece);
    return {piece.name, TakeRows(values, overlap.in_parcel), RowsTensor(overlap.in_piece)};
  }
  std::byte* const first = values.data() + piece.first_row * RowBytes(values);
  return {piece.name, Tensor(piece.dtype, piece.shape, {values.memory(), first})};
}

void RequireFit(const Parcel& parcel, const Piece& piece) {
  const bool is_sparse = parcel.rows.initialized();
  if (piece.kind == Piece::Kind::kValue) {
    Require(!is_sparse, "'", parcel.name, "' is sparse, which only a gradient may be.");
    return;
  }
  Require(LiesInsideVariable(piece), "The piece '", piece.name, "' lies outside its variable.");
  Require(is_sparse || piece.row_step == 1, "'", parcel.name,
          "' belongs to a distributed table, so it must be sparse.");
  const Shape shape = WithRowCount(piece.shape, is_sparse ? parcel.rows.size() : piece.height);
  Require(parcel.values.dtype() == piece.dtype && parcel.values.shape() == shape, "'", parcel.name,
          "' is ", parcel.values.dtype(), parcel.values.shape(), ", but the servers expect ",
          piece.dtype, shape, ".");
}

}  // namespace refluid::ps
