from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from device_support import (
    assert_same,
    assert_trains_as_on_the_cpu,
    batch,
    classifier,
    on_devices,
    started,
    state,
    state_after,
    tensor,
)

from paddle import fluid
from paddle.fluid import layers

pytestmark = on_devices()


@pytest.mark.parametrize("graphs", [True, False])
@pytest.mark.parametrize("is_sparse", [False, True])
def test_training_follows_the_cpu_as_shapes_come_and_go(Device, set_flags, is_sparse, graphs):
    set_flags(FLAGS_cuda_graphs=graphs)
    loss = classifier(dropout=0.25, is_sparse=is_sparse)

    def train(exe):
        sizes = [6, 6, 6, 6, 2, 6, 2, 2, 2, 6, 40, 6, 2, 6, 6, 6]
        return [exe.run(feed=batch(i, n), fetch_list=[loss])[0] for i, n in enumerate(sizes)]

    assert_trains_as_on_the_cpu(train, Device(0))


def test_state_stays_on_the_device_and_can_be_read_and_set(Device):
    weight = layers.create_parameter([3], "float32", name="w")
    layers.assign(weight * 2, weight)
    exe = started(Device(0))
    tensor("w").set(np.float32([1, 2, 3]), Device(0))
    for _ in range(5):
        exe.run()
    assert tensor("w")._is_on_device()
    assert np.array(tensor("w")).tolist() == [32, 64, 96]
    assert "96" in repr(tensor("w"))
    tensor("w").set(np.float32([1, 1, 1]), Device(0))
    assert exe.run(fetch_list=[weight])[0].tolist() == [2, 2, 2]


def test_executors_can_take_turns_with_one_scope(Device):
    classifier()

    def train(exe):
        others = [exe, fluid.Executor(exe.place), exe, fluid.Executor(fluid.CPUPlace())]
        for step in range(12):
            others[step % 4].run(feed=batch(step))
        return []

    assert_trains_as_on_the_cpu(train, Device(0))


def test_state_is_saved_from_the_device_and_loaded_for_it(Device, tmp_path):
    loss = classifier()
    exe = started(Device(0))
    exe.run(feed=batch())
    fluid.io.save_persistables(exe, tmp_path / "folder")
    fluid.save(fluid.default_main_program(), str(tmp_path / "model"))
    saved, [expected] = state(), exe.run(feed=batch(1), fetch_list=[loss])
    for load in (
        lambda: fluid.io.load_persistables(exe, tmp_path / "folder"),
        lambda: fluid.load(fluid.default_main_program(), str(tmp_path / "model"), exe),
    ):
        load()
        assert_same(state(), saved)
        assert exe.run(feed=batch(1), fetch_list=[loss])[0] == expected


def test_a_tensor_on_the_device_can_be_fed(Device):
    layers.create_global_var([2], 3.0, "float32", persistable=True, name="v")
    doubled = fluid.data("x", [2]) * 2
    exe = started(Device(0))
    for runner in (exe, fluid.Executor(fluid.CPUPlace())):
        assert runner.run(feed={"x": tensor("v")}, fetch_list=[doubled])[0].tolist() == [6, 6]


def test_a_feed_may_be_overwritten_as_soon_as_the_run_returns(Device):
    # Together the feeds go round the ring of pinned memory more than once.
    x = np.zeros(1_500_000, "float64")
    total = layers.create_global_var([2], 0.0, "float64", persistable=True, name="total")
    layers.assign(total + fluid.data("x", [x.size], "float64")[:: x.size - 1], total)
    exe = started(Device(0))
    for step in range(8):
        x[:] = step
        exe.run(feed={"x": x})
    assert np.array(tensor("total")).tolist() == [28, 28]


def test_threads_can_share_an_executor_or_have_their_own(Device):
    loss = classifier()
    program, scope = fluid.default_main_program().clone(for_test=True), fluid.global_scope()
    shared = started(Device(0))

    def losses(exe):
        return [exe.run(program, batch(i), [loss], scope=scope)[0] for i in range(8)]

    expected = losses(shared)
    with ThreadPoolExecutor(4) as pool:
        executors = [shared, shared, fluid.Executor(Device(0)), fluid.Executor(Device(0))]
        assert list(pool.map(losses, executors)) == [expected] * 4


def test_a_loader_takes_device_places(Device):
    loss = classifier()
    inputs = [fluid.default_main_program().global_block().var(name) for name in batch()]

    def train(exe):
        loader = fluid.io.DataLoader.from_generator(inputs, capacity=2)
        loader.set_batch_generator(lambda: (list(batch(i).values()) for i in range(3)), exe.place)
        return [exe.run(feed=feed, fetch_list=[loss])[0] for feed in loader]

    assert_trains_as_on_the_cpu(train, Device(0))


def test_the_profiler_changes_no_result(Device):
    loss = classifier()

    def train(exe):
        return [exe.run(feed=batch(i), fetch_list=[loss])[0] for i in range(5)]

    expected, _ = state_after(train, Device(0))
    with fluid.profiler.profiler("All"):
        assert state_after(train, Device(0))[0] == expected


def test_the_report_lists_each_transfer(Device, set_flags, capfd):
    set_flags(FLAGS_print_transfers=True)
    x = fluid.data("x", [4])
    size = layers.cast(layers.reduce_max(x * 2), "int32")
    out = layers.reshape(x, [size, -1]) + 1
    [got] = fluid.Executor(Device(0)).run(feed={"x": np.float32([0, 1, 0.5, 1])}, fetch_list=[out])
    assert got.tolist() == [[1, 2], [1.5, 2]]
    report = capfd.readouterr().err
    assert "float32[4] from host to device 0" in report
    assert report.count("from device 0 to host") == 1
    assert "read_sizes on the host, for reshape2 at test_device_runs.py" in report


def test_running_out_of_memory_leaves_the_executor_usable(Device):
    size = fluid.data("size", [1], "int64")
    total = layers.reduce_max(layers.cumsum(layers.fill_constant([size], "float32", 1)))
    exe = fluid.Executor(Device(0))
    with pytest.raises(MemoryError, match="bytes on GPU 0"):
        exe.run(feed={"size": [2**37]}, fetch_list=[total])
    assert exe.run(feed={"size": [5]}, fetch_list=[total])[0] == 5
