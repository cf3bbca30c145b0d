"""Values and gradients of While and while_loop."""

import numpy as np
import pytest
from flow_support import (
    check,
    count,
    flag,
    integer,
    passes_on_and_off,  # noqa: F401
    randoms,
    repeat,
    source,
)

from paddle import fluid
from paddle.fluid import layers


def test_a_counted_loop_of_any_length_and_batch_size():
    x, w = source("x", [None, 3]), source("w", [3, 3])
    h = layers.assign(x)
    with repeat(count()):
        layers.assign(layers.tanh(layers.matmul(h, w)) + x, h)

    def reference(x, w, n):
        h = x
        for _ in range(n[0]):
            h = np.tanh(h @ w) + x
        return h

    runs = [(2, 3), (2, 0), (5, 1), (1, 4), (3, 3), (0, 2), (2, 3)]
    w = randoms(3, 3)
    check(h, reference, *({"x": randoms(rows, 3), "w": w, "n": [n]} for rows, n in runs))


def test_a_loop_that_ends_when_the_data_says_so():
    x, rate = source("x", [3]), source("rate", [1])
    [grown] = layers.while_loop(
        lambda v: layers.reduce_sum(v * v) < 9, lambda v: v * rate, [layers.assign(x)]
    )

    def reference(x, rate):
        while (x * x).sum() < 9:
            x = x * rate
        return x

    rate = np.array([1.3])
    check(grown, reference, *({"x": randoms(3) * size, "rate": rate} for size in (1, 0.1, 50)))


def test_a_growing_tensor():
    x = source("x", [None, 2])
    rows = layers.assign(x)
    with repeat(count()):
        newest = layers.tanh(layers.reduce_sum(rows, 0, keep_dim=True))
        layers.assign(layers.concat([rows, newest]), rows)

    def reference(x, n):
        for _ in range(n[0]):
            x = np.concatenate([x, np.tanh(x.sum(0, keepdims=True))])
        return x

    check(rows, reference, *({"x": randoms(r, 2), "n": [n]} for r, n in [(1, 4), (3, 0), (0, 2)]))


def test_a_cache_that_starts_empty():
    x = source("x", [None, 1, 3])
    cache = layers.fill_constant_batch_size_like(x, [-1, 0, 3], "float64", 0)
    cache.stop_gradient = False
    query = layers.assign(x)
    with repeat(3):
        layers.assign(layers.concat([cache, query], 1), cache)
        weights = layers.softmax(layers.matmul(query, cache, transpose_y=True))
        layers.assign(layers.tanh(layers.matmul(weights, cache)), query)
    assert cache.shape == (-1, -1, 3)

    def reference(x):
        cache = x[:, :0]
        for _ in range(3):
            cache = np.concatenate([cache, x], 1)
            weights = np.exp(x @ cache.transpose(0, 2, 1))
            x = np.tanh(weights / weights.sum(-1, keepdims=True) @ cache)
        return x

    check(query, reference, {"x": randoms(2, 1, 3)}, {"x": randoms(3, 1, 3)})


def test_a_size_of_one_that_stops_broadcasting():
    x, bias = source("x", [4]), source("bias", [None])
    total, term = layers.assign(x), layers.assign(bias)
    with repeat(2):
        layers.assign(layers.elementwise_mul(total, term), total)
        layers.assign(layers.cos(total), term)

    def reference(x, bias):
        return x * bias * np.cos(x * bias)

    check(total, reference, *({"x": randoms(4), "bias": randoms(n, seed=1)} for n in (1, 4)))


def test_a_fed_variable_may_be_carried_and_grow(exe):
    x = fluid.data("x", [1, 2])
    with repeat(2):
        layers.assign(layers.concat([x, x * 2]), x)
    fed = np.float32([[1, 2]])
    [result] = exe.run(feed={"x": fed}, fetch_list=[layers.reshape(x, [8])])
    assert result.tolist() == [1, 2, 2, 4, 2, 4, 4, 8]
    assert fed.tolist() == [[1, 2]]


def test_the_gradient_of_a_carried_feed_is_for_its_first_value():
    x = source("x", [3])
    _, result = layers.while_loop(
        lambda i, _: i < 2, lambda i, x: (i + 1, layers.sin(x) * x), [integer(0), x]
    )
    check(result, lambda x: np.sin(np.sin(x) * x) * np.sin(x) * x, {"x": randoms(3)})


