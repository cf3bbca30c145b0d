"""A program as a picture. An op is a box, which lists the state that it uses and its results."""

import os
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from paddle.fluid import core
from paddle.fluid.debugger.dot import Digraph, Markup, text
from paddle.fluid.debugger.listing import type_of
from paddle.fluid.framework import Block, Operator, Program
from paddle.fluid.io.selection import JOB_PREFIX, AnyProgram, program_or_default

_MOST_ROWS = 8
_MOST_OPS_WITH_FAINT_ARROWS = 150
_GREY, _STATE, _HIGHLIGHT = "#6b7280", "#92600a", "#dc2626"
# The fill and the outline of each kind of box.
_COLORS = {
    "data": ("#f3f4f6", _GREY),
    "forward": ("#dbeafe", "#3b6fb6"),
    "backward": ("#ffe8d6", "#c8702c"),
    "update": ("#dcf5e3", "#3a8f55"),
    "exchange": ("#eee3ff", "#7c4dc4"),
}


def draw_block_graphviz(
    block: Block,
    highlights: Iterable[str] | None = None,
    path: str | os.PathLike[str] = "./temp.dot",
) -> None:
    """Draws a block, with those inside it, into a .svg, .png, .pdf or .jpg file.

    Any other file gets Graphviz's source. A variable is red if the start of its name matches one
    of the regular expressions in `highlights`.
    """
    graph = _new_graph()
    patterns = [highlights] if isinstance(highlights, str) else list(highlights or [])
    _Drawing(graph, block.program, patterns).add_block(block)
    graph.save(Path(path))


def draw_programs(programs: Mapping[str, AnyProgram], path: str | os.PathLike[str]) -> None:
    """Draws programs side by side under their titles, with arrows between trainers and servers."""
    graph, drawings = _new_graph(), []
    for title, given in programs.items():
        program = program_or_default(given)
        drawings.append(_Drawing(graph, program, []))
        with graph.cluster(label=text(title, size=16, bold=True), style="rounded", color=_GREY):
            drawings[-1].add_block(program.global_block())

    _add_exchanges(graph, drawings)
    graph.save(Path(path))


def _add_exchanges(graph: Digraph, drawings: Sequence["_Drawing"]) -> None:
    """Puts the servers between the trainers' `send` and `recv`."""
    ops = [entry for drawing in drawings for entry in drawing.ops]
    style = {"color": _COLORS["exchange"][1], "penwidth": 1.6, "minlen": 2}
    for drawing in drawings:
        for server, frame, last in drawing.servers:
            for node, op in ops:
                if op.type == "send":
                    graph.edge(node, server, **style)
                elif op.type == "recv":
                    graph.edge(last, node, ltail=frame, **style)


def _new_graph() -> Digraph:
    graph = Digraph(fontname="Helvetica", ranksep=0.28, nodesep=0.25, pad=0.15)
    graph.set_defaults("graph", compound="true", newrank="true")  # For arrows between frames.
    graph.set_defaults("graph", nslimit=5)  # Bounds the search for a large layout.
    graph.set_defaults("node", fontname="Helvetica", shape="box", height=0.3, margin="0.1,0.04")
    graph.set_defaults("edge", color="#374151", arrowsize=0.6)
    return graph


