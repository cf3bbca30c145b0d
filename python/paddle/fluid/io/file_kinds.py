"""Telling what a file is by its first bytes."""

from pathlib import Path

from paddle.fluid import _core


def describe_file(path: Path) -> str:
    """What a file looks like, such as "a zip archive"."""
    return _core.describe_file(head_of(path))


def head_of(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(512)
