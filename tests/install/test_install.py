"""Refluid as pip builds it from source, outside the checkout. `tools/test.sh --full` runs these."""

import os
import platform
import re
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
# CMake's name for the compiler and a build folder at the usual depth let ccache reuse the
# checkout's objects.
os.environ.setdefault("CXX", "c++")
BUILD_OPTION = "--config-settings=build-dir=build-wheel"
FIT_A_LINE = """
import numpy as np
import paddle.fluid as fluid

x, y = fluid.data("x", [None, 32]), fluid.data("y", [None, 1])
prediction = fluid.layers.fc(x, 1)
fluid.optimizer.SGD(0.2).minimize(fluid.layers.mean(fluid.layers.square_error_cost(prediction, y)))
exe = fluid.Executor(fluid.CPUPlace())
exe.run(fluid.default_startup_program())
data = np.random.default_rng(0).standard_normal((256, 32), np.float32)
for _ in range(100):
    exe.run(feed={"x": data, "y": data[:, :1] + 2})

fluid.io.save_inference_model("line", ["x"], [prediction], exe)
program, _, outputs = fluid.io.load_inference_model("line", exe)
[fitted] = exe.run(program, feed={"x": data}, fetch_list=outputs)
np.testing.assert_allclose(fitted, data[:, :1] + 2, atol=1e-3)
"""


def run(*command, **options):
    return subprocess.check_output(command, text=True, **options)


def install(python, *arguments):
    run(sys.executable, "-m", "pip", "--python", python, "install", "--no-compile", *arguments)


@pytest.fixture
def python(tmp_path):
    """The interpreter of an empty environment."""
    run(sys.executable, "-m", "venv", "--without-pip", tmp_path / "environment")
    yield tmp_path / "environment" / "bin" / "python"
    shutil.rmtree(tmp_path / "environment")


@pytest.fixture(scope="session")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    run(sys.executable, "-m", "pip", "wheel", "--no-deps", BUILD_OPTION, "-w", folder, ROOT)
    [file] = folder.glob("refluid-*.whl")
    return file


@pytest.fixture(scope="session")
def unpacked(wheel):
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(wheel.parent / "unpacked")
    return wheel.parent / "unpacked"


def check_quickstart(*command):
    output = run(*command)
    assert float(re.findall(r"Test accuracy: ([\d.]+)%", output)[-1]) >= 88
    predictions = re.findall(r"(\w+) +\d+% sure +\(truth: (\w+)\)", output)
    assert sum(guess == truth for guess, truth in predictions) >= 6


def test_the_quickstart_script():
    check_quickstart(ROOT / "tools" / "quickstart.sh")


def test_an_install_from_git_runs_the_quickstart(python):
    install(python, BUILD_OPTION, f"git+{ROOT.as_uri()}")
    check_quickstart(python, shutil.copy(ROOT / "examples" / "lenet.py", "."))


def test_the_wheel_holds_only_the_typed_package(unpacked):
    assert sorted(path.name.split("-")[0] for path in unpacked.iterdir()) == ["paddle", "refluid"]
    assert (unpacked / "paddle" / "py.typed").exists()
    assert (unpacked / "paddle" / "fluid" / "_core.pyi").exists()


def test_the_wheel_has_the_cuda_back_end_but_not_its_simulator(unpacked):
    libraries = {path.name for path in unpacked.rglob("librefluid*.so")}
    assert ("librefluid_cuda.so" in libraries) == bool(shutil.which("nvcc"))
    assert "librefluid_simulated.so" not in libraries


def test_the_extension_exports_only_its_entry_point(unpacked):
    [extension] = unpacked.rglob("_core*.so")
    symbols = run("nm", "--dynamic", "--defined-only", "--just-symbols", extension)
    assert symbols.split() == ["PyInit__core"]


@pytest.mark.parametrize("ours_first", [True, False])
def test_sharing_an_environment_with_paddlepaddle_is_explained(python, wheel, ours_first):
    packages = [wheel, "paddlepaddle"]
    for package in packages if ours_first else reversed(packages):
        install(python, package, "setuptools")
    result = subprocess.run([python, "-c", "import paddle.fluid"], capture_output=True, text=True)
    assert result.returncode == 1
    assert re.search(r"ImportError: .*paddlepaddle.*pip uninstall", result.stderr, re.DOTALL)


@pytest.mark.skipif(platform.machine() != "x86_64", reason="emulates this machine's own programs")
def test_the_first_x86_64_processor_trains(python, wheel):
    install(python, wheel, "numpy<2.4")  # Later ones need a newer processor themselves.
    check = "assert len(fluid._core.vector_levels()) == 1"
    run("qemu-x86_64", "-cpu", "Opteron_G1", python, "-c", FIT_A_LINE + check)


def test_python_protobuf_is_not_needed(python, wheel):
    install(python, wheel)
    check = "import importlib.util; assert not importlib.util.find_spec('google')"
    run(python, "-c", FIT_A_LINE + check)


@pytest.mark.parametrize("requirement", ["protobuf==3.20.3", "protobuf>=6"])
def test_any_python_protobuf_may_be_loaded(python, wheel, requirement):
    install(python, wheel, requirement)
    run(python, "-c", "import google.protobuf.descriptor_pb2" + FIT_A_LINE)


NEIGHBORS = {
    "torch": "assert (torch.ones(99, 99) @ torch.ones(99, 99)).max() == 99",
    "onnx": "onnx.checker.check_node(onnx.helper.make_node('Relu', ['x'], ['y']))",
    "grpc": "grpc.server(None).stop(0)",
    "openvino": """
import openvino.opset13 as ops
value = ops.parameter([2], np.float32)
model = openvino.compile_model(openvino.Model([ops.relu(value)], [value]), "CPU")
assert model(np.float32([-1, 2]))[0].tolist() == [0, 2]
assert not importlib.util.find_spec("openvino_telemetry")""",
}
# These bring gRPC, protobuf, TBB and OpenVINO of their own.
USE_SIDE_LIBRARIES = """
assert fluid._core.stored_variables() == {}
if fluid.core.is_compiled_with_ngraph():
    fluid.set_flags({"FLAGS_use_ngraph": True})
    np.testing.assert_allclose(exe.run(program, {"x": data}, outputs)[0], fitted, atol=1e-5)
    assert fluid.core.take_engine_log().runs > 0
"""


@pytest.fixture(scope="session")
def peers():
    run(ROOT / "tools" / "environment.sh", ROOT / ".cache" / "peers", "peers")
    return ROOT / ".cache" / "peers" / "bin" / "python"


@pytest.mark.parametrize("ours_first", [True, False])
@pytest.mark.parametrize("neighbor", NEIGHBORS)
def test_either_import_order_works(unpacked, peers, neighbor, ours_first):
    """The second is imported after the first has been used, and then the first is used again."""
    ours = FIT_A_LINE + USE_SIDE_LIBRARIES
    theirs = f"import importlib.util, numpy as np, {neighbor}\n{NEIGHBORS[neighbor]}\n"
    script = ours + theirs + USE_SIDE_LIBRARIES if ours_first else theirs + ours + theirs
    run(peers, "-c", script, env={**os.environ, "PYTHONPATH": str(unpacked)})
