"""python -m paddle inspect."""

import subprocess
import sys

from serving_support import add_block, save_dense


def inspect(path):
    command = [sys.executable, "-m", "paddle", "inspect", path]
    return subprocess.run(command, capture_output=True, text=True)


def test_it_lists_a_models_parts_and_marks_missing_operators(tmp_path):
    file = save_dense(tmp_path).folder / "__model__"
    add_block(tmp_path, ["tele\x1bport"])
    lines = [" ".join(line.split()) for line in inspect(tmp_path).stdout.splitlines()]
    assert lines == [
        f"{file}, saved as Paddle 1.8.5",
        "",
        "Feeds: 1",
        "x float32[-1, 3]",
        "",
        "Fetches: 1",
        "save_infer_model/scale_0.tmp_0 float32[-1, 2]",
        "",
        "Operators: 5",
        "elementwise_add 1",
        "mul 1",
        "scale 1",
        "tanh 1",
        r"tele\x1bport 1, which Refluid lacks",
        "",
        "Parameters: 2, with 8 elements in 32 bytes",
        "w float32[3, 2] 24 bytes",
        "b float32[2] 8 bytes",
    ]


def test_a_folder_without_a_program_is_explained(tmp_path):
    (tmp_path / "notes.txt").touch()
    done = inspect(tmp_path)
    assert done.returncode == 1
    assert "has no program __model__, but has [notes.txt]" in done.stderr
