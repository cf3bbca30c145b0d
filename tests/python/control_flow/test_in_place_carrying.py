import numpy as np

from paddle import fluid
from paddle.fluid import layers


def test_a_loop_that_updates_in_place_leaves_its_initial_values_alone(exe):
    x = fluid.data("x", [4, 2])
    doubled, unchanged = x * 2, x * 2  # These are computed once.

    def body(i, table, count, previous):
        row = layers.reshape(layers.reduce_sum(table, 0), [1, 2])
        return i + 1, layers.scatter(table, i, row), count + 1, count

    start = layers.zeros([1], "int64")
    _, *results = layers.while_loop(lambda i, *_: i < 3, body, [start, doubled, x, x * 2])
    fed = np.arange(8, dtype="float32").reshape(4, 2)
    table = fed * 2
    for i in range(3):
        table[i] = table.sum(0)

    for _ in range(2):
        got = exe.run(feed={"x": fed}, fetch_list=[*results, unchanged])
        np.testing.assert_array_equal(got, [table, fed + 3, fed + 2, fed * 2])
        np.testing.assert_array_equal(fed.ravel(), np.arange(8))
