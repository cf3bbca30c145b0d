#include "paddle/operators/lod_contents.h"

#include "paddle/graph/graph.h"
#include "paddle/program/limits.h"
#include "paddle/program/program.h"

namespace refluid {

Values LodIn(const Lowering& op, std::string_view slot, size_t levels, size_t index) {
  Require(levels <= kMaxLodLevels, "A LoD cannot have ", levels, " levels.");
  Values lod = op.Contents(slot).at(index).lod;
  // A feed may have a LoD that its declaration lacks.
  Graph& graph = Graph::Current();
  while (op.context().at_build_time() && lod.size() < levels) {
    lod.push_back(graph.AddInput({DType::kInt64, {graph.sizes.NewSymbol()}}));
  }
  const std::string too_few =
      Text("The input '", NamesIn(op.desc().inputs, slot)[index], "' has ",
           levels == 1 ? "no" : "too few levels of",
           " LoD. Declare its data with lod_level=", levels, ", and feed a LoDTensor.");
  Require(lod.size() >= levels, too_few);
  // In a loop, a variable may have a LoD in some iterations only.
  for (const Value offsets : lod) Require(offsets.size() > 0, too_few);
  return lod;
}

Sequences SequencesIn(const Lowering& op, std::string_view slot, size_t index) {
  return {LodIn(op, slot, 1, index).back(), op.Ins(slot)[index].dim(0)};
}

Content Regrouped(const Content& like, Value tensor, Value offsets) {
  Content result = {tensor, like.lod};
  if (!result.lod.empty()) result.lod.pop_back();
  if (offsets) result.lod.push_back(offsets);
  return result;
}

Dim CountAt(const Content& x, size_t level) {
  return level < x.lod.size() ? x.lod[level].size() - 1 : x.tensor.dim(0);
}

Content TakeSequences(const Content& x, size_t level, Value index, bool permutes) {
  Values lod;
  for (; level < x.lod.size(); ++level) {
    const Value offsets = OffsetsOf(GatherRows(LengthsOf(x.lod[level]), index));
    const Sequences taken(offsets, permutes ? CountAt(x, level + 1) : TotalOf(offsets));
    index = taken.ForRows(GatherRows(x.lod[level], index)) + taken.positions;
    lod.push_back(offsets);
  }
  return {GatherRows(x.Dense(), index), lod};
}

Values JoinedLod(const std::vector<Content>& parts) {
  Values lod = parts[0].lod;
  for (size_t i = 1; i < parts.size(); ++i) {
    if (parts[i].lod.size() != lod.size()) return {};
    for (size_t level = 0; level < lod.size(); ++level) {
      const Value so_far = lod[level];
      const Dim count = so_far.size() - 1;
      const Value shifted = parts[i].lod[level] + Slice(so_far, 0, count, 1);
      lod[level] = Concat({Slice(so_far, 0, 0, count), shifted}, 0);
    }
  }
  return lod;
}

Value IntegersIn(const Lowering& op, std::string_view slot, Dim count) {
  const Value integers = op.In(slot);
  RequireInteger(integers, slot);
  Require(integers.size() == count, slot, " must have ", count, " elements, but is ", integers,
          ".");
  return Cast(Reshape(integers, {count}), DType::kInt64);
}

void CheckSameLengths(Value a, std::string_view a_name, Value b, std::string_view b_name) {
  Require(a.size() == b.size(), a_name, " has ", a.size(), " sequences, but ", b_name, " has ",
          b.size(), ".");
  const Value lengths = Reshape(b, {a.size(), 1});
  CheckElements(Equal(Unsqueeze(a, 1), lengths), lengths,
                Text("Sequence {row} of ", b_name, " has length {value}, unlike that of ", a_name,
                     ". They must have the same LoD."));
}

Batch Batch::In(const Lowering& op, std::string_view slot, std::string_view lengths_slot,
                Layout layout) {
  if (!op.Has(lengths_slot)) return Batch(SequencesIn(op, slot));
  const Value x = op.In(slot);
  Require(x.rank() >= 2, "With ", lengths_slot, ", ", slot, " must be padded to ",
          layout == kTimeMajor ? "[steps, batch, ...]" : "[batch, steps, ...]", ", but is ", x,
          ".");
  const Dim steps = x.dim(layout == kTimeMajor ? 0 : 1);
  const Value lengths = IntegersIn(op, lengths_slot, x.dim(layout == kTimeMajor ? 1 : 0));
  CheckRange(lengths, steps + 1, Text(lengths_slot, ": length"));
  const Sequences all = Sequences::OfLengths(lengths);
  const Value line = Integer(x.dim(1));
  return Batch(
      all,
      layout == kTimeMajor ? all.positions * line + all.owners : all.owners * line + all.positions,
      {x.dim(0), x.dim(1)});
}

Value Batch::Rows(Value x) const {
  if (!is_padded()) return x;
  Dims shape(x.shape().begin() + 1, x.shape().end());
  shape[0] = Product(padded_);
  return GatherRows(Reshape(x, shape), places_);
}

Value Batch::Restore(Value rows) const {
  if (!is_padded()) return rows;
  Dims shape = rows.shape();
  shape[0] = Product(padded_);
  const Value filled = ScatterAddRows(Full(shape, 0, rows.dtype()), places_, rows);
  shape[0] = padded_[1];
  shape.insert(shape.begin(), padded_[0]);
  return Reshape(filled, shape);
}

Value Batch::Integers(const Lowering& op, std::string_view slot) const {
  if (is_padded()) return GatherRows(IntegersIn(op, slot, Product(padded_)), places_);
  if (const Values& lod = op.Contents(slot)[0].lod; !lod.empty()) {
    CheckSameLengths(sequences.lengths, "the other input", LengthsOf(lod.back()), slot);
  }
  return IntegersIn(op, slot, sequences.rows);
}

}  // namespace refluid
