#include "paddle/graph/builder/sequences.h"

#include "paddle/graph/builder.h"
#include "paddle/graph/sequence_primitives.h"

namespace refluid {
namespace {

Value Zeros(Dim count) { return Full({count}, 0, DType::kInt64); }

// For each i below `count`, how many of `numbers` are at most i.
Value CountUpTo(Value numbers, Dim count) {
  return CumulativeSum(ScatterAddRows(Zeros(count), numbers, FullLike(numbers, 1)), 0);
}

Value Inverse(Value permutation) {
  return ScatterRows(Zeros(permutation.size()), permutation, Iota(permutation.size()));
}

}  // namespace

Value Integer(Dim size) { return SizeToValue(size, DType::kInt64); }

Value OffsetsOf(Value lengths) { return Pad(CumulativeSum(lengths, 0), 0, 1, 0); }

Value LengthsOf(Value offsets) {
  const Dim count = offsets.size() - 1;
  return Slice(offsets, 0, 1, count) - Slice(offsets, 0, 0, count);
}

Dim TotalOf(Value offsets) {
  return ValueToSizes(GatherRows(offsets, SizesToValue({offsets.size() - 1})))[0];
}

Dim LongestOf(Value lengths) { return ValueToSizes(ReduceMax(Pad(lengths, 0, 1, 0), {0}))[0]; }

Value PositionsOfTrue(Value mask) {
  const Value before = OffsetsOf(Cast(mask, DType::kInt64));
  const Value places = Where(mask, Slice(before, 0, 0, mask.size()), -1);
  return ScatterRows(Zeros(TotalOf(before)), places, Iota(mask.size()));
}

Sequences::Sequences(Value bounds, Dim row_count)
    : count(bounds.size() - 1),
      rows(row_count),
      offsets(bounds),
      starts(Slice(offsets, 0, 0, count)),
      ends(Slice(offsets, 0, 1, count)),
      lengths(ends - starts),
      owners(CountUpTo(ends, rows)),
      positions(Iota(rows) - ForRows(starts)) {}

Sequences Sequences::OfLengths(Value lengths) {
  const Value offsets = OffsetsOf(lengths);
  return {offsets, TotalOf(offsets)};
}

Value Sequences::ForRows(Value by_sequence) const { return GatherRows(by_sequence, owners); }

Value Sequences::Sum(Value by_row) const {
  Dims shape = by_row.shape();
  shape[by_row.Axis(0)] = count;
  return ScatterAddRows(Full(shape, 0, by_row.dtype()), owners, by_row);
}

Value Sequences::RowsOfMax(Value x) const {
  return Emit(prim::RowsOfMax(), {offsets, x}, {DType::kInt64, {count, x.dim(1)}});
}

Value Sequences::Neighbors(Value shifts) const {
  const Value moved = Unsqueeze(positions, 1) + shifts;
  const Value inside = And(GreaterEqual(moved, 0), Less(moved, Unsqueeze(ForRows(lengths), 1)));
  return Where(inside, Unsqueeze(Iota(rows), 1) + shifts, -1);
}

Value Sequences::PaddedRows(Dim width) const {
  const Value wanted = Unsqueeze(starts, 1) + Iota(width);
  return Where(Less(wanted, Unsqueeze(ends, 1)), wanted, -1);
}

// There is room for as many steps as rows, so that no size depends on the lengths.
Packing::Packing(const Sequences& sequences, bool reversed) {
  const Value lengths = sequences.lengths;
  const Value count = Integer(sequences.count);
  steps = OffsetsOf(count - CountUpTo(lengths, sequences.rows));
  order = TopIndices(lengths, sequences.count, true);
  ranks = Inverse(order);
  const Value times =
      reversed ? sequences.ForRows(lengths - 1) - sequences.positions : sequences.positions;
  const Value rank = sequences.ForRows(ranks);
  places = GatherRows(steps, times) + rank;
  sources = Inverse(places);
  previous = Pack(GatherRows(steps + count, times - 1) + rank);
}

Value Packing::Pack(Value by_row) const { return GatherRows(by_row, sources); }
Value Packing::Unpack(Value packed) const { return GatherRows(packed, places); }
Value Packing::Rank(Value by_sequence) const { return GatherRows(by_sequence, order); }
Value Packing::Unrank(Value ranked) const { return GatherRows(ranked, ranks); }

Value EditDistances(const Sequences& a, Value a_tokens, const Sequences& b, Value b_tokens) {
  return Emit(prim::EditDistance(), {a.offsets, a_tokens, b.offsets, b_tokens},
              {DType::kInt64, {a.count}});
}

}  // namespace refluid
