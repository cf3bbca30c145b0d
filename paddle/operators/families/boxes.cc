#include "paddle/operators/families/boxes.h"

#include "paddle/operators/families/image_attributes.h"

namespace refluid {

Value Component(Value x, int64_t index) { return Squeeze(Slice(x, -1, index, 1), -1); }

Value Pair(Value x, int which) { return Slice(x, -1, 2L * which, 2); }

Value BoxesIn(const Lowering& op, std::string_view slot, int rank) {
  const Value boxes = FloatsOfRank(op, slot, rank);
  Require(boxes.dim(-1) == 4, slot, " has shape ", boxes.shape(), ", but a box is 4 numbers.");
  return boxes;
}

Sequences CountedRows(Value counts, Dim rows, std::string_view source) {
  CheckRange(counts, rows + 1, Text(source, ": the count"));
  const Value total = Sum(counts, {0});
  CheckElements(Equal(total, Integer(rows)), total,
                Text(source, " counts {value} boxes, but there are {0}."), {rows});
  return {OffsetsOf(counts), rows};
}

Sequences RowsByImage(const Lowering& op, std::string_view slot, std::string_view counts_slot) {
  if (!op.Has(counts_slot)) return SequencesIn(op, slot);
  const Value counts = IntegersIn(op, counts_slot, op.In(counts_slot).size());
  return CountedRows(counts, op.In(slot).dim(0), counts_slot);
}

Value Overlap(Value a, Value b, double border) {
  const auto area = [&](Value box) {
    return (Component(box, 2) - Component(box, 0) + border) *
           (Component(box, 3) - Component(box, 1) + border);
  };
  const auto shared = [&](int low) {
    return Relu(Minimum(Component(a, low + 2), Component(b, low + 2)) -
                Maximum(Component(a, low), Component(b, low)) + border);
  };
  const Value common = shared(0) * shared(1);
  return common / (area(a) + area(b) - common + 1e-10);
}

Value BoxesAround(Value centres, Value sizes) {
  return Concat({centres - sizes * 0.5, centres + sizes * 0.5}, -1);
}

Value ClipOutwards(Value boxes, Value limit) {
  return Concat({Relu(Pair(boxes, 0)), Minimum(Pair(boxes, 1), limit)}, -1);
}

Value CellsOfGrid(Dim height, Dim width, DType dtype) {
  const Value is_x = Equal(Iota(2), 0);
  return Cast(Where(is_x, Unsqueeze(Iota(width), 1), Reshape(Iota(height), {height, 1, 1})), dtype);
}

namespace {

double Border(const Lowering& op) { return op.Bool("box_normalized") ? 0 : 1; }

// The variances as [priors or 1, 4].
Value Variances(const Lowering& op, Value priors) {
  const std::vector<double> listed = op.Floats("variance");
  Require(listed.empty() || (listed.size() == 4 && !op.Has("PriorBoxVar")), "variance is ", listed,
          ", but must be 4 numbers, or none if there is a PriorBoxVar.");
  if (!op.Has("PriorBoxVar")) {
    return Literal(listed.empty() ? std::vector<double>(4, 1) : listed, {1, 4}, priors.dtype());
  }
  const Value variances = op.In("PriorBoxVar");
  Require(SameShape(variances.shape(), priors.shape()), "PriorBoxVar is ", variances,
          ", but must have the shape of PriorBox, ", priors.shape(), ".");
  return variances;
}

Value Encoded(const Lowering& op, Value centres, Value sizes, Value variances) {
  const Value targets = Unsqueeze(BoxesIn(op, "TargetBox", 2), 1);
  const Value shifts = ((Pair(targets, 0) + Pair(targets, 1)) * 0.5 - centres) / sizes;
  const Value ratios = (Pair(targets, 1) - Pair(targets, 0) + Border(op)) / sizes;
  return Concat({shifts, Log(Abs(ratios))}, -1) / variances;
}

Value Decoded(const Lowering& op, Value centres, Value sizes, Value variances) {
  const int64_t axis = op.Int("axis");

  const Value targets = BoxesIn(op, "TargetBox", 3);
  Require(targets.dim(1 - axis) == centres.dim(0), "TargetBox has shape ", targets.shape(),
          ", but must have one box for each of the ", centres.dim(0), " priors along axis ",
          1 - axis, ".");
  const Value codes = targets * Unsqueeze(variances, axis);
  const Value centre = Pair(codes, 0) * Unsqueeze(sizes, axis) + Unsqueeze(centres, axis);
  const Value half = Exp(Pair(codes, 1)) * Unsqueeze(sizes, axis) * 0.5;
  return Concat({centre - half, centre + half - Border(op)}, -1);
}

void LowerBoxCoder(Lowering& op) {
  const int64_t axis = op.Int("axis");
  Require(axis == 0 || axis == 1, "axis is ", axis, ", but must be 0 or 1.");
  const Value priors = BoxesIn(op, "PriorBox", 2);
  const Value sizes = Pair(priors, 1) - Pair(priors, 0) + Border(op);
  const auto code = op.String("code_type") == "encode_center_size" ? Encoded : Decoded;
  op.Set("OutputBox", code(op, Pair(priors, 0) + sizes * 0.5, sizes, Variances(op, priors)));
}

void LowerBoxClip(Lowering& op) {
  const Value input = op.In("Input");
  const Value info = FloatsOfRank(op, "ImInfo", 2);
  const Sequences images = SequencesIn(op, "Input");
  Require(input.rank() >= 2 ? input.dim(-1) % 4 == 0 : Condition{0}, "Input has shape ",
          input.shape(), ", but must be rows of boxes.");
  Require(info.dim(0) == images.count && info.dim(1) == 3, "ImInfo has shape ", info.shape(),
          ", but must be (height, width, scale) for each of ", images.count, " images.");
  const Value last = Round(Slice(info, 1, 1, 2, -1) / Slice(info, 1, 2, 1)) - 1;
  const Value points =
      Reshape(input, {images.rows, Product(input.shape(), 1, input.rank()) / 2, 2});
  const Value clipped = Relu(Minimum(points, Unsqueeze(images.ForRows(last), 1)));
  op.Set("Output", Reshape(clipped, input.shape()));
}

const OperatorFamily kBoxes("Detection: boxes", [] {
  Operator("iou_similarity", "The intersection over union of each box of X with each of Y.")
      .Input("X")
      .Input("Y")
      .Output("Out")
      .Attr("box_normalized", true)
      .ShareLod("X", "Out")
      .NoGradient()
      .Lower([](Lowering& op) {
        op.Set("Out", Overlap(Unsqueeze(BoxesIn(op, "X", 2), 1), BoxesIn(op, "Y", 2), Border(op)));
      });

  Operator("box_coder",
           "Encodes each target against each prior, as a shift and a logarithm of size over the "
           "variances; or decodes targets, with the priors repeated along `axis`.")
      .Input("PriorBox")
      .Input("PriorBoxVar", kOptional)
      .Input("TargetBox")
      .Output("OutputBox")
      .Choice("code_type", {"encode_center_size", "decode_center_size"})
      .Attr("box_normalized", true)
      .Attr("axis", 0)
      .Attr("variance", std::vector<float>{})
      .ShareLod("TargetBox", "OutputBox")
      .NoGradient()
      .Lower(LowerBoxCoder);

  Operator("box_clip", "Clips each image's boxes to the size that it had before it was scaled.")
      .Input("Input")
      .Input("ImInfo")
      .Output("Output")
      .ShareLod("Input", "Output")
      .NoGradient()
      .Lower(LowerBoxClip);
});

}  // namespace
}  // namespace refluid
