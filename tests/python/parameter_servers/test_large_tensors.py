"""Tensors of many gRPC messages."""

import signal
from dataclasses import dataclass

import numpy as np
import pytest
from job_support import QUICK_TO_LOSE, Job, slow

from paddle import fluid
from paddle.fluid import layers


@dataclass
class Ramp:
    """One parameter, whose every step takes from each element the number of its row."""

    rows: int
    columns: int = 1001

    def build(self):
        zeros = fluid.initializer.Constant(0)
        ramp = layers.create_parameter(
            [self.rows, self.columns], "float32", "ramp", None, False, zeros
        )
        layers.create_parameter([1], "float32", attr=fluid.ParamAttr("frozen", trainable=False))
        return layers.reduce_sum(ramp * fluid.data("numbers", [self.rows, 1]))

    def minimize(self, loss):
        fluid.optimizer.SGD(1.0).minimize(loss)

    def batch(self, step, trainer, trainers):
        return {"numbers": np.arange(self.rows, dtype="float32")[:, None]}


def extremes_of_rows(script):
    ramp = script.local("ramp")
    return ramp.min(axis=1), ramp.max(axis=1)


@pytest.mark.parametrize("rows", [3000, *slow(625_000)])
def test_an_unsliced_parameter_of_any_size(cluster, rows):
    job = cluster.job(Ramp(rows), servers=1, trainers=1)
    for extremes in job.trainers[0].train(range(2)).apply(extremes_of_rows).wait():
        np.testing.assert_array_equal(extremes, -2 * np.arange(rows))


@pytest.mark.parametrize("role", ["servers", *slow("trainers")])
def test_a_peer_that_freezes_in_mid_transfer_is_given_up(cluster, role):
    job = Job(Ramp(10_000), servers=1, trainers=1)
    job.launch([cluster.process(QUICK_TO_LOSE) for _ in range(2)])
    job.trainers[0].train(range(3)).wait()
    assert job.trainers[0].train(range(10**9)).is_busy_after(0.2)
    [frozen] = getattr(job, role)
    frozen.popen.send_signal(signal.SIGSTOP)
    [other] = set(cluster.processes) - {frozen}
    assert "it was silent" in other.failure()
