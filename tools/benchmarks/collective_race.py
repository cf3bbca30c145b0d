"""Times two collective trainers against PyTorch DDP on loopback, with a core and a thread each."""

import argparse
import os
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from tqdm import tqdm

import race
from paddle.distributed import Job
from paddle.distributed.endpoints import reserve_endpoint
from paddle.distributed.job import environment_for

TITLES = {race.OURS: "Refluid", "torch": "PyTorch DDP", "torch-compile": "DDP with torch.compile"}
SETTINGS = {"FLAGS_paddle_num_threads": "1", "OMP_NUM_THREADS": "1", "GLOO_SOCKET_IFNAME": "lo"}

Pair = list["subprocess.Popen[str]"]


@contextmanager
def started(name: str, python: str, dropout: str) -> Iterator[tuple[Pair, list[float]]]:
    """Starts a framework's two trainers, and gives the first losses of both."""
    endpoints = (reserve_endpoint("127.0.0.1"), reserve_endpoint("127.0.0.1"))
    cores = sorted(os.sched_getaffinity(0))
    with ExitStack() as stack:
        store = {"DDP_STORE": f"{stack.enter_context(tempfile.TemporaryDirectory())}/store"}
        pair = []
        for rank in range(2):
            pinned = ["taskset", "--cpu-list", str(cores[rank % len(cores)])]
            process = subprocess.Popen(
                [*pinned, python, str(race.HERE / "collective_worker.py"), name, dropout],
                env=environment_for(Job.of_trainer(rank, endpoints)) | SETTINGS | store,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                text=True,
            )
            pair.append(stack.enter_context(process))
            stack.callback(process.kill)
        yield pair, [loss for process in pair for loss in race.read_reply(name, process)]


def race_pairs(pythons: dict[str, str], rounds: int, steps: int) -> dict[str, race.Result]:
    losses = {}
    for name, python in tqdm(pythons.items(), "checking the losses", leave=False):
        with started(name, python, dropout="off") as (_, first_losses):
            losses[name] = first_losses
    race.check_losses("two trainers", losses)

    results = {name: race.Result() for name in pythons}
    with ExitStack() as stack:
        pairs = {
            name: stack.enter_context(started(name, python, dropout="on"))[0]
            for name, python in pythons.items()
        }
        for name in tqdm(list(pairs) * rounds, "timing", leave=False):
            for process in pairs[name]:
                print(steps, file=process.stdin, flush=True)
            results[name].rounds.append(max(race.read_reply(name, p)[0] for p in pairs[name]))
    return results


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--frameworks", nargs="+", choices=TITLES, default=TITLES)
    add("--rounds", type=int, default=7, help="turns that each framework gets (default: 7)")
    add("--steps", type=int, default=3, help="steps in a turn (default: 3)")
    add("--peer-python", help="an interpreter with torch (default: make .cache/peers)")
    options = parser.parse_args()
    if min(options.rounds, options.steps) < 1:
        parser.error("--rounds and --steps must be positive")

    results = race_pairs(
        race.pythons_for(options.frameworks, options.peer_python), options.rounds, options.steps
    )
    times = [f"{result.milliseconds:.4g}" for result in results.values()]
    race.print_table(
        ["Two trainers, ms a step", *map(TITLES.__getitem__, results), "Against the fastest"],
        [["transformer", *times, race.lead(results)]],
    )


if __name__ == "__main__":
    main()
