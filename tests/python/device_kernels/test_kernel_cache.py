"""The disk cache of generated kernels."""

import os
import subprocess
import sys

import pytest

SCRIPT = """
import sys
import numpy as np
from paddle import fluid
place = getattr(fluid.places, sys.argv[1])(0)
x = fluid.data("x", [None, None])
y = fluid.layers.reduce_sum(x * x, 1)
exe = fluid.Executor(place)
for size in map(int, sys.argv[2:]):
    [total] = exe.run(feed={"x": np.full((size, size + 1), 2, "float32")}, fetch_list=[y])
    assert total.tolist() == [4 * size + 4] * size
"""


@pytest.fixture
def run(device, tmp_path):
    """Runs the script in a new process, and gives each file in the cache with its identity."""

    def run_with(*sizes, folder=tmp_path / "cache"):
        command = [sys.executable, "-c", SCRIPT, type(device.place).__name__, *map(str, sizes)]
        subprocess.run(
            command, env=os.environ | {"FLAGS_kernel_cache_dir": str(folder)}, check=True
        )
        return {file: (file.stat().st_ino, file.stat().st_mtime_ns) for file in folder.glob("*")}

    return run_with


def test_other_sizes_and_processes_compile_nothing(run):
    first = run(3)
    assert first
    assert run(2, 5, 40) == first


def test_damaged_entries_are_replaced(run):
    whole = {file: file.read_bytes() for file in run(3)}
    for damage in (lambda data: data[:-1], lambda data: bytes(len(data))):
        for file, data in whole.items():
            file.write_bytes(damage(data))
        assert run(3).keys() == whole.keys()
        assert all(file.read_bytes() != damage(data) for file, data in whole.items())


def test_a_folder_that_others_can_write_is_not_used(run, tmp_path):
    tmp_path.chmod(0o777)
    assert run(3, folder=tmp_path) == {}


def test_a_folder_that_cannot_be_made_is_no_error(run, tmp_path):
    (tmp_path / "file").touch()
    assert run(3, folder=tmp_path / "file" / "cache") == {}
