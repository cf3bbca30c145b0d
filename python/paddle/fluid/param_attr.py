"""ParamAttr: how a layer names, initializes and trains a parameter."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, ClassVar, TypeAlias

from paddle.fluid.framework import Variable
from paddle.fluid.initializer import Initializer
from paddle.fluid.regularizer import WeightDecayRegularizer

__all__ = ["ParamAttr", "WeightNormParamAttr"]


@dataclass(eq=False)
class ParamAttr:
    """Layers that give one `name` share the parameter. `learning_rate` scales the optimizer's."""

    name: str | None = None
    initializer: Initializer | None = None
    learning_rate: float = 1.0
    regularizer: WeightDecayRegularizer | None = None
    trainable: bool = True
    do_model_average: bool = True

    def __post_init__(self) -> None:
        if self.name is not None and not (isinstance(self.name, str) and self.name):
            raise ValueError(f"A parameter's name must be a non-empty string, not {self.name!r}.")

    @staticmethod
    def _to_attr(arg: Any) -> Any:
        """The ParamAttr that `arg` stands for, a list of them for a list, or False for none."""
        match arg:
            case None | True:
                return ParamAttr()
            case ParamAttr() | False:
                return arg
            case str():
                return ParamAttr(name=arg)
            case Initializer():
                return ParamAttr(initializer=arg)
            case WeightDecayRegularizer():
                return ParamAttr(regularizer=arg)
            case list() | tuple():
                return [ParamAttr._to_attr(item) for item in arg]
        raise TypeError(
            "Expected a ParamAttr, a name, an initializer, a regularizer or a bool, "
            f"but got {type(arg).__name__}."
        )


class WeightNormParamAttr(ParamAttr):
    """Trains `<name>_g` and `<name>_v`, and uses `g * v / norm(v)` as the weight.

    There is one norm for each index of the axis `dim`, or with None one for the whole tensor.
    """

    params_with_weight_norm: ClassVar[list[Variable]] = []

    def __init__(
        self,
        dim: int | None = None,
        name: str | None = None,
        initializer: Initializer | None = None,
        learning_rate: float = 1.0,
        regularizer: WeightDecayRegularizer | None = None,
        trainable: bool = True,
        do_model_average: bool = False,
    ) -> None:
        super().__init__(name, initializer, learning_rate, regularizer, trainable, do_model_average)
        self.dim = dim


ParamAttrLike: TypeAlias = ParamAttr | str | Initializer | WeightDecayRegularizer | bool | None
