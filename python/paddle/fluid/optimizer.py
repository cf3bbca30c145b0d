"""Optimizers: they append the backward pass, and the ops that update the parameters."""

import warnings
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from numbers import Real
from typing import Any
from weakref import WeakKeyDictionary

from paddle.fluid import layers, unique_name
from paddle.fluid.backward import Variables, append_backward, require_outside_blocks
from paddle.fluid.clip import GradientClipBase, append_gradient_clip_ops, error_clip_callback
from paddle.fluid.framework import (
    Block,
    Operator,
    Pair,
    Pairs,
    Program,
    Variable,
    VarType,
    as_list,
    default_main_program,
    default_startup_program,
    name_scope,
    program_guard,
)
from paddle.fluid.initializer import Constant
from paddle.fluid.regularizer import WeightDecayRegularizer, append_regularization_ops

__all__ = [
    "SGD",
    "Adagrad",
    "AdagradOptimizer",
    "Adam",
    "AdamOptimizer",
    "Momentum",
    "MomentumOptimizer",
    "Optimizer",
    "RMSProp",
    "RMSPropOptimizer",
    "SGDOptimizer",
]


class Optimizer(ABC):
    """The base of all optimizers. `learning_rate` is a number, or a Variable from a schedule."""

    def __init__(
        self,
        learning_rate: float | Variable,
        parameter_list: Variables | None = None,
        regularization: WeightDecayRegularizer | None = None,
        grad_clip: GradientClipBase | None = None,
        name: str | None = None,
    ) -> None:
        _require_type("learning_rate", learning_rate, Real | Variable, "a number or a Variable")
        _require_type(
            "regularization", regularization, WeightDecayRegularizer | None, "a regularizer"
        )
        _require_type("grad_clip", grad_clip, GradientClipBase | None, "a gradient clip")
        self.regularization = regularization
        self._learning_rate = learning_rate
        self._parameter_list = parameter_list
        self._grad_clip = grad_clip
        self._name = name
        self._rate_names: WeakKeyDictionary[Program, str] = WeakKeyDictionary()
        self._accumulator_names: dict[tuple[str, str], str] = {}

    def minimize(
        self,
        loss: Variable,
        startup_program: Program | None = None,
        parameter_list: Variables | None = None,
        no_grad_set: Variables | None = None,
    ) -> tuple[list[Operator], Pairs]:
        """Makes each run of the loss's program a training step.

        Returns the update ops, and the (parameter, gradient) pairs.
        """
        params_grads = self.backward(loss, startup_program, parameter_list, no_grad_set)
        return self.apply_optimize(loss, startup_program, params_grads), params_grads

    def backward(
        self,
        loss: Variable,
        startup_program: Program | None = None,
        parameter_list: Variables | None = None,
        no_grad_set: Variables | None = None,
        callbacks: Sequence[Callable[..., None]] | None = None,
    ) -> Pairs:
        """The first half of `minimize`: appends the backward pass."""
        _require_type("loss", loss, Variable, "a Variable")
        frozen = [param for param in loss.block.program.all_parameters() if not param.trainable]
        return append_backward(
            loss,
            parameter_list or self._parameter_list,
            as_list(no_grad_set) + frozen,
            [*as_list(callbacks), error_clip_callback],
        )

    def apply_optimize(
        self, loss: Variable, startup_program: Program | None, params_grads: Pairs
    ) -> list[Operator]:
        """`apply_gradients`, in the loss's program."""
        with program_guard(loss.block.program, startup_program):
            return self.apply_gradients(params_grads)

    def apply_gradients(self, params_grads: Pairs) -> list[Operator]:
        """The second half of `minimize`: clips, regularizes and updates. Returns the updates."""
        require_outside_blocks(default_main_program(), "apply_gradients")
        pairs = [
            (param, grad)
            for param, grad in sorted(params_grads, key=lambda pair: pair[0].name)
            if grad is not None and getattr(param, "trainable", True)
        ]
        if not pairs:
            warnings.warn("No trainable parameter has a gradient, so none will move.", stacklevel=2)
        pairs = (self._grad_clip or append_gradient_clip_ops)(pairs)
        pairs = append_regularization_ops(pairs, self.regularization)

        program = default_main_program()
        self._create_global_learning_rate(pairs[0][0].dtype if pairs else VarType.FP32)
        block = program.global_block()
        first = len(block.ops)
        for pair in pairs:
            with program._optimized_guard(pair), name_scope("optimizer"):
                self._append_optimize_op(block, pair)
        return block.ops[first:]

    def get_opti_var_name_list(self) -> list[str]:
        """The names of the accumulators."""
        return list(self._accumulator_names.values())

    @abstractmethod
    def _append_optimize_op(self, block: Block, param_and_grad: Pair) -> Operator:
        """Appends the update of one parameter."""

    def _global_learning_rate(self, program: Program | None = None) -> Variable | None:
        """The variable that holds the rate in a program, once `minimize` has made it."""
        if isinstance(self._learning_rate, Variable):
            return self._learning_rate
        program = program or default_main_program()
        name = self._rate_names.get(program)
        return None if name is None else program.global_block().var(name)

    def _create_global_learning_rate(self, dtype: VarType) -> None:
        program = default_main_program()
        if not isinstance(self._learning_rate, Variable) and program not in self._rate_names:
            name = self._rate_names[program] = unique_name.generate("learning_rate")
            _declare_state(name, (1,), dtype, float(self._learning_rate))

    def _create_param_lr(self, param_and_grad: Pair) -> Variable:
        factor = getattr(param_and_grad[0], "optimize_attr", {}).get("learning_rate", 1.0)
        if isinstance(factor, Variable):
            return factor
        rate = self._global_learning_rate()
        assert rate is not None
        if factor == 1:
            return rate
        with default_main_program()._lr_schedule_guard(is_with_opt=True):
            return layers.scale(rate, factor)

    def _accumulator(
        self, name: str, param: Variable, start: float = 0.0, shape: Sequence[int] | None = None
    ) -> Variable:
        """State such as `fc_0.w_0_velocity_0`, shared by this optimizer's updates of `param`."""
        key = (name, param.name)
        if key not in self._accumulator_names:
            parts = filter(None, [param.name, self._name, name])
            self._accumulator_names[key] = unique_name.generate("_".join(parts))
        var = _declare_state(self._accumulator_names[key], shape or param.shape, param.dtype, start)
        var.belong_to_optimizer = True
        return var

    def _append_update(
        self,
        block: Block,
        op_type: str,
        param_and_grad: Pair,
        state: dict[str, Variable],
        attrs: dict[str, Any],
        **inputs: Variable,
    ) -> Operator:
        """Appends an op that changes the parameter and each slot of `state` in place."""
        param, grad = param_and_grad
        changed = {"Param": param, **state}
        inputs |= {"Grad": grad, "LearningRate": self._create_param_lr(param_and_grad), **changed}
        outputs = {f"{slot}Out": var for slot, var in changed.items()}
        return block.append_op(op_type, inputs, outputs, attrs)


