"""What the executor asks of CUDA, as the simulator counts it."""

import numpy as np
import pytest
from device_support import batch, calls_during, classifier, needs_simulator, simulator, started

from paddle import fluid
from paddle.fluid import layers
from paddle.fluid.places import SimulatedPlace

pytestmark = needs_simulator

WAITS = "cudaStreamSynchronize", "cudaDeviceSynchronize"


def warm_step(fetch_list, program=None):
    exe = started(SimulatedPlace(0))
    for _ in range(4):
        exe.run(program, batch(rows=8), fetch_list)
    return lambda: exe.run(program, batch(1, rows=8), fetch_list)


def test_a_repeated_step_is_its_uploads_one_graph_and_one_wait():
    step = warm_step([classifier(dropout=0.5)])
    assert calls_during(step, "cudaGraphLaunch", "cudaMalloc", *WAITS) == [1, 0, 1, 0]
    # Two feeds, the graph, the outcome of the checks, and the fetch.
    assert calls_during(step, "work") == [5]


def test_the_flag_turns_graphs_off(set_flags):
    set_flags(FLAGS_cuda_graphs=False)
    assert calls_during(warm_step([classifier()]), "cudaGraphLaunch") == [0]


def test_a_step_without_a_fetch_waits_only_for_the_checks_of_the_step_before():
    classifier()
    assert calls_during(warm_step([]), "cudaEventSynchronize", *WAITS) == [1, 0, 0]


def test_shapes_that_alternate_are_each_recorded_once():
    loss = classifier()
    exe = started(SimulatedPlace(0))

    def train():
        for rows in [8, 3] * 10:
            exe.run(feed=batch(rows=rows), fetch_list=[loss])

    assert calls_during(train, "cudaGraphInstantiate", "cudaGraphLaunch") == [2, 16]


def test_a_counted_loop_never_waits_for_the_device():
    x = fluid.data("x", [2, 2])
    _, power = layers.while_loop(
        lambda i, y: i < 20,
        lambda i, y: (i + 1, layers.matmul(y, x) * 2),
        [layers.zeros([1], "int64"), layers.assign(x)],
    )
    exe = fluid.Executor(SimulatedPlace(0))

    def run():
        [got] = exe.run(feed={"x": np.eye(2, dtype="float32")}, fetch_list=[power])
        np.testing.assert_array_equal(got, 2**20 * np.eye(2))

    for _ in range(3):
        run()
    assert calls_during(run, "cudaGraphLaunch", *WAITS) == [20, 1, 0]


def test_each_parameter_is_broadcast_and_its_gradient_reduced():
    loss = classifier()
    program = fluid.CompiledProgram(fluid.default_main_program()).with_data_parallel(loss.name)
    parameters = len(fluid.default_main_program().all_parameters())
    broadcasts, reductions = calls_during(warm_step([], program), "ncclBroadcast", "ncclReduce")
    assert broadcasts == reductions == 4 * parameters  # Each device makes each call.


@pytest.fixture
def room():
    """Leaves device 3 so many more bytes than it uses now."""
    fluid.Executor(SimulatedPlace(3)).close()
    used = simulator("RefluidSimulatedBytes", 3)
    capacity = simulator("RefluidSimulateCapacity", 3, used)
    yield lambda size: simulator("RefluidSimulateCapacity", 3, used + size)
    simulator("RefluidSimulateCapacity", 3, capacity)


def test_cached_blocks_are_given_up_before_memory_runs_out(room):
    room(1 << 20)
    x = fluid.data("x", [None])
    exe = fluid.Executor(SimulatedPlace(3))
    for size in (100_000, 150_000, 200_000):  # Any two of them are too much.
        assert exe.run(feed={"x": np.ones(size, "float32")}, fetch_list=[x[:1] + 1])[0] == 2
    with pytest.raises(MemoryError, match=r"on GPU 3\. .* smaller batch"):
        exe.run(feed={"x": np.ones(300_000, "float32")}, fetch_list=[x[:1] + 1])


def test_closing_gives_the_memory_back():
    out = fluid.data("x", [None])[:1] + 1
    exe = fluid.Executor(SimulatedPlace(3))
    exe.close()
    before = simulator("RefluidSimulatedBytes", 3)
    exe.run(feed={"x": np.ones(100_000, "float32")}, fetch_list=[out])
    assert simulator("RefluidSimulatedBytes", 3) >= before + 400_000
    exe.close()
    assert simulator("RefluidSimulatedBytes", 3) <= before
