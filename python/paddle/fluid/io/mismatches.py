"""Explaining how saved values fail to fit a program's variables."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from paddle.fluid import _core, core
from paddle.fluid.framework import Variable, VarType, convert_np_dtype_to_dtype_
from paddle.fluid.io.servers import Value

_RANDOM_STATE_TYPE = (VarType.INT64, (2,))


def check_fit(
    variables: Sequence[Variable],
    values: Mapping[str, Value],
    source: object,
    unused: Iterable[str] = (),
    faults: Iterable[str] = (),
) -> None:
    """Raises one error for all `faults`, and all variables whose value is absent or unfit.

    `unused` are the other names that `source` has, which may explain the absent ones.
    """
    lines = list(faults)
    declared = {var.name: (var.dtype, var.shape) for var in variables}
    for name, wanted in (declared | {core.RANDOM_STATE: _RANDOM_STATE_TYPE}).items():
        found = _type_of(values.get(name))
        if found and (misfit := _core.misfit(name, wanted, found)):
            lines.append(misfit)
    if missing := [var.name for var in variables if var.name not in values]:
        lines += describe_names(missing, list(unused))
    if lines:
        raise core.InvalidArgumentError("\n  ".join([f"Nothing was loaded from {source}.", *lines]))


def describe_names(missing: Sequence[str], unused: Sequence[str]) -> list[str]:
    """Lines that list the names which only the program has, or only the files, and why."""
    lines = []
    if missing:
        lines.append(f"In the program, but not saved: {', '.join(missing)}.")
    if unused:
        lines.append(f"Saved, but not used: {', '.join(unused)}.")
    saved, wanted = _families(unused), _families(missing)
    renames = [f"{old} -> {new}" for key in wanted for old, new in zip(saved[key], wanted[key])]
    if renames:
        lines.append(f"Likely renames: {', '.join(renames)}.")
        lines.append("Layers are numbered as they are made: build under fluid.unique_name.guard().")
    if "@LR_DECAY_COUNTER@" in missing or "@LR_DECAY_COUNTER@" in unused:
        lines.append("@LR_DECAY_COUNTER@ is the step of a schedule, which only one side has.")
    return list(map(_core.printable, lines))


def _families(names: Iterable[str]) -> defaultdict[str, list[str]]:
    """Groups the names that differ only in their numbers, in the order of those."""
    families = defaultdict(list)
    for name in sorted(names, key=lambda name: [int(n) for n in re.findall(r"\d+", name)]):
        families[re.sub(r"\d+", "", name)].append(name)
    return families


def _type_of(value: Value | None) -> tuple[VarType, list[int]] | None:
    if isinstance(value, np.ndarray):
        return convert_np_dtype_to_dtype_(value.dtype), list(value.shape)
    return (value._dtype(), value.shape()) if isinstance(value, core.LoDTensor) else None
