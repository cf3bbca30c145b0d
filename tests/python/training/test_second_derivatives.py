"""Second derivatives of the primitives, against finite differences of the first."""

import numpy as np
import pytest

from paddle import fluid
from paddle.fluid import layers
from paddle.fluid.layer_helper import apply_op

LAYERS = {
    "conv2d": lambda x: layers.conv2d(x, 2, 3, stride=2, padding=1),
    "conv2d_transpose": lambda x: layers.conv2d_transpose(x, 2, filter_size=2, stride=2),
    "max_pool": lambda x: layers.pool2d(x, 2, "max"),
    "average_pool": lambda x: layers.pool2d(x, 2, "avg", pool_padding=1),
    "batch_norm": layers.batch_norm,
    "layer_norm": layers.layer_norm,
    "softmax": lambda x: layers.softmax(x, axis=1),
    "matmul": lambda x: layers.matmul(x, x, transpose_y=True),
    "slices": lambda x: layers.concat([x[:, ::-1], x * x], 2),
    "cumsum": lambda x: layers.cumsum(x, 2),
    "product": lambda x: layers.reduce_prod(x, 3),
    "cross_entropy": lambda x: layers.cross_entropy(
        layers.fc(x, 3, act="softmax"), layers.assign(np.array([[2], [0]]))
    ),
}


@pytest.mark.parametrize("name", LAYERS)
def test_the_gradient_of_a_gradient_penalty(exe, name):
    x = fluid.data("x", [2, 2, 3, 3], "float64")
    x.stop_gradient = False
    [first] = fluid.gradients(layers.sin(LAYERS[name](x)), x)
    penalty = layers.reduce_sum(layers.square(first))
    [second] = fluid.gradients(penalty, x)
    fluid.default_startup_program().random_seed = 1
    exe.run(fluid.default_startup_program())

    def run(values, fetch):
        return exe.run(feed={"x": values}, fetch_list=[fetch])[0]

    point = np.random.default_rng(0).standard_normal(x.shape)
    steps = 1e-6 * np.eye(point.size).reshape(-1, *x.shape)
    expected = [(run(point + step, penalty) - run(point - step, penalty)) / 2e-6 for step in steps]
    np.testing.assert_allclose(run(point, second).ravel(), np.ravel(expected), 1e-6, 1e-6)


def test_through_a_sparse_gradient_with_repeated_rows(exe):
    table = fluid.data("table", [3, 2], "float64")
    table.stop_gradient = False
    ids = layers.assign(np.array([2, 0, 2]))
    rows = apply_op("lookup_table_v2", {"W": table, "Ids": ids}, {"is_sparse": True})
    [first] = fluid.gradients(layers.sin(rows), table)
    [second] = fluid.gradients(layers.square(first), table)
    w = np.arange(6.0).reshape(3, 2)
    [got] = exe.run(feed={"table": w}, fetch_list=[second])
    uses = np.array([[1], [0], [2]])
    np.testing.assert_allclose(got, -2 * uses**2 * np.cos(w) * np.sin(w), atol=1e-12)
