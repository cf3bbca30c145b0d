"""From scores to probabilities."""

from paddle.fluid.framework import DTypeLike, Variable, convert_np_dtype_to_dtype_
from paddle.fluid.layer_helper import LayerHelper, apply_op

__all__ = ["log_softmax", "softmax"]


def softmax(
    input: Variable, use_cudnn: bool = False, name: str | None = None, axis: int = -1
) -> Variable:
    """`exp(input) / sum(exp(input))` along `axis`."""
    return apply_op("softmax", {"X": input}, {"axis": axis}, name=name)


def log_softmax(
    input: Variable,
    axis: int | None = None,
    dtype: DTypeLike | None = None,
    name: str | None = None,
) -> Variable:
    """The logarithm of `softmax`, after a cast to `dtype` if that is given."""
    helper = LayerHelper("log_softmax", name=name)
    if dtype is not None and (wanted := convert_np_dtype_to_dtype_(dtype)) != input.dtype:
        input = helper.apply("cast", {"X": input}, {"in_dtype": input.dtype, "out_dtype": wanted})
    # Spelled out, since Fluid 1.8 has no log_softmax operator and must be able to load the program.
    along = {"dim": [-1 if axis is None else axis], "keep_dim": True}
    peak = helper.apply("reduce_max", {"X": input}, along)
    peak.stop_gradient = True
    shifted = helper.apply("elementwise_sub", {"X": input, "Y": peak})
    total = helper.apply("reduce_sum", {"X": helper.apply("exp", {"X": shifted})}, along)
    return helper.apply("elementwise_sub", {"X": shifted, "Y": helper.apply("log", {"X": total})})