class SGDOptimizer(Optimizer):
    """Plain gradient descent."""

    def _append_optimize_op(self, block: Block, param_and_grad: Pair) -> Operator:
        return self._append_update(block, "sgd", param_and_grad, {}, {})


class MomentumOptimizer(Optimizer):
    """Descent along `velocity = momentum * velocity + gradient`."""

    def __init__(
        self,
        learning_rate: float | Variable,
        momentum: float,
        parameter_list: Variables | None = None,
        use_nesterov: bool = False,
        regularization: WeightDecayRegularizer | None = None,
        grad_clip: GradientClipBase | None = None,
        name: str | None = None,
    ) -> None:
        super().__init__(learning_rate, parameter_list, regularization, grad_clip, name)
        self._attrs = {"mu": float(momentum), "use_nesterov": bool(use_nesterov)}

    def _append_optimize_op(self, block: Block, param_and_grad: Pair) -> Operator:
        state = {"Velocity": self._accumulator("velocity", param_and_grad[0])}
        return self._append_update(block, "momentum", param_and_grad, state, self._attrs)


class AdamOptimizer(Optimizer):
    """Adam. With `lazy_mode`, a sparse gradient moves only its own rows, which is much faster."""

    def __init__(
        self,
        learning_rate: float | Variable = 0.001,
        beta1: float | Variable = 0.9,
        beta2: float | Variable = 0.999,
        epsilon: float = 1e-8,
        parameter_list: Variables | None = None,
        regularization: WeightDecayRegularizer | None = None,
        grad_clip: GradientClipBase | None = None,
        name: str | None = None,
        lazy_mode: bool = False,
    ) -> None:
        super().__init__(learning_rate, parameter_list, regularization, grad_clip, name)
        # As in Fluid, the powers of a beta that is a Variable start from its default.
        self._attrs = {
            "beta1": 0.9,
            "beta2": 0.999,
            "epsilon": float(epsilon),
            "lazy_mode": bool(lazy_mode),
        }
        self._beta_tensors: dict[str, Variable] = {}
        for key, beta in {"beta1": beta1, "beta2": beta2}.items():
            if isinstance(beta, Variable):
                self._beta_tensors[f"{key.title()}Tensor"] = beta
            elif 0 <= beta < 1:
                self._attrs[key] = float(beta)
            else:
                raise ValueError(f"{key} is {beta}, but must be in [0, 1).")

    def _append_optimize_op(self, block: Block, param_and_grad: Pair) -> Operator:
        param = param_and_grad[0]
        state = {
            "Moment1": self._accumulator("moment1", param),
            "Moment2": self._accumulator("moment2", param),
            "Beta1Pow": self._accumulator("beta1_pow_acc", param, self._attrs["beta1"], [1]),
            "Beta2Pow": self._accumulator("beta2_pow_acc", param, self._attrs["beta2"], [1]),
        }
        return self._append_update(
            block, "adam", param_and_grad, state, self._attrs, **self._beta_tensors
        )


