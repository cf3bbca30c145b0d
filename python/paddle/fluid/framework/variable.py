"""Variables and parameters: the named values of a program."""

from __future__ import annotations

import operator
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, TypeAlias

from paddle.fluid import _core, core, unique_name
from paddle.fluid.framework.dtypes import DTypeLike, VarType, convert_np_dtype_to_dtype_

if TYPE_CHECKING:
    from paddle.fluid.clip import ErrorClipByValue, GradientClipBase
    from paddle.fluid.framework.block import Block
    from paddle.fluid.framework.operator import Operator
    from paddle.fluid.regularizer import WeightDecayRegularizer


def grad_var_name(var_name: str) -> str:
    """The name of a variable's gradient."""
    return var_name + core.grad_var_suffix()


def name_of(var: Variable | str) -> str:
    """The name of a variable that is given as itself or by name."""
    if isinstance(var, Variable):
        return var.name
    if isinstance(var, str):
        return var
    raise TypeError(f"Expected a Variable or its name, but got {type(var).__name__}: {var!r}.")


def as_list(items: Any) -> list[Any]:
    """The items of a collection, a single item in a list, or nothing for None."""
    if items is None:
        return []
    return list(items) if isinstance(items, list | tuple | set | frozenset) else [items]


def declared_shape(name: str, shape: Any) -> tuple[int, ...]:
    """`shape` with -1 for each unknown size: None, or a negative number."""
    try:
        return tuple(-1 if size is None else max(operator.index(size), -1) for size in shape)
    except TypeError:
        message = f"The shape of {name} must be a list of integers and None, but is {shape!r}."
        raise TypeError(message) from None


class Variable:
    """A named value in a block. It describes the value; a scope holds it."""

    op: Operator | None = None  # The last op of its block that writes it.
    error_clip: ErrorClipByValue | None = None
    is_data = False
    belong_to_optimizer = False

    __array_ufunc__ = None  # Makes `numpy_scalar * variable` call our __rmul__.

    def __init__(
        self,
        block: Block,
        type: VarType = VarType.LOD_TENSOR,
        name: str | None = None,
        shape: Sequence[int | None] | None = None,
        dtype: DTypeLike | None = None,
        lod_level: int | None = None,
        capacity: int | None = None,
        persistable: bool | None = None,
        error_clip: ErrorClipByValue | None = None,
        stop_gradient: bool = False,
        is_data: bool = False,
        need_check_feed: bool = False,
        belong_to_optimizer: bool = False,
        **kwargs: Any,
    ) -> None:
        name = unique_name.generate("_generated_var") if name is None else name
        dtype = None if dtype is None else convert_np_dtype_to_dtype_(dtype)
        if type == VarType.VOCAB:
            dtype = VarType.VOCAB
        elif type == VarType.STRINGS or dtype in (VarType.STRING, VarType.STRINGS):
            type, dtype = VarType.STRINGS, VarType.STRING
        declared: dict[str, Any] = {
            "type": type,
            "shape": None if shape is None else declared_shape(name, shape),
            "dtype": dtype,
            "lod_level": lod_level,
            "persistable": persistable,
        }
        declared = {field: value for field, value in declared.items() if value is not None}
        if name in block.vars:
            block.vars[name]._check_redeclaration(declared)
        self._attach(block, block.desc.var(name))
        for field, value in declared.items():
            getattr(self.desc, f"set_{field}")(value)
        if need_check_feed:
            self.desc.set_need_check_feed(True)
        self.stop_gradient = stop_gradient
        self.error_clip = error_clip
        self.is_data = is_data
        self.belong_to_optimizer = belong_to_optimizer

    def _attach(self, block: Block, desc: core.VarDesc) -> None:
        self.block = block
        self.desc = desc
        self.name = desc.name()  # Cached, since Executor.run reads it on every step.
        block.vars[self.name] = self

    def _check_redeclaration(self, declared: dict[str, Any]) -> None:
        for field, value in declared.items():
            if value != getattr(self, field):
                raise ValueError(
                    f"Variable {self.name} exists with {field} {getattr(self, field)}, "
                    f"so it cannot be declared with {field} {value}. Give it another name."
                )

    def _copy_settings_from(self, other: Variable) -> None:
        """Takes what only Python knows, such as the regularizer."""
        for key, value in vars(other).items():
            if key not in ("block", "desc", "name", "op"):
                setattr(self, key, value.copy() if isinstance(value, dict) else value)

    @property
    def type(self) -> VarType:
        return self.desc.type()

    @property
    def shape(self) -> tuple[int, ...]:
        """The sizes, with -1 for one that is unknown until the program runs."""
        return tuple(self.desc.shape())

    @property
    def dtype(self) -> VarType:
        return self.desc.dtype()

    @property
    def lod_level(self) -> int:
        return self.desc.lod_level()

    @property
    def grad_name(self) -> str:
        return grad_var_name(self.name)

    @property
    def persistable(self) -> bool:
        """Whether the value stays in the scope between runs."""
        return self.desc.persistable()

    @persistable.setter
    def persistable(self, value: bool) -> None:
        self.desc.set_persistable(bool(value))

    @property
    def stop_gradient(self) -> bool:
        return self.desc.stop_gradient()

    @stop_gradient.setter
    def stop_gradient(self, value: bool) -> None:
        self.desc.set_stop_gradient(bool(value))

    def _set_error_clip(self, error_clip: ErrorClipByValue) -> None:
        self.error_clip = error_clip

    def to_string(self, throw_on_error: bool, with_details: bool = False) -> str:
        """A line that describes the variable."""
        flags = ["persistable", "stop_gradient", "is_data"] if with_details else ["persistable"]
        fields = ["name", "type", "shape", "dtype", "lod_level", *flags]
        listed = ", ".join(f"{field}={getattr(self, field)}" for field in fields)
        return _core.printable(f"{type(self).__name__}({listed})")

    def __repr__(self) -> str:
        return self.to_string(True)

    if TYPE_CHECKING:  # paddle.fluid.layers installs these, since they append ops.

        def astype(self, dtype: DTypeLike) -> Variable: ...
        def __getitem__(self, item: Any) -> Variable: ...
        def __neg__(self) -> Variable: ...
        def __add__(self, other: Variable | float) -> Variable: ...
        def __radd__(self, other: Variable | float) -> Variable: ...
        def __sub__(self, other: Variable | float) -> Variable: ...
        def __rsub__(self, other: Variable | float) -> Variable: ...
        def __mul__(self, other: Variable | float) -> Variable: ...
        def __rmul__(self, other: Variable | float) -> Variable: ...
        def __truediv__(self, other: Variable | float) -> Variable: ...
        def __rtruediv__(self, other: Variable | float) -> Variable: ...
        def __floordiv__(self, other: Variable | float) -> Variable: ...
        def __mod__(self, other: Variable | float) -> Variable: ...
        def __pow__(self, other: Variable | float) -> Variable: ...
        def __rpow__(self, other: Variable | float) -> Variable: ...
        def __lt__(self, other: Variable | float) -> Variable: ...
        def __le__(self, other: Variable | float) -> Variable: ...
        def __gt__(self, other: Variable | float) -> Variable: ...
        def __ge__(self, other: Variable | float) -> Variable: ...


