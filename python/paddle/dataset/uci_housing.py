"""Boston house prices. A sample is 13 scaled features and a price, as two float64 arrays."""

import contextlib
import math
from typing import Any

import numpy as np
import numpy.typing as npt

from paddle.dataset import archives, common
from paddle.reader.decorator import Reader

__all__ = ["feature_names", "fetch", "test", "train"]

URL = "http://paddlemodels.bj.bcebos.com/uci_housing/housing.data"
MD5 = "d4accdce7a25600298819f8e28e8d593"

feature_names = "CRIM ZN INDUS CHAS NOX RM AGE DIS RAD TAX PTRATIO B LSTAT".split()  # noqa: SIM905

_COLUMNS = len(feature_names) + 1
_TRAINING_SHARE = 0.8


def train() -> Reader:
    """The first 80% of the rows."""
    return _reader(_scaled_parts()[0])


def test() -> Reader:
    """The last 20% of the rows."""
    return _reader(_scaled_parts()[1])


def fetch() -> str:
    """Downloads the file unless it is in the cache, and returns its path."""
    return common.download(URL, "uci_housing", MD5)


def _reader(table: npt.NDArray[Any]) -> Reader:
    return lambda: ((row[:-1], row[-1:]) for row in table)


def _scaled_parts() -> list[npt.NDArray[Any]]:
    path = fetch()
    with archives.reading(path), open(path, encoding="utf-8-sig") as file:
        rows = [_parse(line, number) for number, line in enumerate(file, 1) if line.strip()]
        if not rows:
            raise ValueError("it is empty")
    table = np.array(rows)
    features = table[:, :-1]
    spread = np.ptp(features, axis=0)
    features[:] = (features - features.mean(axis=0)) / np.where(spread > 0, spread, 1)
    return np.split(table, [int(len(table) * _TRAINING_SHARE)])


def _parse(line: str, number: int) -> list[float]:
    with contextlib.suppress(ValueError):
        row = [float(field) for field in line.split()]
        if len(row) == _COLUMNS and all(map(math.isfinite, row)):
            return row
    raise ValueError(
        f"line {number} should be {_COLUMNS} numbers with spaces between them, "
        f"but is {line.strip()[:200]!r}"
    )
