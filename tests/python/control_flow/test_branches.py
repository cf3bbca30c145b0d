"""Values and gradients of cond, case, switch_case and Switch."""

from functools import partial

import numpy as np
import pytest
from flow_support import (
    check,
    count,
    flag,
    integer,
    passes_on_and_off,  # noqa: F401
    randoms,
    source,
    started,
)
from looking_inside import value_of

from paddle import fluid
from paddle.fluid import layers


def both_ways(**feed):
    return [feed | {"flag": [taken]} for taken in (True, False, True)]


def constant(value):
    return lambda: integer(value)


def results_for(out, numbers):
    exe = fluid.Executor()
    return [int(exe.run(feed={"n": [n]}, fetch_list=[out])[0]) for n in numbers]


def test_a_source_of_the_untaken_branch_gets_a_gradient_of_zero():
    x, y, z = (source(name, [None, 2]) for name in "xyz")
    out = layers.cond(flag(), lambda: x * y, lambda: layers.exp(x) + z)
    feeds = [
        feed
        for rows in (2, 1, 3)
        for feed in both_ways(**{name: randoms(rows, 2, seed=ord(name)) for name in "xyz"})
    ]
    check(out, lambda x, y, z, flag: x * y if flag[0] else np.exp(x) + z, *feeds)


def test_branches_of_different_shapes():
    x = source("x", [2, 3])
    out = layers.cond(flag(), lambda: layers.concat([x, x * x]), lambda: x[:1])
    assert out.shape == (-1, 3)

    def reference(x, flag):
        return np.concatenate([x, x * x]) if flag[0] else x[:1]

    check(out, reference, *both_ways(x=randoms(2, 3)))


def test_an_untaken_branch_may_be_invalid_for_the_fed_shape():
    x, w = source("x", [None, None]), source("w", [3, 2])
    fits = layers.shape(x)[1] == 3
    out = layers.cond(fits, lambda: layers.matmul(x, w), lambda: layers.reshape(x, [-1, 4]))

    def reference(x, w):
        return x @ w if x.shape[1] == 3 else x.reshape(-1, 4)

    shapes = [(2, 2), (1, 3), (4, 5), (2, 3)]
    check(out, reference, *({"x": randoms(*shape), "w": randoms(3, 2)} for shape in shapes))
    with pytest.raises(ValueError, match="reshape"):
        fluid.Executor().run(feed={"x": randoms(1, 5), "w": randoms(3, 2)}, fetch_list=[out])


def test_an_untaken_branch_spreads_no_nan():
    x = source("x", [1])
    out = layers.cond(x > 0, lambda: layers.sqrt(x), lambda: x * x)
    feeds = ({"x": np.array([value])} for value in (-2.0, 2.0))
    check(out, lambda x: np.sqrt(x) if x > 0 else x * x, *feeds)


def test_an_untaken_branch_checks_no_data(exe):
    x, n = layers.assign(np.int64([5, 6])), count()
    out = layers.cond(n < 2, lambda: layers.gather(x, n), constant(-1))
    assert results_for(out, [1, 2, 0]) == [6, -1, 5]


def test_nested_branches():
    x = source("x", [1])
    out = layers.cond(
        x > 0,
        lambda: layers.cond(x > 1, lambda: layers.log(x), lambda: x * x),
        lambda: layers.cond(x < -1, lambda: x, lambda: layers.ones([1], "float64")),
    )

    def reference(x):
        return (np.log(x) if x > 1 else x * x) if x > 0 else (x if x < -1 else np.ones(1))

    check(out, reference, *({"x": np.array([value])} for value in (2.0, 0.5, -0.5, -2.0)))


def test_an_untaken_branch_leaves_a_variable_as_it_was():
    x = source("x", [3])
    out = x * 2
    assert layers.cond(flag(), lambda: layers.assign(out * x, out) and None) is None
    check(out, lambda x, flag: 2 * x * x if flag[0] else 2 * x, *both_ways(x=randoms(3)))


def test_branches_return_nests(exe):
    out = layers.cond(
        flag(),
        lambda: (integer(1), {"b": layers.ones([2], "bool"), "a": None}),
        lambda: (integer(2), {"a": None, "b": layers.zeros([1], "bool")}),
    )
    assert isinstance(out, tuple) and out[1]["a"] is None
    for taken, expected in [(True, [[1], [True, True]]), (False, [[2], [False]])]:
        results = exe.run(feed={"flag": [taken]}, fetch_list=[out[0], out[1]["b"]])
        assert [result.tolist() for result in results] == expected


def test_a_branch_that_clears_its_predicate_is_still_the_only_one_taken():
    pred = count() > 0

    def clear():
        layers.logical_not(pred, out=pred)
        return integer(1)

    assert results_for(layers.cond(pred, clear, constant(2)), [1, 0]) == [1, 2]


