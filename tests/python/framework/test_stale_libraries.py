"""A library that was built for another core is refused before its code runs."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import paddle

FOLDER = Path(paddle.__file__).parent / "fluid"
ROOT = Path(__file__).parents[3]
LOADERS = {
    "cuda": "fluid._core.count_devices('cuda')",
    "simulated": "fluid._core.count_devices('simulated')",
    "ngraph": "fluid._core.load_ngraph()",
    "parameter_server": "fluid._core.stored_variables()",
    "collective": """
fluid.optimizer.SGD(1).minimize(fluid.layers.create_parameter([1], 'float32') * 2)
config = fluid.DistributeTranspilerConfig()
config.mode = 'nccl2'
fluid.DistributeTranspiler(config).transpile(0, trainers='127.0.0.1:6174,127.0.0.1:6175')
fluid.Executor(fluid.CPUPlace()).run(fluid.default_startup_program())""",
}


def run_beside_stale(library, script, folder):
    """Runs a copy of the package, whose `library` asks for the core of another build."""
    shutil.copytree(FOLDER.parent, folder / "paddle")
    stale, count = re.subn(rb"(?<=REFLUID_BUILD_)\w{16}", b"0" * 16, library.read_bytes())
    assert count > 0
    (folder / "paddle" / "fluid" / library.name).write_bytes(stale)
    command = [sys.executable, "-c", f"from paddle import fluid\n{script}"]
    environment = os.environ | {"PYTHONPATH": str(folder)}
    done = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=120)
    shutil.rmtree(folder / "paddle")
    assert done.returncode == 1
    return done.stderr


@pytest.mark.cpu_only
@pytest.mark.parametrize("name", LOADERS)
def test_a_side_library(name, tmp_path):
    if not (library := FOLDER / f"librefluid_{name}.so").exists():
        pytest.skip("was not built")
    errors = run_beside_stale(library, LOADERS[name], tmp_path)
    assert f"{library.name} comes from another build of Refluid" in errors


@pytest.mark.cpu_only
def test_the_extension(tmp_path):
    errors = run_beside_stale(Path(paddle.fluid._core.__file__), "", tmp_path)
    assert re.search("ImportError: .*REFLUID_BUILD_0+' not found", errors)


def test_the_stamp_follows_each_source(tmp_path):
    def stamp(*texts):
        for index, text in enumerate(texts):
            (tmp_path / str(index)).write_text(text)
        (tmp_path / "list").write_text("0;1\n")
        script = ROOT / "cmake" / "stamp_exports.cmake"
        subprocess.check_call(
            ["cmake", "-DSOURCES=list", "-DOUTPUT=map", "-P", script], cwd=tmp_path
        )
        return (tmp_path / "map").read_text()

    assert stamp("a", "b") == stamp("a", "b")
    assert len({stamp("a", "b"), stamp("A", "b"), stamp("a", "B")}) == 3
