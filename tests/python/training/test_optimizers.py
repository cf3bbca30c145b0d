"""What test_against_fluid.py cannot show: sparse steps against NumPy, sharing, and mistakes."""

import numpy as np
import pytest

from paddle import fluid
from paddle.fluid import clip, layers, optimizer

TABLE = np.random.default_rng(0).uniform(-1, 1, (6, 3))
PADDING = 5


def sgd(g, state, step, used):
    return 0.5 * g


def momentum(g, state, step, used):
    state[0] = 0.75 * state[0] + g
    return 0.5 * state[0]


def adam(g, state, step, used):
    moved = np.array([0.5 * state[0] + 0.5 * g, 0.75 * state[1] + 0.25 * g * g])
    state[:] = np.where(used, moved, state)
    return used * 0.5 * np.sqrt(1 - 0.75**step) / (1 - 0.5**step) * state[0] / (state[1] ** 0.5 + 1)


def adagrad(g, state, step, used):
    state[0] += g * g
    return 0.5 * g / (np.sqrt(state[0]) + 1)


def rmsprop(g, state, step, used):
    state[0] = 0.75 * state[0] + 0.25 * g * g
    state[1] = 0.5 * state[1] + 0.5 * g / np.sqrt(state[0] + 1)
    return state[1]


@pytest.mark.parametrize(
    ("make", "reference", "lazy"),
    [
        (lambda: optimizer.SGD(0.5), sgd, False),
        (lambda: optimizer.Momentum(0.5, 0.75), momentum, False),
        (lambda: optimizer.Adam(0.5, 0.5, 0.75, 1), adam, False),
        (lambda: optimizer.Adam(0.5, 0.5, 0.75, 1, lazy_mode=True), adam, True),
        (lambda: optimizer.Adagrad(0.5, 1), adagrad, False),
        (lambda: optimizer.RMSProp(0.5, 0.75, 1, 0.5), rmsprop, False),
    ],
)
def test_sparse_updates(exe, make, reference, lazy):
    attr = fluid.ParamAttr("table", fluid.initializer.NumpyArrayInitializer(TABLE))
    lookups = [
        fluid.embedding(
            fluid.data(name, [None], "int64"), [6, 3], True, False, PADDING, attr, "float64"
        )
        for name in "ab"
    ]
    _, pairs = make().minimize(layers.reduce_sum(layers.square(layers.concat(lookups))))
    assert pairs[0][1].type == fluid.core.VarDesc.VarType.SELECTED_ROWS
    exe.run(fluid.default_startup_program())

    table, state = TABLE.copy(), np.zeros((2, 6, 3))
    batches = [([0, 2, 0], [2, 3]), ([1], [PADDING]), ([PADDING], [PADDING]), ([3, 3], [0])]
    for step, (a, b) in enumerate(batches, 1):
        counts = np.bincount([i for i in a + b if i != PADDING], minlength=6)[:, None]
        table -= reference(2 * counts * table, state, step, counts > 0 if lazy else True)
        (actual,) = exe.run(feed={"a": np.int64(a), "b": np.int64(b)}, fetch_list=["table"])
        np.testing.assert_allclose(actual, table, rtol=1e-10)


def weight(name, dtype="float32"):
    zeros = fluid.ParamAttr(name, fluid.initializer.Constant(0))
    return layers.create_parameter([1], dtype, attr=zeros)


def test_one_optimizer_serves_programs_that_share_a_startup_program(exe):
    method, programs = optimizer.Momentum(1, 0.5), {}
    for name in "ab":
        with fluid.program_guard(programs.setdefault(name, fluid.Program())):
            loss = weight("a") + 2 * weight("b")
        method.minimize(loss, parameter_list=[name])
    exe.run(fluid.default_startup_program())
    assert exe.run(programs["a"], fetch_list=["a", "b"]) == [-1, 0]
    assert exe.run(programs["b"], fetch_list=["a", "b"]) == [-1, -2]
    assert exe.run(programs["a"], fetch_list=["a", "b"]) == [-2.5, -2]


def test_minimize_fills_the_startup_program_that_it_is_given(exe):
    main, startup = fluid.Program(), fluid.Program()
    with fluid.program_guard(main, startup):
        loss = weight("w") * 3
    optimizer.Momentum(1, 0.5).minimize(loss, startup)
    exe.run(startup)
    assert exe.run(main, fetch_list=["w"]) == [-3]
    assert fluid.default_startup_program().global_block().ops == []


