"""Cutting variables into blocks of rows, and giving each to a server."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, TypeAlias

from paddle.fluid import core
from paddle.fluid.framework import Program, Variable
from paddle.fluid.transpiler.ownership import Ownership
from paddle.fluid.transpiler.ps_dispatcher import PSDispatcher
from paddle.fluid.transpiler.update import Update

__all__ = ["Cut", "Layout", "Piece", "distributed_tables"]

# What paddle/graph/parameter_servers.h calls Piece::Kind.
Kind: TypeAlias = Literal["gradient", "value", "state", "table", "initial"]

_LOOKUPS = ("lookup_table", "lookup_table_v2")


@dataclass(frozen=True)
class Cut:
    """One server's rows of a parameter, and of all else of its shape."""

    server: int
    rows: range
    suffix: str = ""  # Added to the variables' names.


@dataclass(frozen=True)
class Piece:
    """One server's rows of a variable."""

    kind: Kind
    var: Variable
    cut: Cut

    @property
    def name(self) -> str:
        return self.var.name + self.cut.suffix

    @property
    def shape(self) -> tuple[int, ...]:
        return self.var.shape if self.kind == "value" else (len(self.cut.rows), *self.var.shape[1:])

    @property
    def is_stored(self) -> bool:
        return self.kind not in ("gradient", "value")


@dataclass(frozen=True)
class _BlockName:
    name: str


class Layout:
    """The pieces that the servers have. A `min_block_size` of None keeps variables whole."""

    def __init__(
        self,
        update: Update,
        startup: Program,
        dispatcher: PSDispatcher,
        min_block_size: int | None,
    ) -> None:
        self.update = update
        self.ownership = Ownership(update)
        self.tables = distributed_tables(update.block.program)
        self._dispatcher = dispatcher
        self._min_block_size = min_block_size

        # Frozen parameters are kept too, so that all trainers start from the same ones.
        var, owners = update.block.var, self.ownership.state_owners
        initialized = {name for op in startup.global_block().ops for name in op.output_arg_names}
        frozen = [
            param.name
            for param in update.block.iter_parameters()
            if param.name in initialized | self.tables
            and param.name not in (*update.state, *update.values)
        ]
        for name, owner in owners.items():
            if owner and self.ownership.is_array(name) and var(name).shape != var(owner).shape:
                self.ownership.indivisible.setdefault(owner, f"that writes {name}")
        params = [name for name, owner in owners.items() if name == owner]
        self.cuts = {name: self._cut(var(name)) for name in params + frozen}

        self.pieces: list[Piece] = []
        for name, owner in {**owners, **{name: name for name in frozen}}.items():
            kind: Kind = "state" if name in owners else "initial"
            is_table = owner in self.tables and self.ownership.is_array(name)
            self._add("table" if is_table else kind, var(name), owner)
        for name, param in update.gradients.items():
            self._add("gradient", var(name), param)
        for name in update.values:
            self._add("value", var(name), None)
            if var(name).persistable and name in initialized:
                self._add("initial", var(name), None)

    def _add(self, kind: Kind, var: Variable, owner: str | None) -> None:
        if kind != "value" and min(var.shape, default=0) <= 0:
            raise ValueError(f"{var.name} needs a known shape to be served, but has {var.shape}.")
        whole = range(max(var.shape[0], 0) if var.shape else 0)
        if owner is None:
            cuts = [Cut(server, whole) for server in range(len(self._dispatcher.eps))]
        elif var.shape == self.update.block.var(owner).shape:
            cuts = self.cuts[owner]
        else:
            cuts = [Cut(cut.server, whole, cut.suffix) for cut in self.cuts[owner]]
        self.pieces += [Piece(kind, var, cut) for cut in cuts]

    def _cut(self, param: Variable) -> list[Cut]:
        endpoints, height = self._dispatcher.eps, param.shape[0]
        whole_for = self.ownership.indivisible.get(param.name)
        if param.name in self.tables:
            if whole_for is not None:
                raise core.UnimplementedError(
                    f"{param.name} is a distributed table, but the op {whole_for} needs it whole."
                )
            count = len(endpoints)
            return [Cut(i, range(i, height, count), f".block{i}") for i in range(count)[:height]]

        count = 1
        if whole_for is None and self._min_block_size is not None:
            count = min(len(endpoints), max(1, math.prod(param.shape) // self._min_block_size))
        step = math.ceil(height / count)
        blocks = [range(height)[first : first + step] for first in range(0, height, step)]
        suffixes = [f".block{i}" for i in range(len(blocks))] if len(blocks) > 1 else [""]
        chosen = self._dispatcher.dispatch([_BlockName(param.name + end) for end in suffixes])
        return list(map(Cut, map(endpoints.index, chosen), blocks, suffixes))

    def pieces_on(self, server: int) -> Sequence[Piece]:
        return [piece for piece in self.pieces if piece.cut.server == server]


def distributed_tables(program: Program) -> set[str]:
    """The parameters that are looked up with `is_distributed`."""
    return {
        op.input("W")[0]
        for block in program.blocks
        for op in block.ops
        if op.type in _LOOKUPS and op.has_attr("is_distributed") and op.attr("is_distributed")
    }
