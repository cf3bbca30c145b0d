"""Numbered checkpoints in a folder, laid out as Fluid's fleet does."""

import json
import re
import shutil
from dataclasses import dataclass
from pathlib import Path

from paddle.fluid import io
from paddle.fluid.executor import Executor
from paddle.fluid.framework import Program
from paddle.fluid.io.atomic_folder import sync_folder, write_files

_PREFIX = "__paddle_fleet_checkpoint__"
_VARIABLES = "_paddle_fleet_param__"
_STATUS = "fleet_train_status"


@dataclass(init=False)
class TrainStatus:
    """How far training had come when a checkpoint was saved."""

    _epoch_no: int

    def __init__(self, epoch_no: int = -1) -> None:
        self._epoch_no = epoch_no

    def next(self) -> int:
        """The epoch to resume with."""
        return self._epoch_no + 1


def numbers_in(root: Path) -> list[int]:
    """Those of the complete checkpoints, ascending."""
    names = [folder.name for folder in root.glob(f"{_PREFIX}.*")]
    return sorted(int(found[1]) for name in names if (found := re.fullmatch(r"\w+\.(\d+)", name)))


def save_next(executor: Executor, root: Path, program: Program, status: TrainStatus) -> None:
    folder = root / f"{_PREFIX}.{max(numbers_in(root), default=-1) + 1}"
    unfinished = Path(f"{folder}.tmp")
    text = json.dumps({"epoch_no": status._epoch_no})
    io.save_persistables(executor, unfinished, program, _VARIABLES)
    write_files(unfinished, {_STATUS: lambda file: file.write(text.encode())})
    unfinished.rename(folder)
    sync_folder(root)  # Before older checkpoints are removed.


def load(executor: Executor, root: Path, number: int, program: Program) -> TrainStatus:
    folder = root / f"{_PREFIX}.{number}"
    status = TrainStatus(json.loads((folder / _STATUS).read_bytes())["epoch_no"])
    io.load_persistables(executor, folder, program, _VARIABLES)
    return status


def keep_latest(root: Path, count: int) -> None:
    for number in numbers_in(root)[: -max(count, 1)]:
        shutil.rmtree(root / f"{_PREFIX}.{number}")
