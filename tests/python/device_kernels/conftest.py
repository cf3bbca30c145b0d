import numpy as np
import pytest

from paddle import fluid
from paddle.fluid.places import CUDAPlace, SimulatedPlace

ENGINE = fluid.Executor._engine


@pytest.fixture(autouse=True)
def real_cpu(monkeypatch):
    """These tests compare a device with the CPU, whatever --place says."""
    monkeypatch.setattr(fluid.Executor, "_engine", ENGINE)


@pytest.fixture
def device(request):
    """An executor for the GPU under --place cuda, and else for the simulator."""
    place = CUDAPlace if request.config.getoption("--place") == "cuda" else SimulatedPlace
    try:
        return fluid.Executor(place(0))
    except fluid._core.DeviceError as error:
        if place is CUDAPlace:
            raise
        pytest.skip(str(error))


@pytest.fixture
def compare(exe, device):
    """compare(layer, *arrays) requires that the device gives the CPU's results, and returns them.

    `rtol` is relative to each element, and `margin` to a result's largest. With `gradients`, those
    of the floating arrays are compared too.
    """

    def run(layer, *arrays, rtol=0.0, margin=0.0, gradients=False):
        feed = {f"x{i}": np.asarray(array) for i, array in enumerate(arrays)}
        program = fluid.Program()
        with fluid.program_guard(program, fluid.Program()):
            inputs = [fluid.data(name, array.shape, array.dtype) for name, array in feed.items()]
            trained = [x for x in inputs if gradients and feed[x.name].dtype.kind == "f"]
            for x in trained:
                x.stop_gradient = False
            fetches = layer(*inputs)
            fetches = list(fetches) if isinstance(fetches, list | tuple) else [fetches]
            if trained:
                y, dtype = fetches[0], feed[trained[0].name].dtype
                feed["dy"] = np.random.default_rng(0).standard_normal(y.shape).astype(dtype)
                fetches += fluid.gradients(y, trained, fluid.data("dy", y.shape, dtype))
        expected, results = (
            executor.run(program, feed, fetches, scope=fluid.Scope()) for executor in (exe, device)
        )
        for index, (got, want) in enumerate(zip(results, expected, strict=True)):
            assert (got.shape, got.dtype) == (want.shape, want.dtype)
            if want.dtype.kind == "f":
                atol = margin * np.abs(want[np.isfinite(want)]).max(initial=0)
                np.testing.assert_allclose(got, want, rtol, atol, err_msg=f"result {index}")
            else:
                np.testing.assert_array_equal(got, want, err_msg=f"result {index}")
        return results

    return run
