"""Sums, means and other summaries over axes."""

from collections.abc import Sequence
from typing import Protocol

from paddle.fluid.framework import (
    Variable,
    as_list,
)
from paddle.fluid.layer_helper import apply_op

__all__ = [
    "cumsum",
    "has_inf",
    "has_nan",
    "isfinite",
    "mean",
    "reduce_all",
    "reduce_any",
    "reduce_max",
    "reduce_mean",
    "reduce_min",
    "reduce_prod",
    "reduce_sum",
]


class _Reduction(Protocol):
    def __call__(
        self,
        input: Variable,
        dim: int | Sequence[int] | None = None,
        keep_dim: bool = False,
        name: str | None = None,
    ) -> Variable: ...


def _reduction(op_type: str, result: str) -> _Reduction:
    def layer(
        input: Variable,
        dim: int | Sequence[int] | None = None,
        keep_dim: bool = False,
        name: str | None = None,
    ) -> Variable:
        axes = as_list(dim)
        attrs = {"dim": axes or [0], "keep_dim": keep_dim, "reduce_all": not axes}
        return apply_op(op_type, {"X": input}, attrs, name=name)

    layer.__name__ = layer.__qualname__ = op_type
    layer.__doc__ = f"{result} over the axes `dim`, by default over all."
    return layer


reduce_sum = _reduction("reduce_sum", "The sum")
reduce_mean = _reduction("reduce_mean", "The mean")
reduce_prod = _reduction("reduce_prod", "The product")
reduce_max = _reduction("reduce_max", "The maximum")
reduce_min = _reduction("reduce_min", "The minimum")
reduce_all = _reduction("reduce_all", "Logical and")
reduce_any = _reduction("reduce_any", "Logical or")


def mean(x: Variable, name: str | None = None) -> Variable:
    """The mean of all elements, with shape [1]."""
    return apply_op("mean", {"X": x}, name=name)


def cumsum(
    x: Variable, axis: int | None = None, exclusive: bool | None = None, reverse: bool | None = None
) -> Variable:
    """Running sums, by default along the last axis. Exclusive ones leave out their own element."""
    return apply_op("cumsum", {"X": x}, {"axis": axis, "exclusive": exclusive, "reverse": reverse})


def isfinite(x: Variable) -> Variable:
    """Whether all elements are finite."""
    return apply_op("isfinite", {"X": x})


def has_nan(x: Variable) -> Variable:
    """Whether any element is NaN."""
    return apply_op("isnan", {"X": x})


def has_inf(x: Variable) -> Variable:
    """Whether any element is infinite."""
    return apply_op("isinf", {"X": x})
