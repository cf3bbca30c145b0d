"""What the tests of devices share. They run on the simulator, and on GPUs if there are any."""

import ctypes
from pathlib import Path

import numpy as np
import pytest

from paddle import fluid
from paddle.fluid import layers
from paddle.fluid.places import SimulatedPlace

SIMULATOR = Path(fluid.__file__).with_name("librefluid_simulated.so")

needs_simulator = pytest.mark.skipif(not SIMULATOR.exists(), reason="needs the CUDA toolkit")


def on_devices(count=1):
    """Gives a test each class of place that has so many devices, as `Device`."""
    few = pytest.mark.skipif(fluid.core.get_cuda_device_count() < count, reason="needs GPUs")
    return pytest.mark.parametrize(
        "Device",
        [
            pytest.param(SimulatedPlace, marks=needs_simulator, id="simulated"),
            pytest.param(fluid.CUDAPlace, marks=few, id="cuda"),
        ],
    )


def simulator(name, *arguments):
    function = getattr(ctypes.CDLL(SIMULATOR), name)
    function.restype = ctypes.c_int64
    return function(*(ctypes.c_int64(a) if isinstance(a, int) else a.encode() for a in arguments))


def calls_during(action, *names):
    """How often `action` makes each of these calls to the simulator."""
    before = [simulator("RefluidSimulatedCalls", name) for name in names]
    action()
    return [simulator("RefluidSimulatedCalls", name) - old for name, old in zip(names, before)]


def classifier(dropout=0.0, is_sparse=False):
    """Builds a model that trains on `batch`, and gives its loss."""
    fluid.default_startup_program().random_seed = fluid.default_main_program().random_seed = 1
    ids, label = fluid.data("ids", [None, 3], "int64"), fluid.data("label", [None, 1], "int64")
    words = fluid.embedding(ids, [20, 4], is_sparse, param_attr="table")
    hidden = layers.fc(words, 8, act="tanh", param_attr="weight")
    if dropout:
        hidden = layers.dropout(hidden, dropout)
    loss = layers.mean(layers.softmax_with_cross_entropy(layers.fc(hidden, 5), label))
    fluid.optimizer.Momentum(0.1, 0.9).minimize(loss)
    return loss


def batch(seed=0, rows=6):
    rng = np.random.default_rng(seed)
    return {"ids": rng.integers(20, size=(rows, 3)), "label": rng.integers(5, size=(rows, 1))}


def started(place):
    exe = fluid.Executor(place)
    exe.run(fluid.default_startup_program())
    return exe


def tensor(name):
    return fluid.global_scope().find_var(name).get_tensor()


def state():
    """A copy of every variable of the global scope, but for the seed, which is new in each."""
    names = set(fluid.global_scope().local_var_names()) - {fluid.core.RANDOM_STATE}
    return {name: np.array(tensor(name)) for name in names}


def state_after(train, place):
    """Calls train(executor) in a new scope. Gives its result and the state."""
    with fluid.scope_guard(fluid.Scope()):
        return train(started(place)), state()


def assert_same(actual, expected, tolerance=0.0):
    assert actual.keys() == expected.keys()
    for name, values in expected.items():
        np.testing.assert_allclose(actual[name], values, tolerance, tolerance / 10, err_msg=name)


def assert_trains_as_on_the_cpu(train, place):
    expected_losses, expected = state_after(train, fluid.CPUPlace())
    losses, actual = state_after(train, place)
    np.testing.assert_allclose(losses, expected_losses, 1e-5)
    assert_same(actual, expected, 1e-5)
