"""Packs the built libraries, the tests, the examples and the benchmark for an offline GPU host.

The host needs this machine's architecture and a C library at least as new, CUDA 13, a C++20
compiler, CMake, and Python 3.12 with its headers, NumPy, pybind11, pytest and PyTorch.
"""

import argparse
import re
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PACKAGE = ROOT / "python" / "paddle" / "fluid"
NAME = "refluid-gpu-check"
MAX_MEBIBYTES = 50

SOURCES = ["cmake", "examples", "paddle", "pyproject.toml", "python", "tests/python", "tools"]
FASHION_MNIST = Path("/usr/share/datasets/fashion-mnist")
LIBRARIES = ["librefluid.so", "librefluid_cuda.so", "librefluid_simulated.so"]
HOST_PYTHON = "3.12"
PACKAGES = ["sacrebleu", "tqdm"]
# Every host has these, and its own must be used.
SYSTEM_LIBRARY = re.compile(r"lib(c|dl|gcc_s|m|pthread|rt|stdc\+\+)\.so")


def output_of(*command: str | Path) -> str:
    return subprocess.check_output(command, cwd=ROOT, text=True)


def dependencies(library: Path) -> dict[str, Path]:
    """The shared libraries that a host may lack, by the names that the loader asks for."""
    found = re.findall(r"(\S+) => (/.*) \(", output_of("ldd", library))
    return {name: Path(path) for name, path in found if not SYSTEM_LIBRARY.match(name)}


def download_packages(folder: Path) -> list[Path]:
    options = ["--quiet", "--no-compile", "--only-binary=:all:", "--python-version", HOST_PYTHON]
    output_of(sys.executable, "-m", "pip", "install", *options, "--target", folder, *PACKAGES)
    return [path for path in folder.iterdir() if not path.name.startswith("numpy")]


def contents(packages: list[Path]) -> dict[str, Path]:
    """The files and folders, by their paths in the bundle."""
    tracked = output_of("git", "ls-files", "--", *SOURCES).splitlines()
    files = {name: ROOT / name for name in tracked}
    files["CMakeLists.txt"] = Path(__file__).with_name("CMakeLists.txt")
    files |= {f"python/paddle/fluid/{name}": PACKAGE / name for name in LIBRARIES}
    files |= {f"lib/{name}": path for name, path in dependencies(PACKAGE / "librefluid.so").items()}
    files |= {f"python/{path.name}": path for path in packages}
    files["fashion-mnist"] = FASHION_MNIST
    return files


def main() -> None:
    parser = argparse.ArgumentParser("tools/gpu_check", description=__doc__)
    default = ROOT / "build" / f"{NAME}.tar.gz"
    parser.add_argument("bundle", nargs="?", type=Path, default=default, help="default: in build/")
    bundle = parser.parse_args().bundle
    if not (PACKAGE / "librefluid_cuda.so").exists():
        sys.exit("The CUDA back end is not built. Put nvcc on PATH, delete build/, and try again.")

    with (
        tempfile.TemporaryDirectory() as downloads,
        tarfile.open(bundle, "w:gz", compresslevel=6, dereference=True) as archive,
    ):
        for name, path in contents(download_packages(Path(downloads))).items():
            archive.add(path, f"{NAME}/{name}")
    mebibytes = bundle.stat().st_size / 2**20
    if mebibytes >= MAX_MEBIBYTES:
        sys.exit(f"{bundle} has {mebibytes:.1f} MiB, but must stay under {MAX_MEBIBYTES}.")
    print(f"{bundle} has {mebibytes:.1f} MiB. On the GPU host, run:")
    print(f"  tar xf {bundle.name} && python3 {NAME}/tools/gpu_bundle/check.py")


if __name__ == "__main__":
    main()
