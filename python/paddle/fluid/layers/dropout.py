"""Dropout."""

from paddle.fluid.framework import Variable
from paddle.fluid.layer_helper import apply_op

__all__ = ["dropout"]


def dropout(
    x: Variable,
    dropout_prob: float,
    is_test: bool = False,
    seed: int | None = None,
    name: str | None = None,
    dropout_implementation: str = "downgrade_in_infer",
) -> Variable:
    """In training, zeroes each element with chance p = `dropout_prob`.

    "downgrade_in_infer" multiplies by 1 - p in test mode; "upscale_in_train" divides by it in
    training. A `seed` gives the same mask on every run. To make training repeatable, set the
    program's `random_seed` instead.
    """
    attrs = {
        "dropout_prob": dropout_prob,
        "is_test": is_test,
        "fix_seed": seed is not None,
        "seed": seed,
        "dropout_implementation": dropout_implementation,
    }
    out, mask = apply_op("dropout", {"X": x}, attrs, outputs=("Out", "Mask"), name=name)
    mask.stop_gradient = True
    return out
