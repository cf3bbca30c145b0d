"""Gives Variable its subscripts, as in `x[0, 1:, ::-1]`."""

from collections.abc import Iterator
from numbers import Integral
from typing import Any

from paddle.fluid.framework import Variable
from paddle.fluid.layers.slicing import slice_arguments
from paddle.fluid.layers.variable_operators import append_beside

_PAST_THE_END = 2**31 - 1


def _by_axis(var: Variable, item: Any) -> dict[int, Any]:
    """The subscript of each axis that has one."""
    subscripts = list(item) if isinstance(item, tuple) else [item]
    rank = len(var.shape)
    dots = next((i for i, s in enumerate(subscripts) if s is Ellipsis), None)
    if dots is not None:
        subscripts[dots : dots + 1] = [slice(None)] * (rank + 1 - len(subscripts))
    if len(subscripts) > rank:
        raise IndexError(f"{var.name} has {rank} axes, but got {len(subscripts)} subscripts.")
    for subscript in subscripts:
        if not isinstance(subscript, slice | Integral | Variable):
            raise TypeError(
                f"A subscript must be an integer, a slice or a Variable, but is {subscript!r}."
            )
    return dict(enumerate(subscripts))


def _bounds(subscript: Any) -> tuple[Any, Any, Any]:
    """The start, end and step."""
    if not isinstance(subscript, slice):
        is_last = not isinstance(subscript, Variable) and subscript == -1
        return subscript, _PAST_THE_END if is_last else subscript + 1, 1
    step = 1 if subscript.step is None else subscript.step
    if isinstance(step, Variable) and (subscript.start is None or subscript.stop is None):
        raise ValueError("A slice whose step is a Variable needs both a start and an end.")
    start, end = (-1, -1) if not isinstance(step, Variable) and step < 0 else (0, _PAST_THE_END)
    return (
        start if subscript.start is None else subscript.start,
        end if subscript.stop is None else subscript.stop,
        step,
    )


def _is_step(step: Any, number: int) -> bool:
    return not isinstance(step, Variable) and (1 if step is None else step) == number


def _is_whole_axis(subscript: Any, step: int) -> bool:
    is_open = isinstance(subscript, slice) and subscript.start is None and subscript.stop is None
    return is_open and _is_step(subscript.step, step)


def _subscript(self: Variable, item: Any) -> Variable:
    subscripts = _by_axis(self, item)
    reversed_axes = [axis for axis, s in subscripts.items() if _is_whole_axis(s, -1)]
    axes = [a for a, s in subscripts.items() if a not in reversed_axes and not _is_whole_axis(s, 1)]
    result = self
    if reversed_axes:
        prefix = f"{self.name}_slice_reverse"
        result = append_beside(self, "reverse", {"X": self}, {"axis": reversed_axes}, prefix)
    if not axes:
        return result
    starts, ends, steps = zip(*(_bounds(subscripts[axis]) for axis in axes), strict=True)
    strides = {} if all(_is_step(step, 1) for step in steps) else {"strides": steps}
    args = slice_arguments(f"{self.name}_bound", result, axes, starts=starts, ends=ends, **strides)
    args.attrs["decrease_axis"] = [a for a in axes if not isinstance(subscripts[a], slice)]
    op_type = "strided_slice" if strides else "slice"
    return append_beside(self, op_type, args.inputs, args.attrs, f"{self.name}_{op_type}")


def _iterate(self: Variable) -> Iterator[Variable]:
    # Without this, Python would try x[0], x[1] ... for ever.
    if not self.shape or self.shape[0] < 0:
        raise TypeError(f"Cannot iterate over {self.name}: its number of rows is not known yet.")
    return (self[row] for row in range(self.shape[0]))


def install_subscripts() -> None:
    Variable.__getitem__ = _subscript  # type: ignore[method-assign]
    Variable.__iter__ = _iterate  # type: ignore[attr-defined]
