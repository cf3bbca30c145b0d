"""Data parallelism across devices. `--place` also runs the tests of CPU places on them."""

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

pytestmark = on_devices(2)


def parallel(loss, places=None):
    program = fluid.CompiledProgram(fluid.default_main_program())
    return program.with_data_parallel(loss.name, places=places)


@pytest.mark.parametrize("is_sparse", [False, True])
def test_all_devices_give_the_result_of_one_cpu(Device, is_sparse):
    loss = classifier(is_sparse=is_sparse)

    def train(exe):
        on_cpu = isinstance(exe.place, fluid.CPUPlace)
        program = fluid.default_main_program() if on_cpu else parallel(loss)
        for step, rows in enumerate([9, 9, 9, 9, 3, 1, 9]):
            exe.run(program, batch(step, rows))
            if step == 4:
                tensor("weight").set(np.full((12, 8), 0.1, "float32"))
        return []

    assert_trains_as_on_the_cpu(train, Device(0))


def test_dropout_draws_as_on_cpu_places(Device):
    loss = classifier(dropout=0.5)

    def train(exe):
        on_cpu = isinstance(exe.place, fluid.CPUPlace)
        program = parallel(loss, fluid.cpu_places(2) if on_cpu else [Device(1), Device(0)])
        return [exe.run(program, batch(step), [loss])[0] for step in range(5)]

    assert_trains_as_on_the_cpu(train, Device(0))


def test_a_bad_label_on_the_second_device_changes_nothing(Device):
    loss = classifier()
    exe, program = started(Device(0)), parallel(loss, [Device(0), Device(1)])
    before, feed = state(), batch()
    feed["label"][5] = 8
    with pytest.raises(ValueError, match="8 in row 2 is outside"):
        exe.run(program, feed, [loss])
    assert_same(state(), before)
    assert exe.run(program, batch(), [loss])[0].shape == (2,)


def test_state_moves_between_devices(Device):
    classifier()

    def train(exe):
        for step in range(4):
            (fluid.Executor(Device(1)) if step % 2 else exe).run(feed=batch(step))

    _, moved = state_after(train, Device(0))
    assert_same(moved, state_after(train, Device(1))[1])


def test_places_must_suit_each_other_and_the_executor(Device):
    loss = classifier()
    with pytest.raises(ValueError, match="all CPUs or all GPUs"):
        parallel(loss, [Device(0), fluid.CPUPlace()])
    with pytest.raises(ValueError, match="executor on CPUPlace cannot"):
        started(fluid.CPUPlace()).run(parallel(loss, [Device(0)]), batch())
    with pytest.raises(ValueError, match="Device 1 is twice"):
        started(Device(0)).run(parallel(loss, [Device(1), Device(1)]), batch())
