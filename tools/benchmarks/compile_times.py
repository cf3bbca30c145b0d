"""Times building and compiling the transformer workload, and programs of growing size."""

import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from on_refluid import executor
from paddle import fluid
from paddle.fluid import layers
from turns import print_table
from workloads import WORKLOADS, Step, Transformer

REPEATS = 3
# It is narrow and gets few tokens, so that computing takes none of the time.
NARROW = Transformer(width=16, heads=2, words=100)


def transformer(model: Transformer, side: int) -> Step:
    batch = partial(model.batch, side, side, side)
    return executor(replace(WORKLOADS["transformer"], loss=model, batch=batch))


def branches(count: int) -> Step:
    x = fluid.data("x", [None, 4])
    for _ in range(count):
        x = layers.cond(layers.mean(x) > 0, partial(layers.fc, x, 4), partial(layers.tanh, x))
    loss = layers.mean(x)
    fluid.optimizer.SGD(0.1).minimize(loss)
    exe = fluid.Executor(fluid.CPUPlace())
    exe.run(fluid.default_startup_program())
    return partial(exe.run, feed={"x": np.ones((2, 4), "float32")}, fetch_list=[loss])


PROGRAMS: dict[str, Callable[[], Step]] = {
    "transformer": partial(transformer, Transformer(), 32),
    **{
        f"{n} + {n} narrow layers": partial(transformer, replace(NARROW, layers=n), 2)
        for n in (3, 30)
    },
    **{f"{n} branches": partial(branches, n) for n in (30, 300)},
}


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def measure(build: Callable[[], Step]) -> list[float]:
    steps: list[Step] = []
    with fluid.scope_guard(fluid.Scope()), fluid.program_guard(fluid.Program(), fluid.Program()):
        building = seconds(lambda: steps.append(build()))
        first, *later = (seconds(steps[0]) for _ in range(3))
    return [building, first - min(later), building + first - min(later)]


if __name__ == "__main__":
    times = [[measure(build) for build in PROGRAMS.values()] for _ in range(REPEATS)]
    print_table(
        ["Median seconds", "Building and start-up", "The first step's extra", "Both"],
        ([name, *(f"{s:.3f}" for s in row)] for name, row in zip(PROGRAMS, np.median(times, 0))),
    )
