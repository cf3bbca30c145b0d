"""Making tensors whose rows form sequences."""

from collections.abc import Iterable, Sequence
from itertools import chain
from typing import Any

import numpy as np
import numpy.typing as npt

from paddle.fluid import core

__all__ = ["create_lod_tensor", "create_random_int_lodtensor"]


def create_lod_tensor(
    data: npt.NDArray[Any] | core.LoDTensor | list[Any],
    recursive_seq_lens: Iterable[Iterable[int]],
    place: object,
) -> core.LoDTensor:
    """A copy of `data`, with the given lengths of sequences for each level, outermost first.

    A list holds the innermost sequences. They are joined, and gain a last axis of size 1.
    """
    lengths = [[int(length) for length in level] for level in recursive_seq_lens]
    if isinstance(data, list):
        if (actual := [len(sequence) for sequence in data]) not in lengths[-1:]:
            raise core.InvalidArgumentError(
                f"The sequences have the lengths {actual}, but recursive_seq_lens is {lengths}."
            )
        data = np.array(list(chain.from_iterable(data)))[..., np.newaxis]
    tensor = core.LoDTensor()
    tensor.set(np.asarray(data))
    tensor.set_recursive_sequence_lengths(lengths)
    if not tensor.has_valid_recursive_sequence_lengths():
        raise core.InvalidArgumentError(
            f"recursive_seq_lens {lengths} does not fit data of shape {tensor.shape()}. Each "
            "level must add up to the next one's count, and the last to the count of rows."
        )
    return tensor


def create_random_int_lodtensor(
    recursive_seq_lens: Sequence[Sequence[int]],
    base_shape: Sequence[int],
    place: object,
    low: int,
    high: int,
) -> core.LoDTensor:
    """Sequences of int64 rows of `base_shape`, drawn from `low` to `high` inclusive."""
    shape = (sum(recursive_seq_lens[-1]), *base_shape)
    data = np.random.randint(low, high + 1, shape, dtype=np.int64)
    return create_lod_tensor(data, recursive_seq_lens, place)
