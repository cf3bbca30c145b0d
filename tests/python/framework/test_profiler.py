import inspect
import json
from itertools import pairwise

import numpy as np
import pytest

from paddle import fluid
from paddle.fluid import layers, profiler


def test_the_table_counts_the_runs_since_the_reset(exe, tmp_path, capsys):
    x = fluid.data("x", [None, 400])
    y = fluid.layers.mean(fluid.layers.matmul(fluid.layers.matmul(x, x), x))

    def run():
        exe.run(feed={"x": np.ones((400, 400), "float32")}, fetch_list=[y])

    with profiler.profiler("CPU", "calls", tmp_path / "profile"):
        run()
        profiler.reset_profiler()
        for _ in range(3):
            run()
    run()

    printed = capsys.readouterr().out
    assert (tmp_path / "profile").read_text() == printed
    matmul, mean = (line.split() for line in printed.splitlines()[4:6])
    assert (matmul[0], matmul[-1], mean[0], mean[-1]) == ("6", "matmul", "3", "mean")
    total, least, most, average = map(float, matmul[1:5])
    assert 0 < least <= average <= most
    assert total == pytest.approx(6 * average, abs=7 * 0.0005)  # Each is rounded to 0.001.
    assert not fluid._core.take_profile().timings


@pytest.mark.cpu_only
def test_memory_lines_and_the_trace(exe, tmp_path, capsys):
    x = fluid.data("x", [100, 50])
    wide = fluid.layers.matmul(x, x, transpose_y=True)
    narrow = fluid.layers.matmul(x, x, transpose_x=True)
    with profiler.profiler("CPU", "memory", tmp_path / "profile"):
        for _ in range(2):
            exe.run(feed={"x": np.ones((100, 50), "float32")}, fetch_list=[narrow, wide])

    by_line = capsys.readouterr().out.split("Python line")[1].splitlines()[1:]
    rows = [line.split() for line in by_line]
    assert [(row[0], float(row[5])) for row in rows] == [("2", 0.04), ("2", 0.01)]
    first, second = (int(row[-1].split("test_profiler.py:")[1]) for row in rows)
    assert second == first + 1

    _, *events = json.loads((tmp_path / "profile.json").read_text())["traceEvents"]
    assert [event["args"]["bytes written"] for event in events] == [40000, 10000] * 2
    assert {(event["name"], event["ph"]) for event in events} == {("matmul", "X")}
    assert all(a["ts"] < a["ts"] + a["dur"] <= b["ts"] for a, b in pairwise(events))


def rows_of(exe, feed, fetch, tmp_path, capsys):
    """The names in the table of operators, and those in the table of lines."""
    exe.run(fluid.default_startup_program())
    with profiler.profiler("CPU", None, tmp_path / "profile"):
        exe.run(feed=feed, fetch_list=[fetch])
    tables = capsys.readouterr().out.split("\n\n")[1:]
    return [[line.split()[-1] for line in table.splitlines()[1:]] for table in tables]


@pytest.mark.cpu_only
def test_a_fused_loop_names_all_of_its_operators_and_lines(exe, tmp_path, capsys):
    line = inspect.currentframe().f_lineno
    x = layers.exp(fluid.data("x", [8, 8]))
    y = layers.floor(layers.abs(layers.tanh(x)))
    z = layers.matmul(y, y)
    operators, lines = rows_of(exe, {"x": np.ones((8, 8), "float32")}, z, tmp_path, capsys)
    assert operators == ["exp+tanh+abs+floor", "matmul"]
    assert lines == [f"test_profiler.py:{line + 1}+{line + 2}", f"test_profiler.py:{line + 3}"]


def convolution(x):
    return layers.conv2d(x, 8, 1, act="relu")


def attention(x):
    scores = layers.scale(layers.matmul(x, x, transpose_y=True), 0.5)
    return layers.matmul(layers.softmax(scores), x)


def residual_norm(x):
    return layers.layer_norm(x + layers.cumsum(x), begin_norm_axis=3)


@pytest.mark.cpu_only
@pytest.mark.parametrize(
    ("layer", "row"),
    [
        (convolution, "conv2d+elementwise_add+relu"),
        (attention, "matmul+scale+softmax"),
        (residual_norm, "elementwise_add+layer_norm"),
    ],
)
def test_a_fused_layer_names_all_of_its_operators(exe, tmp_path, capsys, layer, row):
    feed = {"x": np.ones((2, 8, 8, 8), "float32")}
    operators, _ = rows_of(exe, feed, layer(fluid.data("x", [2, 8, 8, 8])), tmp_path, capsys)
    assert row in operators


def test_bad_arguments_start_nothing():
    with pytest.raises(ValueError, match="sorted_key is 'name'"), profiler.profiler("CPU", "name"):
        pass
    with pytest.raises(ValueError, match="state is 'cpu'"):
        profiler.start_profiler("cpu")
    assert not fluid._core.is_profiling()
