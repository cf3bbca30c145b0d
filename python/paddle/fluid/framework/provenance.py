"""Where an op comes from: the user's line, and the name scopes around it."""

import contextlib
import os
import sys
from collections import Counter
from collections.abc import Iterator
from types import FrameType

import paddle
from paddle.fluid import _core

# A `with` block appends its op from inside contextlib.
_NOT_THE_USER = (os.path.dirname(paddle.__file__) + os.sep, contextlib.__file__)

# The open scopes, outermost first: each one's path, and how often it has seen each prefix.
_scopes: list[tuple[str, Counter[str]]] = [("/", Counter())]


def user_location() -> str:
    """The innermost line on the stack that is outside this package, as in "train.py:41"."""
    frame: FrameType = sys._getframe(1)
    while frame.f_back and frame.f_code.co_filename.startswith(_NOT_THE_USER):
        frame = frame.f_back
    file = os.fsencode(os.path.basename(frame.f_code.co_filename))
    return f"{_core.printable(file)}:{frame.f_lineno}"


def current_name_scope() -> str:
    """The path of the open name scopes, as in "/encoder/layer_1/"."""
    return _scopes[-1][0]


@contextlib.contextmanager
def name_scope(prefix: str | None = None) -> Iterator[None]:
    """Labels the ops made inside the block, in their `op_namescope`. Names do not change."""
    if not prefix:
        raise ValueError(f"name_scope needs a prefix, but got {prefix!r}.")
    path, seen = _scopes[-1]
    suffix = f"_{seen[prefix]}" if seen[prefix] else ""
    seen[prefix] += 1
    _scopes.append((f"{path}{prefix}{suffix}/", Counter()))
    try:
        yield
    finally:
        _scopes.pop()
