"""The wheels of tools/build_wheel. `tools/test.sh --full` runs these.

Each Python from 3.10 to 3.14 is tried if it is on the PATH. The tests in a bare system need root.
"""

import hashlib
import os
import platform
import re
import shutil
import subprocess
import sys
import threading
import zipfile
from functools import cache, partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
OWN_VERSION = f"3.{sys.version_info.minor}"


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def example(page, first_line):
    """The block of a page of the docs that starts so."""
    return re.search(
        rf"^{re.escape(first_line)}\n.*?(?=^```)", (ROOT / page).read_text(), re.S | re.M
    )[0]


FIT_A_LINE = example("README.md", "import numpy as np") + "assert value < 0.01\n"
JOB = example("docs/distributed.md", "# train.py") + "    assert value < 1e-4\n"


@cache
def interpreter(version):
    path = shutil.which(f"python{version}")
    if not path or subprocess.run([path, "-V"], capture_output=True).returncode:
        pytest.skip(f"python{version} is not on the PATH")
    return path


@cache
def wheel_for(version):
    run(ROOT / "tools/build_wheel", interpreter(version))
    wheels = ROOT.glob(f"dist/refluid-*-cp{version.replace('.', '')}-manylinux*.whl")
    return max(wheels, key=os.path.getmtime)


def pip_install(version, folder, *arguments):
    pip = sys.executable, "-m", "pip", "--python", interpreter(version)
    run(*pip, "install", "--no-compile", "--only-binary=:all:", "--target", folder, *arguments)
    return {**os.environ, "PYTHONPATH": str(folder)}


@pytest.fixture(scope="module")
def unpacked(tmp_path_factory):
    folder = tmp_path_factory.mktemp("unpacked")
    with zipfile.ZipFile(wheel_for(OWN_VERSION)) as archive:
        archive.extractall(folder)
    return folder


@pytest.mark.parametrize(
    ("version", "numpy"),
    [
        *((version, "numpy==1.26.*") for version in ("3.10", "3.11", "3.12")),
        *((version, "numpy>=2") for version in ("3.10", "3.11", "3.12", "3.13", "3.14")),
    ],
)
def test_it_trains_saves_and_serves_on_each_python_and_numpy(tmp_path, version, numpy):
    environment = pip_install(version, tmp_path / "site", wheel_for(version), numpy)
    python = interpreter(version), "-S", "-W", "error"
    run(*python, "-c", FIT_A_LINE, env=environment)
    run(*python, "-m", "paddle", "doctor", env=environment)
    exchange = ROOT / "tests/python/saving/exchange.py"
    for action in "save", "check":
        run(*python, exchange, action, "saved", env=environment)
    shutil.rmtree(tmp_path / "site")


def test_it_needs_no_library_but_its_own_and_the_runtimes(unpacked):
    libraries = [path for path in unpacked.rglob("*.so*") if path.is_file()]
    sections = "".join(run("readelf", "--dynamic", path) for path in libraries)
    needed = set(re.findall(r"Shared library: \[(.*)\]", sections))
    outside = {name.split(".so")[0] for name in needed - {path.name for path in libraries}}
    runtimes = {"libc", "libm", "libgcc_s", "libstdc++", "libz"}
    extras = {"libcublasLt", "libcudart", "libcudnn", "libnccl", "libnvrtc", "libopenvino"}
    assert runtimes < outside
    assert all(name.startswith(("ld-linux", "libpthread")) for name in outside - runtimes - extras)
    assert not [path for path in libraries if path.name.startswith(tuple(extras))]
    for folders in re.findall(r"Library r(?:un)?path: \[(.*)\]", sections):
        assert all(folder.startswith("$ORIGIN") for folder in folders.split(":"))


def test_it_has_the_licences_of_what_it_bundles(unpacked):
    [folder] = unpacked.glob("*.dist-info/licenses")
    texts = {path.name: path.read_text() for path in folder.iterdir()}
    for name in "eigen", "gflags", "gloo", "glog", "grpc", "hwy", "protobuf", "pybind11", "ssl":
        assert any(name in file and "Copyright" in text for file, text in texts.items()), name
    assert "Apache License" in texts["Apache-2.0"]
    assert ("cub" in texts) == (unpacked / "paddle/fluid/librefluid_cuda.so").exists()


def test_a_type_checker_sees_its_types(tmp_path):
    environment = pip_install(OWN_VERSION, tmp_path / "site", wheel_for(OWN_VERSION))
    Path("script.py").write_text("from paddle import fluid\nreveal_type(fluid.LoDTensor().shape())")
    run(sys.executable, "-m", "venv", "--without-pip", "bare")
    mypy = sys.executable, "-m", "mypy", "--strict", "--python-executable=bare/bin/python"
    assert re.search(r'is "\S*list\[\S*int\]"', run(*mypy, "script.py", env=environment))


@pytest.mark.parametrize("ours_first", [True, False])
@pytest.mark.parametrize("neighbor", ["torch", "onnx", "grpc"])
def test_a_job_runs_beside(unpacked, neighbor, ours_first):
    """Servers load the bundled gRPC, protobuf and Abseil, which these have copies of."""
    peers = ROOT / ".cache/peers"
    run(ROOT / "tools/environment.sh", peers, "peers")
    Path("train.py").write_text(
        JOB + f"import {neighbor}" if ours_first else f"import {neighbor}\n{JOB}"
    )
    launch = "-m", "paddle.distributed.launch_ps", "--server_num=1", "--worker_num=1"
    run(peers / "bin/python", *launch, "train.py", env={**os.environ, "PYTHONPATH": str(unpacked)})


