"""Executor.run: its arguments, and how it refuses bad feeds and missing values."""

import warnings
from collections import OrderedDict

import numpy as np
import pytest

from paddle import fluid
from paddle.fluid import layers

X = np.float32([[1, -2, 3], [-4, 5, -6]])


def value(name):
    return np.array(fluid.global_scope().find_var(name).get_tensor())


def test_fetches_may_be_given_in_many_ways(exe):
    y = layers.abs(fluid.data("x", [None, 3]))
    for fetch_list in ([y], [y.name], (y,), y, y.name, [[y]]):
        (result,) = exe.run(feed=OrderedDict(x=X), fetch_list=fetch_list)
        assert np.array_equal(result, abs(X))
    assert exe.run(feed={"x": X}) == []
    (tensor,) = exe.run(feed={"x": X}, fetch_list=[y], return_numpy=False)
    assert isinstance(tensor, fluid.LoDTensor)


@pytest.mark.parametrize(
    ("arguments", "kind", "message"),
    [
        ({"fetch_list": [3]}, TypeError, "Variable or its name, but got int"),
        ({"fetch_list": [None]}, TypeError, "NoneType"),
        ({"fetch_list": ["absent"]}, ValueError, "absent"),
        ({"program": "main"}, TypeError, "must be a Program"),
        ({"feed": [X]}, TypeError, "feed must map names"),
        ({"feed": {}}, fluid.core.EnforceNotMet, "pixels"),
    ],
)
def test_bad_arguments(exe, arguments, kind, message):
    y = layers.abs(fluid.data("pixels", [None, 3]))
    with pytest.raises(kind, match=message):
        exe.run(**{"feed": {"pixels": X}, "fetch_list": [y]} | arguments)


def test_scopes_keep_values_apart(exe):
    counter = layers.autoincreased_step_counter()
    other = fluid.Scope()
    exe.run(fluid.default_startup_program())
    exe.run(fluid.default_startup_program(), scope=other)
    exe.run()
    exe.run()
    with fluid.scope_guard(other):
        assert exe.run(fetch_list=[counter]) == [1]
    assert exe.run(fetch_list=[counter]) == [3]


def test_a_run_sees_edits_to_the_program_and_the_scope(exe):
    weight = layers.create_parameter([3], "float32", "w")
    y = layers.scale(weight, 2)
    exe.run(fluid.default_startup_program())
    for use_prune in (False, True):
        for factor in (2.0, 3.0):
            y.op._set_attr("scale", factor)
            for row in X:
                fluid.global_scope().find_var(weight.name).get_tensor().set(row, exe.place)
                assert np.array_equal(exe.run(fetch_list=[y], use_prune=use_prune)[0], factor * row)


def test_memory_reuse_spares_fetches_and_feeds(exe):
    x = fluid.data("x", [None, 3])
    size = layers.abs(x)
    cost = layers.square_error_cost(size, x)
    fluid.memory_optimize(fluid.default_main_program())
    fluid.release_memory(fluid.default_main_program())
    fed = X.copy()
    first = exe.run(feed={"x": fed}, fetch_list=[size, cost, x])
    exe.run(feed={"x": fed * 2}, fetch_list=[size, cost, x])
    assert np.array_equal(fed, X)
    fed[:] = 0
    assert np.array_equal(first, [abs(X), (abs(X) - X) ** 2, X])


@pytest.mark.parametrize("declare", [fluid.data, layers.data])
@pytest.mark.parametrize("dtype", ["float64", "int32"])
def test_a_feed_of_another_dtype_is_named_with_the_fix(exe, declare, dtype):
    y = layers.abs(declare("pixels", [None, 3]))
    with pytest.raises(TypeError) as error:
        exe.run(feed={"pixels": X.astype(dtype)}, fetch_list=[y])
    for word in ("pixels", dtype, "float32", "astype"):
        assert word in str(error.value)


def test_fluid_data_refuses_another_shape(exe):
    y = layers.abs(fluid.data("x", [5, 1]))
    with pytest.raises(ValueError, match=r"(?s)(?=.*\[5, 1\])(?=.*\[2, 1, 5\])"):
        exe.run(feed={"x": np.ones((2, 1, 5), "float32")}, fetch_list=[y])


def test_fluid_data_suggests_a_reshape(exe):
    y = layers.cast(fluid.data("ids", [-1, 1], "int64"), "float32")
    with pytest.raises(ValueError, match="reshape"):
        exe.run(feed={"ids": np.arange(4)}, fetch_list=[y])