Pair: TypeAlias = tuple[Variable, Variable]  # A parameter and its gradient.
Pairs: TypeAlias = Sequence[Pair]


class Parameter(Variable):
    """A persistable variable that optimizers update, unless it is not `trainable`."""

    trainable = True
    regularizer: WeightDecayRegularizer | None = None
    gradient_clip_attr: GradientClipBase | None = None
    do_model_average: bool | None = None
    is_distributed = False

    def __init__(self, block: Block, shape: Sequence[int], dtype: DTypeLike, **kwargs: Any) -> None:
        if len(shape) == 0 or any(size is None or size < 0 for size in shape):
            raise ValueError(
                f"Parameter {kwargs.get('name')} would have shape {list(shape)}, but all its "
                "sizes must be known. Declare the sizes of the layer's input, the batch aside."
            )
        super().__init__(block, shape=shape, dtype=dtype, **{**kwargs, "persistable": True})
        self.desc.set_is_parameter(True)
        for key in _PARAMETER_SETTINGS & kwargs.keys():
            setattr(self, key, kwargs[key])

    def _attach(self, block: Block, desc: core.VarDesc) -> None:
        super()._attach(block, desc)
        self.optimize_attr: dict[str, Any] = {"learning_rate": 1.0}


_PARAMETER_SETTINGS = {
    "trainable",
    "optimize_attr",
    "regularizer",
    "gradient_clip_attr",
    "do_model_average",
}


def wrap_variable(block: Block, desc: core.VarDesc) -> Variable:
    """Gives `block` the Python object for a descriptor that C++ made."""
    var = object.__new__(Parameter if desc.is_parameter() else Variable)
    var._attach(block, desc)
    return var
