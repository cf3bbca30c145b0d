"""Saves three small models in every format, or checks such saves, on Refluid or on Fluid 1.8.5.

    python exchange.py save FOLDER     # with one framework
    python exchange.py check FOLDER    # with the other

The archives in fixtures/ are such folders. This file must run on Fluid's Python 3.7.
"""

import contextlib
import sys
import traceback
from pathlib import Path

import numpy as np

from paddle import fluid
from paddle.fluid import layers


def dense():
    x = fluid.data("x", [None, 4])
    return layers.fc(layers.fc(x, 3, act="tanh"), 2, param_attr="head/weight"), np.float32


def convolutional():
    x = fluid.data("x", [None, 2, 5, 5])
    features = layers.batch_norm(layers.conv2d(x, 3, 3), act="relu")
    pooled = layers.pool2d(features, 2, "max")
    return layers.fc(layers.dropout(pooled, 0.25), 2, act="softmax"), np.float32


def embedding():
    x = fluid.data("x", [None, 1], "int64")
    return layers.fc(layers.embedding(x, [10, 4], is_sparse=True), 2), np.int64


MODELS = {model.__name__: model for model in (dense, convolutional, embedding)}
EXE = fluid.Executor(fluid.CPUPlace())

# Each format's way to save and to load the training program.
CHECKPOINTS = {
    "folder": (
        lambda path, main: fluid.io.save_persistables(EXE, path, main),
        lambda path, main: fluid.io.load_persistables(EXE, path, main),
    ),
    "combined": (
        lambda path, main: fluid.io.save_persistables(EXE, path, main, "all"),
        lambda path, main: fluid.io.load_persistables(EXE, path, main, "all"),
    ),
    "pickles": (
        lambda path, main: fluid.save(main, path + "/model"),
        lambda path, main: fluid.load(main, path + "/model"),
    ),
}
INFERENCE_MODELS = {"inference": None, "inference_combined": "params"}


@contextlib.contextmanager
def started(model):
    """Yields a model's training program, its output and a batch, in a scope of their own."""
    main, startup = fluid.Program(), fluid.Program()
    with fluid.program_guard(main, startup), fluid.unique_name.guard():
        output, dtype = MODELS[model]()
        fluid.optimizer.Adam(0.1).minimize(layers.mean(layers.square(output)))
    shape = [3, *main.global_block().var("x").shape[1:]]
    with fluid.scope_guard(fluid.Scope()):
        EXE.run(startup)
        yield main, output, np.random.uniform(0, 10, shape).astype(dtype)


def state_of(program):
    names = [var.name for var in fluid.io.get_program_persistable_vars(program)]
    return {name: np.array(fluid.global_scope().find_var(name).get_tensor()) for name in names}


def save(model, folder):
    with started(model) as (main, output, x):
        test = main.clone(for_test=True)
        for _ in range(2):
            EXE.run(main, {"x": x})
        state = state_of(main)
        for name, (save_checkpoint, _) in CHECKPOINTS.items():
            save_checkpoint(str(folder / name), main)
        for name, params in INFERENCE_MODELS.items():
            fluid.io.save_inference_model(
                str(folder / name), ["x"], [output], EXE, main, None, params
            )
        np.savez(folder / "expected.npz", x=x, y=EXE.run(test, {"x": x}, [output])[0], **state)


def check(model, folder):
    expected = dict(np.load(folder / "expected.npz"))
    x, y = expected.pop("x"), expected.pop("y")
    for name, (_, load_checkpoint) in CHECKPOINTS.items():
        with started(model) as (main, _, _):
            load_checkpoint(str(folder / name), main)
            np.testing.assert_equal(state_of(main), expected)
    for name, params in INFERENCE_MODELS.items():
        with fluid.scope_guard(fluid.Scope()):
            program, feeds, fetches = fluid.io.load_inference_model(
                str(folder / name), EXE, params_filename=params
            )
            assert feeds == ["x"]
            np.testing.assert_allclose(EXE.run(program, {"x": x}, fetches)[0], y, 1e-5, 1e-6)


if __name__ == "__main__":
    traceback.format_stack = list  # Fluid would put the author's paths into every op.
    action = {"save": save, "check": check}[sys.argv[1]]
    for model in MODELS:
        action(model, Path(sys.argv[2], model))
