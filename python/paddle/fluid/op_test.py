"""Fluid's harness for testing an operator against NumPy and finite differences."""

import random
import unittest
from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Any, TypeVar

import numpy as np
import numpy.typing as npt

from paddle.fluid import core
from paddle.fluid.framework import convert_np_dtype_to_dtype_
from paddle.fluid.places import Place
from paddle.fluid.single_op import Array, Input, SingleOp, schema_of

__all__ = ["OpTest", "randomize_probability", "skip_check_grad_ci"]

_Class = TypeVar("_Class", bound=type)


def randomize_probability(
    batch_size: int, class_num: int, dtype: npt.DTypeLike = "float32"
) -> Array:
    """Random rows that sum to 1, with no entry near 0."""
    weights = np.random.uniform(0.1, 1.0, (batch_size, class_num))
    probabilities: Array = weights / weights.sum(axis=1, keepdims=True)
    return probabilities.astype(dtype)


def skip_check_grad_ci(reason: str | None = None) -> Callable[[_Class], _Class]:
    """Records why a test class checks no gradient."""
    if not isinstance(reason, str):
        raise AssertionError("skip_check_grad_ci needs the reason, as a string.")

    def mark(cls: _Class) -> _Class:
        cls.no_need_check_grad = True  # type: ignore[attr-defined]
        return cls

    return mark


def _named(slot: str, value: Any) -> dict[str, Input]:
    """A slot's variables by name. Each is an array or an (array, sequence lengths) pair."""
    if isinstance(value, list) and all(isinstance(item, tuple) for item in value):
        return {name: _named(name, item)[name] for name, item in value}
    array, lengths = value if isinstance(value, tuple) else (value, ())
    return {slot: Input(np.atleast_1d(array), lengths)}


def _relative_error(analytic: Array, numeric: Array, strict: bool) -> Array:
    """Fluid's measure, which is lenient towards tiny gradients."""
    size = np.abs(numeric)
    if strict:
        size[size < 1e-10] = 1e-3
        size[size <= 1e-8] *= 1e4
        size[size <= 1e-6] *= 1e2
    else:
        size[size < 1e-3] = 1
    error: Array = np.abs(analytic - numeric) / size
    return error