def test_a_cpp_program_builds_against_it_with_cmake(unpacked):
    source = ROOT / "examples/cpp_inference"
    run("cmake", "-S", source, "-B", "build", f"-DCMAKE_PREFIX_PATH={unpacked / 'paddle'}")
    run("cmake", "--build", "build")
    save_doubling_model(unpacked)
    assert run("build/predict", "model", input="1 2 3").split() == ["2", "4", "6"]


def test_a_host_with_its_own_static_libraries_builds_against_it_with_pkg_config(unpacked):
    environment = os.environ | {"PKG_CONFIG_PATH": str(unpacked / "paddle/lib/pkgconfig")}
    flags = run("pkg-config", "--cflags", "--libs", "paddle_inference", env=environment).split()
    archives = ["-l:libglog.a", "-l:libgflags.a", "-l:libprotobuf.a", "-lunwind", "-lz"]
    host = ROOT / "tests/python/serving/host.cc"
    run("c++", host, "-o", "host", "-DGLOG_USE_GLOG_EXPORT", *archives, *flags)
    save_doubling_model(unpacked)
    assert run("./host", "--model_dir=model", "--paddle_num_threads=-7").split() == ["2", "-7"]


def save_doubling_model(unpacked):
    script = """
from paddle import fluid
fluid.io.save_inference_model("model", ["x"], [fluid.data("x", [None, 3]) * 2], fluid.Executor())
"""
    run(sys.executable, "-c", script, env={**os.environ, "PYTHONPATH": str(unpacked)})


class BareSystem:
    """This Linux release with only its base and a Python, and the wheel in /opt/site."""

    def __init__(self, root):
        self.root = root
        release = platform.freedesktop_os_release()["VERSION_CODENAME"]
        run("debootstrap", "--variant=minbase", "--include=python3", release, root)
        self.version = re.search(r"3\.\d+", self.python("-V"))[0]
        self.install(wheel_for(self.version))

    def install(self, *arguments):
        pip_install(self.version, self.root / "opt/site", *arguments)

    def python(self, *arguments):
        enter = "unshare", "--fork", "--pid", "--mount-proc", f"--root={self.root}", "--wd=/root"
        variables = "env", "-i", "HOME=/root", "PATH=/usr/bin", "PYTHONPATH=/opt/site"
        return run(*enter, *variables, "python3", *arguments)


@pytest.fixture(scope="module")
def bare(tmp_path_factory):
    if os.geteuid():
        pytest.skip("needs root")
    system = BareSystem(tmp_path_factory.mktemp("bare"))
    assert not list(system.root.glob("usr/lib/**/libprotobuf*"))
    yield system
    shutil.rmtree(system.root)


def test_the_quickstart_runs_in_a_bare_system(bare):
    """It downloads its data, here from a loopback server. Debian has compressed the files anew."""
    folder = Path("/usr/share/datasets/fashion-mnist")
    md5s = {path.name: hashlib.md5(path.read_bytes()).hexdigest() for path in folder.iterdir()}
    shutil.copy(ROOT / "examples/lenet.py", bare.root / "root")
    handler = partial(SimpleHTTPRequestHandler, directory=folder)
    with HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        script = f"""
import lenet
assert lenet.DATA_MD5S.keys() == {md5s}.keys()
lenet.DATA_URL, lenet.DATA_MD5S = "http://127.0.0.1:{server.server_port}", {md5s}
lenet.main()
"""
        output = bare.python("-c", script)
        server.shutdown()
    assert float(re.findall(r"Test accuracy: ([\d.]+)%", output)[-1]) >= 88


@pytest.mark.parametrize("launcher", ["launch", "launch_ps"])
def test_a_job_runs_in_a_bare_system(bare, launcher):
    (bare.root / "root/train.py").write_text(JOB)
    bare.python("-m", f"paddle.distributed.{launcher}", "--worker_num=2", "train.py")
    shutil.move(bare.root / "root/checkpoint", ".")
    assert Path("checkpoint/fc_0.w_0").exists()


def test_the_engine_runs_in_a_bare_system_once_openvino_is_there(bare):
    assert "refluid[ngraph]" in bare.python("-m", "paddle", "doctor")
    bare.install("--no-deps", "--group", f"{ROOT}/pyproject.toml:openvino")
    switch = "from paddle import fluid; fluid.set_flags({'FLAGS_use_ngraph': True})\n"
    bare.python("-c", switch + FIT_A_LINE + "assert fluid.core.take_engine_log().runs")


def test_the_cuda_back_end_loads_in_a_bare_system_once_its_extra_is_there(bare):
    if not (bare.root / "opt/site/paddle/fluid/librefluid_cuda.so").exists():
        pytest.skip("the wheel was built without CUDA")
    assert re.search("GPUs:.*cannot be loaded", bare.python("-m", "paddle", "doctor"))
    bare.install(f"{wheel_for(bare.version)}[cuda]")
    assert re.search("GPUs:.*driver", report := bare.python("-m", "paddle", "doctor"))
    assert not re.search("GPUs:.*cannot be loaded", report)
