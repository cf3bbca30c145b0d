"""Times a cached beam search in Refluid and PyTorch, interleaved, with a thread for each core."""

import argparse
import os
import sys
import time
from contextlib import ExitStack
from subprocess import PIPE, Popen
from typing import Any

from tqdm import tqdm

import race

SEARCHES = {
    race.OURS: "search_on_refluid:executor",
    "torch": "search_on_torch:eager",
    "torch-compile": "search_on_torch:compiled",
}


def count_agreeing(found: dict[str, list[Any]]) -> int:
    """The sentences whose whole beam is the same everywhere. Rounding may tip one near tie."""
    differing = [
        i
        for i, (first, *others) in enumerate(zip(*found.values(), strict=True))
        if any(other != first for other in others)
    ]
    if len(differing) > 1:
        sys.exit(f"The searches disagree on the sentences {differing}.")
    return len(next(iter(found.values()))) - len(differing)


def report(pythons: dict[str, str], rounds: int) -> None:
    results = {name: race.Result() for name in pythons}
    workers, found = {}, {}
    with ExitStack() as stack:
        for name, python in tqdm(pythons.items(), "search: starting", leave=False):
            command = [python, str(race.HERE / "search_worker.py"), SEARCHES[name]]
            workers[name] = stack.enter_context(Popen(command, stdin=PIPE, stdout=PIPE, text=True))
            found[name] = race.read_reply(name, workers[name])
        agreeing = count_agreeing(found)
        for name in tqdm(list(workers) * rounds, "search: timing", leave=False):
            time.sleep(race.PAUSE_SECONDS)
            print(file=workers[name].stdin, flush=True)
            results[name].rounds += race.read_reply(name, workers[name])

    titles = [race.FRAMEWORKS[name].title for name in results]
    times = [f"{result.milliseconds:.4g}" for result in results.values()]
    race.print_table(
        ["Median ms a batch", *titles, "Against the fastest peer", "Equal sentences"],
        [["beam search", *times, race.lead(results), str(agreeing)]],
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--frameworks", nargs="+", choices=SEARCHES, default=SEARCHES)
    parser.add_argument("--rounds", type=int, choices=range(1, 100), default=9, metavar="N")
    parser.add_argument("--peer-python", help="as for tools/benchmark")
    options = parser.parse_args()
    threads = str(len(os.sched_getaffinity(0)))
    os.environ.update(FLAGS_paddle_num_threads=threads, OMP_NUM_THREADS=threads)
    pythons = dict.fromkeys(options.frameworks, sys.executable)
    for peer in pythons.keys() - {race.OURS}:
        pythons[peer] = options.peer_python or race.make_peer_environment()
    report(pythons, options.rounds)


if __name__ == "__main__":
    main()
