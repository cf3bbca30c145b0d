"""Short ways to build, run and check programs with control flow."""

from contextlib import contextmanager

import numpy as np
import pytest
from looking_inside import value_of

from paddle import fluid
from paddle.fluid import layers


@pytest.fixture(autouse=True, params=[True, False], ids=["passes", "no_passes"])
def passes_on_and_off(request, set_flags):
    """Importing this runs each test of a module both ways."""
    set_flags(FLAGS_graph_passes=request.param)


def integer(value):
    return layers.fill_constant([1], "int64", value)


def source(name, shape, **options):
    """A float64 feed that gradients reach."""
    var = fluid.data(name, shape, "float64", **options)
    var.stop_gradient = False
    return var


def count(name="n"):
    return fluid.data(name, [1], "int64")


def flag(name="flag"):
    return fluid.data(name, [1], "bool")


def randoms(*shape, seed=0):
    return np.random.default_rng([seed, *shape]).uniform(-1, 1, shape)


@contextmanager
def repeat(times):
    """The body of a While that counts from 0. Yields the counter."""
    limit = times if isinstance(times, fluid.Variable) else integer(times)
    i = integer(0)
    more = layers.less_than(i, limit)
    with layers.While(more).block():
        yield i
        layers.increment(i)
        layers.less_than(i, limit, cond=more)


def started():
    exe = fluid.Executor()
    exe.run(fluid.default_startup_program())
    return exe


def state():
    """The values of the main program's persistables."""
    variables = fluid.default_main_program().list_vars()
    return {var.name: value_of(var.name) for var in variables if var.persistable}


def differences(function, array, step=1e-6):
    """The gradient of a NumPy function of one array, by central differences."""
    gradient = np.zeros_like(array)
    for index in np.ndindex(array.shape):
        nudge = np.zeros_like(array)
        nudge[index] = step
        gradient[index] = (function(array + nudge) - function(array - nudge)) / (2 * step)
    return gradient


def check(out, reference, *feeds):
    """Holds `out`, and its gradients for all sources, against a NumPy function of the feed."""
    block = fluid.default_main_program().global_block()
    sources = [var for var in block.vars.values() if var.is_data and not var.stop_gradient]
    gradients = fluid.gradients(layers.reduce_sum(layers.sin(out)), sources)
    exe = started()
    for feed in feeds:
        [alone] = exe.run(feed=feed, fetch_list=[out])
        value, *found = exe.run(feed=feed, fetch_list=[out, *gradients])
        for result in (alone, value):
            assert result.shape == np.shape(reference(**feed))
            np.testing.assert_allclose(result, reference(**feed), 1e-10, 1e-12)
        for var, gradient in zip(sources, found, strict=True):

            def loss(array, feed=feed, name=var.name):
                return np.sin(reference(**feed | {name: array})).sum()

            assert gradient.shape == feed[var.name].shape, var.name
            expected = differences(loss, feed[var.name])
            np.testing.assert_allclose(gradient, expected, 1e-6, 1e-7, err_msg=var.name)
