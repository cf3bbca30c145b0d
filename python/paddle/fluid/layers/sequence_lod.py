"""Layers over the sequences that a LoD marks."""

from paddle.fluid.framework import Variable
from paddle.fluid.layer_helper import apply_op

__all__ = ["sequence_first_step", "sequence_last_step", "sequence_pool"]


def sequence_pool(
    input: Variable, pool_type: str, is_test: bool = False, pad_value: float = 0.0
) -> Variable:
    """One row for each innermost sequence, or `pad_value` for an empty one.

    `pool_type` is "average", "sum", "sqrt" (the sum over the root of the length), "max", "first"
    or "last".
    """
    attrs = {"pooltype": pool_type.upper(), "pad_value": pad_value}
    return apply_op("sequence_pool", {"X": input}, attrs, outputs=("Out", "MaxIndex"))[0]


def sequence_first_step(input: Variable) -> Variable:
    """The first row of each sequence."""
    return sequence_pool(input, "first")


def sequence_last_step(input: Variable) -> Variable:
    """The last row of each sequence."""
    return sequence_pool(input, "last")
