"""Measures of how good a model is."""

from paddle.fluid.framework import Variable
from paddle.fluid.layer_helper import LayerHelper
from paddle.fluid.layers.sorting import topk

__all__ = ["accuracy"]


def accuracy(
    input: Variable,
    label: Variable,
    k: int = 1,
    correct: Variable | None = None,
    total: Variable | None = None,
) -> Variable:
    """The share of samples whose label is among their `k` highest scores.

    The counts of hits and of samples go into `correct` and `total`, if those are given.
    """
    helper = LayerHelper("accuracy")
    scores, classes = topk(input, k)
    outputs = {
        slot: helper.create_variable_for_type_inference() if given is None else given
        for slot, given in {"Accuracy": None, "Correct": correct, "Total": total}.items()
    }
    helper.append_op("accuracy", {"Out": scores, "Indices": classes, "Label": label}, outputs)
    return outputs["Accuracy"]
