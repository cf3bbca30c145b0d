"""The tools that layers are written with."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, overload

from paddle.fluid import unique_name
from paddle.fluid.framework import (
    DTypeLike,
    Operator,
    Parameter,
    Program,
    Slots,
    Variable,
    VarType,
    as_list,
    default_main_program,
    default_startup_program,
    dtype_is_floating,
    program_guard,
)
from paddle.fluid.initializer import Constant, Initializer, Xavier
from paddle.fluid.param_attr import ParamAttr, ParamAttrLike, WeightNormParamAttr

__all__ = ["LayerHelper"]


class LayerHelper:
    """Makes a layer's parameters, outputs and ops, all named after the layer.

    `kwargs` are the layer's arguments. `name`, `input`, `param_attr`, `bias_attr` and `act` are
    read from them.
    """

    def __init__(self, layer_type: str, **kwargs: Any) -> None:
        self.layer_type = layer_type
        self.kwargs = kwargs
        name = kwargs.get("name")
        self.name: str = unique_name.generate(layer_type) if name is None else name

    @property
    def main_program(self) -> Program:
        return default_main_program()

    @property
    def startup_program(self) -> Program:
        return default_startup_program()

    def append_op(self, *args: Any, **kwargs: Any) -> Operator:
        """Calls `append_op` of the current block."""
        return self.main_program.current_block().append_op(*args, **kwargs)

    def multiple_input(self, input_param_name: str = "input") -> list[Variable]:
        inputs = as_list(self.kwargs.get(input_param_name))
        if not inputs or not all(isinstance(item, Variable) for item in inputs):
            raise TypeError(
                f"{input_param_name} of {self.layer_type} must be one or more Variables, "
                f"but is {[type(item).__name__ for item in inputs]}."
            )
        return inputs

    def input(self, input_param_name: str = "input") -> Variable:
        inputs = self.multiple_input(input_param_name)
        if len(inputs) != 1:
            raise ValueError(f"{self.layer_type} takes one input, but got {len(inputs)}.")
        return inputs[0]

    def input_dtype(self, input_param_name: str = "input") -> VarType:
        """The dtype that all the inputs share."""
        dtypes = [var.dtype for var in self.multiple_input(input_param_name)]
        if len(set(dtypes)) != 1:
            raise ValueError(f"The inputs of {self.layer_type} differ in dtype: {dtypes}.")
        return dtypes[0]

    @property
    def param_attr(self) -> Any:
        return ParamAttr._to_attr(self.kwargs.get("param_attr"))

    @property
    def bias_attr(self) -> Any:
        return ParamAttr._to_attr(self.kwargs.get("bias_attr"))

    def multiple_param_attr(self, length: int) -> list[ParamAttr]:
        """One `param_attr` for each of `length` inputs."""
        attrs = as_list(self.param_attr)
        if len(attrs) not in (1, length):
            raise ValueError(
                f"{self.layer_type} has {length} inputs, but {len(attrs)} entries in param_attr."
            )
        return attrs * length if len(attrs) == 1 else attrs

    def iter_inputs_and_params(
        self, input_param_name: str = "input"
    ) -> Iterator[tuple[Variable, ParamAttr]]:
        inputs = self.multiple_input(input_param_name)
        return zip(inputs, self.multiple_param_attr(len(inputs)), strict=True)

    def create_parameter(
        self,
        attr: ParamAttrLike,
        shape: Sequence[int],
        dtype: DTypeLike,
        is_bias: bool = False,
        default_initializer: Initializer | None = None,
        stop_gradient: bool = False,
        type: VarType = VarType.LOD_TENSOR,
    ) -> Variable | None:
        """Declares a parameter, and its initializer in the startup program.

        There is none if `attr` is False. By default weights are Xavier's, and biases zero.
        """
        settings = ParamAttr._to_attr(attr)
        if not settings:
            return None
        initializer = settings.initializer or default_initializer
        if initializer is None:
            initializer = Xavier() if dtype_is_floating(dtype) and not is_bias else Constant(0.0)
        declaration = {
            "name": settings.name or unique_name.generate(f"{self.name}.{'b' if is_bias else 'w'}"),
            "shape": shape,
            "dtype": dtype,
            "type": type,
            "stop_gradient": stop_gradient,
            "trainable": settings.trainable,
            "optimize_attr": {"learning_rate": settings.learning_rate},
            "regularizer": settings.regularizer,
            "do_model_average": settings.do_model_average,
        }
        if isinstance(settings, WeightNormParamAttr):
            return self._normalized_weight(declaration, initializer, settings.dim)
        return self._declare_parameter(declaration, initializer)

    def _declare_parameter(
        self, declaration: dict[str, Any], initializer: Initializer | None
    ) -> Parameter:
        self.startup_program.global_block().create_parameter(initializer=initializer, **declaration)
        return self.main_program.global_block().create_parameter(**declaration)

    def _normalized_weight(
        self, declaration: dict[str, Any], initializer: Initializer, dim: int | None
    ) -> Variable:
        name, shape = declaration["name"], declaration["shape"]
        if dim is not None and not -len(shape) <= dim < len(shape):
            raise ValueError(f"dim is {dim}, but {name} has shape {list(shape)}.")
        axes = [axis for axis in range(len(shape)) if dim is None or axis != dim % len(shape)]

        def norm(v: Variable, out: Variable | None = None) -> Variable:
            squares = self.apply("square", {"X": v})
            if axes:
                squares = self.apply("reduce_sum", {"X": squares}, {"dim": axes, "keep_dim": True})
            return apply_op("sqrt", {"X": squares}, name=self.name, out=out)

        sizes = [1 if axis in axes else size for axis, size in enumerate(shape)]
        g = self._declare_parameter(declaration | {"name": f"{name}_g", "shape": sizes}, None)
        v = self._declare_parameter(declaration | {"name": f"{name}_v"}, initializer)
        startup = self.startup_program.global_block()
        with program_guard(self.startup_program):
            norm(startup.var(v.name), out=startup.var(g.name))
        weight = v * (g / norm(v))
        WeightNormParamAttr.params_with_weight_norm.append(weight)
        return weight

    def get_parameter(self, name: str) -> Parameter:
        parameter = self.main_program.global_block().var(name)
        if not isinstance(parameter, Parameter):
            raise ValueError(f"{name} is a variable, but not a parameter.")
        return parameter

    def create_variable_for_type_inference(
        self, dtype: DTypeLike | None = None, stop_gradient: bool = False
    ) -> Variable:
        """An output, such as `fc_0.tmp_1`. The op that writes it sets its shape and dtype."""
        name = unique_name.generate(f"{self.name}.tmp")
        return self.create_variable(name=name, dtype=dtype, stop_gradient=stop_gradient)

    def create_variable(self, *args: Any, **kwargs: Any) -> Variable:
        return self.main_program.current_block().create_var(*args, **kwargs)

    def create_global_variable(
        self, persistable: bool = False, *args: Any, **kwargs: Any
    ) -> Variable:
        return self.main_program.global_block().create_var(*args, persistable=persistable, **kwargs)

    def create_or_get_global_variable(
        self, name: str, *args: Any, **kwargs: Any
    ) -> tuple[Variable, bool]:
        """The variable, and whether it is new."""
        block = self.main_program.global_block()
        if block.has_var(name):
            return block.var(name), False
        return self.create_global_variable(*args, name=name, **kwargs), True

    def set_variable_initializer(self, var: Variable, initializer: Initializer) -> None:
        """Makes the startup program fill `var`."""
        block = self.startup_program.global_block()
        initializer(block._clone_variable(var), block)

    def append_bias_op(
        self, input_var: Variable, dim_start: int = 1, dim_end: int | None = None
    ) -> Variable:
        """Adds a bias that spans those dimensions, unless `bias_attr` is False."""
        shape = input_var.shape[dim_start:dim_end]
        bias = self.create_parameter(self.bias_attr, shape, input_var.dtype, is_bias=True)
        if bias is None:
            return input_var
        return self.apply("elementwise_add", {"X": input_var, "Y": bias}, {"axis": dim_start})

    def append_activation(self, input_var: Variable) -> Variable:
        """Applies `act`: None, an op type, or a dict of "type" and attributes."""
        act = self.kwargs.get("act")
        if act is None:
            return input_var
        if not isinstance(act, str | dict):
            raise TypeError(f"act must be a name such as 'relu', but is {act!r}.")
        attrs = {"type": act} if isinstance(act, str) else dict(act)
        return self.apply(attrs.pop("type"), {"X": input_var}, attrs)

    def apply(
        self,
        op_type: str,
        inputs: Slots,
        attrs: Mapping[str, Any] | None = None,
        output: str = "Out",
    ) -> Variable:
        """Appends an op with one output, and returns that."""
        out = self.create_variable_for_type_inference()
        self.append_op(op_type, inputs, {output: out}, attrs)
        return out


@overload
def apply_op(
    op_type: str,
    inputs: Slots,
    attrs: Mapping[str, Any] | None = None,
    *,
    outputs: str = "Out",
    name: str | None = None,
    layer: str | None = None,
    out: Variable | None = None,
    stop_gradient: bool = False,
) -> Variable: ...
@overload
def apply_op(
    op_type: str,
    inputs: Slots,
    attrs: Mapping[str, Any] | None = None,
    *,
    outputs: tuple[str, ...],
    name: str | None = None,
    layer: str | None = None,
    out: Variable | None = None,
    stop_gradient: bool = False,
) -> tuple[Variable, ...]: ...
def apply_op(
    op_type: str,
    inputs: Slots,
    attrs: Mapping[str, Any] | None = None,
    *,
    outputs: str | tuple[str, ...] = "Out",
    name: str | None = None,
    layer: str | None = None,
    out: Variable | None = None,
    stop_gradient: bool = False,
) -> Variable | tuple[Variable, ...]:
    """A whole layer without parameters: appends one op, and returns a variable per output slot.

    The outputs are `<name>.tmp_N`, where `name` defaults to `<layer>_N` and `layer` to the op's
    type. `out` is an existing variable for the first slot. `stop_gradient` marks the new ones.
    """
    helper = LayerHelper(layer or op_type, name=name)
    slots = as_list(outputs)
    results = as_list(out)
    for _ in slots[len(results) :]:
        results.append(helper.create_variable_for_type_inference(stop_gradient=stop_gradient))
    helper.append_op(op_type, inputs, dict(zip(slots, results, strict=True)), attrs)
    return results[0] if isinstance(outputs, str) else tuple(results)
