"""Weight decay: terms that an optimizer adds to gradients."""

from abc import ABC, abstractmethod

from paddle.fluid.framework import Block, Pair, Pairs, Variable, VarType

__all__ = [
    "L1Decay",
    "L1DecayRegularizer",
    "L2Decay",
    "L2DecayRegularizer",
    "WeightDecayRegularizer",
    "append_regularization_ops",
]


class WeightDecayRegularizer(ABC):
    """The base of all regularizers."""

    def __init__(self, regularization_coeff: float = 0.0) -> None:
        self._regularization_coeff = float(regularization_coeff)

    @abstractmethod
    def __call__(self, param: Variable, grad: Variable, block: Block) -> Variable:
        """Appends the ops of the term to add to `grad`, and returns it."""

    def _scale(self, x: Variable, out: Variable) -> Variable:
        out.block.append_op("scale", {"X": x}, {"Out": out}, {"scale": self._regularization_coeff})
        return out


class L1DecayRegularizer(WeightDecayRegularizer):
    """Adds `regularization_coeff * sign(param)` to the gradient."""

    def __call__(self, param: Variable, grad: Variable, block: Block) -> Variable:
        decay = block.create_var()
        block.append_op("sign", {"X": param}, {"Out": decay})
        return self._scale(decay, out=decay)


class L2DecayRegularizer(WeightDecayRegularizer):
    """Adds `regularization_coeff * param` to the gradient."""

    def __call__(self, param: Variable, grad: Variable, block: Block) -> Variable:
        return self._scale(param, out=block.create_var())


def append_regularization_ops(
    parameters_and_grads: Pairs,
    regularization: WeightDecayRegularizer | None = None,
) -> list[Pair]:
    """Applies each parameter's own regularizer, or else `regularization`."""
    return [
        (param, _regularized(param, grad, getattr(param, "regularizer", None) or regularization))
        for param, grad in parameters_and_grads
    ]


def _regularized(
    param: Variable, grad: Variable, regularizer: WeightDecayRegularizer | None
) -> Variable:
    if regularizer is None or grad is None:
        return grad
    block = grad.block
    with block.program._optimized_guard([param, grad]):
        decay = regularizer(param, grad, block)
        # Every row decays, so a sparse gradient becomes a new, dense one.
        is_sparse = grad.type == VarType.SELECTED_ROWS
        total = block.create_var(name=f"{grad.name}@NEWGRAD@") if is_sparse else grad
        block.append_op("sum", {"X": [grad, decay]}, {"Out": total})
    return total


L1Decay = L1DecayRegularizer
L2Decay = L2DecayRegularizer
