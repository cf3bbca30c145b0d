"""Loops and branches on several places."""

import numpy as np
from looking_inside import value_of
from numpy.testing import assert_allclose
from test_parallel_training import X, assert_same_training, on_places

from paddle import fluid
from paddle.fluid import layers


def constant(value, dtype="int64"):
    return layers.fill_constant([1], dtype, value)


def test_training_through_a_loop_a_branch_and_an_array(exe):
    x = fluid.data("x", [None, 2])
    history = layers.array_write(layers.fc(x, 2), constant(0))

    def body(i, history):
        last = layers.array_read(history, i)
        new = layers.cond(i < 1, lambda: layers.fc(last, 2, act="tanh"), lambda: last * last)
        return i + 1, layers.array_write(new, i + 1, history)

    count, history = layers.while_loop(lambda i, _: i < 3, body, [constant(0), history])
    loss = layers.mean(layers.array_read(history, count))
    fluid.optimizer.SGD(layers.piecewise_decay([1], [0.5, 0.1])).minimize(loss)
    assert_same_training(exe, on_places(3, loss), [{"x": X}, {"x": X[:2]}])


def test_each_place_takes_its_own_branch_and_only_place_0_is_kept(exe):
    total = layers.reduce_sum(fluid.data("x", [None, 1]))
    best = layers.create_global_var([1], 2, "float32", persistable=True, name="best")
    with layers.Switch() as switch, switch.case(total > best):
        layers.assign(total, best)
    exe.run(fluid.default_startup_program())
    [found] = exe.run(on_places(3), {"x": np.array([[3], [1], [5]], "float32")}, [best])
    assert_allclose(found, [3, 2, 5])
    assert_allclose(value_of("best"), [3])


def test_a_schedule_in_a_switch_advances_once(exe):
    loss = layers.mean(layers.square(layers.fc(fluid.data("x", [None, 2]), 1)))
    rate = layers.create_global_var([1], 0.2, "float32", persistable=True)
    step = layers.autoincreased_step_counter()
    with layers.Switch() as switch, switch.case(step > 1):
        layers.assign(rate * 0.5, rate)
    fluid.optimizer.SGD(rate).minimize(loss)
    assert_same_training(exe, on_places(2, loss), [{"x": X}] * 3)
