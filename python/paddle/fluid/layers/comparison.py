"""Comparisons and logic. Each writes to `cond` or `out`, if that is given."""

from paddle.fluid.framework import Variable
from paddle.fluid.layer_helper import apply_op

__all__ = [
    "elementwise_equal",
    "equal",
    "greater_equal",
    "greater_than",
    "less_equal",
    "less_than",
    "logical_and",
    "logical_not",
    "logical_or",
    "logical_xor",
    "not_equal",
]


def _compare(op_type: str, x: Variable, y: Variable, cond: Variable | None) -> Variable:
    return apply_op(op_type, {"X": x, "Y": y}, out=cond, stop_gradient=True)


def less_than(
    x: Variable, y: Variable, force_cpu: bool | None = None, cond: Variable | None = None
) -> Variable:
    """x < y."""
    return _compare("less_than", x, y, cond)


def less_equal(x: Variable, y: Variable, cond: Variable | None = None) -> Variable:
    """x <= y."""
    return _compare("less_equal", x, y, cond)


def greater_than(x: Variable, y: Variable, cond: Variable | None = None) -> Variable:
    """x > y."""
    return _compare("greater_than", x, y, cond)


def greater_equal(x: Variable, y: Variable, cond: Variable | None = None) -> Variable:
    """x >= y."""
    return _compare("greater_equal", x, y, cond)


def equal(x: Variable, y: Variable, cond: Variable | None = None) -> Variable:
    """x == y. Floats less than 1e-8 apart are equal."""
    return _compare("equal", x, y, cond)


def not_equal(x: Variable, y: Variable, cond: Variable | None = None) -> Variable:
    """The opposite of `equal`."""
    return _compare("not_equal", x, y, cond)


def elementwise_equal(x: Variable, y: Variable, name: str | None = None) -> Variable:
    """Another name for `equal`."""
    return apply_op(
        "equal", {"X": x, "Y": y}, name=name, layer="elementwise_equal", stop_gradient=True
    )


def logical_and(
    x: Variable, y: Variable, out: Variable | None = None, name: str | None = None
) -> Variable:
    """x and y."""
    return apply_op("logical_and", {"X": x, "Y": y}, name=name, out=out)


def logical_or(
    x: Variable, y: Variable, out: Variable | None = None, name: str | None = None
) -> Variable:
    """x or y."""
    return apply_op("logical_or", {"X": x, "Y": y}, name=name, out=out)


def logical_xor(
    x: Variable, y: Variable, out: Variable | None = None, name: str | None = None
) -> Variable:
    """x or y, but not both."""
    return apply_op("logical_xor", {"X": x, "Y": y}, name=name, out=out)


def logical_not(x: Variable, out: Variable | None = None, name: str | None = None) -> Variable:
    """not x."""
    return apply_op("logical_not", {"X": x}, name=name, out=out)
