"""Replays training_programs.py against the recorded results of real Fluid 1.8.5."""

import json
import runpy
from pathlib import Path

import pytest
from training_programs import PROGRAMS

HERE = Path(__file__).parent
RESULTS = json.loads((HERE / "fluid_results.json").read_text())
differences = runpy.run_path(str(HERE.parents[2] / "tools/compare_with_fluid"))["differences"]


@pytest.mark.parametrize("name", PROGRAMS)
def test_trains_as_fluid_does(name):
    assert differences(PROGRAMS[name], RESULTS[name]) == []


@pytest.mark.parametrize(
    ("ours", "theirs", "complaint"),
    [
        ("adam", "momentum", "persistables"),
        ("frozen", "l2", "parameters"),
        ("clip global", "sgd", "fc_0.w_0"),
        ("exponential", "exponential stairs", "fetch 1"),
    ],
)
def test_the_comparison_tells_programs_apart(ours, theirs, complaint):
    assert complaint in " ".join(differences(PROGRAMS[ours], RESULTS[theirs]))
