import importlib
import re

import numpy as np
import pytest
from layer_table import INPUTS, TABLE

from paddle import fluid
from paddle.fluid import layers


def build(expression):
    variables = {
        name: fluid.data(name, [-1, 3, 4] if name in ("x", "y") else array.shape, array.dtype)
        for name, array in INPUTS.items()
    }
    return eval(expression, {"L": layers, "fluid": fluid, "np": np, "M": INPUTS["m"], **variables})


@pytest.mark.parametrize("expression", TABLE)
def test_value(exe, expression):
    result = build(expression)
    exe.run(fluid.default_startup_program())
    (actual,) = exe.run(feed=INPUTS, fetch_list=[result])
    expected = np.atleast_1d(eval(TABLE[expression], {"np": np, **INPUTS}))
    assert (actual.shape, actual.dtype) == (expected.shape, expected.dtype)
    if expected.dtype.kind == "f":
        np.testing.assert_allclose(actual, expected, rtol=1e-5, atol=1e-6)
    else:
        np.testing.assert_array_equal(actual, expected)


# The names, declared shapes and stop_gradient flags are those that Fluid 1.8.5 gives.
@pytest.mark.parametrize(
    ("expression", "name", "shape", "stops_gradient"),
    [
        ("x + 1", "tmp_0", (-1, 3, 4), False),
        ("2 / x", "tmp_1", (-1, 3, 4), False),
        ("x[0]", "x_slice_0", (3, 4), False),
        ("x[:, 1:]", "x_slice_0", (-1, 2, 4), False),
        ("x[::-1]", "x_slice_reverse_0", (-1, 3, 4), False),
        ("x[3:0:-1]", "x_strided_slice_0", (-1, 3, 4), False),
        ("L.elementwise_add(x, x, act='relu', name='n')", "n.tmp_1", (-1, 3, 4), False),
        ("L.clip(x, 0, 1, name='n')", "n", (-1, 3, 4), False),
        ("L.reshape(x, [0, 12], act='relu')", "reshape2_0.tmp_2", (-1, 12), False),
        ("L.reshape(x, [two, 3, 4])", "reshape2_0.tmp_2", (-1, 3, 4), False),
        ("L.expand(x, [two, 1, 2])", "expand_0.tmp_2", (-1, 3, 8), False),
        ("L.slice(x, [0, 1], [one, 1], [9, 9])", "slice_0.tmp_1", (-1, 2, 4), False),
        ("L.split(x, [1, two, 1])[0]", "split_0.tmp_2", (-1, 3, 1), False),
        ("L.uniform_random([two, 3])", "uniform_random_0.tmp_1", (-1, 3), False),
        ("L.fill_constant([2, two], 'float32', 1)", "fill_constant_0.tmp_0", (2, -1), True),
        ("L.flatten(x)", "flatten_0.tmp_0", (-1, 12), False),
        ("L.fill_constant([2], 'float32', 1)", "fill_constant_0.tmp_0", (2,), True),
        ("L.zeros_like(x)", "zeros_like_0.tmp_0", (-1, 3, 4), True),
        ("L.topk(x, 1)[1]", "top_k_0.tmp_1", (-1, 3, 1), True),
        ("L.less_than(x, y)", "less_than_0.tmp_0", (-1, 3, 4), True),
        ("L.create_parameter([2], 'float32')", "create_parameter_0.w_0", (2,), False),
        ("L.create_global_var([1], 1, 'float32')", "_generated_var_0", (1,), True),
    ],
)
def test_declaration(expression, name, shape, stops_gradient):
    result = build(expression)
    assert (result.name, result.shape, result.stop_gradient) == (name, shape, stops_gradient)


@pytest.mark.parametrize(
    ("expression", "shape"),
    [
        ("L.reshape(x, [two, 12])", (-1, 12)),
        ("L.reshape(x, [two, 0, 4])", (-1, 3, 4)),
        ("L.reshape(x, [0, -1])", (-1, 12)),
        ("L.expand(x, [two, 1, 2])", (-1, 3, 8)),
        ("L.split(x, [1, two, 1])[0]", (-1, 3, 1)),
        ("L.slice(x, [0, 1], [one, 1], [9, 9])", (-1, 2, 4)),
        ("L.fill_constant([2, two], 'float32', 1)", (2, -1)),
    ],
)
def test_sizes_that_do_not_depend_on_a_tensor_stay_known(expression, shape):
    assert build(expression).shape == shape


