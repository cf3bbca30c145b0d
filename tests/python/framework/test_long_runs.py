"""100,000 steps leave memory flat."""

import ctypes
import gc
import os
import sys
from itertools import cycle
from pathlib import Path

import numpy as np
import pytest

from paddle import fluid, inference
from paddle.fluid import layers

pytestmark = pytest.mark.slow

STEPS, WARM_UP = 100_000, 5_000
MOST_GROWTH = 512 << 10  # The smallest allocation, if lost in each step, would make 3 MB.
RANDOM = np.random.default_rng(0)


class Heap(ctypes.Structure):
    NAMES = "arena ordblks smblks hblks hblkhd usmblks fsmblks uordblks fordblks keepcost"
    _fields_ = tuple((name, ctypes.c_size_t) for name in NAMES.split())


mallinfo2 = ctypes.CFUNCTYPE(Heap)(("mallinfo2", ctypes.CDLL(None)))


def memory():
    """Resident bytes, and those in use: a leak may fit in what earlier tests have freed."""
    resident = int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGESIZE")
    heap = mallinfo2()
    return np.array([resident, heap.uordblks + heap.hblkhd, 16 * sys.getallocatedblocks()])


def growth(step):
    def memory_after(count):
        for _ in range(count):
            step()
        gc.collect()
        return memory()

    early = memory_after(WARM_UP)
    return max(memory_after(STEPS) - early)


def images():
    """A network's output, and feeds of several sizes."""
    x = layers.conv2d(fluid.data("x", [None, 2, 4, 4]), 4, 3)
    output = layers.fc(layers.dropout(layers.batch_norm(x, act="relu"), 0.2), 3, act="softmax")
    return output, [RANDOM.random((rows, 2, 4, 4), "float32") for rows in range(2, 9)]


def sequences():
    words = layers.embedding(fluid.data("x", [None, 1], "int64", 1), [50, 16], is_sparse=True)
    output = layers.fc(layers.sequence_pool(layers.dynamic_lstm(words, 16)[0], "max"), 3)
    lengths = [RANDOM.integers(1, 4, size=1 + index % 3).tolist() for index in range(20)]
    place = fluid.CPUPlace()
    return output, [fluid.create_random_int_lodtensor([n], [1], place, 0, 49) for n in lengths]


def loops():
    x, count = layers.fc(fluid.data("x", [None, 3]), 3), layers.zeros([1], "int64")
    _, output = layers.while_loop(
        lambda i, _: i < 3, lambda i, h: (i + 1, layers.fc(h, 3, act="tanh")), [count, x]
    )
    return output, [RANDOM.random((rows, 3), "float32") for rows in range(2, 9)]


def start_training(output, exe):
    loss = layers.mean(layers.square(output - 0.5))
    fluid.optimizer.Adam(layers.noam_decay(10_000, 100)).minimize(loss)
    exe.run(fluid.default_startup_program())
    return loss


@pytest.mark.parametrize("allocate", [object, lambda: bytearray(600)])
def test_the_measure_sees_a_small_leak(allocate):
    kept = [allocate() for _ in range(2 * (WARM_UP + STEPS))]
    kept[::2] = [None] * (WARM_UP + STEPS)  # Leaves resident holes.
    holes = iter(range(0, len(kept), 2))
    assert growth(lambda: kept.__setitem__(next(holes), allocate())) > MOST_GROWTH


@pytest.mark.parametrize("model", [images, sequences, loops])
def test_training(model, exe):
    output, batches = model()
    loss, batches = start_training(output, exe), cycle(batches)
    assert growth(lambda: exe.run(feed={"x": next(batches)}, fetch_list=[loss])) < MOST_GROWTH


def test_training_from_a_loader_on_two_places(exe):
    output, batches = images()
    x = fluid.default_main_program().global_block().var("x")
    loader = fluid.io.DataLoader.from_generator([x], capacity=4)
    loader.set_batch_generator(lambda: ([batch] for batch in cycle(batches)), fluid.cpu_places(2))
    loss, feeds = start_training(output, exe), iter(loader())
    program = fluid.CompiledProgram(fluid.default_main_program())
    program = program.with_data_parallel(loss.name, places=fluid.cpu_places(2))
    assert growth(lambda: exe.run(program, next(feeds), [loss])) < MOST_GROWTH


def test_steps_that_fail(exe):
    loss = layers.mean(layers.embedding(fluid.data("x", [1, 1], "int64"), [5, 2]))
    start_training(loss, exe)

    def step():
        with pytest.raises(ValueError):
            exe.run(feed={"x": np.int64([[5]])}, fetch_list=[loss])

    assert growth(step) < MOST_GROWTH


@pytest.mark.parametrize(
    ("model", "engine"),
    [
        (images, False),
        (sequences, False),
        (loops, False),
        pytest.param(images, True, marks=pytest.mark.ngraph),
    ],
)
def test_predictions(model, engine, exe, tmp_path, set_flags):
    output, batches = model()
    exe.run(fluid.default_startup_program())
    fluid.io.save_inference_model(tmp_path, ["x"], [output], exe)
    set_flags(FLAGS_use_ngraph=engine)
    predictor, batches = inference.create_predictor(inference.Config(str(tmp_path))), cycle(batches)
    [output_name] = predictor.get_output_names()

    def step():
        batch, handle = next(batches), predictor.get_input_handle("x")
        handle.copy_from_cpu(np.array(batch))
        handle.set_lod(batch.lod() if model is sequences else [])
        predictor.run()
        return predictor.get_output_handle(output_name).copy_to_cpu()

    assert growth(step) < MOST_GROWTH
