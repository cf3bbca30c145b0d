"""Whole searches, over a table of each token's chance given the step and the token before."""

from itertools import pairwise

import numpy as np
import pytest
from flow_support import integer, passes_on_and_off  # noqa: F401

from paddle import fluid
from paddle.fluid import layers

END = 1
STEPS = 7


def column(values, dtype, lod):
    tensor = fluid.LoDTensor()
    tensor.set(np.array(values, dtype).reshape(-1, 1), fluid.CPUPlace())
    tensor.set_lod(lod)
    return tensor


def build_search(words, beam_size, accumulate=False, shortlist=False, dtype="float32"):
    table = fluid.data("table", [STEPS, words, words], dtype)
    step = integer(0)
    ids = layers.array_write(fluid.data("ids", [None, 1], "int64", lod_level=2), step)
    scores = layers.array_write(fluid.data("scores", [None, 1], dtype, lod_level=2), step)
    more = step < STEPS
    with layers.While(more).block():
        last_ids, last_scores = layers.array_read(ids, step), layers.array_read(scores, step)
        chances = layers.gather(table[step], last_ids)
        chances, columns = layers.topk(chances, beam_size) if shortlist else (chances, None)
        if accumulate:
            chances = layers.log(chances) + last_scores
        chances = layers.lod_reset(chances, last_ids)
        new_ids, new_scores = layers.beam_search(
            last_ids, last_scores, columns, chances, beam_size, END, is_accumulated=accumulate
        )
        layers.increment(step)
        layers.array_write(new_ids, step, ids)
        layers.array_write(new_scores, step, scores)
        layers.logical_and(step < STEPS, layers.logical_not(layers.is_empty(new_ids)), out=more)
    return layers.beam_search_decode(ids, scores, beam_size, END)


def feed_for(table, starts):
    lod = [list(range(len(starts) + 1))] * 2
    return {
        "table": table,
        "ids": column(starts, "int64", lod),
        "scores": column([0] * len(starts), table.dtype, lod),
    }


def random_table(words, seed, dtype="float32"):
    table = np.random.default_rng(seed).random((STEPS, words, words))
    table[:, :, END] *= 2  # So that sentences end at different steps.
    return (table / table.sum(-1, keepdims=True)).astype(dtype)


def nested(tensor):
    sentences, hypotheses = tensor.lod()
    lists = [np.array(tensor)[a:b].tolist() for a, b in pairwise(hypotheses)]
    return [lists[a:b] for a, b in pairwise(sentences)]


def plain_search(table, start, beam_size):
    """One sentence's hypotheses, each a list of (id, running score)."""
    beam = [[(start, 0.0)]]
    for chances in table:
        grown = [path for path in beam if path[-1][0] == END]
        for path in beam:
            last, score = path[-1]
            if last != END:
                grown += [[*path, (i, score + np.log(p))] for i, p in enumerate(chances[last])]
        beam = sorted(grown, key=lambda path: -path[-1][1])[:beam_size]
    return beam


def check_search(results, table, starts, beam_size):
    expected = [plain_search(table, start, beam_size) for start in starts]
    ids, scores = results
    assert nested(ids) == [[[i for i, _ in path] for path in beam] for beam in expected]
    assert scores.lod() == ids.lod()
    flat = [score for beam in expected for path in beam for _, score in path]
    np.testing.assert_allclose(np.array(scores), flat, rtol=1e-5)


@pytest.mark.parametrize("shortlist", [False, True])
@pytest.mark.parametrize("accumulate", [False, True])
@pytest.mark.parametrize("beam_size", [1, 3])
def test_a_search_equals_a_plain_one(exe, beam_size, accumulate, shortlist):
    outputs = build_search(6, beam_size, accumulate, shortlist)
    for seed, starts in enumerate([[0, 2, 3, 4, 5], [3], [2, END, 0], [], *[[0, 2, 3, 4]] * 6]):
        table = random_table(6, seed)
        results = exe.run(feed=feed_for(table, starts), fetch_list=outputs, return_numpy=False)
        check_search(results, table, starts, beam_size)


def test_a_beam_wider_than_the_choices_gives_them_all(exe):
    outputs = build_search(2, 50, dtype="float64")
    table = random_table(2, 0, "float64")
    results = exe.run(feed=feed_for(table, [0]), fetch_list=outputs, return_numpy=False)
    assert len(nested(results[0])[0]) == STEPS + 1
    check_search(results, table, [0], 50)


def test_a_search_survives_saving(exe, tmp_path):
    outputs = build_search(6, 2)
    fluid.io.save_inference_model(str(tmp_path), ["table", "ids", "scores"], outputs, exe)
    program, _, fetches = fluid.io.load_inference_model(str(tmp_path), exe)
    table = random_table(6, 0)
    results = exe.run(program, feed_for(table, [0, 2]), fetches, return_numpy=False)
    check_search(results, table, [0, 2], 2)


def decode(exe, ids, scores):
    """Decodes fed steps, which are (values, LoD) by position."""
    feed, arrays = {}, []
    for dtype, steps in ("int64", ids), ("float32", scores):
        arrays.append(layers.create_array(dtype))
        for position, (values, lod) in steps.items():
            var = fluid.data(f"{dtype}_{position}", [None, 1], dtype, len(lod))
            layers.array_write(var, integer(position), arrays[-1])
            feed[var.name] = column(values, dtype, lod)
    outputs = layers.beam_search_decode(*arrays, 2, END)
    return exe.run(feed=feed, fetch_list=outputs, return_numpy=False)


ONE = ([0], [[0, 1], [0, 1]])
TWO = ([2, 3], [[0, 1], [0, 2]])


@pytest.mark.parametrize(
    ("ids", "scores", "message"),
    [
        ({}, {}, "Nothing is ever written to Ids"),
        ({0: ONE, 1: TWO}, {0: ONE}, "2 steps of ids, but 1 of scores"),
        ({0: ONE, 1: TWO}, {0: ONE, 1: ONE}, "Step 1 has 2 ids, but 1 scores"),
        ({0: ONE, 2: TWO}, None, "Step 1 has no ids"),
        ({0: ([0], []), 1: TWO}, None, "must have 2 levels of LoD, but some have 0"),
        ({0: TWO, 1: TWO}, None, "continues 1 hypotheses of sentence 0, but .* kept 2"),
        ({0: ONE, 1: ([2], [[0, 1, 1], [0, 1]])}, None, "has 2 sentences, but .* has 1"),
    ],
)
def test_steps_that_do_not_fit_together(exe, ids, scores, message):
    with pytest.raises(ValueError, match=message):
        decode(exe, ids, ids if scores is None else scores)


def test_decoding_needs_arrays():
    ids = fluid.data("ids", [None, 1], "int64", lod_level=2)
    with pytest.raises(TypeError, match="Ids must be a tensor array"):
        layers.beam_search_decode(ids, ids, 2, END)


def test_lod_layers(exe):
    x = fluid.data("x", [None, 1])
    undeclared = fluid.data("y", [None, 1])
    outputs = [
        layers.lod_append(layers.lod_reset(x, target_lod=[0, 1, 3]), [0, 1, 2, 3]),
        layers.lod_reset(x, undeclared),
    ]
    feed = {"x": np.zeros((3, 1), "float32"), "y": column([0] * 3, "float32", [[0, 1], [0, 3]])}
    results = exe.run(feed=feed, fetch_list=outputs, return_numpy=False)
    assert [r.lod() for r in results] == [[[0, 1, 3], [0, 1, 2, 3]], [[0, 1], [0, 3]]]
    with pytest.raises(ValueError, match="needs y or target_lod"):
        layers.lod_reset(x)