@pytest.mark.parametrize(
    ("expression", "kind", "pattern"),
    [
        ("i * 2.5", TypeError, "holds integers"),
        ("x + 'one'", TypeError, "unsupported operand"),
        ("x + M", TypeError, "Variable|ufunc"),
        ("x[0, 0, 0, 0]", IndexError, "3 axes, but got 4"),
        ("x[None]", TypeError, "None"),
        ("m[4]", ValueError, "one of the 4"),
        ("v[::two]", ValueError, "start and an end"),
        ("list(x)", TypeError, "not known"),
        ("L.relu(M)", TypeError, "ndarray"),
        ("L.prelu(x, 'each')", ValueError, "'each'"),
        ("L.reshape(x, [2.5, -1])", TypeError, "2.5"),
        ("L.reshape(x, 24)", TypeError, "list of integers"),
        ("L.topk(x, two.astype('float32'))", TypeError, "K must.*float32"),
        ("L.concat([x, y], one.astype('float32'))", TypeError, "AxisTensor must.*float32"),
        ("L.split(x, 2, two.astype('float64'))", TypeError, "AxisTensor must.*float64"),
        ("fluid.one_hot(i, two.astype('float32'))", TypeError, "depth_tensor must.*float32"),
        ("L.linspace(0, 1, two.astype('float32'), 'float32')", TypeError, "sizes must.*float32"),
        ("L.unstack(x)", ValueError, "give `num`"),
        ("L.unstack(x, 3)", ValueError, "axis"),
        ("L.split(x, 0)", ValueError, "at least one"),
        ("L.assign([1, 2])", TypeError, "got list"),
        ("L.eye(2, batch_shape=[0])", ValueError, "positive"),
    ],
)
def test_bad_argument(expression, kind, pattern):
    with pytest.raises(kind, match=pattern):
        build(expression)


@pytest.mark.parametrize(
    ("values", "fluid_can_read"),
    [
        ([0.5, -3], True),
        ([np.pi, -1 / 3, 1e-20, 1e30, np.inf, np.nan], True),
        ([np.pi, 1e300], False),
        ([np.pi, 1e-37 / 3], False),
    ],
)
def test_float64_arrays_are_assigned_exactly(exe, values, fluid_can_read):
    result = layers.assign(np.float64(values))
    np.testing.assert_array_equal(exe.run(fetch_list=[result])[0], np.float64(values), strict=True)
    assert ("FLOAT64S" not in str(fluid.default_main_program())) == fluid_can_read


def test_selected_rows_are_merged_and_read(exe):
    table = fluid.initializer.Constant(1.0)
    ids = fluid.data("ids", [-1], "int64")
    vectors = fluid.embedding(ids, [9, 2], is_sparse=True, param_attr=table)
    ((_, gradient),) = fluid.backward.append_backward(layers.reduce_sum(vectors))
    stored = layers.get_tensor_from_selected_rows(layers.merge_selected_rows(gradient))
    exe.run(fluid.default_startup_program())
    for fed, counts in [([7, 2, 7, 7], [1, 3]), ([0, 1, 2, 3], [1, 1, 1, 1]), ([5, 5], [2])]:
        (rows,) = exe.run(feed={"ids": np.int64(fed)}, fetch_list=[stored])
        assert sorted(rows.tolist()) == [[count, count] for count in counts]


def test_tensor_arguments_may_change_between_runs(exe):
    x, size = fluid.data("x", [-1], "float32"), fluid.data("size", [1], "int32")
    results = [layers.reshape(x, [size, -1]), x[:size], layers.topk(x, size)[0]]
    for length, count in [(6, 2), (6, 3), (12, 3), (6, 1)]:
        array = np.arange(length, dtype="float32")
        found = exe.run(feed={"x": array, "size": np.int32([count])}, fetch_list=results)
        expected = [array.reshape(count, -1), array[:count], array[::-1][:count]]
        assert [a.tolist() for a in found] == [a.tolist() for a in expected]


@pytest.mark.parametrize("layer", [layers.uniform_random, layers.gaussian_random])
def test_only_a_seed_repeats_random_numbers(exe, layer):
    draws = [layer([50]), layer([50]), layer([50], seed=1), layer([50], seed=2)]
    first, second = exe.run(fetch_list=draws), exe.run(fetch_list=draws)
    assert [np.array_equal(a, b) for a, b in zip(first, second)] == [False, False, True, True]
    assert len({array.tobytes() for array in first}) == 4


def test_arithmetic_with_numbers_keeps_the_lod():
    x = fluid.data("x", [-1, 2], lod_level=1)
    assert [result.lod_level for result in (1 - x, 1 / x, 2**x, x**2, x > 0)] == [1] * 5


def test_variables_stay_usable_as_keys_and_beside_none():
    x = fluid.data("x", [1])
    assert {x: 1}[x] == 1
    assert x not in (None, "x")
    assert not x.block.ops


def test_operators_append_to_their_variables_program():
    other = fluid.Program()
    with fluid.program_guard(other):
        x = fluid.data("x", [2])
    assert (1 / x[0]).block.program is other
    assert not fluid.default_main_program().global_block().ops


SUBJECTS = (
    "activations arithmetic comparison creation elementwise indexing joining matrix random "
    "reduction shapes slicing sorting variables"
)


@pytest.mark.parametrize("subject", SUBJECTS.split())
def test_every_layer_is_in_the_table(subject):
    tried = set(re.findall(r"L\.(\w+)", " ".join(TABLE)))
    tried |= {"merge_selected_rows", "get_tensor_from_selected_rows"}
    assert set(importlib.import_module(f"paddle.fluid.layers.{subject}").__all__) <= tried


def test_fluids_import_paths():
    assert (layers.nn.fc, layers.nn.reshape) == (layers.fc, layers.reshape)
    assert (layers.ops.sigmoid, layers.tensor.cast) == (layers.sigmoid, layers.cast)
    assert layers.io.data is layers.data
    assert {"fc", "abs"} <= set(layers.__all__)
    assert not {"random", "io"} & set(layers.__all__)
