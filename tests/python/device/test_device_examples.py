"""A few steps of each example give on a device what they give on the CPU."""

import gzip

import numpy as np
from device_support import on_devices, state_after

import lenet
from batches import feed_for
from model import Transformer
from paddle import fluid
from search import BeamSearch
from vocabulary import END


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


@on_devices()
def test_the_transformer_trains_and_searches_as_on_the_cpu(Device):
    model = Transformer(12, 12, depth=1, width=16, heads=2, inner_width=8, dropout=0.1)
    fluid.default_startup_program().random_seed = fluid.default_main_program().random_seed = 1
    with fluid.unique_name.guard():
        loss, _ = model.loss(smoothing=0.1)
        fluid.optimizer.SGD(0.1).minimize(loss)
    sources = [[5, 6, 7, END], [8, END], [9, 4, END]]
    feed = feed_for(list(zip(sources, reversed(sources))))

    def train_and_search(exe):
        losses = [exe.run(feed=feed, fetch_list=[loss])[0][0] for _ in range(5)]
        found = [each for beam in BeamSearch(model, 3, exe.place)(sources, 6) for each in beam]
        return [ids for ids, _ in found], losses + [score for _, score in found]

    (expected_ids, expected), _ = state_after(train_and_search, fluid.CPUPlace())
    (ids, numbers), _ = state_after(train_and_search, Device(0))
    assert ids == expected_ids
    np.testing.assert_allclose(numbers, expected, 1e-4)
