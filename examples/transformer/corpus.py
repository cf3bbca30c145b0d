"""Reads text that is already split into words by spaces."""

import re
from collections.abc import Iterator
from pathlib import Path

Words = list[str]

# Quotes round a whole field and against a word, which tokenized text would have set apart.
SPREADSHEET_QUOTES = re.compile(r'"(?=.*""|\S)([^"]|"")+"')


def numbered_lines(path: Path) -> Iterator[tuple[int, str]]:
    """The lines that are not blank, without trailing spaces."""
    for number, raw in enumerate(path.read_bytes().splitlines(), 1):
        line = raw.decode("utf-8-sig", errors="replace").rstrip()
        if "\N{REPLACEMENT CHARACTER}" in line or "\0" in line:
            raise ValueError(f"{path}:{number}: this is not UTF-8 text: {line!r}.")
        if line:
            yield number, line


def read_corpus(path: Path, needs_targets: bool = True) -> list[list[Words]]:
    """Rows of a source, a tab and a target. Unless it `needs_targets`, all may be sources alone."""
    rows: list[list[Words]] = []
    for number, line in numbered_lines(path):
        row = [field.split() for field in line.split("\t")]
        if any(SPREADSHEET_QUOTES.fullmatch(field) for field in line.split("\t")):
            raise ValueError(f"{path}:{number}: a spreadsheet's quotes are not text: {line!r}.")
        has_targets = needs_targets or len(rows[0] if rows else row) > 1
        if len(row) != 1 + has_targets or not all(row):
            expected = "a source, a tab and a target" if has_targets else "no tab, as in the first"
            raise ValueError(f"{path}:{number}: expected {expected}, but the row is {line!r}.")
        rows.append(row)
    if not rows:
        raise ValueError(f"{path} has no sentences.")
    return rows
