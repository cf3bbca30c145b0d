"""Adds to an unpacked wheel, which auditwheel has repaired, the licences of others' code in it."""

import argparse
import re
import shutil
import subprocess
from importlib import metadata
from pathlib import Path

# Header-only libraries are compiled in, so auditwheel does not see them.
COMPILED_IN_FROM_SYSTEM = ["libeigen3-dev"]
COMPILED_IN_FROM_PYPI = ["pybind11"]
COMMON_LICENCE = re.compile(r"/usr/share/common-licenses/([\w.+-]*\w)")


def packages_of_bundled_libraries(wheel: Path) -> set[str]:
    """auditwheel's own list misses those in /lib. This raises if a library is from no package."""
    names = [re.sub(r"-[0-9a-f]{8}\.", ".", path.name) for path in wheel.glob("refluid.libs/*")]
    search = ["dpkg-query", "--search", *(f"*/{name}" for name in names)]
    return {line.split(":")[0] for line in subprocess.check_output(search, text=True).splitlines()}


def add_licences(wheel: Path) -> None:
    [info] = wheel.glob("*.dist-info")
    folder = info / "licenses"
    folder.mkdir(exist_ok=True)

    for package in packages_of_bundled_libraries(wheel).union(COMPILED_IN_FROM_SYSTEM):
        text = Path("/usr/share/doc", package, "copyright").read_text()
        (folder / package).write_text(text)
        # Debian's files refer to the long licences instead of quoting them.
        for name in COMMON_LICENCE.findall(text):
            shutil.copy(Path("/usr/share/common-licenses", name), folder)

    for package in COMPILED_IN_FROM_PYPI:
        [licence] = (file for file in metadata.files(package) or [] if file.name == "LICENSE")
        (folder / package).write_text(licence.read_text())


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("wheel", type=Path)
    add_licences(parser.parse_args().wheel)
