#include "paddle/distributed/parameter_server/admission.h"

#include <algorithm>
#include <set>

#include "paddle/base/error.h"
#include "paddle/distributed/parameter_server/rows.h"

namespace refluid::ps {
namespace {

constexpr int64_t kMaxUndeclaredElements = 1 << 24;

// Takes a time that tells nothing of how much of the secret was guessed.
bool MatchesSecret(const std::string& guess, const std::string& secret) {
  size_t difference = guess.size() ^ secret.size();
  for (size_t i = 0; i < secret.size(); ++i) {
    difference |= static_cast<uint8_t>(secret[i] ^ (i < guess.size() ? guess[i] : 0));
  }
  return difference == 0;
}

// A value's declared shape is only a hint.
Shape ShapeOfValue(const Shape& given, const Piece& piece) {
  if (!piece.shape.empty() && std::ranges::min(piece.shape) >= 0) {
    return NumElements(given) == NumElements(piece.shape) ? piece.shape : Shape();
  }
  Require(NumElements(given) <= kMaxUndeclaredElements, "'", piece.name, "' has the shape ", given,
          ", which is over the limit of ", kMaxUndeclaredElements, " elements.");
  return given;
}

// The shape to keep the parcel's values in.
Shape AdmitValues(const wire::Parcel& parcel, const Piece& piece) {
  const Shape given = ShapeOf(parcel.values());
  const DType dtype = DTypeFromNumber(parcel.values().dtype());
  const bool is_value = piece.kind == Piece::Kind::kValue;
  const Shape expected =
      parcel.has_row_count() ? WithRowCount(piece.shape, parcel.row_count()) : piece.shape;
  Shape shape = is_value ? ShapeOfValue(given, piece) : expected;
  Require(dtype == piece.dtype && (is_value ? !shape.empty() : given == expected), "'", piece.name,
          "' is ", dtype, given, ", but must be ", piece.dtype, expected, ".");
  return shape;
}

}  // namespace

Admission::Admission(const ServerSpec& spec, const Settings& settings)
    : spec_(spec), settings_(settings) {
  for (const Piece& piece : spec.pieces) (piece.is_stored() ? stored_ : sent_)[piece.name] = &piece;
}

void Admission::RequireMember(const wire::Identity& identity) const {
  Require(MatchesSecret(identity.token(), settings_.token),
          "The trainer's PADDLE_JOB_TOKEN is not the server's.");
  Require(identity.job() == settings_.job, "The trainer is of the job '", identity.job(),
          "', but the server of '", settings_.job, "' (PADDLE_JOB_ID).");
  Require(
      identity.fingerprint() == spec_.fingerprint,
      "The trainer has another program than the server. The model, the optimizer, the mode, the "
      "transpiler's config and the numbers of trainers and servers must agree.");
  Require(identity.server() == spec_.index, "The trainer takes this for server ", identity.server(),
          ", but it is server ", spec_.index, ". List the servers in one order everywhere.");
  Require(identity.server_process() == 0 || identity.server_process() == settings_.process,
          "The server was restarted, and has lost its state. Restart the whole job.");
}

bool Admission::IsGradient(const std::string& name) const {
  return sent_.at(name)->kind == Piece::Kind::kGradient;
}

const Piece& Admission::PieceFor(const wire::Parcel& parcel, wire::Header::Call call) const {
  const auto& pieces = call == wire::Header::SEND ? sent_ : stored_;
  const auto found = pieces.find(parcel.name());
  Require(found != pieces.end(), "The server has no use for '", parcel.name(), "'.");
  const Piece& piece = *found->second;
  Require(parcel.has_values() == (call != wire::Header::RECEIVE), "'", piece.name,
          parcel.has_values() ? "' must have no values." : "' has no values.");
  if (parcel.has_row_count()) {
    Require(piece.kind != Piece::Kind::kValue, "'", piece.name, "' cannot be sparse.");
    Require(0 <= parcel.row_count() && parcel.row_count() <= piece.shape.at(0), "'", piece.name,
            "' comes with ", parcel.row_count(), " rows, but has only ", piece.shape[0], ".");
  }
  return piece;
}

// Fresh memory would cost a page fault for every page, in every step.
Tensor Admission::GradientMemory(int trainer, const Piece& piece) {
  const std::lock_guard lock(mutex_);
  Tensor& memory = gradient_memory_[{trainer, &piece}];
  if (memory.memory().use_count() != 1) memory = Tensor(piece.dtype, piece.shape);
  return memory;
}

Parcels Admission::ReadParcels(const wire::Header& header, ByteStream& stream) {
  Parcels parcels;
  std::set<const Piece*> seen;
  for (const wire::Parcel& described : header.parcels()) {
    const Piece& piece = PieceFor(described, header.call());
    Require(seen.insert(&piece).second, "'", piece.name, "' comes twice.");
    Tensor values;
    if (described.has_values()) {
      const Shape shape = AdmitValues(described, piece);
      values = piece.kind == Piece::Kind::kGradient && !described.has_row_count()
                   ? GradientMemory(header.identity().trainer(), piece)
                   : Tensor(piece.dtype, shape);
    }
    const Tensor rows = parcels.emplace_back(ReadParcel(described, values, stream)).rows;
    for (const int64_t row : rows.initialized() ? RowsIn(rows) : Rows()) {
      Require(0 <= row && row < piece.shape[0], "The row ", row, " of '", piece.name,
              "' is outside [0, ", piece.shape[0], ").");
    }
  }
  return parcels;
}

}  // namespace refluid::ps
