"""Random nests of loops, branches and array accesses, against a NumPy interpreter."""

import random

import numpy as np
import pytest
from flow_support import (
    check,
    count,
    integer,
    passes_on_and_off,  # noqa: F401
    randoms,
    repeat,
    source,
)

from paddle.fluid import layers

# Each takes `layers` or NumPy, and two matrices of any heights and of width 2.
FORMULAS = [
    lambda m, a, b: a,
    lambda m, a, b: m.sin(a) * b[:1],
    lambda m, a, b: m.cos(a + b[-1:]),
    lambda m, a, b: m.tanh(a * a) - 0.5,
    lambda m, a, b: (np.concatenate if m is np else m.concat)([a, b[:1] * 0.5]),
    lambda m, a, b: b[-2:] * 0.75,
]
VARIABLES = 3


def statements(rng, depth):
    """Each is (kind, target, first operand, second operand, formula, nested statements...)."""
    kinds = ["assign", "assign", "push", "pop", "replace"] + ["loop", "if", "cond"] * (depth > 0)
    chosen = rng.choices(kinds, k=rng.randint(1, 4))
    return [
        (
            kind,
            *rng.choices(range(VARIABLES), k=3),
            rng.choice(FORMULAS),
            *(
                statements(rng, depth - 1)
                for _ in range({"loop": 1, "if": 1, "cond": 2}.get(kind, 0))
            ),
        )
        for kind in chosen
    ]


def interpret(code, v, array, n):
    for kind, to, a, b, formula, *inner in code:
        if kind == "assign":
            v[to] = formula(np, v[a], v[b])
        elif kind == "push":
            array.append(formula(np, v[a], v[b]))
        elif kind == "replace":
            array[n % len(array)] = v[a]
        elif kind == "pop":
            v[to] = formula(np, array[(n + a) % len(array)], v[b])
        elif kind == "loop":
            for i in range((n + a) % 3):
                interpret(inner[0], v, array, n + i)
        elif (n + a) % 2:
            interpret(inner[0], v, array, n)
            v[to] = v[a] if kind == "cond" else v[to]
        elif kind == "cond":
            interpret(inner[1], v, array, n)
            v[to] = v[b]


def build(code, v, array, n):
    def branch(code, result):
        return lambda: build(code, v, array, n) or v[result]

    for kind, to, a, b, formula, *inner in code:
        length = layers.array_length(array)
        if kind == "assign":
            layers.assign(formula(layers, v[a], v[b]), v[to])
        elif kind == "push":
            layers.array_write(formula(layers, v[a], v[b]), length, array)
        elif kind == "replace":
            layers.array_write(v[a], n % length, array)
        elif kind == "pop":
            layers.assign(formula(layers, layers.array_read(array, (n + a) % length), v[b]), v[to])
        elif kind == "loop":
            with repeat((n + a) % 3) as i:
                build(inner[0], v, array, n + i)
        elif kind == "if":
            with layers.Switch() as switch, switch.case((n + a) % 2 == 1):
                build(inner[0], v, array, n)
        else:
            result = layers.cond((n + a) % 2 == 1, branch(inner[0], a), branch(inner[1], b))
            layers.assign(result, v[to])


@pytest.mark.parametrize("seed", range(25))
def test_random_flow(seed):
    code = statements(random.Random(seed), depth=3)
    x, y = source("x", [None, 2]), source("y", [1, 2])
    v, array = [x * 1, y * 1, layers.sin(y)], layers.array_write(y, integer(0))
    build(code, v, array, count())
    out = layers.concat([x, *v, layers.array_read(array, layers.array_length(array) - 1)])

    def reference(x, y, n):
        v, array = [x, y, np.sin(y)], [y]
        interpret(code, v, array, n[0])
        return np.concatenate([x, *v, array[-1]])

    runs = [(1, 0), (2, 1), (3, 2), (1, 3), (2, 4), (2, 5)]
    y = randoms(1, 2, seed=1)
    check(out, reference, *({"x": randoms(rows, 2), "y": y, "n": [n]} for rows, n in runs))
