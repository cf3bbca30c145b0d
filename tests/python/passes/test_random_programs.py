"""Neither the passes nor the threads may change a program's values, gradients or state."""

import os

import numpy as np
import pytest
from random_programs import RandomProgram

from paddle import fluid

SEEDS = range(int(os.environ.get("REFLUID_RANDOM_PROGRAMS", 64)))
TOLERANCES = {"float32": 2e-4, "float64": 1e-10}


def results_of(program, runs):
    """Every fetch of every run, and then every persistable."""
    exe, scope = fluid.Executor(fluid.CPUPlace()), fluid.Scope()
    exe.run(program.startup, scope=scope)
    results = {}
    for step, (part, feed, fetch) in enumerate(runs):
        fed = {name: array.copy() for name, array in feed.items()}
        for name, value in zip(fetch, exe.run(part, fed, fetch, scope=scope), strict=True):
            results[f"{name} in run {step}"] = value
        assert all((fed[name] == feed[name]).all() for name in feed), "a feed was overwritten"
    for var in program.main.list_vars():
        if var.persistable:
            results[var.name] = np.array(scope.find_var(var.name).get_tensor())
    return results


@pytest.mark.parametrize("dtype", TOLERANCES)
@pytest.mark.parametrize("seed", SEEDS)
def test_passes_and_threads_change_nothing(seed, dtype, set_flags):
    program = RandomProgram(seed, dtype)
    runs = program.runs()
    set_flags(FLAGS_graph_passes=False, FLAGS_paddle_num_threads=1)
    expected = results_of(program, runs)
    assert all(np.isfinite(value).all() for value in expected.values())

    for passes, threads in [(True, 1), (True, 3), (False, 3)]:
        set_flags(FLAGS_graph_passes=passes, FLAGS_paddle_num_threads=threads)
        assert fluid.core.thread_count() == threads
        for name, value in results_of(program, runs).items():
            label = f"{name}, with passes={passes} and {threads} threads"
            assert (value.shape, value.dtype) == (expected[name].shape, expected[name].dtype), label
            margin = TOLERANCES[dtype] * max(np.abs(expected[name]).max(), 0.01)
            np.testing.assert_allclose(value, expected[name], 0, margin, err_msg=label)
