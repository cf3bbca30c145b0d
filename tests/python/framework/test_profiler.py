import numpy as np
import pytest

from paddle import fluid
from paddle.fluid import profiler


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
    matmul, mean = (line.split() for line in printed.splitlines()[2:])
    assert (matmul[:2], mean[:2]) == (["matmul", "6"], ["mean", "3"])
    total, least, most, average = map(float, matmul[2:6])
    assert 0 < least <= average <= most
    assert total == pytest.approx(6 * average, 1e-4)
    assert not fluid._core.take_profile()


def test_bad_arguments_start_nothing():
    with pytest.raises(ValueError, match="sorted_key is 'name'"), profiler.profiler("CPU", "name"):
        pass
    with pytest.raises(ValueError, match="state is 'cpu'"):
        profiler.start_profiler("cpu")
    assert not fluid._core.is_profiling()