class _Drawing:
    """The boxes of one program."""

    def __init__(self, graph: Digraph, program: Program, highlights: Sequence[str]) -> None:
        self.ops: list[tuple[int, Operator]] = []
        self.servers: list[tuple[int, str, int]] = []  # Its box, its frame and its last box.
        self._graph = graph
        self._highlights = [re.compile(pattern) for pattern in highlights]
        ops = [op for block in program.blocks for op in block.ops]
        self._read = {name for op in ops for name in op.input_arg_names}
        self._read_forward = {
            name for op in ops if _kind_of(op) != "backward" for name in op.input_arg_names
        }
        self._is_server = any(op.type == "listen_and_serv" for op in ops)
        self._is_small = len(ops) <= _MOST_OPS_WITH_FAINT_ARROWS
        self._boxes: list[int] = []
        self._writers: dict[str, tuple[int, str]] = {}  # Each variable's last box, and its kind.
        self._links: set[tuple[int, int]] = set()
        self._blocks: set[int] = set()

    def add_block(self, block: Block) -> None:
        self._blocks.add(block.idx)
        for op in block.ops:
            inner = [index for index in op.desc._sub_blocks() if index not in self._blocks]
            if op.type == "feed":
                for name in op.output_arg_names:
                    self._add_input(name, block, "feed")
            elif op.type == "fetch":
                rows = [self._row(name, block) for name in op.input_arg_names]
                self._link(op.input_arg_names, self._add_box("fetch", rows, "data"), "data")
            elif inner:
                self._add_op_with_blocks(op, [block.program.block(index) for index in inner])
            else:
                node = self._add_op(op, op.input_arg_names, op.output_arg_names)
                self._writers |= dict.fromkeys(op.output_arg_names, (node, _kind_of(op)))

    def _add_op_with_blocks(self, op: Operator, blocks: Sequence[Block]) -> None:
        """`op` and its blocks share a frame. Arrows go straight to the ops inside."""
        inside = [inner for block in blocks for inner in block.ops]
        written = {name for inner in inside for name in inner.output_arg_names}
        used = written.union(*(inner.input_arg_names for inner in inside))
        inputs = op.input("Condition") + op.input("Cond")
        inputs += [name for name in op.input_arg_names if name not in used]
        outputs = [name for name in op.output_arg_names if name in self._read and name not in used]
        self._add_missing_inputs(op.input_arg_names, op.block)
        kind = _kind_of(op)
        with self._graph.cluster(label="", style="rounded,dashed", color=_COLORS[kind][1]) as frame:
            node = self._add_op(op, inputs, outputs)
            for block in blocks:
                self.add_block(block)
        self._writers |= dict.fromkeys(outputs, (node, kind))

        # Boxes are numbered in order, so these arrows keep `op` at the top of its frame.
        followers = {head for tail, head in self._links if tail > node}
        for box in self._boxes[self._boxes.index(node) + 1 :]:
            if box not in followers:
                self._links.add((node, box))
                self._graph.edge(node, box, style="solid" if kind == "exchange" else "invis")
        if op.type == "listen_and_serv":
            self.servers.append((node, frame, self._boxes[-1]))

    def _add_op(self, op: Operator, inputs: Sequence[str], outputs: Sequence[str]) -> int:
        block, kind = op.block, _kind_of(op)
        inputs, outputs = _real(inputs), _real(outputs)
        self._add_missing_inputs(inputs, block)
        # A grad op's weights are in the box of its forward op already.
        state = [name for name in inputs if kind != "backward" and _is_state(name, block)]
        results = [name for name in outputs if name not in state]
        # Many ops have results that only their gradients read, or nothing.
        read = self._read if kind == "backward" else self._read_forward
        results = [name for name in results if name in read or _is_state(name, block)] or results
        names = inputs if op.type == "send" else [*state, *results]
        shown = [n for i, n in enumerate(names) if i < _MOST_ROWS or self._is_highlighted(n)]
        rows = [self._row(name, block) for name in shown]
        if len(shown) < len(names):
            rows.append(
                f'<td colspan="2">{text(f"and {len(names) - len(shown)} more", _GREY)}</td>'
            )
        title = f"{op.type} at {op.attr('endpoint')}" if op.has_attr("endpoint") else op.type
        node = self._add_box(title, rows, kind)
        self.ops.append((node, op))
        # In a large program, the arrows from a schedule to every update would set the layout.
        unlinked = [] if self._is_small else op.input("LearningRate")
        self._link([name for name in inputs if name not in unlinked], node, kind)
        if op._has_role(core.OpRole.Loss) and kind == "backward":  # It starts the backward pass.
            losses = [name.removesuffix(core.grad_var_suffix()) for name in outputs]
            self._link(losses, node, "forward")
        if op.type == "recv" and len(self.ops) > 1 and self.ops[-2][1].type == "send":
            self._graph.edge(self.ops[-2][0], node, style="dotted", weight=20)
        return node

    def _add_missing_inputs(self, names: Iterable[str], block: Block) -> None:
        for name in _real(names):
            if name not in self._writers and not _is_state(name, block):
                self._add_input(name, block, "received" if self._is_server else "input")

    def _add_input(self, name: str, block: Block, title: str) -> None:
        self._writers[name] = self._add_box(title, [self._row(name, block)], "data"), "data"

    def _add_box(self, title: str, rows: Sequence[str], kind: str) -> int:
        cells = [f'<td colspan="2">{text(title, size=12, bold=True)}</td>', *rows]
        table = "".join(f"<tr>{row}</tr>" for row in cells)
        fill, outline = _COLORS[kind]
        node = self._graph.node(
            label=Markup(f'<table border="0" cellspacing="0" cellpadding="1">{table}</table>'),
            style="filled" if kind == "data" else "filled,rounded",
            fillcolor=fill,
            color=outline,
        )
        self._boxes.append(node)
        return node

    def _row(self, name: str, block: Block) -> str:
        is_red = self._is_highlighted(name)
        color = _HIGHLIGHT if is_red else _STATE if _is_state(name, block) else "black"
        var = block._find_var_recursive(name)
        return (
            f'<td align="left">{text(name, color, bold=is_red)}</td>'
            f'<td align="right">{text("  " + (type_of(var) if var else ""), _GREY)}</td>'
        )

    def _link(self, names: Iterable[str], head: int, kind: str) -> None:
        for tail, source in [self._writers[name] for name in names if name in self._writers]:
            # The backward pass reads most forward values, and those arrows would hide the rest.
            is_faint = kind == "backward" and source != "backward"
            if (tail, head) not in self._links and (self._is_small or not is_faint):
                self._links.add((tail, head))
                style = {"color": "#c9ced6"} if is_faint else {"weight": 4}
                self._graph.edge(tail, head, **style)

    def _is_highlighted(self, name: str) -> bool:
        return any(pattern.match(name) for pattern in self._highlights)


def _kind_of(op: Operator) -> str:
    if op._has_role(core.OpRole.RPC) or op.type == "listen_and_serv" or op.type.startswith("c_"):
        return "exchange"
    if op._is_optimize_op() or op._has_role(core.OpRole.LRSched):
        return "update"
    return "backward" if op._has_role(core.OpRole.Backward) else "forward"


def _is_state(name: str, block: Block) -> bool:
    var = block._find_var_recursive(name)
    return var is not None and var.persistable


def _real(names: Iterable[str]) -> list[str]:
    """Once each, without placeholders and a job's own bookkeeping."""
    return [n for n in dict.fromkeys(names) if n != "@EMPTY@" and not n.startswith(JOB_PREFIX)]
