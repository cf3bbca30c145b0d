"""Cached beam search, as one program.

The decoder gives each sentence `beam_size` slots, and treats them as it does the positions of a
sentence in training. So they share one copy of the source's keys and values. Each step appends its
slots to the caches, which are never reordered: a hypothesis has a row of attention bias instead,
which hides every cached slot but those of its ancestors.
"""

from functools import partial
from itertools import pairwise

import numpy as np

from batches import Ids, pad
from model import HIDDEN, Memory, Transformer, positions_of
from paddle import fluid
from paddle.fluid import Variable, layers
from vocabulary import END, START

Hypothesis = tuple[Ids, float]
"""The ids after the start mark, and the logarithm of their probability."""


class BeamSearch:
    """Searches with the weights of the global scope, which `startup` can make up."""

    def __init__(self, model: Transformer, beam_size: int, place: fluid.CPUPlace) -> None:
        program, self.startup = fluid.Program(), fluid.Program()
        with fluid.program_guard(program, self.startup), fluid.unique_name.guard():
            self._results = build_search(model, beam_size)
        self.program = program.clone(for_test=True)
        self._place = place
        self._executor = fluid.Executor(place)

    def __call__(self, sources: list[Ids], max_length: int) -> list[list[Hypothesis]]:
        """The hypotheses of each source, the most probable first."""
        ones = [1] * len(sources)
        starts = np.full((len(sources), 1), START, np.int64)
        feed = {
            "source": pad(sources),
            "starts": fluid.create_lod_tensor(starts, [ones, ones], self._place),
            "steps": np.arange(max_length),
        }
        found = self._executor.run(self.program, feed, self._results, return_numpy=False)
        sentences, hypotheses = found[0].lod()
        ids, scores = (np.array(tensor).tolist() for tensor in found)
        scored = [(ids[start + 1 : end], scores[end - 1]) for start, end in pairwise(hypotheses)]
        return [scored[start:end] for start, end in pairwise(sentences)]


def extend(cache: Memory, rows: Variable, filled: Variable, new: Memory) -> Memory:
    """Writes `new` to some rows of the flattened cache, in place, and gives its filled slots."""
    for held, added in zip(cache, new):
        table, updates = (layers.reshape(x, [-1, added.shape[-1]]) for x in (held, added))
        layers.assign(
            layers.reshape(layers.scatter(table, rows, updates), layers.shape(held)), held
        )
    return Memory(*(layers.slice(held, [2], [0], [filled]) for held in cache))


def build_search(model: Transformer, beam_size: int) -> tuple[Variable, ...]:
    source = fluid.data("source", [None, None], "int64")
    starts = fluid.data("starts", [None, 1], "int64", lod_level=2)
    # Fed as a shape, which is known before a run starts, and so are those of the caches.
    max_length = layers.cast(layers.shape(fluid.data("steps", [None], "int64")), "int64")

    def zeros(*shape: int, dtype: str = "float32") -> Variable:
        return layers.fill_constant_batch_size_like(source, [-1, *shape], dtype, 0)

    encoding = model.encode(source)
    capacity = max_length * beam_size
    count, head_width = layers.shape(source)[0], model.width // model.heads
    empty = layers.fill_constant([count, model.heads, capacity, head_width], "float32", 0)
    caches = [Memory(layers.assign(empty), layers.assign(empty)) for _ in range(model.depth)]
    lanes = positions_of(layers.reshape(zeros(model.heads), [-1]), axis=0)
    first_rows = layers.unsqueeze(lanes * capacity, [1]) + layers.assign(np.arange(beam_size))
    own_slot_bias = layers.assign(HIDDEN * (1 - np.eye(beam_size, dtype="float32")))
    vacant = layers.reshape(zeros(beam_size, dtype="int64"), [-1])

    # A row for each hypothesis. A sentence has one at first, then a full beam, then none.
    sentences = positions_of(source, axis=0)
    ancestry = zeros(0)

    step = layers.zeros([1], "int64")
    ids = layers.array_write(starts, step)
    scores = layers.array_write(layers.lod_reset(zeros(1), starts), step)
    more = step < max_length
    with layers.While(more).block():
        last_ids, last_scores = layers.array_read(ids, step), layers.array_read(scores, step)
        rows = positions_of(sentences, axis=0)
        slots = sentences * beam_size + rows % beam_size
        bias = layers.concat([ancestry, layers.gather(own_slot_bias, rows % beam_size)], axis=1)

        # A slot that no hypothesis takes repeats row 0.
        slot_rows = layers.scatter(vacant, slots, rows)
        target = layers.reshape(layers.gather(last_ids, slot_rows), [-1, beam_size])
        slot_bias = layers.reshape(
            layers.gather(bias, slot_rows), [-1, 1, beam_size, layers.shape(bias)[1]]
        )
        new_rows = layers.reshape(first_rows, [-1]) + step * beam_size
        extensions = [partial(extend, cache, new_rows, layers.shape(bias)[1]) for cache in caches]
        states = layers.gather(model.decode(target, step, slot_bias, encoding, extensions), slots)

        chances, words = layers.topk(layers.softmax(model.logits(states)), beam_size)
        new_ids, new_scores, parents = layers.beam_search(
            last_ids,
            last_scores,
            words,
            layers.lod_reset(chances, last_ids),
            beam_size,
            END,
            is_accumulated=False,
            return_parent_idx=True,
        )
        layers.assign(layers.gather(sentences, parents), sentences)
        layers.assign(layers.gather(bias, parents), ancestry)

        layers.increment(step)
        layers.array_write(new_ids, step, ids)
        layers.array_write(new_scores, step, scores)
        layers.logical_and(step < max_length, layers.logical_not(layers.is_empty(new_ids)), more)
    return layers.beam_search_decode(ids, scores, beam_size, END)
