"""Prints a translation of each line. If the lines have targets, it also reports the BLEU score."""

import argparse
import sys
from pathlib import Path

from sacrebleu.metrics.bleu import BLEU
from tqdm import tqdm

from batches import Ids
from command_line import positive, run
from corpus import read_corpus
from folder import ModelFolder
from paddle import fluid
from search import BeamSearch


def translate(search: BeamSearch, sources: list[Ids], batch_size: int) -> list[Ids]:
    """For each source, the hypothesis with the best score per token."""
    order = sorted(range(len(sources)), key=lambda i: len(sources[i]))
    best = {}
    for start in tqdm(range(0, len(order), batch_size), unit="batch", leave=False, disable=None):
        rows = order[start : start + batch_size]
        batch = [sources[row] for row in rows]
        for row, hypotheses in zip(rows, search(batch, max_length=2 * len(batch[-1]) + 10)):
            best[row], _ = max(hypotheses, key=lambda found: found[1] / len(found[0]))
    return [best[row] for row in range(len(sources))]


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.ArgumentDefaultsHelpFormatter
    )
    add = parser.add_argument
    add("folder", type=ModelFolder, help="what train.py made")
    add("corpus", type=Path, help="lines of a source, or of a source, a tab and a target")
    add("--beam-size", type=positive, default=4, help="hypotheses for each sentence")
    add("--batch-size", type=positive, default=32, help="sentences that are searched at once")
    options = parser.parse_args(arguments)

    rows = read_corpus(options.corpus, needs_targets=False)
    source, target = options.folder.vocabularies()
    search = BeamSearch(options.folder.model(), options.beam_size, fluid.CPUPlace())
    fluid.load(search.program, options.folder.checkpoint)

    found = translate(search, [source.encode(row[0]) for row in rows], options.batch_size)
    lines = [" ".join(target.decode(ids)) for ids in found]
    sys.stdout.buffer.write("".join(f"{line}\n" for line in lines).encode())
    sys.stdout.flush()
    if len(rows[0]) > 1:
        references = [" ".join(row[1]) for row in rows]
        print(BLEU(tokenize="none", force=True).corpus_score(lines, [references]), file=sys.stderr)


if __name__ == "__main__":
    run(main)
