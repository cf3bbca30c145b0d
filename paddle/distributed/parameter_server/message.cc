#include "paddle/distributed/parameter_server/message.h"

#include <bit>

#include "paddle/base/error.h"

namespace refluid::ps {
namespace {

static_assert(std::endian::native == std::endian::little);

constexpr uint32_t kMaxHeaderBytes = 1 << 24;

std::span<std::byte> BytesOf(const Tensor& tensor) {
  return {tensor.data(), tensor.initialized() ? tensor.bytes() : 0};
}

void Describe(DType dtype, const Shape& shape, wire::TensorType& type) {
  type.set_dtype(static_cast<int>(dtype));
  type.mutable_shape()->Assign(shape.begin(), shape.end());
}

}  // namespace

void WriteMessage(const Message& message, ByteStream& stream) {
  wire::Header header = message.header;
  std::vector<std::span<const std::byte>> parts(2);
  for (const auto& [name, values, rows] : message.parcels) {
    wire::Parcel& described = *header.add_parcels();
    described.set_name(name);
    if (values.initialized()) Describe(values.dtype(), values.shape(), *described.mutable_values());
    if (rows.initialized()) described.set_row_count(rows.size());
    parts.insert(parts.end(), {BytesOf(values), BytesOf(rows)});
  }
  const std::string bytes = header.SerializeAsString();
  const uint32_t size = bytes.size();
  parts[0] = std::as_bytes(std::span(&size, 1));
  parts[1] = std::as_bytes(std::span(bytes));
  stream.Write(parts);
}

wire::Header ReadHeader(ByteStream& stream) {
  uint32_t size = 0;
  stream.Read(std::as_writable_bytes(std::span(&size, 1)));
  Require(size <= kMaxHeaderBytes, "A header of ", size, " bytes is over the limit of ",
          kMaxHeaderBytes, ".");
  std::string bytes(size, '\0');
  stream.Read(std::as_writable_bytes(std::span(bytes)));
  wire::Header header;
  Require(header.ParseFromString(bytes), "The header is malformed.");
  return header;
}

Parcel ReadParcel(const wire::Parcel& described, Tensor values, ByteStream& stream) {
  Parcel parcel = {described.name(), std::move(values)};
  if (described.has_row_count()) parcel.rows = Tensor(DType::kInt64, {described.row_count()});
  stream.Read(BytesOf(parcel.values));
  stream.Read(BytesOf(parcel.rows));
  return parcel;
}

Shape ShapeOf(const wire::TensorType& type) { return {type.shape().begin(), type.shape().end()}; }

wire::Piece ToWire(const Piece& piece) {
  wire::Piece out;
  out.set_kind(static_cast<int>(piece.kind));
  out.set_name(piece.name);
  out.set_variable(piece.variable);
  Describe(piece.dtype, piece.shape, *out.mutable_type());
  out.set_first_row(piece.first_row);
  out.set_row_step(piece.row_step);
  out.set_height(piece.height);
  return out;
}

Piece FromWire(const wire::Piece& piece) {
  return {.kind = static_cast<Piece::Kind>(piece.kind()),
          .name = piece.name(),
          .variable = piece.variable(),
          .dtype = DTypeFromNumber(piece.type().dtype()),
          .shape = ShapeOf(piece.type()),
          .first_row = piece.first_row(),
          .row_step = piece.row_step(),
          .height = piece.height()};
}

}  // namespace refluid::ps
