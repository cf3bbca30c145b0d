"""Layers with parameters, state or randomness inside loops and branches."""

import numpy as np
import pytest
from flow_support import (
    count,
    flag,
    integer,
    passes_on_and_off,  # noqa: F401
    randoms,
    repeat,
    source,
    started,
    state,
)
from looking_inside import value_of

from paddle import fluid
from paddle.fluid import layers

STEPS, WORDS, WIDTH = 4, 7, 5


def named(name, *shape):
    values = randoms(*shape).astype("float32")
    return fluid.ParamAttr(name, fluid.initializer.NumpyArrayInitializer(values))


def cell(words, t, h, is_sparse):
    """The next state, and the loss of predicting word t + 1."""
    table = named("table", WORDS, WIDTH)
    embedded = layers.embedding(words[t], [WORDS, WIDTH], is_sparse, param_attr=table)
    joined = layers.concat([embedded, h], 1)
    h = layers.fc(joined, WIDTH, 1, named("w", 2 * WIDTH, WIDTH), named("b", WIDTH), "tanh")
    guess = layers.fc(h, WORDS, 1, named("head", WIDTH, WORDS), False, "softmax")
    return h, layers.mean(layers.cross_entropy(guess, words[t + 1]))


def unrolled(words, h, is_sparse):
    losses = []
    for t in range(STEPS):
        h, loss = cell(words, t, h, is_sparse)
        losses.append(loss)
    return layers.sums(losses)


def through_arrays(words, h, is_sparse):
    states = layers.array_write(h, integer(0))
    totals = layers.array_write(layers.zeros([1], "float32"), integer(0))
    with repeat(STEPS) as t:
        h, loss = cell(words, t, layers.array_read(states, t), is_sparse)
        layers.array_write(h, t + 1, states)
        layers.array_write(layers.array_read(totals, t) + loss, t + 1, totals)
    return layers.array_read(totals, integer(STEPS))


def train_language_model(recurrence, is_sparse):
    """The losses of a few steps, and the weights after them."""
    with fluid.program_guard(fluid.Program(), fluid.Program()), fluid.scope_guard(fluid.Scope()):
        words = fluid.data("words", [STEPS + 1, None, 1], "int64")
        h = layers.fill_constant_batch_size_like(words, [-1, WIDTH], "float32", 0, 1)
        loss = recurrence(words, h, is_sparse)
        _, pairs = fluid.optimizer.Momentum(0.05, 0.9).minimize(loss)
        assert all(param.block.idx == 0 for param, _ in pairs)
        exe, rng = started(), np.random.default_rng(0)
        batches = [rng.integers(0, WORDS, (STEPS + 1, size, 1)) for size in (3, 3, 1, 6, 2)]
        losses = [exe.run(feed={"words": batch}, fetch_list=[loss])[0] for batch in batches]
        return {"losses": losses} | {param.name: value_of(param.name) for param, _ in pairs}


@pytest.mark.parametrize("is_sparse", [False, True])
def test_an_rnn_trains_like_its_unrolled_form(is_sparse):
    looped = train_language_model(through_arrays, is_sparse)
    expected = train_language_model(unrolled, is_sparse)
    assert looped.keys() == {"losses", "table", "w", "b", "head"}
    for name in expected:
        np.testing.assert_allclose(looped[name], expected[name], 1e-5, 1e-6, err_msg=name)


BODIES = {
    "conv2d": lambda h: layers.conv2d(
        h, 4, 3, 1, 1, param_attr=named("w", 4, 4, 3, 3), bias_attr="b"
    ),
    "batch_norm": lambda h: layers.batch_norm(h, "tanh", param_attr="scale", bias_attr="b"),
    "layer_norm": lambda h: layers.layer_norm(h + layers.sin(h), param_attr="scale", bias_attr="b"),
    "pool2d": lambda h: layers.pool2d(h, 2, "max", 2, ceil_mode=True),
    "attention": lambda h: layers.matmul(layers.softmax(layers.matmul(h, h, transpose_y=True)), h),
    "transpose": lambda h: layers.transpose(h, [0, 2, 3, 1]) * 2,
}


@pytest.mark.parametrize("name", BODIES)
def test_a_layer_in_a_loop_matches_its_unrolled_form(name):
    x = fluid.data("x", [None, 4, 5, 5])
    x.stop_gradient = False
    looped, plain = x * 1, BODIES[name](BODIES[name](x))
    with repeat(2):
        layers.assign(BODIES[name](looped), looped)
    sources = [x, *(p for p in fluid.default_main_program().all_parameters() if p.trainable)]
    fetches = [[h, *fluid.gradients(layers.sin(h), sources)] for h in (looped, plain)]
    exe = started()
    for size in (2, 3):
        feed = {"x": randoms(size, 4, 5, 5).astype("float32")}
        for actual, expected in zip(*(exe.run(feed=feed, fetch_list=f) for f in fetches)):
            np.testing.assert_allclose(actual, expected, 1e-4, 1e-5 * np.abs(expected).max())


@pytest.mark.parametrize("is_sparse", [False, True])
def test_only_the_taken_branch_learns(is_sparse):
    ids = fluid.data("ids", [None, 1], "int64")

    def look_up(name):
        return lambda: layers.embedding(ids, [3, 2], is_sparse, param_attr=named(name, 3, 2))

    loss = layers.reduce_sum(layers.cond(flag(), look_up("left"), look_up("right")))
    fluid.optimizer.SGD(1.0).minimize(loss)
    exe = started()
    for taken, name in [(True, "left"), (False, "right")]:
        expected = state()
        expected[name] -= np.float32([[1], [0], [2]])
        exe.run(feed={"ids": [[2], [0], [2]], "flag": [taken]})
        for key, value in state().items():
            np.testing.assert_allclose(value, expected[key], 1e-6, 1e-6)


