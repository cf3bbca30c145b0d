"""Initializers: each appends the op that gives a variable its first value."""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any

import numpy as np
import numpy.typing as npt

from paddle.fluid.framework import Block, Operator, Variable, VarType, convert_dtype

__all__ = [
    "MSRA",
    "Bilinear",
    "BilinearInitializer",
    "Constant",
    "ConstantInitializer",
    "Initializer",
    "MSRAInitializer",
    "Normal",
    "NormalInitializer",
    "NumpyArrayInitializer",
    "TruncatedNormal",
    "TruncatedNormalInitializer",
    "Uniform",
    "UniformInitializer",
    "Xavier",
    "XavierInitializer",
]


class Initializer(ABC):
    """The base of all initializers."""

    @abstractmethod
    def __call__(self, var: Variable, block: Block) -> Operator:
        """Appends to `block` the op that fills `var`."""


@dataclass(eq=False)
class ConstantInitializer(Initializer):
    """Every element is `value`."""

    value: float = 0.0
    force_cpu: bool = False

    def __call__(self, var: Variable, block: Block) -> Operator:
        # The `value` attribute is only a float32, so wider types go by their text.
        exact = str(self.value if isinstance(self.value, int) else float(self.value))
        wide = var.dtype in (VarType.INT32, VarType.INT64, VarType.FP64)
        text = exact if wide and not isinstance(self.value, bool) else ""
        return _fill(var, block, "fill_constant", value=float(self.value), str_value=text)


@dataclass(eq=False)
class UniformInitializer(Initializer):
    """Uniform in [low, high). `diag_num` elements, `diag_step` + 1 apart, are `diag_val`."""

    low: float = -1.0
    high: float = 1.0
    seed: int = 0
    diag_num: int = 0
    diag_step: int = 0
    diag_val: float = 1.0

    def __call__(self, var: Variable, block: Block) -> Operator:
        return _fill(
            var,
            block,
            "uniform_random",
            min=float(self.low),
            max=float(self.high),
            seed=self.seed,
            diag_num=self.diag_num,
            diag_step=self.diag_step,
            diag_val=float(self.diag_val),
        )


@dataclass(eq=False)
class NormalInitializer(Initializer):
    """Normal, with mean `loc` and standard deviation `scale`."""

    loc: float = 0.0
    scale: float = 1.0
    seed: int = 0

    _op_type = "gaussian_random"

    def __call__(self, var: Variable, block: Block) -> Operator:
        mean, std = float(self.loc), float(self.scale)
        return _fill(var, block, self._op_type, mean=mean, std=std, seed=self.seed)


class TruncatedNormalInitializer(NormalInitializer):
    """Normal, but never further than 2 * `scale` from `loc`."""

    _op_type = "truncated_gaussian_random"


@dataclass(eq=False)
class XavierInitializer(Initializer):
    """Glorot's rule: a variance of 2 / (fan_in + fan_out)."""

    uniform: bool = True
    fan_in: float | None = None
    fan_out: float | None = None
    seed: int = 0

    def __call__(self, var: Variable, block: Block) -> Operator:
        fan_in, fan_out = _fans(var.shape)
        total = (self.fan_in or fan_in) + (self.fan_out or fan_out)
        return _with_variance(2 / total, self.uniform, self.seed)(var, block)


@dataclass(eq=False)
class MSRAInitializer(Initializer):
    """He's rule: a variance of 2 / fan_in."""

    uniform: bool = True
    fan_in: float | None = None
    seed: int = 0

    def __call__(self, var: Variable, block: Block) -> Operator:
        fan_in = self.fan_in or _fans(var.shape)[0]
        return _with_variance(2 / fan_in, self.uniform, self.seed)(var, block)


class BilinearInitializer(Initializer):
    """The filters with which conv2d_transpose upsamples bilinearly."""

    def __call__(self, var: Variable, block: Block) -> Operator:
        shape = var.shape
        if len(shape) != 4 or shape[2] != shape[3]:
            raise ValueError(f"Bilinear needs a shape [C, M, K, K], but {var.name} has {shape}.")
        factor = math.ceil(shape[3] / 2)
        centre = (2 * factor - 1 - factor % 2) / (2 * factor)
        ramp = 1 - np.abs(np.arange(shape[3]) / factor - centre)
        return NumpyArrayInitializer(np.broadcast_to(np.outer(ramp, ramp), shape))(var, block)


class NumpyArrayInitializer(Initializer):
    """The elements of `value`, which are stored in the startup program."""

    def __init__(self, value: npt.ArrayLike) -> None:
        self.value = np.array(value)

    def __call__(self, var: Variable, block: Block) -> Operator:
        if var.shape and self.value.size != math.prod(var.shape):
            raise ValueError(
                f"{var.name} has shape {var.shape}, but its initial value has {self.value.shape}."
            )
        dtype = convert_dtype(var.dtype)
        values = self.value.astype("int32" if dtype == "bool" else dtype).ravel().tolist()
        attrs = {dtype.replace("float", "fp") + "_values": values}
        return _fill(var, block, "assign_value", shape=var.shape or self.value.shape, **attrs)


def _fill(var: Variable, block: Block, op_type: str, **attrs: Any) -> Operator:
    attrs = {"shape": var.shape, "dtype": var.dtype, **attrs}
    return block.append_op(op_type, outputs={"Out": var}, attrs=attrs)


def _fans(shape: tuple[int, ...]) -> tuple[int, int]:
    """Weights are [in, out], and filters are [out, in, window...]."""
    if len(shape) <= 2:
        return (shape[0], shape[-1]) if shape else (1, 1)
    window = math.prod(shape[2:])
    return shape[1] * window, shape[0] * window


def _with_variance(variance: float, uniform: bool, seed: int) -> Initializer:
    if uniform:
        limit = math.sqrt(3 * variance)
        return UniformInitializer(-limit, limit, seed)
    return NormalInitializer(0.0, math.sqrt(variance), seed)


Constant = ConstantInitializer
Uniform = UniformInitializer
Normal = NormalInitializer
TruncatedNormal = TruncatedNormalInitializer
Xavier = XavierInitializer
MSRA = MSRAInitializer
Bilinear = BilinearInitializer
