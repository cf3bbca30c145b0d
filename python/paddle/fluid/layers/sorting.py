"""Sorting and finding the best. As in Fluid, the results stop gradients."""

from paddle.fluid.framework import Variable
from paddle.fluid.layer_helper import apply_op
from paddle.fluid.layers.tensor_arguments import Arguments

__all__ = ["argmax", "argmin", "argsort", "topk"]


def topk(input: Variable, k: int | Variable, name: str | None = None) -> tuple[Variable, ...]:
    """The k largest elements along the last axis, in order, and their positions."""
    args = Arguments({"X": input})
    args.add_number("k", k, "K")
    return apply_op(
        "top_k", args.inputs, args.attrs, outputs=("Out", "Indices"), name=name, stop_gradient=True
    )


def argsort(
    input: Variable, axis: int = -1, descending: bool = False, name: str | None = None
) -> tuple[Variable, ...]:
    """The sorted elements, and the positions that they came from."""
    attrs = {"axis": axis, "descending": descending}
    return apply_op(
        "argsort", {"X": input}, attrs, outputs=("Out", "Indices"), name=name, stop_gradient=True
    )


def argmax(x: Variable, axis: int = 0) -> Variable:
    """The position of the first maximum along `axis`."""
    return apply_op("arg_max", {"X": x}, {"axis": axis}, stop_gradient=True)


def argmin(x: Variable, axis: int = 0) -> Variable:
    """The position of the first minimum along `axis`."""
    return apply_op("arg_min", {"X": x}, {"axis": axis}, stop_gradient=True)
