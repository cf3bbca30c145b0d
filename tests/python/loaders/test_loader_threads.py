import gc
import itertools
import os
import signal
import subprocess
import sys
import threading
import traceback

import pytest
from loader_support import (
    CPU,
    batch,
    first,
    inputs,
    loader_threads,
    read_to_end,
    started,
)
from waiting import wait_until

from paddle import fluid
from paddle.fluid.reader import batch_queue


def endless():
    return map(batch, itertools.count())


def test_it_reads_ahead_up_to_its_capacity(exe):
    counter = itertools.count()
    loader = started(inputs(), lambda: map(batch, counter), capacity=3)
    wait_until(lambda: loader.queue.size() == loader.queue.capacity() == 3)
    exe.run()
    exe.run()
    wait_until(lambda: loader.queue.size() == 3)
    loader.reset()
    assert (next(counter), loader.queue.size()) == (5, 0)


@pytest.mark.parametrize("error", [KeyError, SystemExit])
def test_an_exception_reaches_the_caller_after_the_good_batches(exe, error):
    def faulty():
        yield batch(1)
        raise error("row 2")

    x, y = inputs()
    loader = started([x, y], faulty)
    assert first(exe.run(fetch_list=[x])) == 1
    for _ in range(2):  # Never an EOFException, which would pass for a whole pass.
        with pytest.raises(error, match="row 2") as caught:
            exe.run()
        assert traceback.extract_tb(caught.tb)[-1].name == "faulty"
    loader.reset()
    loader.set_batch_generator(lambda: [batch(2)]).start()
    assert read_to_end(exe, x) == [2]


def test_a_stray_stop_iteration_is_not_the_end():
    loader = fluid.io.DataLoader.from_generator(inputs(), 2)
    with pytest.raises(RuntimeError, match="StopIteration"):
        list(loader.set_batch_generator(lambda: next(iter([])), CPU))


def test_reset_closes_the_generator(exe):
    closed = []

    def closing():
        try:
            yield from endless()
        finally:
            closed.append(True)

    loader = started(inputs(), closing)
    exe.run()
    loader.reset()
    assert closed


def test_reset_leaves_a_stuck_generator_and_passes_never_overlap(exe, monkeypatch):
    monkeypatch.setattr(batch_queue, "_PATIENCE", 0.01)
    events, unstuck = [], threading.Event()

    def stuck():
        events.append("enter")
        unstuck.wait(20)
        events.append("leave")
        yield batch(len(events))

    x, y = inputs()
    loader = started([x, y], stuck)
    wait_until(lambda: events)
    loader.reset()
    loader.start()
    assert events == ["enter"]
    threading.Timer(0.05, unstuck.set).start()
    assert read_to_end(exe, x) == [4]
    assert events == ["enter", "leave"] * 2


@pytest.mark.parametrize("launched", [False, True])
def test_ctrl_c_inside_start_leaves_the_loader_usable(exe, monkeypatch, launched):
    def interrupted(thread):
        if launched:
            threading.Thread.start(thread)
        raise KeyboardInterrupt

    others = loader_threads()
    x, y = inputs()
    loader = started([x, y])
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(batch_queue._Epoch, "start", interrupted)
        loader.start()
    wait_until(lambda: loader_threads() <= others)
    with pytest.raises(RuntimeError, match="not started"):
        exe.run()
    loader.start()
    assert read_to_end(exe, x) == [0, 1, 2, 3, 4]


@pytest.mark.parametrize("iterable", [True, False])
def test_dropping_a_loader_ends_its_thread(exe, iterable):
    others = loader_threads()
    with fluid.program_guard(fluid.Program()):
        loader = fluid.io.DataLoader.from_generator(inputs(), 2, iterable=iterable)
        loader.set_batch_generator(endless, CPU)
        exe.run(feed=next(loader) if iterable else loader.start())
    [thread] = loader_threads() - others
    del loader
    gc.collect()
    wait_until(lambda: not thread.is_alive())


def test_a_program_keeps_its_loader_alive(exe):
    x, y = inputs()
    started([x, y], capacity=1)
    gc.collect()
    assert read_to_end(exe, x) == [0, 1, 2, 3, 4]


SCRIPT = """
import os, signal, sys, time
import numpy as np
from paddle import fluid

signal.signal(signal.SIGINT, signal.default_int_handler)  # Background jobs inherit SIG_IGN.

def generator():
    while True:
        yield [np.zeros((64, 64), "float32")]
        {generator}

exe = fluid.Executor()
side = fluid.Program()
with fluid.program_guard(side):
    noise = fluid.layers.uniform_random([300, 300])
loader = fluid.io.DataLoader.from_generator([fluid.data("x", [64, 64])], 10**9, iterable=False)
loader.set_batch_generator(generator).start()
exe.run()
{ending}
"""


def script(generator, ending=""):
    return [sys.executable, "-c", SCRIPT.format(generator=generator, ending=ending)]


@pytest.mark.parametrize(
    "generator",
    ["print('x' * 9000)", "fluid.Executor().run(side, fetch_list=[noise])", "time.sleep(1000)"],
)
def test_exit_is_clean_while_the_generator_runs(generator):
    result = subprocess.run(script(generator), capture_output=True, text=True, timeout=60)
    assert (result.returncode, result.stderr) == (0, "")


WAIT_THEN_RESET = "try: exe.run()\nfinally: loader.reset()"


@pytest.mark.parametrize(
    "interrupt", ["os.kill(os.getpid(), signal.SIGINT)", "signal.raise_signal(signal.SIGINT)"]
)
def test_ctrl_c_ends_a_wait_for_a_stuck_generator(interrupt):
    command = script(f"time.sleep(0.2); {interrupt}; time.sleep(1000)", WAIT_THEN_RESET)
    result = subprocess.run(command, capture_output=True, text=True, timeout=60)
    assert result.returncode == -signal.SIGINT
    assert result.stderr.endswith("KeyboardInterrupt\n")


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_forked_child_is_told_to_start_again(exe):
    x, y = inputs()
    loader = started([x, y])
    if (child := os.fork()) == 0:
        try:
            with pytest.raises(RuntimeError, match="before a fork"):
                read_to_end(exe, x)
            loader.start()
            os._exit(len(read_to_end(exe, x)))
        finally:
            os._exit(1)
    assert os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == 5
