"""Files of labelled sentences, and batches of them."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

SORTED_BATCHES = 16  # So many batches at a time are sorted by length, which saves padding.


class Example(NamedTuple):
    label: int
    text: str


def read_examples(path: Path) -> list[Example]:
    """Each line has the number of a class, from 0, and then a space or a tab and the text."""
    try:
        lines = path.read_text("utf-8-sig").split("\n")
    except UnicodeDecodeError as error:
        raise ValueError(f"{path} is not UTF-8: {error}") from None
    examples = []
    for number, line in enumerate(lines, 1):
        match line.split(maxsplit=1):
            case [_, text] if '""' in text and re.fullmatch(r'"([^"]|"")+"\s*', text):
                raise ValueError(f"{path}:{number} has a spreadsheet's quotes: {text!r:.60}.")
            case [label, text] if label.isdecimal():
                examples.append(Example(int(label), text))
            case [_, *_]:
                raise ValueError(
                    f"{path}:{number} must be a class and a text, but is {line!r:.60}."
                )
    if not examples:
        raise ValueError(f"{path} has no examples.")
    return examples


def batches(examples: Sequence[Example], size: int, seed: Sequence[int]) -> list[dict[str, Any]]:
    """Feeds that hold each example once, in an order that follows from `seed`."""
    random = np.random.default_rng(seed)
    shuffled = [examples[index] for index in random.permutation(len(examples))]
    feeds = []
    for start in range(0, len(shuffled), size * SORTED_BATCHES):
        pool = sorted(shuffled[start : start + size * SORTED_BATCHES], key=lambda e: len(e.text))
        for first in range(0, len(pool), size):
            labels, texts = zip(*pool[first : first + size])
            feeds.append({"text": texts, "label": np.array(labels)[:, np.newaxis]})
    return [feeds[index] for index in random.permutation(len(feeds))]
