#include "paddle/operators/lowering.h"

namespace refluid {
namespace {

Value DrawMask(Lowering& op, const Dims& shape, double rate) {
  if (op.Has("Seed")) {
    const Value seed = op.In("Seed");
    RequireInteger(seed, "Seed");
    return RandomMask(Cast(Reshape(seed, {1}), DType::kInt64), 0, shape, rate);
  }
  // With fix_seed even 0 is a fixed seed, so shift the attribute's 32-bit range clear of it.
  const auto [key, stream] =
      op.NextDraw(op.Bool("fix_seed") ? op.Int("seed") + (int64_t{1} << 32) : 0);
  return RandomMask(key, stream, shape, rate);
}

void LowerDropout(Lowering& op) {
  const Value x = op.In("X");
  RequireFloating(x, "X");
  const double rate = op.Float("dropout_prob");
  Require(0 <= rate && rate <= 1, "dropout_prob is ", rate, ", but must lie in [0, 1].");
  const bool upscale = op.String("dropout_implementation") == "upscale_in_train";
  if (op.Bool("is_test") || rate == 0) {
    op.Set("Out", upscale ? x : x * (1 - rate));
    op.Set("Mask", Full(x.shape(), 1, DType::kUint8));
    return;
  }
  const Value keep = DrawMask(op, x.shape(), rate);
  op.Set("Out", Where(keep, upscale && rate < 1 ? x * (1 / (1 - rate)) : x, 0));
  op.Set("Mask", Cast(keep, DType::kUint8));
}

const OperatorFamily kDropout("Dropout", [] {
  Operator(
      "dropout",
      "In training, zeroes each element with chance p = dropout_prob, rounded to a multiple of "
      "2^-16. Either the others are divided by 1 - p, or X is multiplied by 1 - p in test mode.")
      .Input("X")
      .Input("Seed", kOptional)
      .Output("Out")
      .Output("Mask", kIntermediate)
      .Attr("dropout_prob", 0.5F)
      .Attr("is_test", false)
      .Attr("fix_seed", false)
      .Attr("seed", 0)
      .Choice("dropout_implementation", {"downgrade_in_infer", "upscale_in_train"})
      .ShareLod("X", "Out")
      .Lower(LowerDropout);
});

}  // namespace
}  // namespace refluid