def test_layers_data_warns_once_of_another_shape(exe):
    y = layers.cast(layers.data("ids", [1], dtype="int64"), "float32")
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        for count in (4, 4, 5):
            assert exe.run(feed={"ids": np.arange(count)}, fetch_list=[y])[0].size == count
    assert len(caught) == 1
    assert "ids" in str(caught[0].message)


def test_a_column_of_sequences_is_taken_for_a_declared_vector(exe):
    rows = fluid.embedding(fluid.data("ids", [None], "int64", lod_level=1), [9, 4])
    exe.run(fluid.default_startup_program())
    ids = fluid.create_lod_tensor([[1, 2], [3]], [[2, 1]], exe.place)
    (result,) = exe.run(feed={"ids": ids}, fetch_list=[rows], return_numpy=False)
    assert (result.shape(), result.lod()) == ([3, 4], [[0, 2, 3]])


@pytest.mark.parametrize("offsets", [[1, 2], [0, 2, 1, 2], [0, 5]])
def test_bad_offsets_are_refused(exe, offsets):
    y = layers.abs(fluid.data("words", [None, 3], lod_level=1))
    tensor = fluid.LoDTensor()
    tensor.set(X, exe.place)
    with pytest.raises(ValueError, match=r"(?i)lod|offsets"):
        tensor.set_lod([offsets])
        exe.run(feed={"words": tensor}, fetch_list=[y], return_numpy=False)


def test_uninitialized_parameters_are_listed(exe):
    hidden = layers.fc(fluid.data("x", [None, 3]), 2)
    exe.run(fluid.default_startup_program())
    with fluid.program_guard(fluid.default_main_program(), startup := fluid.Program()):
        y = layers.fc(hidden, 2)
    with pytest.raises(RuntimeError) as error:
        exe.run(feed={"x": X}, fetch_list=[y])
    for word in ("fc_1.w_0", "fc_1.b_0", "startup", "program_guard"):
        assert word in str(error.value)
    assert "fc_0" not in str(error.value)
    exe.run(startup)
    assert exe.run(feed={"x": X}, fetch_list=[y])[0].shape == (2, 2)


def test_pruning_needs_only_the_feeds_that_matter(exe):
    y = layers.abs(fluid.data("x", [None, 3]))
    total = layers.create_global_var([1], 0, "float32", persistable=True)
    layers.assign(fluid.data("other", [1]), total)
    exe.run(fluid.default_startup_program())
    for feed in ({"x": X}, {"x": X, "other": np.float32([5])}):
        assert np.array_equal(exe.run(feed=feed, fetch_list=[y], use_prune=True)[0], abs(X))
    assert value(total.name) == 0


def test_fetching_an_optimizer_runs_it_alone_with_its_clipping(exe):
    steps = {}
    for name in "ab":
        zeros = fluid.ParamAttr(name, fluid.initializer.Constant(0))
        loss = layers.reduce_sum(layers.create_parameter([1], "float32", attr=zeros) * 5)
        optimizer = fluid.optimizer.SGD(1, grad_clip=fluid.clip.GradientClipByValue(2))
        steps[name] = optimizer.minimize(loss)
    exe.run(fluid.default_startup_program())
    assert exe.run(feed={}, fetch_list=[steps["a"]]) == []
    assert (value("a"), value("b")) == (-2, 0)
    assert exe.run(fetch_list=[loss, steps["b"][0]]) == [0]
    assert (value("a"), value("b")) == (-2, -2)
    exe.run(use_prune=True)
    assert (value("a"), value("b")) == (-4, -4)


def test_feeding_the_gradient_of_the_loss_warns(exe):
    loss = fluid.layers.mean(fluid.layers.fc(fluid.data("x", [1, 2]), 1))
    fluid.append_backward(loss)
    exe.run(fluid.default_startup_program())
    with pytest.warns(UserWarning, match="@GRAD' is ignored.*Customized"):
        exe.run(feed={"x": [[1, 2]], loss.name + "@GRAD": [5]}, fetch_list=[loss])


def test_the_startup_program_to_run_is_named(exe):
    def build():
        x = fluid.data("x", [1, 2])
        return {"feed": {"x": [[1, 2]]}, "fetch_list": [fluid.layers.fc(x, 1, bias_attr=False)]}

    main = fluid.Program()
    with fluid.program_guard(main, fluid.Program()):
        guarded = build()
    exe.run(fluid.default_startup_program())
    with pytest.raises(RuntimeError, match=r"(?s)fc_0.w_0.*none of them.*their program_guard"):
        exe.run(main, **guarded)
    with pytest.raises(RuntimeError, match=r"is fluid.default_startup_program\(\), for fc_1.w_0"):
        exe.run(**build())
