"""Only a completed training step changes parameters, moments, statistics and counters."""

import inspect
from types import SimpleNamespace

import numpy as np
import pytest

from paddle import fluid
from paddle.fluid import layers

BATCH = {"ids": np.int64([1, 4, 4, 7]), "label": np.int64([[0], [2], [1], [2]])}


@pytest.fixture
def net(exe):
    """A classifier with every kind of state, after two steps of training."""
    main = fluid.default_main_program()
    main.random_seed = fluid.default_startup_program().random_seed = 1
    ids, label = fluid.data("ids", [None], "int64"), fluid.data("label", [None, 1], "int64")
    rows = fluid.embedding(ids, [10, 8], is_sparse=True, param_attr="table")
    hidden = layers.dropout(layers.batch_norm(layers.fc(rows, 16)), 0.3)
    prediction = layers.fc(hidden, 3, act="softmax")
    loss = layers.mean(layers.cross_entropy(prediction, label))
    accuracy = layers.accuracy(prediction, label)
    layers.autoincreased_step_counter()
    rate = layers.linear_lr_warmup(layers.piecewise_decay([3], [0.1, 0.01]), 2, 0.01, 0.1)
    early = main.clone(for_test=True)
    fluid.optimizer.Adam(rate, lazy_mode=True).minimize(loss)
    exe.run(fluid.default_startup_program())
    for _ in range(2):
        exe.run(main, BATCH)
    tests = {
        "before minimize": early,
        "after minimize": main.clone(for_test=True),
        "inference": fluid.io.get_inference_program([loss, accuracy, rate]),
    }
    return SimpleNamespace(main=main, loss=loss, accuracy=accuracy, tests=tests)


def state():
    scope = fluid.global_scope()
    return {
        name: np.array(scope.find_var(name).get_tensor()).tobytes()
        for name in scope.local_var_names()
    }


def test_a_training_step_changes_the_state(exe, net):
    before = state()
    exe.run(net.main, BATCH)
    changed = {name for name, value in state().items() if value != before[name]}
    assert changed >= {"table", "table_moment1_0", "batch_norm_0.w_1", "@LR_DECAY_COUNTER@"}


@pytest.mark.parametrize("kind", ["before minimize", "after minimize", "inference"])
def test_evaluation_changes_nothing(exe, net, kind):
    before = state()
    first, second = (exe.run(net.tests[kind], BATCH, [net.loss, net.accuracy]) for _ in range(2))
    assert first == second
    assert state() == before


def test_clones_and_the_inference_program_give_one_loss(exe, net):
    losses = {float(exe.run(test, BATCH, [net.loss])[0]) for test in net.tests.values()}
    assert len(losses) == 1
    assert float(exe.run(net.main, BATCH, [net.loss])[0]) not in losses


def test_a_test_clone_drops_updates_that_have_no_loss(exe):
    weight = layers.create_parameter([2], "float32")
    cost = layers.square(weight)
    fluid.optimizer.SGD(0.1).apply_gradients([(weight, fluid.gradients(cost, weight)[0])])
    exe.run(fluid.default_startup_program())
    before = state()
    exe.run(fluid.default_main_program().clone(for_test=True), fetch_list=[cost])
    assert state() == before


def test_test_mode_reaches_inner_blocks():
    program, x = fluid.default_main_program(), fluid.data("x", [None, 3])
    program._create_block()
    layers.dropout(layers.batch_norm(x), 0.5)
    program._rollback()
    assert [op.attr("is_test") for op in program.clone(for_test=True).block(1).ops] == [True] * 2
    assert [op.attr("is_test") for op in program.block(1).ops] == [False] * 2


@pytest.mark.parametrize(
    ("bad", "message"),
    [
        ({"label": np.int64([[0], [2], [1], [1000]])}, r"1000 in row 3 is outside \[0, 3\)"),
        ({"ids": np.int64([1, 4, 10000, 7])}, r"(?s)(?=.*10000.*\[0, 10\))(?=.*table)"),
        ({"ids": np.int64([1, -1, 4, 7])}, r"-1 .*\[0, 10\)"),
        ({"label": np.int64([[0], [2]])}, "test_training_state.py"),
        ({"ids": np.int32([1, 4, 4, 7])}, "int32"),
    ],
)
def test_a_step_that_fails_changes_nothing(exe, net, bad, message):
    before = state()
    for fetch_list in ([net.loss], []):
        with pytest.raises(ValueError, match=message):
            exe.run(net.main, BATCH | bad, fetch_list)
            exe.close()  # Without a fetch, a GPU raises later.
        assert state() == before
    assert np.isfinite(exe.run(net.main, BATCH, [net.loss])[0])


def test_check_nan_inf_names_the_first_bad_op_and_changes_nothing(exe, set_flags):
    set_flags(FLAGS_check_nan_inf=True)
    x = fluid.data("x", [None, 2])
    bad, line = layers.log(x), inspect.currentframe().f_lineno
    loss = layers.mean(layers.fc(layers.tanh(bad), 1))
    fluid.optimizer.Adam().minimize(loss)
    exe.run(fluid.default_startup_program())
    exe.run(feed={"x": np.float32([[1, 2]])}, fetch_list=[loss])
    before = state()
    with pytest.raises(ValueError, match=rf"(?s)log\(.*test_training_state.py:{line}"):
        exe.run(feed={"x": np.float32([[1, -2]])}, fetch_list=[loss])
    assert state() == before


def test_scores_in_place_of_probabilities_get_a_hint(exe):
    loss = layers.cross_entropy(fluid.data("x", [None, 2]), fluid.data("label", [None, 1], "int64"))
    with pytest.raises(ValueError, match="probabilit"):
        exe.run(feed={"x": np.float32([[-1, 2]]), "label": np.int64([[0]])}, fetch_list=[loss])


def test_extreme_logits_give_exact_losses_and_finite_gradients(exe):
    logits = fluid.data("x", [None, 2])
    logits.stop_gradient = False
    loss = layers.softmax_with_cross_entropy(logits, fluid.data("label", [None, 1], "int64"))
    feed = {"x": np.float32([[-200, -200], [0, 100]]), "label": np.int64([[0], [0]])}
    losses, gradient = exe.run(feed=feed, fetch_list=[loss, *fluid.gradients(loss, logits)])
    np.testing.assert_allclose(losses, [[np.log(2)], [100]], rtol=1e-6)
    np.testing.assert_allclose(gradient, [[-0.5, 0.5], [-1, 1]], rtol=1e-6)