def test_nested_loops_whose_inner_count_varies():
    x, w = source("x", [2]), source("w", [2])
    h = layers.assign(x)
    with repeat(count()) as i:
        inner = layers.cos(h)
        with repeat(i):
            layers.assign(layers.tanh(inner * w + x), inner)
            layers.assign(h * 0.5 + inner, h)
        layers.assign(h * inner, h)

    def reference(x, w, n):
        h = x
        for i in range(n[0]):
            inner = np.cos(h)
            for _ in range(i):
                inner = np.tanh(inner * w + x)
                h = h * 0.5 + inner
            h = h * inner
        return h

    check(h, reference, *({"x": randoms(2), "w": randoms(2, seed=1), "n": [n]} for n in (4, 1, 0)))


def test_a_branch_in_a_loop():
    x, w = source("x", [3]), source("w", [3])
    h = layers.assign(x)
    with repeat(5) as i:
        layers.assign(layers.cond(i % 2 == 0, lambda: h * w + x, lambda: layers.sin(h)), h)

    def reference(x, w):
        h = x
        for i in range(5):
            h = h * w + x if i % 2 == 0 else np.sin(h)
        return h

    check(h, reference, {"x": randoms(3), "w": randoms(3, seed=1)})


def test_a_loop_in_a_branch():
    x = source("x", [3])

    def power():
        product = layers.assign(x)
        with repeat(3):
            layers.assign(product * x, product)
        return product

    out = layers.cond(flag(), power, lambda: -x)
    feeds = ({"x": randoms(3), "flag": [taken]} for taken in (True, False))
    check(out, lambda x, flag: x**4 if flag[0] else -x, *feeds)


def test_two_loops_in_a_row_share_a_variable():
    x = source("x", [3])
    h = layers.assign(x)
    with repeat(2):
        layers.assign(h * x, h)
    between = layers.exp(h)
    with repeat(2):
        layers.assign(layers.sin(h), h)
    check(h + between, lambda x: np.sin(np.sin(x**3)) + np.exp(x**3), {"x": randoms(3)})


@pytest.mark.parametrize(
    "row",
    [
        lambda x, i: x[i],
        lambda x, i: layers.reshape(layers.slice(x, [0], [i], [i + 1]), [3]),
        lambda x, i: layers.reshape(layers.gather(x, i), [3]),
        lambda x, i: layers.reshape(x[: i + 1][-1:], [3]),
    ],
    ids=["subscript", "slice", "gather", "prefix"],
)
def test_rows_chosen_by_the_counter(row):
    x = source("x", [None, 3])
    h = layers.zeros([3], "float64")
    h.stop_gradient = False
    with repeat(layers.cast(layers.shape(x)[0], "int64")) as i:
        layers.assign(layers.tanh(h + row(x, i)), h)

    def reference(x):
        h = np.zeros(3)
        for row in x:
            h = np.tanh(h + row)
        return h

    check(h, reference, {"x": randoms(4, 3)}, {"x": randoms(1, 3)}, {"x": randoms(6, 3)})


def test_a_variable_that_the_body_first_defines():
    x, last = source("x", [3]), layers.create_tensor("float64")
    with repeat(3) as i:
        layers.assign(x * layers.cast(i, "float64"), last)
    assert last.shape == (3,)
    check(last, lambda x: x * 2, {"x": randoms(3)})


def test_an_overwritten_start_gets_a_gradient_only_without_iterations():
    x, y = source("x", [2]), source("y", [2])
    h = x * 2
    with repeat(count()):
        layers.assign(y * y, h)
    feeds = ({"x": randoms(2), "y": randoms(2, seed=1), "n": [n]} for n in (0, 2))
    check(h, lambda x, y, n: y * y if n[0] else x * 2, *feeds)


def test_a_gradient_that_takes_several_iterations_to_arrive():
    x = source("x", [2])
    a, b, c = (layers.assign(np.zeros(2)) for _ in range(3))
    with repeat(3):
        layers.assign(b * 3, c)
        layers.assign(a * 2, b)
        layers.assign(x, a)
    check(c, lambda x: x * 6, {"x": randoms(2)})


