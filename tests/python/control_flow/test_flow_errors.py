"""Misuse of control flow gets a clear error, and an endless loop can be stopped."""

import subprocess
import sys

import numpy as np
import pytest
from flow_support import count, flag, integer, repeat, source

from paddle import fluid
from paddle.fluid import layers


def one():
    return integer(1)


def loop_of(body, *loop_vars):
    return layers.while_loop(lambda i, *_: i < 2, body, [integer(0), *loop_vars])


@pytest.mark.parametrize(
    ("build", "kind", "message"),
    [
        (lambda: layers.While(True), TypeError, "must be a Variable, but is bool"),
        (lambda: layers.While(one()), TypeError, r"one bool.*int64\[1\]"),
        (lambda: layers.While(layers.ones([2], "bool")), TypeError, r"one bool.*bool\[2\]"),
        (lambda: layers.while_loop(flag(), one, [one()]), TypeError, "must be functions"),
        (lambda: layers.while_loop(flag, one, one()), TypeError, "list or tuple"),
        (lambda: layers.while_loop(flag, one, []), ValueError, "empty"),
        (lambda: loop_of(lambda i, _: (i + 1, 0), 0), TypeError, "loop_vars must hold Variables"),
        (lambda: loop_of(lambda i: 1), TypeError, "result of body must hold Variables"),
        (lambda: loop_of(lambda i: (i, i)), ValueError, r"\[\*, \*\] and \[\*\]"),
        (lambda: loop_of(lambda i, _: (i, {"v": i}), {"k": one()}), ValueError, "'v'.*'k'"),
        (lambda: layers.cond(one(), one, one), TypeError, "one bool"),
        (lambda: layers.cond(flag(), one(), one), TypeError, "lambda"),
        (lambda: layers.cond(flag(), lambda: 1, one), TypeError, "must hold Variables"),
        (lambda: layers.cond(flag(), one), ValueError, r"int64\[1\] and None"),
        (lambda: layers.cond(flag(), one, lambda: [one()]), ValueError, "Incompatible return"),
        (lambda: layers.cond(flag(), one, lambda: one() > 0), ValueError, r"int64\[1\].*bool\[1\]"),
        (
            lambda: layers.cond(flag(), one, lambda: layers.ones([1, 1], "int64")),
            ValueError,
            r"int64\[1\].*int64\[1, 1\]",
        ),
        (lambda: layers.case([flag()]), TypeError, "list of pairs"),
        (lambda: layers.case([(True, one)], one), TypeError, "condition of a branch"),
        (lambda: layers.case([]), ValueError, "no branch"),
        (lambda: layers.switch_case(flag(), [one]), TypeError, "integer Variable"),
        (lambda: layers.switch_case(one(), {"a": one}), TypeError, "must be integers"),
        (lambda: layers.switch_case(one(), [(1, one), (1, one)]), ValueError, "unique"),
        (lambda: layers.Switch().case(flag()), ValueError, "inside `with"),
        (lambda: layers.Switch().default(), ValueError, "at least one case"),
        (lambda: layers.array_write(1, one()), TypeError, "Variable"),
        (lambda: layers.array_write(one(), 0), TypeError, "int64 Variable, but is 0"),
        (lambda: layers.array_read(one(), one()), TypeError, "create_array"),
        (lambda: layers.array_length([]), TypeError, "create_array"),
    ],
)
def test_bad_arguments(build, kind, message):
    with pytest.raises(kind, match=message):
        build()
    assert fluid.default_main_program().current_block_idx == 0


def test_a_body_must_write_its_condition():
    i = integer(0)
    with pytest.raises(ValueError, match="never end"), layers.While(i < 3).block():
        layers.less_than(layers.increment(i), integer(3))


def test_an_inner_variable_stays_inside(exe):
    x = source("x", [1])
    h = x * 1
    with repeat(2):
        inner = h * x
        layers.assign(inner, h)
    for use in (layers.exp, fluid.backward.append_backward, lambda v: fluid.gradients(h, v)):
        with pytest.raises(ValueError, match=f"{inner.name}.* exists only inside"):
            use(inner)
    with pytest.raises(ValueError, match=f"{inner.name}.*inside"):
        exe.run(feed={"x": [1.0]}, fetch_list=[inner])


