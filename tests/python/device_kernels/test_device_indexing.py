"""Scans, sorts and scatters, at sizes that take each of their methods."""

import numpy as np
import pytest

from paddle import fluid
from paddle.fluid import layers

rng = np.random.default_rng(0)


@pytest.mark.parametrize("dtype", ["float32", "int64"])
@pytest.mark.parametrize("shape", [(3, 64, 2), (3, 65, 2), (1, 9000, 1), (2, 4100, 3), (2, 0, 3)])
def test_cumulative_sums(compare, shape, dtype):
    x = rng.integers(-9, 10, shape).astype(dtype)
    np.testing.assert_array_equal(compare(lambda x: layers.cumsum(x, 1), x)[0], x.cumsum(1))


@pytest.mark.parametrize("dtype", ["float16", "float32", "float64", "uint8", "int8", "int64"])
@pytest.mark.parametrize(("shape", "k"), [((70, 9), 9), ((3, 2500), 5), ((5, 300), 40)])
def test_ranks_with_ties_zeros_and_nans(compare, shape, k, dtype):
    def layer(x):
        return layers.topk(x, k)[1], layers.argsort(x)[1], layers.argmin(x, 1)

    if dtype.startswith("float"):
        values = np.array([0.0, -0.0, 1, -1, 2.5, -3, np.inf, -np.inf, np.nan, -np.nan], dtype)
    else:
        values = np.array([0, 1, 2, -1, -2, np.iinfo(dtype).min, np.iinfo(dtype).max]).astype(dtype)
    compare(layer, rng.choice(values, shape))


def test_the_best_of_one_long_row(compare):
    x = rng.standard_normal(300_000, "float32")
    assert compare(lambda x: layers.argmax(x), x)[0] == x.argmax()


@pytest.mark.parametrize(("dtype", "width"), [("float32", 1), ("float32", 8), ("uint8", 3)])
@pytest.mark.parametrize("index_type", ["int32", "int64"])
def test_repeated_rows_are_applied_in_order(compare, dtype, width, index_type):
    def layer(table, rows, updates):
        added = layers.scatter_nd_add(table, layers.unsqueeze(rows, [1]), updates)
        return added, layers.scatter(table, rows, updates), layers.gather(table, rows)

    # Row i occurs i times, so that runs of every length are searched.
    rows = rng.permutation(np.repeat(np.arange(64), np.arange(64))).astype(index_type)
    table, updates = ((rng.random((n, width)) * 200).astype(dtype) for n in (64, len(rows)))
    compare(layer, table, rows, updates)


@pytest.mark.parametrize("optimizer", [fluid.optimizer.SGD, fluid.optimizer.Adagrad])
def test_sparse_updates(exe, device, optimizer):
    ids = fluid.data("ids", [None, 1], "int64")
    rows = layers.embedding(ids, [900, 5], is_sparse=True, padding_idx=3, param_attr="table")
    optimizer(0.1).minimize(layers.reduce_sum(layers.sin(rows)))
    fluid.default_startup_program().random_seed = 1
    batches = [rng.integers(0, limit, (n, 1)) for limit, n in [(900, 5000), (6, 70), (1, 0)]]

    def train(executor):
        with fluid.scope_guard(fluid.Scope()):
            executor.run(fluid.default_startup_program())
            return [executor.run(feed={"ids": batch}, fetch_list=["table"]) for batch in batches]

    np.testing.assert_allclose(train(device), train(exe), atol=1e-5)


@pytest.mark.parametrize("kind", ["max", "avg"])
@pytest.mark.parametrize(
    ("size", "stride", "padding"), [(2, 2, 0), (3, 2, 1), (2, 3, 1), (5, 1, 2)]
)
def test_pooling(compare, kind, size, stride, padding):
    def layer(x):
        return layers.pool2d(
            x, size, kind, stride, padding, ceil_mode=size == 3, exclusive=size < 5
        )

    x = rng.integers(0, 4, (3, 5, 14, 11)).astype("float32")
    compare(layer, x, margin=1e-6, gradients=True)


@pytest.mark.parametrize("kind", ["max", "avg"])
def test_adaptive_pooling(compare, kind):
    x = rng.standard_normal((2, 3, 11, 4))
    compare(lambda x: layers.adaptive_pool2d(x, [4, 7], kind), x, margin=1e-14, gradients=True)