@pytest.mark.parametrize("where", ["inside", "outside", "no_grad_set"])
def test_stop_gradient(exe, where):
    x = source("x", [1])
    factor = x * 1
    factor.stop_gradient = where == "outside"
    h = x * 1
    with repeat(2):
        inner = factor * 1
        inner.stop_gradient = where == "inside"
        layers.assign(h * inner, h)
    [gradient] = fluid.gradients(h, x, no_grad_set=[inner] if where == "no_grad_set" else None)
    assert exe.run(feed={"x": [3.0]}, fetch_list=[gradient])[0] == 9  # Not x**3's 27.


def test_a_carried_constant_stops_gradients_as_in_fluid():
    x, total = source("x", [1]), layers.zeros([1], "float64")
    with repeat(2):
        layers.assign(total + x, total)
    assert fluid.gradients(total * 2, x) == [None]


def test_the_lod_of_a_carried_variable_may_change(exe):
    x = fluid.data("x", [None, 1], lod_level=1)
    joined = layers.assign(x)
    with repeat(2):
        layers.assign(layers.concat([joined, x * 2]), joined)
    fed = fluid.create_lod_tensor(np.float32([[1], [2], [3]]), [[2, 1]], fluid.CPUPlace())
    [result] = exe.run(feed={"x": fed}, fetch_list=[joined], return_numpy=False)
    assert result.recursive_sequence_lengths() == [[2, 1] * 3]
    assert np.ravel(result).tolist() == [1, 2, 3, 2, 4, 6, 2, 4, 6]


def test_a_carried_variable_may_gain_a_lod(exe):
    x, h = fluid.data("x", [None, 1], lod_level=1), layers.zeros([3, 1], "float32")
    with repeat(2):
        layers.assign(x * 2, h)
    fed = fluid.create_lod_tensor(np.ones((3, 1), "float32"), [[2, 1]], fluid.CPUPlace())
    [result] = exe.run(feed={"x": fed}, fetch_list=[h], return_numpy=False)
    assert result.recursive_sequence_lengths() == [[2, 1]]


def test_while_loop_assigns_all_results_at_once(exe):
    start = [integer(0), integer(1), integer(0), integer(7), integer(8)]
    results = layers.while_loop(
        lambda i, *_: i < 9, lambda i, a, b, p, q: (i + 1, a + b, a, q, p), start
    )
    assert [int(value) for value in exe.run(fetch_list=results)] == [9, 55, 34, 8, 7]


def test_while_loop_keeps_apart_variables_with_one_start(exe):
    zero = integer(0)
    results = layers.while_loop(lambda i, _: i < 4, lambda i, s: (i + 1, s + i), (zero, zero))
    assert isinstance(results, tuple)
    assert [int(value) for value in exe.run(fetch_list=results)] == [4, 6]


def test_while_loop_carries_nests_that_its_body_edits(exe):
    def body(i, caches):
        for cache in caches:
            cache["sum"] = cache["sum"] + cache["step"]
        return layers.increment(i), caches

    caches = [{"sum": integer(0), "step": integer(step)} for step in (2, 5)]
    _, results = layers.while_loop(lambda i, _: i < 3, body, [integer(0), caches])
    for nest in (results, caches):
        assert exe.run(fetch_list=[cache["sum"] for cache in nest]) == [6, 15]


def test_while_loop_whose_condition_is_a_loop_variable(exe):
    _, i = layers.while_loop(lambda go, _: go, lambda _, i: (i < 4, i + 1), [flag(), integer(0)])
    assert [int(exe.run(feed={"flag": [go]}, fetch_list=[i])[0]) for go in (True, False)] == [5, 0]


def test_a_loop_until_a_tensor_is_empty(exe):
    rest, total = layers.while_loop(
        lambda rest, _: layers.logical_not(layers.is_empty(rest)),
        lambda rest, total: (rest[1:], total * 10 + rest[0]),
        [fluid.data("digits", [None], "int64"), integer(0)],
    )
    for digits, number in [([4, 0, 7], 407), ([], 0), ([5], 5)]:
        left, result = exe.run(feed={"digits": np.int64(digits)}, fetch_list=[rest, total])
        assert (left.shape, result) == ((0,), number)
