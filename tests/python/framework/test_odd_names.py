"""A variable's name stays text wherever it is written. test_atomic_saves.py has names like ../a."""

import json
import os
import subprocess
import sys

import numpy as np
import pytest
from test_debugger import boxes

from paddle import fluid, inference
from paddle.fluid import debugger, layers

# Each name, and how it must be shown.
NAMES = {
    "a/b/c": "a/b/c",
    "..a b..": "..a b..",
    "-rf $(x) `x` %s {0} *": "-rf $(x) `x` %s {0} *",
    'say "hi" \'there"]; x -> y': 'say "hi" \'there"]; x -> y',
    "<b>bold<\\b> &amp; &#65; ]]>": "<b>bold<\\b> &amp; &#65; ]]>",
    "back\\N\\G\\n\\": "back\\N\\G\\n\\",
    "two\nlines\r\ttab": r"two\nlines\r\ttab",
    "\x1b[2J\x07\x7f\x9b": r"\x1b[2J\x07\x7f\x9b",
    "权重 é 🥱": "权重 é 🥱",
    "gpj\u202e\u2028\uffff": r"gpj\u202e\u2028\uffff",
}
X = np.float32([[1, 2]])


@pytest.fixture
def total(exe):
    """X times a parameter of each name, whose values are 1, 2, 3 and so on."""
    x = fluid.data("x", [1, 2])
    terms = [
        x * layers.create_parameter([1], "float32", attr=fluid.ParamAttr(name, initializer))
        for name, initializer in zip(NAMES, map(fluid.initializer.Constant, range(1, 99)))
    ]
    exe.run(fluid.default_startup_program())
    return layers.sums(terms)


def assert_shown(output, names=NAMES):
    assert all(NAMES[name] in output for name in names)
    assert output.replace("\n", "").replace("\t", "").isprintable()


@pytest.mark.parametrize("filename", [None, "all"])
def test_files(total, exe, tmp_path, filename):
    fluid.io.save_inference_model(tmp_path, ["x"], [total], exe, params_filename=filename)
    files = {str(path.relative_to(tmp_path)) for path in tmp_path.rglob("*") if path.is_file()}
    assert files == {"__model__", *([filename] if filename else NAMES)}
    paths = [tmp_path / "__model__", tmp_path / filename] if filename else [tmp_path]
    predictor = inference.create_predictor(inference.Config(*map(str, paths)))
    assert predictor.run([X])[0].tolist() == [[55, 110]]


def test_checkpoints(total, tmp_path):
    fluid.io.save_persistables(None, tmp_path / "folder")
    fluid.save(fluid.default_main_program(), tmp_path / "pickles")
    for path in tmp_path / "folder", tmp_path / "pickles":
        state = fluid.load_program_state(path)
        assert [state[name].item() for name in NAMES] == list(range(1, 11))


@pytest.mark.parametrize(
    ("names", "message"),
    [
        (["a", "a/b"], "Cannot save both 'a' and 'a/b'"),
        (["__random_state__"], "are for the random state"),
        (["a", "z" * 300], "File name too long"),
    ],
)
def test_names_that_no_folder_can_hold(exe, tmp_path, names, message):
    for name in names:
        layers.create_parameter([1], "float32", attr=name)
    exe.run(fluid.default_startup_program())
    with pytest.raises((ValueError, OSError), match=message):
        fluid.io.save_persistables(None, tmp_path)
    assert not os.listdir(tmp_path)
    fluid.io.save_persistables(None, tmp_path, filename="all")


def test_pictures_and_listings(total, tmp_path):
    program = fluid.default_main_program()
    debugger.draw_programs({'<i>"\n\\': program}, path := tmp_path / "a.svg")
    shown = [words[1] for words in boxes(path).values() if words[0] == "elementwise_mul"]
    assert sorted(shown) == sorted(NAMES.values())
    assert_shown(debugger.pprint_program_codes(program))
    assert_shown(program.to_string(True, with_details=True))


def test_inspect(total, exe, tmp_path):
    fluid.io.save_inference_model(tmp_path, ["x"], [total], exe)
    command = [sys.executable, "-m", "paddle", "inspect", tmp_path]
    assert_shown(subprocess.check_output(command, encoding="utf-8"))


def test_logs_and_warnings(total, exe, capfd):
    block = fluid.default_main_program().global_block()
    for name in NAMES:
        layers.Print(block.var(name))
    feed = {"x": X} | {f"no {name}": X for name in NAMES}
    with pytest.warns(UserWarning) as warned:
        exe.run(feed=feed, fetch_list=[total])
    assert_shown(capfd.readouterr().out)
    assert_shown("".join(str(warning.message) for warning in warned))


def test_errors(total, exe, tmp_path):
    fluid.io.save_inference_model(tmp_path, ["x"], [total], exe, program_only=True)
    actions = [
        lambda: exe.run(feed={"x": X}, fetch_list=[total]),
        lambda: fluid.io.save_persistables(None, tmp_path),
        lambda: fluid.io.load_persistables(None, tmp_path),
        lambda: fluid.io.load_inference_model(tmp_path, None),
    ]
    for action in actions:
        with fluid.scope_guard(fluid.Scope()), pytest.raises(fluid.core.EnforceNotMet) as raised:
            action()
        assert_shown(str(raised.value))


def test_traces(exe, tmp_path, capsys):
    """These have no variables, but the names of the user's files."""
    x, names = fluid.data("x", [1, 2]), [name for name in NAMES if "/" not in name]
    scripts = [compile("layers.cumsum(x)", name, "eval") for name in [*names, "latin\udce9.py"]]
    for script in scripts:
        x = eval(script, {"layers": layers, "x": x})
    with fluid.profiler.profiler("CPU", None, tmp_path / "profile"):
        exe.run(feed={"x": X}, fetch_list=[x])
    assert_shown(capsys.readouterr().out, names)
    events = json.loads((tmp_path / "profile.json").read_bytes())["traceEvents"]
    lines = {event["args"]["line"] for event in events if event["name"] == "cumsum"}
    assert lines == {f"{NAMES[name]}:1" for name in names} | {r"latin\xe9.py:1"}