class AdagradOptimizer(Optimizer):
    """Divides each step by the root of the sum of all squared gradients so far."""

    def __init__(
        self,
        learning_rate: float | Variable,
        epsilon: float = 1e-6,
        parameter_list: Variables | None = None,
        regularization: WeightDecayRegularizer | None = None,
        grad_clip: GradientClipBase | None = None,
        name: str | None = None,
        initial_accumulator_value: float = 0.0,
    ) -> None:
        super().__init__(learning_rate, parameter_list, regularization, grad_clip, name)
        self._attrs = {"epsilon": float(epsilon)}
        self.initial_accumulator_value = initial_accumulator_value

    def _append_optimize_op(self, block: Block, param_and_grad: Pair) -> Operator:
        moment = self._accumulator("moment", param_and_grad[0], self.initial_accumulator_value)
        return self._append_update(
            block, "adagrad", param_and_grad, {"Moment": moment}, self._attrs
        )


class RMSPropOptimizer(Optimizer):
    """Divides each step by the gradient's moving root mean square, or deviation if `centered`."""

    def __init__(
        self,
        learning_rate: float | Variable,
        rho: float = 0.95,
        epsilon: float = 1e-6,
        momentum: float = 0.0,
        centered: bool = False,
        parameter_list: Variables | None = None,
        regularization: WeightDecayRegularizer | None = None,
        grad_clip: GradientClipBase | None = None,
        name: str | None = None,
    ) -> None:
        super().__init__(learning_rate, parameter_list, regularization, grad_clip, name)
        self._attrs = {
            "decay": float(rho),
            "epsilon": float(epsilon),
            "momentum": float(momentum),
            "centered": bool(centered),
        }

    def _append_optimize_op(self, block: Block, param_and_grad: Pair) -> Operator:
        names = {"Moment": "momentum", "MeanSquare": "mean_square", "MeanGrad": "mean_grad"}
        state = {slot: self._accumulator(name, param_and_grad[0]) for slot, name in names.items()}
        return self._append_update(block, "rmsprop", param_and_grad, state, self._attrs)


def _declare_state(name: str, shape: Sequence[int], dtype: VarType, start: float) -> Variable:
    """A persistable of the default program, which the default startup program fills."""
    var = (
        default_main_program()
        .global_block()
        .create_var(name=name, shape=shape, dtype=dtype, persistable=True, stop_gradient=True)
    )
    startup = default_startup_program().global_block()
    if not startup.has_var(name):
        Constant(start)(startup._clone_variable(var), startup)
    return var


def _require_type(name: str, value: object, kinds: Any, description: str) -> None:
    if not isinstance(value, kinds):
        raise TypeError(f"{name} must be {description}, but is {type(value).__name__}.")


SGD = SGDOptimizer
Momentum = MomentumOptimizer
Adam = AdamOptimizer
Adagrad = AdagradOptimizer
RMSProp = RMSPropOptimizer
