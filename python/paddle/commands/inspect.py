"""Prints a saved model's feeds, fetches, operators and parameters, and can draw it."""

import argparse
import math
import os
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from paddle.fluid import Program, Variable, _core
from paddle.fluid.debugger import draw_programs
from paddle.fluid.debugger.listing import type_of
from paddle.fluid.framework import VarType, convert_dtype
from paddle.fluid.io.selection import is_persistable, select


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "models",
        nargs="+",
        type=Path,
        metavar="MODEL",
        help="a model's folder, or its program's file",
    )
    parser.add_argument(
        "--draw",
        type=Path,
        metavar="FILE",
        help="draws the programs side by side into a .svg, .png, .pdf, .jpg or .dot file",
    )


def run(arguments: argparse.Namespace) -> int:
    programs: dict[str, Program] = {}
    for path in arguments.models:
        file = program_file(path)
        model = _core.read_model_outline(file)
        if programs:
            print()
        title = _core.printable(os.fsencode(path))
        programs[title] = Program._construct_from_desc(model.program())
        _print_model(_core.printable(os.fsencode(file)), model, programs[title])
    if arguments.draw:
        draw_programs(programs, arguments.draw)
    return 0


def _print_model(file: str, model: _core.SavedModel, program: Program) -> None:
    version = program._version()
    release = f"{version // 1_000_000}.{version // 1000 % 1000}.{version % 1000}"
    print(f"{file}, saved as Paddle {release}" if version else file)

    block = program.global_block()
    for title, names in ("Feeds", model.inputs), ("Fetches", model.outputs):
        _print_rows(f"{title}: {len(names)}", [[name, type_of(block.var(name))] for name in names])

    counts = Counter(op.type for block in program.blocks for op in block.ops)
    del counts["feed"], counts["fetch"]
    notes = dict.fromkeys(model.missing_operators(), ", which Refluid lacks")
    rows = [[name, f"{counts[name]}{notes.get(name, '')}"] for name in sorted(counts)]
    _print_rows(f"Operators: {counts.total()}", rows)

    weights = sorted(select(program, is_persistable), key=_bytes_of, reverse=True)
    _print_rows(
        f"Parameters: {len(weights)}, with {sum(map(_elements_of, weights)):,} elements "
        f"in {sum(map(_bytes_of, weights)):,} bytes",
        [[var.name, type_of(var), f"{_bytes_of(var):,} bytes"] for var in weights],
    )


def program_file(model: Path) -> Path:
    """`model` if it is a file, else the folder's one .pdmodel, else its __model__."""
    if not model.is_dir():
        return model
    programs = list(model.glob("*.pdmodel"))
    return programs[0] if len(programs) == 1 else model / "__model__"


def _elements_of(var: Variable) -> int:
    """0 if the declaration does not say."""
    is_known = var.type == VarType.LOD_TENSOR and all(size >= 0 for size in var.shape)
    return math.prod(var.shape) if is_known else 0


def _bytes_of(var: Variable) -> int:
    count = _elements_of(var)
    return count and count * np.dtype(convert_dtype(var.dtype)).itemsize


def _print_rows(title: str, rows: Sequence[Sequence[str]]) -> None:
    cells = [list(map(_core.printable, row)) for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells)]
    print(f"\n{title}")
    for row in cells:
        print(" ", "  ".join(map(str.ljust, row, widths)).rstrip())
