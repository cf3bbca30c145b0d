"""Saves a model with every kind of control flow, or checks such a save, on Refluid or Fluid 1.8.5.

    python recurrent_model.py save FOLDER     # with one framework
    python recurrent_model.py check FOLDER    # with the other

saved_by_fluid/ is such a folder, less its ops' call stacks. This file must run on Python 3.7.
"""

import sys

import numpy as np

from paddle import fluid
from paddle.fluid import layers

WEIGHTS = np.sin(np.arange(9, dtype="float32")).reshape(3, 3)


def build():
    x, n = fluid.data("x", [None, 3]), fluid.data("n", [1], "int64")
    weights = fluid.ParamAttr("w", fluid.initializer.NumpyArrayInitializer(WEIGHTS))
    start = layers.zeros([1], "int64")
    states = layers.array_write(x, start)

    def body(i, rows):
        h = layers.array_read(states, i)
        h = layers.cond(
            i % 2 == 0,
            lambda: layers.dropout(layers.fc(h, 3, 1, weights, False, "tanh"), 0.5),
            lambda: h + x,
        )
        layers.array_write(h, i + 1, states)
        return i + 1, layers.concat([rows, h])

    _, rows = layers.while_loop(lambda i, _: i < n, body, [start, x * 2])
    with layers.Switch() as switch, switch.case(layers.array_length(states) > 5):
        layers.assign(rows * -1, rows)
    return rows


def predict(x, n):
    h, rows = x, [x * 2]
    for i in range(n):
        h = np.tanh(h @ WEIGHTS) * 0.5 if i % 2 == 0 else h + x
        rows.append(h)
    return np.concatenate(rows) * (-1 if n > 4 else 1)


def save(folder, out=None):
    exe = fluid.Executor(fluid.CPUPlace())
    out = build() if out is None else out
    exe.run(fluid.default_startup_program())
    fluid.io.save_inference_model(str(folder), ["x", "n"], [out], exe)


def check(folder):
    exe = fluid.Executor(fluid.CPUPlace())
    with fluid.scope_guard(fluid.Scope()):
        program, _, fetches = fluid.io.load_inference_model(str(folder), exe)
        for rows, n in [(2, 3), (5, 0), (1, 6)]:
            x = np.cos(np.arange(rows * 3, dtype="float32")).reshape(rows, 3)
            [result] = exe.run(program, {"x": x, "n": np.int64([n])}, fetches)
            np.testing.assert_allclose(result, predict(x, n), 1e-5, 1e-6)
    return program


if __name__ == "__main__":
    {"save": save, "check": check}[sys.argv[1]](sys.argv[2])
