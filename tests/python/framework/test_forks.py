"""Child processes that are made in the middle of training."""

import multiprocessing
import threading

import numpy as np
import pytest
from waiting import PATIENCE

import paddle
from paddle import fluid
from paddle.fluid import layers

pytestmark = [pytest.mark.cpu_only, pytest.mark.filterwarnings("ignore:.*fork")]

SIZE = 256  # Enough for the thread pool.


def square_of_ones(value):
    """An element of a product of matrices, from a new program and executor."""
    with fluid.program_guard(program := fluid.Program()):
        x = fluid.data("x", [SIZE, SIZE])
        y = layers.matmul(x, x)
    feed = {"x": np.full((SIZE, SIZE), value, "float32")}
    return fluid.Executor(fluid.CPUPlace()).run(program, feed, [y])[0][0, 0]


@pytest.fixture
def busy_thread(exe, set_flags):
    """Keeps the pool and the executor at work, so that a fork finds them in any state."""
    set_flags(FLAGS_paddle_num_threads=2)
    with fluid.program_guard(program := fluid.Program()):
        x = layers.uniform_random([SIZE, SIZE])
        y = layers.matmul(x, x)
    stop, scope = threading.Event(), fluid.Scope()

    def work():
        while not stop.is_set():
            exe.run(program, fetch_list=[y], scope=scope)

    (thread := threading.Thread(target=work)).start()
    yield
    stop.set()
    thread.join()


@pytest.mark.parametrize(("method", "count"), [("fork", 20), ("forkserver", 1), ("spawn", 1)])
def test_workers_run_programs_while_their_parent_does(busy_thread, method, count):
    with multiprocessing.get_context(method).Pool(1, maxtasksperchild=1) as pool:
        results = pool.map_async(square_of_ones, range(count), chunksize=1).get(PATIENCE)
    assert results == [SIZE * value**2 for value in range(count)]


def test_a_loader_forks_readers_for_each_pass(busy_thread, exe):
    x = fluid.data("x", [None, 1])
    total = layers.reduce_sum(x)
    readers = [lambda value=value: [(square_of_ones(value),)] * 5 for value in (1, 2)]
    loader = fluid.io.DataLoader.from_generator([x], capacity=2)
    source = paddle.reader.multiprocess_reader(readers)
    loader.set_sample_generator(source, batch_size=2, places=fluid.CPUPlace())
    for _ in range(3):
        totals = [exe.run(feed=feed, fetch_list=[total])[0].item() for feed in loader()]
        assert sum(totals) == 5 * SIZE * (1 + 4)
