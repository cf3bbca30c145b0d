"""paddle.utils.plot."""

import subprocess
import sys

import pytest

from paddle.utils.plot import Ploter


def test_draws_the_curves_that_have_points(tmp_path):
    pytest.importorskip("matplotlib")
    ploter = Ploter("train cost", "test cost")
    ploter.append("train cost", 0, 2.0)
    ploter.plot(tmp_path / "cost.svg")
    drawing = (tmp_path / "cost.svg").read_text()
    assert "train cost" in drawing and "test cost" not in drawing
    ploter.reset()
    ploter.plot(tmp_path / "cost.svg")
    assert "train cost" not in (tmp_path / "cost.svg").read_text()


def test_recording_needs_no_matplotlib():
    script = """
import os, sys
from paddle.utils.plot import Ploter
os.environ["DISABLE_PLOT"] = "True"
ploter = Ploter("cost")
ploter.append("cost", 0, 1)
ploter.plot()
assert "matplotlib" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", script], check=True)


def test_unknown_title():
    with pytest.raises(ValueError, match=r"no curve 'loss'. The curves are \['cost'\]"):
        Ploter("cost").append("loss", 0, 1)
