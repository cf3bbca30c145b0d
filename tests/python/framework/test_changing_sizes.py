import os
import threading
from pathlib import Path

import numpy as np
import pytest

from paddle import fluid
from paddle.fluid import layers


def test_a_fed_shape_may_change_on_every_run(exe):
    x, shape = fluid.data("x", [None]), fluid.data("shape", [2], "int32")
    x.stop_gradient = False
    sums = layers.reduce_sum(layers.square(layers.reshape(x, shape)), dim=0)
    [gradient] = fluid.gradients(sums, x)
    values = np.arange(6, dtype="float32")

    def run(sizes):
        return exe.run(feed={"x": values, "shape": sizes}, fetch_list=[sums, gradient])

    for sizes in ([2, 3], [3, -1], [6, 1], [2, 3]):
        got = run(sizes)
        np.testing.assert_array_equal(got[0], (values.reshape(sizes) ** 2).sum(0))
        np.testing.assert_array_equal(got[1], 2 * values)
        with pytest.raises(ValueError, match=r"\[6\] to \[4, 2\]"):
            run([4, 2])


def test_an_empty_batch_leaves_the_weights_finite(exe):
    loss = layers.reduce_sum(
        layers.batch_norm(layers.conv2d(fluid.data("x", [None, 2, 4, 4]), 3, 3))
    )
    fluid.optimizer.Adam().minimize(loss)
    exe.run(fluid.default_startup_program())
    for batch in (2, 0, 2):
        [value] = exe.run(feed={"x": np.random.rand(batch, 2, 4, 4).astype("f")}, fetch_list=[loss])
        assert np.isfinite(value)


def test_running_out_of_memory_leaves_the_executor_usable(exe):
    size = fluid.data("size", [1], "int64")
    total = layers.reduce_max(layers.cumsum(layers.fill_constant([size], "int64", 1)))
    with pytest.raises(MemoryError, match="bytes"):
        exe.run(feed={"size": [2**46]}, fetch_list=[total])
    assert exe.run(feed={"size": [5]}, fetch_list=[total])[0] == 5


def test_a_ragged_feed_is_named(exe):
    x = fluid.data("x", [None, 2])
    with pytest.raises(ValueError, match="The feed 'x' is not an array"):
        exe.run(feed={"x": [[1], [1, 2]]}, fetch_list=[x])


@pytest.fixture
def is_right(exe):
    """Runs a product that is large enough for threads on some rows, and checks it."""
    x = np.random.rand(200, 200).astype("float32")
    product = layers.matmul(fluid.data("a", [None, 200]), fluid.data("b", [200, 200]))
    program, scope, expected = fluid.default_main_program(), fluid.global_scope(), x @ x

    def check(rows):
        [got] = exe.run(program, {"a": x[:rows], "b": x}, [product], scope=scope)
        return np.allclose(got, expected[:rows], rtol=1e-5)

    return check


def test_threads_share_one_executor(is_right):
    results = []

    def work(first):
        results.extend([is_right(rows) for rows in range(first, 201, 4)])

    threads = [threading.Thread(target=work, args=(first,)) for first in range(1, 5)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert results == [True] * 200


@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_forked_child_keeps_running(is_right):
    assert is_right(200)
    if (child := os.fork()) == 0:
        try:
            os._exit(0 if is_right(200) and is_right(150) else 1)
        finally:
            os._exit(2)
    assert os.waitpid(child, 0)[1] == 0


@pytest.mark.cpu_only
def test_memory_levels_off_over_ten_thousand_shapes(exe):
    x, y = (layers.fc(fluid.data(name, [None, None, 8]), 8, 2, act="relu") for name in "xy")
    loss = layers.mean(layers.matmul(layers.softmax(layers.matmul(x, y, transpose_y=True)), y))
    fluid.optimizer.Adam().minimize(loss)
    exe.run(fluid.default_startup_program())
    data = np.ones((4, 50, 8), "float32")
    shapes = np.random.default_rng(0).permutation(np.argwhere(np.ones((4, 50, 50))) + 1)

    def resident_bytes_after(part):
        for rows, queries, keys in part:
            exe.run(feed={"x": data[:rows, :queries], "y": data[:rows, :keys]}, fetch_list=[loss])
        return int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGESIZE")

    assert len(shapes) == 10_000
    early = resident_bytes_after(shapes[:2000])
    # A kilobyte for each of the later shapes would be twice this.
    assert resident_bytes_after(shapes[2000:]) - early < 4 << 20
