"""paddle.batch and the reader decorators."""

import itertools
import multiprocessing
import os
import random
import signal
import subprocess
import sys
import threading
import time

import numpy as np
import pytest

import paddle
from paddle import fluid, reader

WORKERS = {
    "buffered": lambda source: reader.buffered(source, 2),
    "xmap": lambda source: reader.xmap_readers(lambda sample: sample, source, 3, 2),
    "multiprocess": lambda source: reader.multiprocess_reader([source], queue_size=2),
}
each_worker = pytest.mark.parametrize("decorate", WORKERS.values(), ids=WORKERS)


def upto(count):
    return lambda: range(count)


def eventually(condition):
    deadline = time.monotonic() + 10
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.005)
    return condition()


def test_fluid_io_has_the_decorators():
    assert all(getattr(fluid.io, name) is getattr(reader, name) for name in reader.__all__)
    assert fluid.io.batch is paddle.batch


def test_batch():
    assert list(paddle.batch(upto(5), 2)()) == [[0, 1], [2, 3], [4]]
    assert list(paddle.batch(upto(5), 2.0, drop_last=True)()) == [[0, 1], [2, 3]]
    assert list(paddle.batch(upto(2), 2)()) == [[0, 1]]
    with pytest.raises(ValueError, match="at least 1, but it is 0"):
        paddle.batch(upto(5), 0)


def test_plain_decorators():
    assert list(reader.map_readers(pow, upto(4), upto(4))()) == [1, 1, 4, 27]
    assert list(reader.chain(upto(2), upto(1))()) == [0, 1, 0]
    assert list(reader.firstn(itertools.count, 2)()) == [0, 1]
    once = iter(range(2))
    cached = reader.cache(lambda: once)
    assert list(cached()) == list(cached()) == [0, 1]


def test_shuffle_gives_fluids_order_for_a_seed():
    random.seed(1)
    assert list(reader.shuffle(upto(10), 4)()) == [3, 0, 2, 1, 7, 5, 4, 6, 8, 9]
    assert list(reader.shuffle(upto(3), 0)()) == [0, 1, 2]


def test_compose():
    pairs = reader.map_readers(lambda n: (None, [n]), upto(2))
    assert list(reader.compose(upto(2), pairs)()) == [(0, None, [0]), (1, None, [1])]
    assert len(list(reader.compose(upto(3), pairs, check_alignment=False)())) == 2
    with pytest.raises(reader.ComposeNotAligned, match="Reader 1 ended after 2 samples"):
        list(reader.compose(upto(3), pairs)())
    with pytest.raises(TypeError, match="check_align"):
        reader.compose(pairs, check_align=False)


@each_worker
def test_workers_pass_on_every_sample_on_every_pass(decorate):
    samples = [None, (1, "a"), ValueError, *range(50)]
    decorated = decorate(lambda: samples)
    assert list(decorated()) == list(decorated()) == samples


@each_worker
@pytest.mark.parametrize("error", [KeyError("bad row"), SystemExit("bad row")])
def test_a_workers_exception_reaches_the_caller(decorate, error):
    def failing():
        yield 1
        raise error

    samples = decorate(failing)()
    assert next(samples) == 1
    with pytest.raises(type(error), match="bad row"):
        next(samples)


@each_worker
def test_workers_end_when_the_caller_stops_reading(decorate):
    before = set(threading.enumerate())
    assert list(reader.firstn(decorate(itertools.count), 3)()) == [0, 1, 2]
    assert eventually(lambda: set(threading.enumerate()) <= before)
    assert not multiprocessing.active_children()


def test_unfinished_readers_do_not_hold_up_the_exit():
    script = """
import itertools
from paddle.reader import *
source = buffered(itertools.count, 2)
readers = [multiprocess_reader([source] * 2)(), xmap_readers(abs, source, 2, 2)()]
print([next(samples) for samples in readers])
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, timeout=60)
    assert (done.returncode, done.stdout, done.stderr) == (0, b"[0, 0]\n", b"")


def test_buffered_reads_ahead_but_not_without_limit():
    read = []
    samples = reader.buffered(reader.map_readers(read.append, itertools.count), 3)()
    next(samples)
    assert eventually(lambda: len(read) >= 5)  # One taken, three waiting and one in hand.
    time.sleep(0.02)
    assert len(read) == 5


def test_xmap_runs_mappers_at_once_and_keeps_the_order():
    together = threading.Barrier(3, timeout=10)

    def double(sample):
        together.wait()
        return 2 * sample

    assert list(reader.xmap_readers(double, upto(6), 3, 1, order=True)()) == [0, 2, 4, 6, 8, 10]
    with pytest.raises(ZeroDivisionError):
        list(reader.xmap_readers(lambda sample: 1 / sample, itertools.count, 2, 2)())


def test_multiprocess_reader_runs_each_reader_in_its_own_process():
    def source():
        row = np.zeros(50_000)
        for number in range(3):
            row[0] = number
            yield os.getpid(), row

    samples = list(reader.multiprocess_reader([source, source], use_pipe=False)())
    assert len({pid for pid, _ in samples} - {os.getpid()}) == 2
    assert sorted(row[0] for _, row in samples) == [0, 0, 1, 1, 2, 2]


def test_multiprocess_readers_nest():
    inner = reader.multiprocess_reader([upto(2), upto(2)])
    assert sorted(reader.multiprocess_reader([inner])()) == [0, 0, 1, 1]


def test_a_killed_process_is_reported():
    killed = reader.multiprocess_reader([lambda: os.kill(os.getpid(), signal.SIGKILL), upto(2)])
    with pytest.raises(RuntimeError, match="exit code -9"):
        list(killed())


def test_what_cannot_be_pickled_is_reported():
    class LocalError(Exception):
        pass

    def failing():
        raise LocalError("bad row")

    with pytest.raises(RuntimeError, match=r"LocalError\('bad row'\)") as caught:
        list(reader.multiprocess_reader([failing])())
    assert "in failing" in str(caught.value.__cause__)
    with pytest.raises(TypeError, match="cannot pickle"):
        list(reader.multiprocess_reader([lambda: [threading.Lock()]])())