def test_a_result_keeps_its_lod(exe):
    x, y = (fluid.data(name, [None, 1], lod_level=1) for name in "xy")
    out = layers.cond(flag(), lambda: x * 2, lambda: y)
    assert out.lod_level == 1
    lengths = {"x": [[2, 1]], "y": [[1, 1, 2]]}
    feed = {
        name: fluid.create_lod_tensor(np.ones((np.sum(lod), 1), "float32"), lod, fluid.CPUPlace())
        for name, lod in lengths.items()
    }
    for taken, name in [(True, "x"), (False, "y")]:
        [result] = exe.run(feed=feed | {"flag": [taken]}, fetch_list=[out], return_numpy=False)
        assert result.recursive_sequence_lengths() == lengths[name]


@pytest.mark.parametrize(("default", "otherwise"), [(constant(30), 30), (None, 20)])
def test_case_takes_the_first_true_predicate(default, otherwise):
    n = count()
    out = layers.case([(n < 1, constant(10)), (n < 2, constant(20))], default)
    assert results_for(out, [0, 1, 2]) == [10, 20, otherwise]


@pytest.mark.parametrize(
    ("branches", "default", "expected"),
    [
        ([constant(10), constant(11)], None, [11, 10, 11, 11, 11]),
        ({3: constant(13), 0: constant(10)}, None, [13, 10, 13, 13, 13]),
        ([(2, constant(12)), (-1, constant(9))], constant(0), [9, 0, 0, 12, 0]),
    ],
)
def test_switch_case(branches, default, expected):
    out = layers.switch_case(fluid.data("n", [1], "int32"), branches, default)
    assert results_for(out, range(-1, 4)) == expected


def test_many_cases_do_not_nest():
    out = layers.switch_case(count(), [constant(n * n) for n in range(40)])
    assert {block.parent_idx for block in fluid.default_main_program().blocks} == {-1, 0}
    assert results_for(out, [0, 17, 39, 40]) == [0, 289, 1521, 1521]


@pytest.mark.parametrize(("default", "order"), [(None, [1, 0, 2]), (3, [1, 0, 2, 3])])
def test_switch_case_builds_in_fluids_order_so_that_parameters_get_its_names(default, order):
    built = []
    branches = {key: partial(built.append, key) for key in (2, 0, 1)}
    layers.switch_case(count(), branches, default and partial(built.append, default))
    assert built == order


def test_gradients_through_switch_case():
    x = source("x", [2])
    out = layers.switch_case(count(), [lambda: x * x, lambda: layers.exp(x), lambda: -x])
    feeds = ({"x": randoms(2), "n": [n]} for n in range(3))
    check(out, lambda x, n: [x * x, np.exp(x), -x][n[0]], *feeds)


def test_a_switch_without_a_default_may_run_nothing():
    n, out = count(), integer(-1)
    with layers.Switch() as switch:
        for bound in (1, 2):
            with switch.case(n < bound):
                layers.assign(integer(bound), out)
    assert results_for(out, [0, 1, 2]) == [1, 2, -1]


def test_a_switch_defines_a_variable():
    x, n, out = source("x", [2]), count(), layers.create_tensor("float64")
    with layers.Switch() as switch:
        with switch.case(n < 1):
            layers.assign(x * x, out)
        with switch.default():
            layers.assign(layers.concat([x, -x]), out)
    assert out.shape == (-1,)
    feeds = ({"x": randoms(2), "n": [n]} for n in range(2))
    check(out, lambda x, n: x * x if n[0] < 1 else np.concatenate([x, -x]), *feeds)


def test_a_switch_as_a_learning_rate_schedule():
    weight = layers.create_parameter(
        [1], "float32", "weight", default_initializer=fluid.initializer.Constant(0)
    )
    loss = layers.mean(-weight)
    with fluid.default_main_program()._lr_schedule_guard():
        rate = layers.create_global_var([1], 0, "float32", persistable=True, name="rate")
        step = layers.autoincreased_step_counter()
        with layers.Switch() as switch:
            with switch.case(step < 3):
                layers.assign(layers.cast(step, "float32") * 0.5, rate)
            with switch.case(step < 5):
                layers.fill_constant([1], "float32", 4, out=rate)
            with switch.default():
                layers.assign(rate * 0.5, rate)
    evaluations = [fluid.default_main_program().clone(for_test=True)]
    fluid.optimizer.SGD(rate).minimize(loss)
    evaluations.append(fluid.default_main_program().clone(for_test=True))

    exe, rates = started(), [0.5, 1, 4, 4, 2, 1]
    for expected in rates:
        exe.run()
        for program in evaluations:
            exe.run(program, fetch_list=[loss])
        assert value_of("rate") == expected
    assert value_of("weight") == sum(rates)
