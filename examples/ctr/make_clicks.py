"""Makes up a click log in Criteo's layout: the folders train and test."""

import argparse
from pathlib import Path

import numpy as np
from criteo import CATEGORIES, COUNTS

KINDS = 1000  # In each category. The first is written as a missing one.


def make_rows(count: int, seed: int) -> list[str]:
    """Each kind raises or lowers the odds of a click, and so does the first count."""
    effects = np.random.default_rng(0).normal(0, 0.4, (CATEGORIES, KINDS))
    random = np.random.default_rng(seed)
    counts = random.geometric(0.3, (count, COUNTS)) - 1
    kinds = random.zipf(1.5, (count, CATEGORIES)) % KINDS
    odds = effects[np.arange(CATEGORIES), kinds].sum(1) + np.log1p(counts[:, 0])
    clicked = odds - odds.mean() + random.logistic(size=count) > 1
    names = np.array(["", *(f"{kind:08x}" for kind in range(1, KINDS))])
    table = np.column_stack([clicked.astype(int).astype(str), counts.astype(str), names[kinds]])
    return ["\t".join(row) + "\n" for row in table]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--rows", type=int, default=20_000, help="in each of the five files")
    options = parser.parse_args()
    for seed, name in enumerate(["train/0", "train/1", "train/2", "train/3", "test/0"], 1):
        path = options.folder / f"{name}.tsv"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("".join(make_rows(options.rows, seed)))


if __name__ == "__main__":
    main()
