"""A parameter server's two programs."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from paddle.fluid.framework import Block, Parameter, Program, Variable, VarType
from paddle.fluid.transpiler.layout import Cut, Layout, Piece
from paddle.fluid.transpiler.ownership import Task, Total

__all__ = ["server_program", "server_startup_program"]


def server_program(layout: Layout, server: int, attrs: Mapping[str, object]) -> Program:
    """One `listen_and_serv` op with these `attrs`, and the update of its pieces as a sub-block."""
    program = Program()
    block = program.global_block()
    pieces = layout.pieces_on(server)
    for piece in sorted(pieces, key=lambda piece: piece.is_stored, reverse=True):
        if not block.has_var(piece.name):
            _declare(piece, block)

    update = program._create_block()
    rounds = defaultdict(list)
    for entry in layout.ownership.plan:
        cuts = [Cut(server, range(0))] if entry.owner is None else layout.cuts[entry.owner]
        if isinstance(entry, Total):
            terms = [cut for cut in cuts[: None if entry.is_partial else 1] if cut.server == server]
            like = layout.update.block.var(entry.source)
            rounds[entry.round].append(_append_total(entry, like, terms, update))
        else:
            for cut in cuts:
                if cut.server == server:
                    _append_task(entry, cut, update)
    program._rollback()

    stored = [piece.name for piece in pieces if piece.is_stored]
    block.append_op(
        "listen_and_serv",
        {"X": stored},
        {"Out": stored},
        {
            **attrs,
            "pserver_id": server,
            "optimize_block": update,
            "piece_names": [piece.name for piece in pieces],
            "piece_kinds": [piece.kind for piece in pieces],
            "piece_variables": [piece.var.name for piece in pieces],
            "piece_rows": [number for piece in pieces for number in _geometry(piece)],
            "sum_names": [name for index in sorted(rounds) for name in rounds[index]],
            "sum_counts": [len(rounds[index]) for index in sorted(rounds)],
        },
    )
    return program


def server_startup_program(layout: Layout, server: int, startup: Program) -> Program:
    """The initializers of `startup`, which keep their ids and so their numbers, and their cuts."""
    program = startup.clone()
    block = program.global_block()
    initialized = {name for op in block.ops for name in op.output_arg_names}
    pieces = [p for p in layout.pieces_on(server) if p.is_stored and p.var.name in initialized]
    for var in block.vars.values():
        var.persistable = any(piece.name == var.name for piece in pieces)
    for piece in pieces:
        if piece.name != piece.var.name:
            rows = piece.cut.rows
            attrs = {"first": rows.start, "count": len(rows), "step": rows.step}
            out = _declare(piece, block)
            block.append_op("shard_rows", {"X": piece.var.name}, {"Out": out}, attrs)
    return program._prune([piece.name for piece in pieces])


def _geometry(piece: Piece) -> tuple[int, int, int]:
    return piece.cut.rows.start, piece.cut.rows.step, piece.var.shape[0] if piece.var.shape else 0


def _declare(piece: Piece, block: Block) -> Variable:
    if piece.is_stored and isinstance(piece.var, Parameter):
        return block.create_parameter(name=piece.name, shape=piece.shape, dtype=piece.var.dtype)
    return block.create_var(
        name=piece.name,
        type=piece.var.type,
        shape=piece.shape,
        dtype=piece.var.dtype,
        persistable=piece.is_stored,
    )


def _append_task(task: Task, cut: Cut, block: Block) -> None:
    def local(name: str) -> str:
        return name + cut.suffix if name in task.owned else task.renames.get(name, name)

    op = task.op
    inputs = {slot: list(map(local, op.input(slot))) for slot in op.input_names}
    outputs = {slot: [name + cut.suffix for name in op.output(slot)] for slot in op.output_names}
    for names in outputs.values():
        for name in names:
            if block._find_var_recursive(name) is None:
                block.create_var(name=name)
    block.append_op(op.type, inputs, outputs, op.all_attrs())


def _append_total(total: Total, like: Variable, terms: Sequence[Cut], block: Block) -> str:
    """Writes this server's part of the total, and reads the sum that it returns the name of."""

    def append(
        op_type: str, inputs: Variable | list[str] | None, out: str, **attrs: object
    ) -> Variable:
        result = block.create_var(name=out)
        block.append_op(op_type, {"X": inputs} if inputs else {}, {"Out": result}, attrs)
        return result

    summed = block.create_var(name=f"{total.name}@SUM", shape=[1], dtype="float64")
    part = f"{summed.name}@PART"
    if terms:
        added = append("sum", [total.source + cut.suffix for cut in terms], f"{total.name}@OWN")
        append("cast", added, part, out_dtype=VarType.FP64)
    else:
        append("fill_constant", None, part, shape=[1], dtype=VarType.FP64)
    append("cast", summed, total.name, out_dtype=like.dtype)
    return summed.name
