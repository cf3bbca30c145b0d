"""The pipe command: turns rows in Criteo's layout into MultiSlot text.

A row has tabs between its fields: whether the advert was clicked, 13 counts and 26 categories. All
but the first may be empty.
"""

import math
import sys
import zlib

from paddle.fluid.incubate.data_generator import MultiSlotDataGenerator, SampleReader

COUNTS = 13
CATEGORIES = 26


class Criteo(MultiSlotDataGenerator):
    def __init__(self, table_rows: int) -> None:
        self._table_rows = table_rows

    def generate_sample(self, line: str) -> SampleReader:
        clicked, *fields = map(str.strip, line.split("\t"))
        if len(fields) != COUNTS + CATEGORIES or clicked not in ("0", "1"):
            raise ValueError(f"Expected 0 or 1, then {COUNTS + CATEGORIES} fields after tabs.")
        numbers = [float(field or 0) for field in fields[:COUNTS]]
        if not all(map(math.isfinite, numbers)):
            raise ValueError(f"Expected finite counts, but they are {numbers}.")
        counts = [math.log1p(max(0, number)) for number in numbers]
        # Unlike hash(), a CRC is the same in every process.
        ids = [
            zlib.crc32(f"{column} {field}".encode()) % self._table_rows
            for column, field in enumerate(fields[COUNTS:])
            if field
        ]
        return lambda: [[("counts", counts), ("ids", ids), ("clicked", [int(clicked)])]]


if __name__ == "__main__":
    Criteo(table_rows=int(sys.argv[1])).run_from_stdin()
