#include "paddle/operators/lowering.h"

namespace refluid {
namespace {

void CheckEnd(Value offsets, Dim end, const std::string& message) {
  // In a loop, a variable may have a LoD in some iterations only.
  Require(offsets.size() > 0, "A variable that should give its LoD has none.");
  const Value last = Slice(offsets, 0, offsets.size() - 1, 1);
  CheckElements(Equal(last, SizeToValue(end, DType::kInt64)), last, message, {end});
}

// One level, from the elements of Y or from the attribute.
Value GivenOffsets(const Lowering& op) {
  Value offsets;
  if (op.Has("Y")) {
    RequireInteger(op.In("Y"), "Y, since it has no LoD,");
    offsets = Cast(Reshape(op.In("Y"), {op.In("Y").size()}), DType::kInt64);
  } else {
    const std::vector<int64_t> given = op.Ints("target_lod");
    offsets = Literal(given, {std::ssize(given)}, DType::kInt64);
  }
  const Dim count = offsets.size() - 1;
  Require(count > 0, "A LoD needs at least 2 offsets, but there are ", offsets.size(), ".");
  const Value first = Slice(offsets, 0, 0, 1);
  CheckElements(Equal(first, 0), first,
                "The LoD starts at {value}, not at 0. Give offsets, not lengths.");
  const Value ends = Slice(offsets, 0, 1, count);
  CheckElements(LessEqual(Slice(offsets, 0, 0, count), ends), ends,
                "The offsets of a LoD cannot decrease, but one falls to {value}.");
  return offsets;
}

Values NewLod(const Lowering& op) {
  if (op.Has("Y") && !op.Contents("Y")[0].lod.empty()) return op.Contents("Y")[0].lod;
  // A feed may have a LoD that its declaration lacks, so Y need not hold offsets yet.
  const bool undecided = op.Has("Y") && op.context().at_build_time();
  const Value offsets = undecided ? Iota(1) : GivenOffsets(op);
  Values lod = op.Bool("append") ? op.Contents("X")[0].lod : Values();
  if (!lod.empty()) {
    CheckEnd(lod.back(), offsets.size() - 1,
             "The LoD of X ends at {value}, but the new level has {0} sequences.");
  }
  lod.push_back(offsets);
  return lod;
}

void LowerLodReset(Lowering& op) {
  const Value x = op.In("X");
  const Values lod = NewLod(op);
  CheckEnd(lod.back(), x.dim(0), "The LoD ends at {value}, but X has {0} rows.");
  op.Set("Out", Content{x, lod});
}

const OperatorFamily kLod("Levels of detail", [] {
  Operator("lod_reset", "X with the LoD of Y, or else with the offsets in Y or in target_lod.")
      .Input("X")
      .Input("Y", kOptional | kNoGradient)
      .Output("Out")
      .Attr("target_lod", std::vector<int>())
      .Attr("append", false)
      .Lower(LowerLodReset);
});

}  // namespace
}  // namespace refluid