def test_the_rate_may_be_fed(exe):
    method = optimizer.SGD(1.0)
    method.minimize(weight("w") * 3)
    exe.run(fluid.default_startup_program())
    feed = {method._global_learning_rate().name: np.float32([2])}
    assert exe.run(feed=feed, fetch_list=["w"]) == [-6]


def test_ops_may_follow_the_update(exe):
    param = weight("w")
    _, pairs = optimizer.SGD(1.0).minimize(param * 4)
    main = fluid.default_main_program()
    with main._optimized_guard(pairs[0]):
        layers.assign(param * 0.5, param)
    exe.run(fluid.default_startup_program())
    assert exe.run(fetch_list=["w"]) == [-2]
    assert exe.run(main.clone(for_test=True), fetch_list=["w"]) == [-2]


def test_a_schedule_drives_float64_parameters(exe):
    optimizer.SGD(layers.piecewise_decay([1], [2, 0.5])).minimize(weight("w", "float64") * 3)
    exe.run(fluid.default_startup_program())
    assert [exe.run(fetch_list=["w"])[0] for _ in range(2)] == [-6, -7.5]


def test_two_stored_schedules_stay_apart(exe):
    rates = [layers.piecewise_decay([1], values) for values in ([1, 2], [3, 4])]
    exe.run(fluid.default_startup_program())
    assert [exe.run(fetch_list=rates) for _ in range(2)] == [[1, 3], [2, 4]]


def test_a_staircase_falls_at_the_exact_step(exe):
    rate = layers.exponential_decay(1.0, 41, 0.5, staircase=True)
    exe.run(fluid.default_startup_program())
    assert [float(exe.run(fetch_list=[rate])[0]) for _ in range(42)] == [1] * 41 + [0.5]


@pytest.mark.parametrize("kind", [clip.GradientClipByNorm, clip.GradientClipByGlobalNorm])
def test_clipping_a_zero_gradient_gives_zero(exe, kind):
    optimizer.SGD(1.0, grad_clip=kind(1.0)).minimize(layers.square(weight("w")))
    exe.run(fluid.default_startup_program())
    assert exe.run(fetch_list=["w"]) == [0]


def test_only_the_listed_parameters_are_clipped(exe):
    loss = 3 * weight("a") + 4 * weight("b") + 12 * weight("c")
    clip.set_gradient_clip(clip.GradientClipByGlobalNorm(2.5), ["a", "b"])
    optimizer.SGD(1.0).minimize(loss)
    exe.run(fluid.default_startup_program())
    assert exe.run(fetch_list=["a", "b", "c"]) == [-1.5, -2, -12]


def test_having_nothing_to_train_warns():
    loss = weight("w") * 3
    loss.block.var("w").trainable = False
    with pytest.warns(UserWarning, match="No trainable parameter"):
        optimizer.SGD(1.0).minimize(loss)


def test_clipping_that_comes_too_late_warns():
    optimizer.SGD(1.0).minimize(weight("w") * 3)
    with pytest.warns(UserWarning, match="earlier minimize"):
        clip.set_gradient_clip(clip.GradientClipByValue(1))


@pytest.mark.parametrize(
    ("mistake", "kind", "message"),
    [
        (lambda: optimizer.SGD("0.1"), TypeError, "learning_rate must be a number"),
        (lambda: optimizer.SGD(0.1, regularization=1e-4), TypeError, "must be a regularizer"),
        (lambda: optimizer.SGD(0.1, grad_clip=5.0), TypeError, "must be a gradient clip"),
        (lambda: optimizer.SGD(0.1).minimize(0.5), TypeError, "loss must be a Variable"),
        (lambda: optimizer.Adam(beta2=1.0), ValueError, r"beta2 is 1\.0"),
        (lambda: clip.GradientClipByValue(-1, 1), ValueError, "min is 1"),
        (lambda: clip.GradientClipByGlobalNorm(0), ValueError, "clip_norm is 0"),
        (lambda: layers.piecewise_decay([1, 2], [1, 2]), ValueError, "need 3 values"),
        (lambda: layers.exponential_decay(0.1, 0, 0.5), ValueError, "above 0"),
    ],
)
def test_mistakes(mistake, kind, message):
    with pytest.raises(kind, match=message):
        mistake()
