"""The fully connected layer."""

import math
from collections.abc import Sequence

from paddle.fluid.framework import Variable
from paddle.fluid.layer_helper import LayerHelper
from paddle.fluid.param_attr import ParamAttrLike

__all__ = ["fc"]


def feature_count(var: Variable, begin: int, end: int | None = None) -> int:
    """The product of `var.shape[begin:end]`, which is to be the size of a parameter."""
    sizes = var.shape[begin:end]
    if not sizes or min(sizes) < 0:
        raise ValueError(
            f"{var.name} has shape {list(var.shape)}, but this layer needs a known size at axis "
            f"{begin}{' and after it' if end is None else ''} to make its parameters."
        )
    return math.prod(sizes)


def fc(
    input: Variable | Sequence[Variable],
    size: int,
    num_flatten_dims: int = 1,
    param_attr: ParamAttrLike | Sequence[ParamAttrLike] = None,
    bias_attr: ParamAttrLike = None,
    act: str | None = None,
    name: str | None = None,
) -> Variable:
    """`act(input @ w + b)`, the axes after the first `num_flatten_dims` being flattened.

    Several inputs each get a weight, and their products are summed.
    """
    helper = LayerHelper(
        "fc", input=input, param_attr=param_attr, bias_attr=bias_attr, act=act, name=name
    )
    dtype = helper.input_dtype()
    products = []
    for x, attr in helper.iter_inputs_and_params():
        split = len(x.shape) - 1 if num_flatten_dims == -1 else num_flatten_dims
        weight = helper.create_parameter(attr, [feature_count(x, split), size], dtype)
        products.append(helper.apply("mul", {"X": x, "Y": weight}, {"x_num_col_dims": split}))
    total = products[0] if len(products) == 1 else helper.apply("sum", {"X": products})
    return helper.append_activation(helper.append_bias_op(total, dim_start=split))