def test_dropout_draws_a_mask_for_each_iteration_and_its_gradient_reuses_it(exe):
    x = source("x", [2000])
    total = x * 0
    with repeat(2) as i, repeat(2) as j:
        bit = 2 ** layers.cast(i * 2 + j, "float64")
        layers.assign(total + layers.dropout(x, 0.5) * bit, total)
    [gradient] = fluid.gradients(total, x)
    runs = [exe.run(feed={"x": np.ones(2000)}, fetch_list=[total, gradient]) for _ in range(2)]
    for bits, slope in runs:
        np.testing.assert_array_equal(slope, bits)
        assert np.bincount(bits.astype(int), minlength=16).min() > 60  # 125 of each are expected.
    assert (runs[0][0] != runs[1][0]).any()


def test_a_seed_repeats_the_draws_of_a_loop():
    fluid.default_main_program().random_seed = 3
    draws = layers.uniform_random([1])
    with repeat(3):
        layers.assign(layers.concat([draws, layers.uniform_random([1])]), draws)
    first, second = (fluid.Executor().run(fetch_list=[draws], scope=fluid.Scope())[0] for _ in "ab")
    assert first.tolist() == second.tolist() and len(set(first)) == 4


def normalised_twice():
    x = fluid.data("x", [None, 3])
    h = layers.assign(x)
    with repeat(2):
        normal = layers.batch_norm(h, moving_mean_name="mean", moving_variance_name="variance")
        layers.assign(layers.dropout(normal, 0.25), h)
    return h


@pytest.mark.parametrize("clone_first", [True, False])
def test_a_test_clone_switches_the_mode_inside_a_body(clone_first):
    h = normalised_twice()
    program = fluid.default_main_program()
    early = program.clone(for_test=True)
    fluid.optimizer.SGD(0.0).minimize(layers.mean(h))
    test = early if clone_first else program.clone(for_test=True)
    exe, x = started(), randoms(8, 3).astype("float32") + 2
    exe.run(feed={"x": x})
    before = state()
    assert (before["mean"] > 0.1).all()

    expected = x
    for _ in range(2):
        expected = (expected - before["mean"]) / np.sqrt(before["variance"] + 1e-5) * 0.75
    for _ in range(2):
        np.testing.assert_allclose(exe.run(test, {"x": x}, [h])[0], expected, 1e-5)
    np.testing.assert_equal(state(), before)


def test_batch_norm_updates_its_statistics_once_an_iteration():
    x = fluid.data("x", [None, 3])
    out = layers.assign(x)
    with repeat(count()):
        layers.assign(layers.batch_norm(x, moving_mean_name="mean"), out)
    fluid.optimizer.SGD(0.1).minimize(layers.mean(out * x))
    exe, fed = started(), randoms(8, 3).astype("float32")
    for n, updates in [(3, 3), (0, 3), (2, 5)]:
        exe.run(feed={"x": fed, "n": [n]})
        np.testing.assert_allclose(value_of("mean"), fed.mean(0) * (1 - 0.9**updates), 1e-5)


def test_a_loop_that_only_writes_a_persistable_still_runs():
    total = layers.create_global_var([1], 0, "int64", persistable=True, name="total")
    with repeat(4) as i:
        layers.assign(total + i, total)
    exe = started()
    exe.run()
    exe.run()
    assert value_of("total") == 12


def test_a_step_that_fails_inside_a_loop_changes_nothing():
    x, labels = fluid.data("x", [2, 3]), fluid.data("labels", [3, 2, 1], "int64")
    iterations = layers.create_global_var([1], 0, "int64", persistable=True)
    loss = layers.mean(x) * 0
    with repeat(3) as i:
        layers.increment(iterations)
        guess = layers.fc(layers.batch_norm(x), 4, act="softmax")
        layers.assign(loss + layers.mean(layers.cross_entropy(guess, labels[i])), loss)
    fluid.optimizer.Adam(layers.noam_decay(4, 10)).minimize(loss)
    exe = started()
    feed = {"x": randoms(2, 3).astype("float32"), "labels": np.ones((3, 2, 1), "int64")}
    exe.run(feed=feed)
    before = state()

    feed["labels"][2, 1] = 12
    with pytest.raises(ValueError, match=r"(?s)12.*cross_entropy.*test_training_in_blocks.py"):
        exe.run(feed=feed, fetch_list=[loss])
    np.testing.assert_equal(state(), before)

    feed["labels"][2, 1] = 0
    exe.run(feed=feed)
    assert value_of(iterations.name) == 6


def test_check_nan_inf_names_the_op_inside_a_loop(exe, set_flags):
    set_flags(FLAGS_check_nan_inf=True)
    h = layers.assign(np.float32([20]))
    with repeat(count()):
        layers.assign(layers.log(h), h)  # 3.0, 1.1, 0.09, -2.4, NaN
    assert exe.run(feed={"n": [4]}, fetch_list=[h])[0] < 0
    with pytest.raises(fluid.core.EnforceNotMet, match=r"(?s)nan.*log\(.*test_training_in_blocks"):
        exe.run(feed={"n": [5]}, fetch_list=[h])
