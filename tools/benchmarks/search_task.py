"""What the beam-search benchmark decodes: the transformer workload's sizes, with random weights."""

from collections.abc import Callable

import numpy as np
import numpy.typing as npt

from workloads import Transformer, initial_weight

Search = Callable[[], list[list[list[int]]]]
"""Decodes every source, and gives the ids of its hypotheses, the most probable first."""

MODEL = Transformer()
BEAM_SIZE = 4
STEPS = 32
START, END, PADDING = 0, 1, 0


def sources() -> list[list[int]]:
    """32 sentences of 17 to 32 tokens."""
    random = np.random.default_rng(0)
    return [[*random.integers(3, MODEL.words, 16 + i // 2).tolist(), END] for i in range(32)]


def weights() -> dict[str, npt.NDArray[np.float32]]:
    """By their names in examples/transformer. A matrix is [inputs, outputs]."""
    width, found = MODEL.width, {}

    def linear(name: str, inputs: int = width, outputs: int = width) -> None:
        found[f"{name}.weight"] = initial_weight(name, outputs, inputs).T.copy()
        found[f"{name}.bias"] = initial_weight(f"{name}.bias", 1, outputs)[0]

    def norm(name: str) -> None:
        found[f"{name}.norm.scale"] = 1 + initial_weight(f"{name}.scale", 1, width)[0]
        found[f"{name}.norm.shift"] = initial_weight(f"{name}.shift", 1, width)[0]

    for stack, attentions in ("encoder", ["self"]), ("decoder", ["self", "source"]):
        norm(stack)
        for layer in (f"{stack}{i}" for i in range(MODEL.layers)):
            for attention in attentions:
                norm(f"{layer}.{attention}")
                for part in "query", "key", "value", "output":
                    linear(f"{layer}.{attention}.{part}")
            norm(f"{layer}.dense")
            linear(f"{layer}.dense.inner", outputs=4 * width)
            linear(f"{layer}.dense.output", inputs=4 * width)
    for side in "source", "target":
        found[f"{side}.embedding"] = initial_weight(side, MODEL.words, width)
    # Mixed signs stop the tied output from repeating its input. The size makes a few words stand
    # out at each step, as they do after training.
    found["decoder.norm.scale"] = 4 * np.sign(initial_weight("signs", width))
    return found
