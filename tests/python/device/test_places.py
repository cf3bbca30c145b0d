import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from device_support import SIMULATOR, needs_simulator

from paddle import fluid
from paddle.fluid.places import SimulatedPlace

PACKAGE = Path(fluid.__file__).parents[1]

without_gpu = pytest.mark.skipif(fluid.is_compiled_with_cuda(), reason="needs there to be no GPU")


@without_gpu
def test_without_a_gpu_cuda_is_not_offered():
    assert fluid.core.get_cuda_device_count() == 0
    assert isinstance(fluid.Executor().place, fluid.CPUPlace)
    for use in (fluid.cuda_places, lambda: fluid.ParallelExecutor(True)):
        with pytest.raises(fluid.core.DeviceError, match=r"CUDAPlace\(0\) .* Use fluid\.CPUPlace"):
            use()


@without_gpu
@pytest.mark.skipif(not SIMULATOR.with_name("librefluid_cuda.so").exists(), reason="is not built")
def test_the_library_for_gpus_loads_and_blames_the_driver():
    with pytest.raises(RuntimeError, match="NVIDIA driver"):
        fluid.CUDAPlace(0)


@pytest.mark.parametrize(
    ("library", "message"), [(None, "built where CMake finds nvcc"), (b"", "cannot be loaded")]
)
def test_a_missing_or_unusable_library_is_named(tmp_path, library, message):
    ignored = shutil.ignore_patterns("librefluid_*")
    copy = shutil.copytree(PACKAGE, tmp_path / "paddle", ignore=ignored)
    if library is not None:
        (copy / "fluid" / "librefluid_cuda.so").write_bytes(library)
    script = "import paddle.fluid as f; print(f.is_compiled_with_cuda()); f.CUDAPlace(0)"
    ran = subprocess.run(
        [sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True
    )
    assert (ran.returncode, ran.stdout) == (1, "False\n")
    assert message in ran.stderr and "librefluid_cuda.so" in ran.stderr


def test_a_run_on_the_cpu_loads_no_device_library():
    script = (
        "import paddle.fluid as f; f.Executor(f.CPUPlace()).run();"
        "print(open('/proc/self/maps').read())"
    )
    maps = subprocess.check_output([sys.executable, "-c", script], text=True)
    assert "librefluid.so" in maps
    assert "librefluid_cuda" not in maps and SIMULATOR.name not in maps


@needs_simulator
def test_a_place_must_name_a_device():
    assert SimulatedPlace(3).get_device_id() == 3
    for index in (-1, 4):
        with pytest.raises(ValueError, match="from 0 to 3"):
            SimulatedPlace(index)
    with pytest.raises(TypeError):
        SimulatedPlace("0")


@needs_simulator
def test_the_flag_selects_the_devices(monkeypatch, set_flags):
    def selected():
        return [place.get_device_id() for place in SimulatedPlace._selected()]

    set_flags(FLAGS_selected_gpus="")
    monkeypatch.delenv("FLAGS_selected_gpus", raising=False)
    assert selected() == [0, 1, 2, 3]
    monkeypatch.setenv("FLAGS_selected_gpus", "2, 0")
    assert selected() == [2, 0]
    set_flags(FLAGS_selected_gpus="1")
    assert selected() == [1]
    set_flags(FLAGS_selected_gpus="1;2")
    with pytest.raises(ValueError, match="must list GPUs"):
        selected()


def test_pinned_places_hold_feeds(exe):
    places = fluid.cuda_pinned_places(2)
    x = fluid.data("x", [None, 1], "int64", lod_level=1)
    feed = {"x": fluid.create_lod_tensor([[1, 2], [3]], [[2, 1]], places[1])}
    assert exe.run(feed=feed, fetch_list=[fluid.layers.reduce_sum(x)])[0] == 6
    with pytest.raises(TypeError, match="place must be"):
        fluid.Executor(places[0])