@pytest.mark.parametrize("train", [fluid.backward.append_backward, fluid.optimizer.SGD(1).minimize])
def test_training_inside_a_block_raises(train):
    loss = layers.mean(layers.fc(fluid.data("x", [None, 2]), 1))
    with pytest.raises(NotImplementedError, match="inside a loop or a branch"):
        layers.cond(flag(), lambda: train(loss))


def test_an_update_inside_a_block_raises():
    pairs = fluid.backward.append_backward(layers.mean(layers.fc(fluid.data("x", [None, 2]), 1)))
    with pytest.raises(NotImplementedError, match="inside a loop or a branch"):
        layers.cond(flag(), lambda: fluid.optimizer.SGD(1).apply_gradients(pairs) and None)


def test_an_error_clip_inside_a_block_raises():
    h = layers.fc(fluid.data("x", [None, 2]), 2)
    with repeat(2):
        inner = h * 2
        inner._set_error_clip(fluid.clip.ErrorClipByValue(1))
        layers.assign(inner, h)
    with pytest.raises(NotImplementedError, match="error clip"):
        fluid.optimizer.SGD(1).minimize(layers.mean(h))


@pytest.mark.parametrize("kind", ["loop", "branch"])
def test_second_derivatives_raise(exe, kind):
    x = source("x", [1])
    if kind == "loop":
        _, y = loop_of(lambda i, h: (i + 1, h * x), x * 1)
    else:
        y = layers.cond(x > 0, lambda: x * x, lambda: x)
    with pytest.raises(NotImplementedError, match=r"(?i)second"):
        exe.run(feed={"x": [1.0]}, fetch_list=fluid.gradients(fluid.gradients(y, x), x))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda v: layers.cast(v, "float64"), "float32.*float64|float64.*float32"),
        (lambda v: layers.reshape(v, [1, -1]), "rank|axes"),
    ],
)
def test_a_carried_variable_keeps_its_dtype_and_rank(exe, change, message):
    with pytest.raises(ValueError, match=message):
        _, out = loop_of(lambda i, v: (i + 1, change(v)), layers.ones([2], "float32"))
        exe.run(fetch_list=[out])


@pytest.mark.parametrize("kind", ["loop", "branch"])
@pytest.mark.parametrize("use", [lambda v: v, lambda v: v + 1], ids=["fetch", "read"])
def test_a_variable_that_no_block_came_to_write_has_no_value(exe, kind, use):
    n, out = count(), layers.create_tensor("int64", "unwritten")
    with layers.Switch() as switch, repeat(n) if kind == "loop" else switch.case(n > 0):
        layers.assign(n, out)
    out = use(out)
    assert exe.run(feed={"n": [2]}, fetch_list=[out]) == [use(2)]
    with pytest.raises(fluid.core.EnforceNotMet, match="unwritten"):
        exe.run(feed={"n": [0]}, fetch_list=[out])


def test_an_error_of_a_loop_names_the_users_line(exe):
    more = fluid.data("more", [None], "bool")
    with layers.While(more).block():
        layers.logical_not(more, out=more)
    with pytest.raises(ValueError, match=r"(?s)one element.*while.*at test_flow_errors.py"):
        exe.run(feed={"more": [True, True]}, fetch_list=[more])


@pytest.mark.parametrize("size", [0, 2])
def test_a_fed_condition_must_have_one_element(exe, size):
    out = layers.cond(fluid.data("flag", [None], "bool"), one, one)
    with pytest.raises(ValueError, match=rf"(?s){size}.*created at test_flow_errors.py"):
        exe.run(feed={"flag": np.ones(size, bool)}, fetch_list=[out])


ENDLESS = """
import os, signal, threading
from paddle import fluid
from paddle.fluid import layers

signal.signal(signal.SIGINT, signal.default_int_handler)  # Background jobs inherit SIG_IGN.
step = fluid.data("step", [1], "int64")
[i] = layers.while_loop(lambda i: i < 3, lambda i: i + step, [layers.zeros([1], "int64")])
exe = fluid.Executor()
threading.Timer(0.2, os.kill, [os.getpid(), signal.SIGINT]).start()
try:
    exe.run(feed={"step": [0]}, fetch_list=[i])
except KeyboardInterrupt:
    print(int(exe.run(feed={"step": [2]}, fetch_list=[i])[0]))
"""


def test_ctrl_c_ends_an_endless_loop_and_the_executor_lives_on():
    assert subprocess.check_output([sys.executable, "-c", ENDLESS], text=True, timeout=30) == "4\n"
