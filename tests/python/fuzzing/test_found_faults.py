"""Faults that take more than one operator to show."""

import numpy as np
import pytest

from paddle import fluid
from paddle.fluid import layers


def late_rows(name):
    """A fed variable, with a number of rows that is known only in mid-run."""
    x = fluid.data("x", [None, 2])
    rows = layers.reshape(x, fluid.data("shape", [2], "int32"))
    feed = {"x": np.zeros([3, 2], "float32"), "shape": np.int32([3, 2])}
    return layers.assign(rows, x.block.create_var(name=name)), feed


@pytest.mark.parametrize("name", ["a\0b", "\0" + "999999999\0", "\0-1\0"])
def test_a_name_with_nul_in_a_late_error(exe, name):
    rows, feed = late_rows(name)
    true, _ = (rows.block.create_var(name=side) for side in "tf")
    inputs = {"X": rows, "Mask": layers.ones([2, 1], "bool")}
    rows.block.append_op("split_lod_tensor", inputs, {"OutTrue": true, "OutFalse": "f"})
    with pytest.raises(fluid.core.InvalidArgumentError):
        exe.run(feed=feed, fetch_list=[true])


@pytest.mark.parametrize("dtype", ["float32", "int64"])
@pytest.mark.parametrize("runs", [False, True])
def test_a_branch_that_reads_far_beyond_a_constant(exe, dtype, runs):
    """Only a loaded program can have this, since building it would fail."""
    taken, result = fluid.data("taken", [1], "bool"), fluid.data("result", [1])
    with layers.Switch() as switch, switch.case(taken):
        part = layers.crop_tensor(layers.assign(np.arange(4, dtype=dtype)), [2], [1])
        used = layers.ones(part, "float32") if dtype == "int64" else part * result
        layers.assign(layers.reduce_sum(used), result)
    part.op._set_attr("offsets", [2**31 - 3])
    feed = {"taken": np.array([runs]), "result": np.float32([1])}
    if runs:
        with pytest.raises(ValueError, match="Cannot take 2 elements from 2147483645"):
            exe.run(feed=feed, fetch_list=[result])
    else:
        assert exe.run(feed=feed, fetch_list=[result])[0] == [1]


def test_a_state_of_the_wrong_rank_in_a_branch(exe):
    with layers.Switch() as switch, switch.case(layers.ones([1], "bool")):
        state = layers.zeros([1, 2, 2], "float32")
        output, _, _ = layers.lstm(layers.ones([3, 2, 2], "float32"), state, state, 3, 2, 1)
        result = fluid.default_main_program().global_block().create_var(name="result")
        layers.assign(output, result)
    state.op._set_attr("shape", [1])
    exe.run(fluid.default_startup_program())
    with pytest.raises(ValueError, match="An initial state must have shape"):
        exe.run(fetch_list=[result])
