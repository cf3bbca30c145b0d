"""Short, repeatable runs of the fuzzers, on the ordinary build."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[3]
TARGETS = sorted(path.stem for path in (ROOT / "tests/fuzz").glob("*.cc"))

pytestmark = pytest.mark.cpu_only


@pytest.fixture(scope="module")
def seeds(tmp_path_factory):
    folder = tmp_path_factory.mktemp("seeds")
    subprocess.run([sys.executable, ROOT / "tests/fuzz/make_seeds.py", folder], check=True)
    return folder


@pytest.mark.parametrize("target", TARGETS)
def test_a_parser(seeds, target):
    runs = 1000 if target in ("messages", "program") else 10000
    files = sorted((seeds / target).iterdir())
    subprocess.run([ROOT / f"build/tests/fuzz/fuzz_{target}", str(runs), *files], check=True)


def test_every_operator():
    command = [sys.executable, ROOT / "tests/python/ops/fuzz_operators.py", "--trials=10000"]
    run = subprocess.run(command, stdout=subprocess.PIPE, text=True)
    assert run.returncode == 0, run.stdout
    # Trials that are all refused at once would show nothing.
    fuzzed, forward, gradient = map(int, re.findall(r"(\d+) operators", run.stdout))
    assert forward > 0.95 * fuzzed and gradient > 0.6 * fuzzed, run.stdout
