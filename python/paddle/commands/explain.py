"""Shows which operators of a saved model run in the nGraph engine, and why the others do not."""

import argparse
from collections import Counter, defaultdict
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from paddle.commands.inspect import program_file
from paddle.fluid import Program, _core, core

# For the sizes that a model leaves open, other than its batch size.
_OPEN_SIZE = 64


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", type=Path, help="the model's folder, or its program file")
    parser.add_argument("--weights", type=Path, help="its weights, if one file holds them all")
    parser.add_argument(
        "--shape",
        type=_named_shape,
        action="append",
        default=[],
        metavar="INPUT=1,3,224,224",
        help="the shape to run an input at, instead of the declared one",
    )


def run(arguments: argparse.Namespace) -> int:
    try:
        log = _run_once(arguments.model, arguments.weights, dict(arguments.shape))
    except core.EnforceNotMet as error:
        raise ValueError(error) from error
    print("\n".join(_describe(log)))
    return 0


def _named_shape(text: str) -> tuple[str, list[int]]:
    name, _, sizes = text.rpartition("=")
    return name, [int(size) for size in sizes.split(",")]


def _load(path: Path, weights: Path | None) -> _core.SavedModel:
    program = program_file(path)
    usual = (program.with_suffix(".pdiparams"), program.with_name("__params__"))
    return _core.load_model("", program, weights or next(filter(Path.exists, usual), ""))


def _run_once(path: Path, weights: Path | None, shapes: dict[str, list[int]]) -> _core.EngineLog:
    model = _load(path, weights)
    block = Program._construct_from_desc(model.program()).global_block()
    predictor = _core.Predictor(model, "", 0, core.thread_count(), ngraph=True)
    for name in shapes:
        predictor.input_index(name)
    inputs = []
    for name, dtype, declared in predictor.inputs():
        levels = block.var(name).lod_level
        filled = [
            size if size >= 0 else 1 if axis == 0 and not levels else _OPEN_SIZE
            for axis, size in enumerate(declared)
        ]
        shape = shapes.get(name, filled)
        inputs.append(_made_up(dtype, shape, levels))
        print(f"Input {_core.printable(name)}: {dtype}{shape}")
    core.take_engine_log()
    predictor.run(inputs)
    return core.take_engine_log()


def _made_up(dtype: str, shape: list[int], lod_levels: int) -> core.LoDTensor:
    """Ones, which suit ids, sizes and scales alike, as a single sequence."""
    if dtype == "string":
        return core.LoDTensor._of_text(["some text"] * shape[0])
    tensor = core.LoDTensor()
    tensor.set(np.ones(shape, dtype))
    if lod_levels:
        tensor.set_recursive_sequence_lengths([[1]] * (lod_levels - 1) + [shape[:1]])
    return tensor


def _describe(log: _core.EngineLog) -> Iterable[str]:
    by_region, by_reason = defaultdict(list), defaultdict(list)
    for op in log.ops:
        for region in op.regions:
            by_region[region].append(op.op_type)
        for reason in op.reasons:
            by_reason[reason].append(op.op_type + " (in part)" * bool(op.regions))
        if not op.regions and not op.reasons:
            by_reason["there is nothing to compute"].append(op.op_type)

    taken = sum(bool(op.regions) for op in log.ops)
    yield (
        f"The engine takes {taken} of {len(log.ops)} ops, in {len(by_region)} region(s), "
        f"compiled in {log.compile_seconds:.2f} s."
    )
    for number, region in enumerate(sorted(by_region), start=1):
        yield f"\nRegion {number}:"
        yield from _tally(by_region[region])
    for reason, op_types in by_reason.items():
        yield f"\nNative, since {reason}:"
        yield from _tally(op_types)


def _tally(op_types: list[str]) -> Iterable[str]:
    return (f"{count:6} {op_type}" for op_type, count in Counter(op_types).most_common())
