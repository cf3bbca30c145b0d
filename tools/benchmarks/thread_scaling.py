"""Times training steps on one thread and on a thread for each core, interleaved."""

import argparse
import os
import sys

import turns
from workloads import WORKLOADS

LARGE = ["resnet20", "transformer", "mobilenet_v2"]


def row(workload: str, counts: list[int], rounds: int) -> list[str]:
    arguments = ["on_refluid:executor", workload, "on", "cpu", "float32"]
    teams = {
        str(count): [
            turns.Worker(
                sys.executable,
                "training_worker.py",
                arguments,
                os.environ | {"FLAGS_paddle_num_threads": str(count)},
            )
        ]
        for count in counts
    }
    with turns.started(workload, teams) as contest:
        results = contest.time(rounds, seconds=0.5)
    one, many = (result.milliseconds for result in results.values())
    return [workload, *turns.milliseconds(results), f"{one / many:.2f}x"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--workloads", nargs="+", choices=WORKLOADS, default=LARGE)
    parser.add_argument("--rounds", type=turns.positive, default=9)
    options = parser.parse_args()
    cores = len(os.sched_getaffinity(0))
    if cores == 1:
        parser.error("There is only one core.")
    rows = [row(workload, [1, cores], options.rounds) for workload in options.workloads]
    turns.print_table(["Median ms a step", "1 thread", f"{cores} threads", "Gain"], rows)


if __name__ == "__main__":
    main()
