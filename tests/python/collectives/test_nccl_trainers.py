"""Trainers on simulated GPUs, whose sums go through the stand-in for NCCL."""

import ctypes
from pathlib import Path

import numpy as np
import pytest
from collective_model import ROWS, parameters, started_training
from numpy.testing import assert_equal
from test_collective_training import CASES, STEPS, assert_joined_result, train

from paddle import fluid
from paddle.distributed import current_job
from paddle.fluid.places import SimulatedPlace

SIMULATOR = Path(fluid.__file__).with_name("librefluid_simulated.so")
pytestmark = [
    pytest.mark.skipif(not SIMULATOR.exists(), reason="needs a build with CUDA"),
    pytest.mark.cpu_only,
]


def train_on_a_device(index):
    rank = current_job().trainer_id
    result = train(CASES[int(index)], [rank], SimulatedPlace(rank))
    return result, ctypes.CDLL(SIMULATOR).RefluidSimulatedCalls(b"ncclAllReduce")


@pytest.mark.parametrize("index", [0, 1], ids=["dense", "sparse"])
def test_devices_match_one_trainer_on_the_joined_batch(start_job, index):
    results, sums = zip(*(trainer.result() for trainer in start_job(2, train_on_a_device, index)))
    assert min(sums) >= 2 * STEPS
    assert_joined_result(CASES[index], results)


def skip_bad_data():
    step = started_training(SimulatedPlace(0))
    for index in range(6):
        if index == 5 and current_job().trainer_id == 1:
            with pytest.raises(ValueError, match="9 in row 0 is outside"):
                step(index, label=np.full((ROWS, 1), 9))
        step(index)
    return parameters()


def test_a_step_that_fails_on_a_device_sends_nothing(start_job):
    trainers = start_job(2, skip_bad_data)
    assert_equal(trainers[0].result(), trainers[1].result())
