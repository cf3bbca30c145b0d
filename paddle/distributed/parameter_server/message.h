#pragma once

#include "paddle/distributed/parameter_server/protocol.pb.h"
#include "paddle/distributed/parameter_server/transport.h"
#include "paddle/graph/parameter_servers.h"

// The requests and replies of protocol.proto, to and from bytes.

namespace refluid::ps {

struct Message {
  wire::Header header;  // Writing fills in its parcels.
  Parcels parcels;
};

void WriteMessage(const Message& message, ByteStream& stream);

// A message is read in steps, so that nothing is allocated for it before it has been judged.
wire::Header ReadHeader(ByteStream& stream);

// Reads the next parcel. `values` is the memory for them, of the size that `described` gives.
Parcel ReadParcel(const wire::Parcel& described, Tensor values, ByteStream& stream);

Shape ShapeOf(const wire::TensorType& type);
wire::Piece ToWire(const Piece& piece);
Piece FromWire(const wire::Piece& piece);

}  // namespace refluid::ps
