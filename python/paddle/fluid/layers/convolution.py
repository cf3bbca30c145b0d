"""Convolution of images, and its transpose."""

import math
from typing import Any

from paddle.fluid.framework import Variable
from paddle.fluid.initializer import Normal
from paddle.fluid.layer_helper import LayerHelper
from paddle.fluid.layers.dense import feature_count
from paddle.fluid.layers.window_arguments import Padding, Pair, as_pair, image_axes, padding_attrs
from paddle.fluid.param_attr import ParamAttrLike

__all__ = ["conv2d", "conv2d_transpose"]


def conv2d(
    input: Variable,
    num_filters: int,
    filter_size: Pair,
    stride: Pair = 1,
    padding: Padding = 0,
    dilation: Pair = 1,
    groups: int | None = None,
    param_attr: ParamAttrLike = None,
    bias_attr: ParamAttrLike = None,
    use_cudnn: bool = True,
    act: str | None = None,
    name: str | None = None,
    data_format: str = "NCHW",
) -> Variable:
    """Cross-correlates images with `num_filters` filters, and applies a bias and `act`.

    `padding` is "SAME", "VALID", one number, [height, width], [top, bottom, left, right], or a
    [before, after] pair for each of the four axes.
    """
    channels = _channel_count(input, data_format)
    attrs = _convolution_attrs(stride, padding, dilation, groups, data_format)
    _check_groups(attrs["groups"], channels, num_filters)
    # As in Fluid, use_cudnn decides the op's type, and with it the parameters' names.
    op_type = "depthwise_conv2d" if groups == channels and not use_cudnn else "conv2d"
    helper = LayerHelper(op_type, bias_attr=bias_attr, act=act, name=name)
    window = _filter_size(filter_size)
    weight = helper.create_parameter(
        param_attr,
        [num_filters, channels // attrs["groups"], *window],
        input.dtype,
        default_initializer=Normal(0.0, math.sqrt(2 / (channels * math.prod(window)))),
    )
    return _convolve(helper, input, weight, attrs)


def conv2d_transpose(
    input: Variable,
    num_filters: int,
    output_size: Pair | None = None,
    filter_size: Pair | None = None,
    padding: Padding = 0,
    stride: Pair = 1,
    dilation: Pair = 1,
    groups: int | None = None,
    param_attr: ParamAttrLike = None,
    bias_attr: ParamAttrLike = None,
    use_cudnn: bool = True,
    act: str | None = None,
    name: str | None = None,
    data_format: str = "NCHW",
) -> Variable:
    """The adjoint of `conv2d`. Give `filter_size`, `output_size` or both."""
    channels = _channel_count(input, data_format)
    attrs = _convolution_attrs(stride, padding, dilation, groups, data_format)
    _check_groups(attrs["groups"], channels, num_filters)
    attrs["output_size"] = [] if output_size is None else as_pair(output_size, "output_size")
    is_depthwise = groups == channels == num_filters and not use_cudnn
    op_type = "depthwise_conv2d_transpose" if is_depthwise else "conv2d_transpose"
    helper = LayerHelper(op_type, bias_attr=bias_attr, act=act, name=name)
    window = _filter_size(_filter_for_output(input, attrs) if filter_size is None else filter_size)
    shape = [channels, num_filters // attrs["groups"], *window]
    return _convolve(helper, input, helper.create_parameter(param_attr, shape, input.dtype), attrs)


def _channel_count(image: Variable, data_format: str) -> int:
    axis, _ = image_axes(data_format)
    if len(image.shape) != 4:
        raise ValueError(f"{image.name} has shape {list(image.shape)}, but must be {data_format}.")
    return feature_count(image, axis, axis + 1)


def _convolution_attrs(
    stride: Pair, padding: Padding, dilation: Pair, groups: int | None, data_format: str
) -> dict[str, Any]:
    return {
        "strides": as_pair(stride, "stride"),
        "dilations": as_pair(dilation, "dilation"),
        "groups": 1 if groups is None else groups,
        **padding_attrs(padding, data_format),
    }


def _check_groups(groups: int, channels: int, num_filters: int) -> None:
    if groups < 1 or channels % groups or num_filters % groups:
        raise ValueError(
            f"groups is {groups}, but must divide both the {channels} input channels and the "
            f"{num_filters} filters."
        )


def _filter_size(filter_size: Pair) -> list[int]:
    window = as_pair(filter_size, "filter_size")
    if min(window) < 1:
        raise ValueError(f"The filter's size must be positive, but is {window}.")
    return window


def _filter_for_output(image: Variable, attrs: dict[str, Any]) -> list[int]:
    """The largest filter whose transposed convolution fits in output_size."""
    sizes = image.shape[image_axes(attrs["data_format"])[1]]
    if not attrs["output_size"] or min(sizes) < 0:
        raise ValueError(
            "conv2d_transpose needs filter_size, or else output_size and an input of known height "
            f"and width. output_size is {attrs['output_size']} and the input {list(image.shape)}."
        )
    pads = attrs["paddings"]
    totals = [2 * pad for pad in pads] if len(pads) == 2 else [sum(pads[:2]), sum(pads[2:])]
    return [
        (output + total - (size - 1) * stride - 1) // max(dilation, 1) + 1
        for output, total, size, stride, dilation in zip(
            attrs["output_size"], totals, sizes, attrs["strides"], attrs["dilations"]
        )
    ]


def _convolve(
    helper: LayerHelper, image: Variable, weight: Variable | None, attrs: dict[str, Any]
) -> Variable:
    out = helper.apply(helper.layer_type, {"Input": image, "Filter": weight}, attrs, "Output")
    axis, _ = image_axes(attrs["data_format"])
    return helper.append_activation(helper.append_bias_op(out, axis, axis + 1))
