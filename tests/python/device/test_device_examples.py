"""The LeNet example on a device. `--place` runs the Transformer's own tests on one."""

import gzip

import numpy as np
from device_support import on_devices

import lenet
from paddle import fluid


@on_devices()
def test_lenet_trains_saves_and_predicts_as_on_the_cpu(Device, tmp_path, monkeypatch):
    monkeypatch.setattr(lenet, "BATCH_SIZE", 8)
    rng = np.random.default_rng(0)
    images = rng.integers(256, size=(8, 1, 28, 28), dtype="uint8")
    labels = rng.integers(10, size=8, dtype="uint8")
    for part in ("train", "t10k"):
        for name, header, array in (("images-idx3", 16, images), ("labels-idx1", 8, labels)):
            content = gzip.compress(bytes(header) + array.tobytes())
            (tmp_path / f"{part}-{name}-ubyte.gz").write_bytes(content)

    def probabilities(place):
        exe, startup, model = fluid.Executor(place), fluid.Program(), str(tmp_path / "model")
        startup.random_seed = 1
        with fluid.program_guard(fluid.Program(), startup), fluid.unique_name.guard():
            lenet.train(exe, tmp_path, 4, model)
        program, [name], outputs = fluid.io.load_inference_model(model, exe)
        return exe.run(program, {name: (images / 255).astype("float32")}, outputs)[0]

    np.testing.assert_allclose(probabilities(Device(0)), probabilities(fluid.CPUPlace()), atol=0.01)
