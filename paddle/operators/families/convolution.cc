#include "paddle/operators/families/image_attributes.h"

namespace refluid {
namespace {

Convolution ReadConvolution(const Lowering& op, Value image, Value filter) {
  const Padding padding = ChoosePadding(op, image, {filter.dim(2), filter.dim(3)});
  Convolution convolution{.strides = PositivePair(op, "strides"),
                          .pad_before = padding.before,
                          .pad_after = padding.after,
                          .groups = op.Int("groups")};
  Require(convolution.groups > 0, "groups is ", convolution.groups, ", but must be positive.");
  // As in Fluid, SAME padding turns dilation off.
  if (op.String("padding_algorithm") != "SAME") {
    convolution.dilations = PositivePair(op, "dilations");
  }
  return convolution;
}

void LowerConvolution(Lowering& op) {
  const Value image = ReadImage(op, "Input");
  const Value filter = FourAxes(op, "Filter");
  WriteImage(op, "Output", Convolve(image, filter, ReadConvolution(op, image, filter)));
}

// A strided convolution maps several sizes to one, so its transpose has a choice of results.
DimPair ChooseOutputSize(const Lowering& op, DimPair smallest, std::array<int64_t, 2> strides) {
  DimPair size = smallest;
  if (!op.Ints("output_size").empty()) {
    const auto wanted = PositivePair(op, "output_size");
    size = {wanted[0], wanted[1]};
  } else if (const std::vector<int64_t> extra = op.Ints("output_padding"); !extra.empty()) {
    Require(extra.size() == 2, "output_padding is ", extra, ", but must be two numbers.");
    size = {smallest[0] + extra[0], smallest[1] + extra[1]};
  }
  for (int i = 0; i < 2; ++i) {
    const char* side = i == 0 ? "height" : "width";
    Require(size[i] > 0, "The paddings leave an output ", side, " of ", size[i], ".");
    Require(smallest[i] <= size[i] && size[i] < smallest[i] + strides[i], "An output ", side,
            " of ", size[i], " is asked for, but this input, filter and stride allow only [",
            smallest[i], ", ", smallest[i] + strides[i], ").");
  }
  return size;
}

void LowerTransposedConvolution(Lowering& op) {
  const Value image = ReadImage(op, "Input");
  const Value filter = FourAxes(op, "Filter");
  Require(image.dim(3) == filter.dim(0), "Input has ", image.dim(3),
          " channels, but Filter is made for ", filter.dim(0), ".");
  const Convolution convolution = ReadConvolution(op, image, filter);
  DimPair smallest;
  for (int i = 0; i < 2; ++i) {
    const Dim reach = (filter.dim(2 + i) - 1) * convolution.dilations[i] + 1;
    smallest[i] = (image.dim(1 + i) - 1) * convolution.strides[i] + reach -
                  convolution.pad_before[i] - convolution.pad_after[i];
  }
  const DimPair size = ChooseOutputSize(op, smallest, convolution.strides);
  WriteImage(op, "Output", ConvolveTransposed(image, filter, convolution, size));
}

Operator ConvolutionOperator(const char* type, const std::string& summary) {
  return WindowOperator(type, summary + " As in Fluid, Bias is not read.")
      .Input("Input")
      .Input("Filter")
      .Input("Bias", kOptional | kNoGradient)
      .Output("Output")
      .Attr("dilations", std::vector{1, 1})
      .Attr("groups", 1)
      .ShareLod("Input", "Output");
}

const OperatorFamily kConvolution("Convolution", [] {
  for (const char* type : {"conv2d", "depthwise_conv2d"}) {
    ConvolutionOperator(type, "Cross-correlation with a Filter of [out, in / groups, h, w].")
        .Lower(LowerConvolution);
  }
  for (const char* type : {"conv2d_transpose", "depthwise_conv2d_transpose"}) {
    ConvolutionOperator(type, "The adjoint of conv2d, with a Filter of [in, out / groups, h, w].")
        .Attr("output_size", std::vector<int>{})
        .Attr("output_padding", std::vector<int>{})
        .Lower(LowerTransposedConvolution);
  }
});

}  // namespace
}  // namespace refluid
