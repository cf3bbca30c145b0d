"""The C++ layers depend on each other in one direction only."""

import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[3]
# A layer includes only itself and the layers before it.
LAYERS = [
    "base",
    "tensor",
    "program",
    "graph",
    "operators",
    "passes",
    "backends",
    "executor",
    "distributed",
    "inference",
    "pybind",
]
# What a layer must not reach, even through other headers.
HIDDEN = {
    "operators": r"google/protobuf/|.*\.pb\.h",
    "backends": r"paddle/(program|operators)/|google/protobuf/",
}


def faults(sources):
    """Yields each broken rule, given the text of every file by its path."""
    includes = {
        path: re.findall(r'^\s*#\s*include\s*["<](.+?)[">]', text, re.MULTILINE)
        for path, text in sources.items()
    }

    def reached_from(path):
        reached = [path]
        for header in reached:
            reached += [name for name in includes.get(header, []) if name not in reached]
        return reached[1:]

    for path, text in sources.items():
        layer = path.split("/")[1]
        if layer not in LAYERS:
            yield f"{path} is in no layer"
            continue
        allowed = tuple(f"paddle/{name}/" for name in LAYERS[: LAYERS.index(layer) + 1])
        for header in includes[path]:
            if header.startswith(("paddle/", ".")) and not header.startswith(allowed):
                yield f"{path} includes {header}, which is not in or before its layer"
        for header in reached_from(path):
            if layer in HIDDEN and re.match(HIDDEN[layer], header):
                yield f"{path} must not see {header}"
        if layer == "operators" and re.search(r"^\s*#\s*if", text, re.MULTILINE):
            yield f"{path} is compiled conditionally"


def test_the_sources_keep_to_their_layers():
    files = [file for file in ROOT.glob("paddle/**/*") if file.suffix in (".h", ".cc", ".cu")]
    assert files
    assert list(faults({str(file.relative_to(ROOT)): file.read_text() for file in files})) == []


@pytest.mark.parametrize(
    ("path", "text", "fault"),
    [
        ("paddle/misc/a.cc", "", "is in no layer"),
        ("paddle/tensor/a.cc", '#include "paddle/graph/b.h"', "not in or before its layer"),
        ("paddle/tensor/a.cc", '#include "../graph/b.h"', "not in or before its layer"),
        ("paddle/operators/a.cc", "#ifdef WITH_CUDA", "compiled conditionally"),
        ("paddle/operators/a.cc", '#include "paddle/graph/b.h"', "must not see"),
        ("paddle/backends/cpu/a.cc", '#include "paddle/graph/b.h"', "must not see"),
    ],
)
def test_each_rule_catches_its_fault(path, text, fault):
    sources = {path: text, "paddle/graph/b.h": '#include "paddle/program/framework.pb.h"'}
    [found] = faults(sources)
    assert fault in found