class OpTest(unittest.TestCase):
    """Set `op_type`, `inputs`, `attrs` and `outputs`, then call `check_output` and `check_grad`.

    A slot holds an array, an (array, sequence lengths) pair, or a list of (name, either).
    """

    op_type: str
    inputs: Mapping[str, Any] = {}
    attrs: Mapping[str, object] = {}
    outputs: Mapping[str, Any] = {}

    np_dtype_to_fluid_dtype = staticmethod(convert_np_dtype_to_dtype_)

    @classmethod
    def setUpClass(cls) -> None:
        cls.addClassCleanup(np.random.set_state, np.random.get_state())
        cls.addClassCleanup(random.setstate, random.getstate())
        np.random.seed(123)
        random.seed(124)

    def calc_output(self, place: Place) -> list[core.LoDTensor]:
        """Runs the operator, and gives the variables of `outputs`."""
        return self._build(place).run(list(self._expected()))

    def check_output(
        self,
        atol: float = 1e-5,
        no_check_set: Collection[str] | None = None,
        equal_nan: bool = False,
        check_dygraph: bool = True,
        inplace_atol: float | None = None,
    ) -> None:
        """Compares the results with `outputs`. `atol` does not apply to float64."""
        for place in self._get_places():
            self.check_output_with_place(place, atol, no_check_set, equal_nan)

    def check_output_with_place(
        self,
        place: Place,
        atol: float = 0,
        no_check_set: Collection[str] | None = None,
        equal_nan: bool = False,
        check_dygraph: bool = True,
        inplace_atol: float | None = None,
    ) -> None:
        expected = self._expected(no_check_set or ())
        for name, tensor in zip(expected, self._build(place).run(list(expected)), strict=True):
            actual, wanted = np.array(tensor), expected[name]
            label = f"Output {name} of {self.op_type}"
            actual, array = np.broadcast_arrays(actual, wanted.array)
            np.testing.assert_allclose(
                actual,
                array,
                rtol=1e-5,
                atol=0 if actual.dtype == np.float64 else atol,
                equal_nan=equal_nan,
                err_msg=label,
            )
            if wanted.lengths:
                lengths = [list(level) for level in wanted.lengths]
                self.assertEqual(tensor.recursive_sequence_lengths(), lengths, label)

    def check_output_customized(self, checker: Callable[[list[Array]], object]) -> None:
        """Calls `checker` with the results, shortest first."""
        for place in self._get_places():
            checker(sorted((np.array(tensor) for tensor in self.calc_output(place)), key=len))

    def check_grad(
        self,
        inputs_to_check: Collection[str],
        output_names: str | Sequence[str],
        no_grad_set: Collection[str] | None = None,
        numeric_grad_delta: float = 0.005,
        in_place: bool = False,
        max_relative_error: float = 0.005,
        user_defined_grads: Sequence[Array] | None = None,
        check_dygraph: bool = True,
    ) -> None:
        """Compares the gradients of the outputs' mean with central differences.

        For a float64 input the step is always 1e-5, and the limit 1e-7.
        """
        for place in self._get_places():
            self.check_grad_with_place(
                place,
                inputs_to_check,
                output_names,
                no_grad_set,
                numeric_grad_delta,
                in_place,
                max_relative_error,
                user_defined_grads,
            )

    def check_grad_with_place(
        self,
        place: Place,
        inputs_to_check: Collection[str],
        output_names: str | Sequence[str],
        no_grad_set: Collection[str] | None = None,
        numeric_grad_delta: float = 0.005,
        in_place: bool = False,
        max_relative_error: float = 0.005,
        user_defined_grads: Sequence[Array] | None = None,
        check_dygraph: bool = True,
    ) -> None:
        op = self._build(place)
        names = list(inputs_to_check)
        targets = [output_names] if isinstance(output_names, str) else list(output_names)
        weights = {
            name: np.full_like(output, 1 / (output.size * len(targets)))
            for name, output in zip(targets, map(np.array, op.run(targets)), strict=True)
        }
        for position, analytic in enumerate(op.gradients(names, weights, no_grad_set or ())):
            name = names[position]
            strict = analytic.dtype == np.float64
            step, limit = (1e-5, 1e-7) if strict else (numeric_grad_delta, max_relative_error)
            if user_defined_grads is None:
                numeric = np.array([op.partial(name, i, step) for i in range(analytic.size)])
            else:
                numeric = np.array(user_defined_grads[position], np.float64).ravel()
            error = _relative_error(analytic.ravel(), numeric, strict)
            worst = int(np.argmax(error))
            self.assertLessEqual(
                error[worst],
                limit,
                f"element {worst} of {self.op_type}'s gradient for {name} is "
                f"{analytic.flat[worst]}, but {numeric[worst]} was expected",
            )

    def _get_places(self) -> list[Place]:
        return [core.CPUPlace(), *([core.CUDAPlace(0)] if core.is_compiled_with_cuda() else [])]

    def _expected(self, skipped: Collection[str] = ()) -> dict[str, Input]:
        return {
            name: variable
            for slot, value in self.outputs.items()
            for name, variable in _named(slot, value).items()
            if slot not in skipped and name not in skipped
        }

    def _build(self, place: Place) -> SingleOp:
        slots = schema_of(self.op_type)["outputs"]
        outputs = {slot["name"]: [slot["name"]] for slot in slots if not slot["optional"]}
        outputs |= {slot: list(_named(slot, value)) for slot, value in self.outputs.items()}
        inputs = {slot: _named(slot, value) for slot, value in self.inputs.items()}
        return SingleOp(self.op_type, inputs, outputs, self.attrs, place)
