#include "paddle/operators/lowering.h"

namespace refluid {
namespace {

// Runs of rows: starts[i], ... ends[i] - 1.
struct Runs {
  Value starts;
  Value ends;

  Dim count() const { return starts.size(); }
  Value lengths() const { return ends - starts; }
};

// The run that each of `rows` rows lies in, given runs that follow each other from row 0.
Value Owners(const Runs& runs, Dim rows) {
  const Value ending_here =
      ScatterAddRows(Full({rows}, 0, DType::kInt64), runs.ends, FullLike(runs.ends, 1));
  return CumulativeSum(ending_here, 0);
}

// Fills each run up to `width` rows by repeating its last.
Value PaddedMax(Value x, const Runs& runs, Dim width) {
  const Value rows = Minimum(Unsqueeze(runs.starts, 1) + Iota(width), Unsqueeze(runs.ends, 1) - 1);
  return Squeeze(ReduceMax(GatherRows(x, rows), {1}), 1);
}

// Padding all runs to the longest could take far more memory than x. So they are cut into pieces
// of `width` rows, the square root of the longest, and the pieces' maxima are pooled again.
Value MaxOfRuns(Value x, const Runs& runs, Dim width) {
  const Value step = SizeToValue(width, DType::kInt64);
  const Value counts = (runs.lengths() + step - 1) / step;
  const Value ends = CumulativeSum(counts, 0);
  const Runs pieces_of_runs = {ends - counts, ends};

  const Dim most = x.dim(0) / width + runs.count();
  const Value owners = Owners(pieces_of_runs, most);
  const Value place = Iota(most) - GatherRows(pieces_of_runs.starts, owners);
  const Runs pieces = {GatherRows(runs.starts, owners) + place * step,
                       GatherRows(runs.ends, owners)};
  return PaddedMax(PaddedMax(x, pieces, width), pieces_of_runs, width);
}

// For each run and column of x, the first row that holds the maximum, or a NaN.
Value RowsOfMax(Value x, const Runs& runs) {
  const Value longest = ReduceMax(Concat({runs.lengths(), Full({1}, 1, DType::kInt64)}, 0), {0});
  const Value root = Ceil(Sqrt(Cast(longest, DType::kFloat64)));
  const Dim width = ValueToSizes(Cast(root, DType::kInt64))[0];

  const Dim rows = x.dim(0);
  const Value best = GatherRows(MaxOfRuns(x, runs, width), Owners(runs, rows));
  const Value height = SizeToValue(rows, DType::kInt32);
  const Value from_end = height - Cast(Unsqueeze(Iota(rows), 1), DType::kInt32);
  return height - MaxOfRuns(Where(Or(Equal(x, best), NotEqual(x, x)), from_end, 0), runs, width);
}

// All but MAX.
Value Pool(const std::string& type, Value x, const Runs& runs) {
  if (type == "FIRST") return GatherRows(x, runs.starts);
  if (type == "LAST") return GatherRows(x, runs.ends - 1);
  const Value sums =
      ScatterAddRows(Full({runs.count(), x.dim(1)}, 0, x.dtype()), Owners(runs, x.dim(0)), x);
  if (type == "SUM") return sums;
  const Value lengths = Cast(Unsqueeze(Maximum(runs.lengths(), 1), 1), x.dtype());
  return sums / (type == "SQRT" ? Sqrt(lengths) : lengths);
}

void LowerSequencePool(Lowering& op) {
  RequireFloating(op.In("X"), "X");
  Values lod = op.Contents("X")[0].lod;
  const std::string no_lod =
      Text("The input '", op.InputName("X"),
           "' has no LoD. Declare its data with lod_level=1, and feed a LoDTensor.");
  Require(!lod.empty(), no_lod);
  const Value offsets = lod.back();
  lod.pop_back();
  // In a loop, a variable may have a LoD in some iterations only.
  Require(offsets.size() > 0, no_lod);
  const Dim count = offsets.size() - 1;
  const Runs runs = {Slice(offsets, 0, 0, count), Slice(offsets, 0, 1, count)};
  const Value is_empty = Unsqueeze(Equal(runs.starts, runs.ends), 1);

  const Value x = Flatten2D(op.In("X"), 1);
  Value rows = Full({count, x.dim(1)}, -1, DType::kInt32);
  Value pooled;
  if (op.String("pooltype") == "MAX") {
    rows = Where(is_empty, -1, RowsOfMax(StopGradient(x), runs));
    const Value index = Cast(rows, DType::kInt64) * SizeToValue(x.dim(1), DType::kInt64);
    pooled = GatherRows(Reshape(x, {x.size()}), index + Iota(x.dim(1)));
  } else {
    pooled = Pool(op.String("pooltype"), x, runs);
  }

  Dims shape = op.In("X").shape();
  shape[0] = count;
  op.Set("Out", Content{Reshape(Where(is_empty, op.Float("pad_value"), pooled), shape), lod});
  op.Set("MaxIndex", Reshape(rows, shape));
}

const OperatorFamily kSequences("Sequences", [] {
  Operator("sequence_pool",
           "One row for each innermost sequence of X, or pad_value if it is empty. SQRT is the "
           "sum over the square root of the length. Of equal maxima, the first takes the gradient.")
      .Input("X")
      .Output("Out")
      .Output("MaxIndex", kIntermediate)
      .Choice("pooltype", {"AVERAGE", "SUM", "SQRT", "MAX", "FIRST", "LAST"})
      .Attr("pad_value", 0.0F)
      .Lower(LowerSequencePool);
});

}  // namespace
}  // namespace refluid
