"""Graphviz's language, and its `dot` command."""

import html
import shutil
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from paddle.fluid import _core, core

_MOST_CHARACTERS = 100


class Markup(str):
    """A label in Graphviz's subset of HTML. Only `text` puts a user's words into one."""


def text(words: str, color: str = "black", size: int = 10, bold: bool = False) -> Markup:
    """A label that reads as `words` do, whatever characters they have."""
    shown = _core.printable(words) or " "
    if len(shown) > _MOST_CHARACTERS:
        shown = f"{shown[: _MOST_CHARACTERS // 2]}...{shown[-_MOST_CHARACTERS // 2 :]}"
    # Graphviz gives a backslash a meaning even here.
    shown = html.escape(shown).replace("\\", "\\\\")
    shown = f"<b>{shown}</b>" if bold else shown
    return Markup(f'<font color="{color}" point-size="{size}">{shown}</font>')


class Digraph:
    """Nodes and clusters are known by numbers, so that no name becomes an identifier."""

    def __init__(self, **attributes: object) -> None:
        self._lines: list[str] = []
        self._edges: list[str] = []  # Inside a cluster, an edge would pull both of its ends in.
        self.set_defaults("graph", **attributes)

    def set_defaults(self, kind: str, **attributes: object) -> None:
        self._lines.append(f"{kind} {_listed(attributes)}")

    def node(self, **attributes: object) -> int:
        number = len(self._lines)
        self._lines.append(f"{number} {_listed(attributes)}")
        return number

    def edge(self, tail: int, head: int, **attributes: object) -> None:
        self._edges.append(f"{tail} -> {head} {_listed(attributes)}")

    @contextmanager
    def cluster(self, **attributes: object) -> Iterator[str]:
        """Puts a frame round the nodes that are made inside the block, and gives its name."""
        name = f"cluster_{len(self._lines)}"
        self._lines.append(f"subgraph {name} {{")
        self.set_defaults("graph", **attributes)
        yield name
        self._lines.append("}")

    def save(self, path: Path) -> None:
        """Writes a picture in the format that the suffix names, or else the source."""
        source = "\n".join(["digraph {", *self._lines, *self._edges, "}\n"]).encode()
        kind = path.suffix.lower().removeprefix(".")
        path.write_bytes(_render(source, kind) if kind in ("svg", "png", "pdf", "jpg") else source)


def _listed(attributes: dict[str, object]) -> str:
    pairs = (
        f"{name}=<{value}>" if isinstance(value, Markup) else f'{name}="{value}"'
        for name, value in attributes.items()
    )
    return f"[{', '.join(pairs)}]"


def _render(source: bytes, kind: str) -> bytes:
    if shutil.which("dot") is None:
        raise core.FileError(
            f"A .{kind} picture needs Graphviz, but there is no `dot` command. Install it "
            "(apt install graphviz), or give a path that ends in .dot to get the source."
        )
    done = subprocess.run(["dot", f"-T{kind}"], input=source, capture_output=True)
    if done.returncode != 0:
        raise core.FileError(f"Graphviz failed: {done.stderr.decode(errors='replace').strip()}")
    return done.stdout
