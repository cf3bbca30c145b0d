"""Clipping of gradients, before an update or within the backward pass."""

import warnings
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from typing import TypeAlias

from paddle.fluid import layers
from paddle.fluid.framework import (
    Block,
    Pair,
    Pairs,
    Parameter,
    Program,
    Variable,
    VarType,
    default_main_program,
    name_of,
    program_guard,
)
from paddle.fluid.layer_helper import apply_op

__all__ = [
    "ErrorClipByValue",
    "GradientClipBase",
    "GradientClipByGlobalNorm",
    "GradientClipByNorm",
    "GradientClipByValue",
    "append_gradient_clip_ops",
    "error_clip_callback",
    "set_gradient_clip",
]

Filter: TypeAlias = Callable[[Variable], bool]


class ErrorClipByValue:
    """As a variable's `error_clip`, bounds its gradient before that flows further back."""

    def __init__(self, max: float, min: float | None = None) -> None:
        self.min, self.max = _bounds(min, max)


def error_clip_callback(block: Block, context: Mapping[str, str]) -> None:
    """Applies each `error_clip`. `context` maps the names of gradients to their variables'."""
    for gradient, name in context.items():
        clip, writer = block.var(name).error_clip, block.var(gradient).op
        if clip is not None and writer is not None:
            bounds = {"min": clip.min, "max": clip.max}
            with block.program._backward_role_guard():
                block._insert_op(writer.idx + 1, "clip", {"X": gradient}, {"Out": gradient}, bounds)


class GradientClipBase(ABC):
    """An optimizer's `grad_clip`. `need_clip(param)` chooses what it applies to."""

    def __init__(self, need_clip: Filter | None = None) -> None:
        if need_clip is not None and not callable(need_clip):
            raise TypeError(f"need_clip must be a function or None, but is {need_clip!r}.")
        self._need_clip = need_clip or (lambda param: True)

    def __call__(self, params_grads: Pairs) -> list[Pair]:
        """Appends the clipping ops, and returns the pairs with their new gradients."""
        return _clip_groups(params_grads, lambda param: self)

    def _group(self) -> object:
        """Clips with equal groups treat their gradients as one."""
        return self

    @abstractmethod
    def _prepare(self, pairs: Pairs) -> Callable[[Variable], Variable]:
        """Appends any ops that span the group, and returns what clips one of its gradients."""


class GradientClipByValue(GradientClipBase):
    """Bounds every element by [min, max]. `min` defaults to -max."""

    def __init__(
        self, max: float, min: float | None = None, need_clip: Filter | None = None
    ) -> None:
        super().__init__(need_clip)
        self.min, self.max = _bounds(min, max)

    def _prepare(self, pairs: Pairs) -> Callable[[Variable], Variable]:
        return lambda grad: layers.clip(grad, self.min, self.max)


class GradientClipByNorm(GradientClipBase):
    """Scales each gradient down to an L2 norm of at most `clip_norm`."""

    def __init__(self, clip_norm: float, need_clip: Filter | None = None) -> None:
        super().__init__(need_clip)
        self.clip_norm = _positive(clip_norm)

    def _prepare(self, pairs: Pairs) -> Callable[[Variable], Variable]:
        return lambda grad: layers.clip_by_norm(grad, self.clip_norm)


class GradientClipByGlobalNorm(GradientClipBase):
    """Scales all gradients alike, down to a joint L2 norm of at most `clip_norm`."""

    def __init__(
        self, clip_norm: float, group_name: str = "default_group", need_clip: Filter | None = None
    ) -> None:
        super().__init__(need_clip)
        self.clip_norm = _positive(clip_norm)
        self.group_name = group_name

    def _group(self) -> object:
        return self.group_name, self.clip_norm

    def _prepare(self, pairs: Pairs) -> Callable[[Variable], Variable]:
        norm = layers.sqrt(layers.sums([_squared_norm(grad) for _, grad in pairs]))
        limit = layers.fill_constant([1], norm.dtype, self.clip_norm)
        factor = limit / layers.elementwise_max(limit, norm)
        return lambda grad: apply_op("scale", {"X": grad, "ScaleTensor": factor})


def set_gradient_clip(
    clip: GradientClipBase,
    param_list: Sequence[Variable | str] | None = None,
    program: Program | None = None,
) -> None:
    """Makes a later `minimize` clip these parameters, by default all, unless it has a grad_clip."""
    if not isinstance(clip, GradientClipBase):
        raise TypeError(f"clip must be a GradientClipBase, but is {type(clip).__name__}.")
    block = (program or default_main_program()).global_block()
    if any(op._is_optimize_op() for op in block.ops):
        warnings.warn("set_gradient_clip does not affect an earlier minimize.", stacklevel=2)
    for item in block.all_parameters() if param_list is None else param_list:
        param = block.var(name_of(item))
        if not isinstance(param, Parameter):
            raise TypeError(f"{param.name} in param_list is not a parameter.")
        param.gradient_clip_attr = clip


def append_gradient_clip_ops(param_grads: Pairs) -> list[Pair]:
    """Applies the clips of `set_gradient_clip`, and returns the pairs with their new gradients."""
    return _clip_groups(param_grads, lambda param: getattr(param, "gradient_clip_attr", None))


def _clip_groups(
    pairs: Pairs, clip_of: Callable[[Variable], GradientClipBase | None]
) -> list[Pair]:
    groups: dict[object, tuple[GradientClipBase, list[Pair]]] = {}
    for param, grad in pairs:
        clip = clip_of(param)
        if clip is not None and grad is not None and clip._need_clip(param):
            groups.setdefault(clip._group(), (clip, []))[1].append((param, grad))

    clipped = {}
    for clip, members in groups.values():
        program = members[0][1].block.program
        with program_guard(program), program._optimized_guard(members[0]):
            clip_one = clip._prepare(members)
            for param, grad in members:
                with program._optimized_guard([param, grad]):
                    clipped[param.name] = clip_one(grad)
    return [(param, clipped.get(param.name, grad)) for param, grad in pairs]


def _squared_norm(grad: Variable) -> Variable:
    if grad.type == VarType.SELECTED_ROWS:
        grad = layers.get_tensor_from_selected_rows(layers.merge_selected_rows(grad))
    return layers.reduce_sum(layers.square(grad))


def _bounds(low: float | None, high: float) -> tuple[float, float]:
    low = -high if low is None else low
    if low > high:
        raise ValueError(f"min is {low}, but must not exceed max, which is {high}.")
    return float(low), float(high)


def _positive(clip_norm: float) -> float:
    if not clip_norm > 0:
        raise ValueError(f"clip_norm is {clip_norm}, but must be above 0.")
    return float(clip_norm)
