"""Times training steps in Refluid, PyTorch and JAX, interleaved, and prints Markdown tables.

To add a workload, write its model in workloads.py. A new kind of layer goes in each on_*.py file.
"""

import argparse
import json
import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from statistics import median

import numpy as np
from tqdm import tqdm

from workloads import WORKLOADS

HERE = Path(__file__).resolve().parent
OURS = "refluid"
# Leaves room for rounding, and for PyTorch's Adam, which adds its epsilon after the bias correction
# where Fluid adds it before. A step that is left out changes the next loss by more than this.
LOSS_TOLERANCE = 1e-3
# Frameworks round at different points, and each rounding is at least 2^-11.
ROUNDED_LOSS_TOLERANCE = 1e-2
# Thread pools spin for a while after their last task, and would slow the next worker.
PAUSE_SECONDS = 0.25


@dataclass(frozen=True)
class Framework:
    title: str
    package: str
    trainer: str


FRAMEWORKS = {
    OURS: Framework("Refluid", "paddle.fluid", "on_refluid:executor"),
    "torch": Framework("PyTorch eager", "torch", "on_torch:eager"),
    "torch-compile": Framework("torch.compile", "torch", "on_torch:compiled"),
    "jax": Framework("jax.jit", "jax", "on_jax:jitted"),
}


@dataclass(frozen=True)
class Setting:
    place: str = "cpu"
    precision: str = "float32"


@dataclass
class Result:
    rounds: list[float] = field(default_factory=list)  # Seconds a step.
    megabytes: float = 0

    @property
    def milliseconds(self) -> float:
        return 1000 * median(self.rounds)


def read_reply(name: str, worker: "subprocess.Popen[str]") -> list[float]:
    assert worker.stdout
    if not (line := worker.stdout.readline()):
        sys.exit(f"The {name} worker ended with status {worker.wait()}.")
    return list(json.loads(line))


def check_losses(
    workload: str, losses: dict[str, list[float]], setting: Setting = Setting()
) -> None:
    """Exits unless every framework is training the same model."""
    tolerance = LOSS_TOLERANCE if setting.precision == "float32" else ROUNDED_LOSS_TOLERANCE
    first = next(iter(losses.values()))
    if not all(np.allclose(other, first, tolerance, 0) for other in losses.values()):
        lines = [f"  {name}: {np.round(values, 5)}" for name, values in losses.items()]
        sys.exit("\n".join([f"The first losses of {workload} disagree:", *lines]))


@contextmanager
def started(
    workload: str, pythons: dict[str, str], dropout: str, setting: Setting = Setting()
) -> Iterator[tuple[dict[str, "subprocess.Popen[str]"], dict[str, list[float]]]]:
    """Starts a worker for each framework, and gives their first losses."""
    workers, losses = {}, {}
    with ExitStack() as stack:
        for name, python in tqdm(pythons.items(), f"{workload}: starting", leave=False):
            command = [python, str(HERE / "worker.py"), FRAMEWORKS[name].trainer, workload, dropout]
            command += [setting.place, setting.precision]
            workers[name] = stack.enter_context(
                subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
            )
            losses[name] = read_reply(name, workers[name])
        yield workers, losses


def race(
    workload: str, pythons: dict[str, str], rounds: int, seconds: float, setting: Setting
) -> dict[str, Result]:
    """Lets the frameworks take turns."""
    has_dropout = WORKLOADS[workload] != WORKLOADS[workload].without_dropout()
    if has_dropout:
        with started(workload, pythons, "off", setting) as (_, losses):
            check_losses(workload, losses, setting)

    results = {name: Result() for name in pythons}
    with started(workload, pythons, "on", setting) as (workers, losses):
        if not has_dropout:
            check_losses(workload, losses, setting)
        for name in tqdm(list(workers) * rounds, f"{workload}: timing", leave=False):
            time.sleep(PAUSE_SECONDS)
            print(seconds, file=workers[name].stdin, flush=True)
            step_seconds, results[name].megabytes = read_reply(name, workers[name])
            results[name].rounds.append(step_seconds)
    return results


def import_seconds(python: str, package: str) -> float:
    code = f"from time import perf_counter as now; t = now(); import {package}; print(now() - t)"
    return median(float(subprocess.check_output([python, "-c", code])) for _ in range(3))


def lead(results: dict[str, Result]) -> str:
    """How many times faster Refluid is than the fastest peer."""
    peers = [result.milliseconds for name, result in results.items() if name != OURS]
    return f"{min(peers) / results[OURS].milliseconds:.2f}x" if peers and OURS in results else "-"


def print_table(header: list[str], rows: Iterable[list[str]]) -> None:
    for row in header, ["---"] + ["---:"] * (len(header) - 1), *rows:
        print("|", " | ".join(row), "|")
    print()


def print_report(races: dict[str, dict[str, Result]], pythons: dict[str, str]) -> None:
    def cells(workload: str, cell: Callable[[Result], str]) -> list[str]:
        return [workload, *map(cell, races[workload].values())]

    titles = [FRAMEWORKS[name].title for name in pythons]
    print_table(
        ["Median ms a step", *titles, "Against the fastest peer"],
        ([*cells(w, lambda r: f"{r.milliseconds:.4g}"), lead(races[w])] for w in races),
    )
    print_table(
        ["Peak host memory, MB", *titles], (cells(w, lambda r: f"{r.megabytes:.0f}") for w in races)
    )
    packages = {FRAMEWORKS[name].package: python for name, python in pythons.items()}
    print_table(
        ["Import", "Seconds"],
        ([f"`{name}`", f"{import_seconds(python, name):.2f}"] for name, python in packages.items()),
    )


def make_peer_environment() -> str:
    folder = HERE.parents[1] / ".cache" / "peers"
    subprocess.run([HERE.parent / "environment.sh", folder, "peers"], stdout=sys.stderr, check=True)
    return str(folder / "bin" / "python")


def pythons_for(frameworks: Iterable[str], peer_python: str | None) -> dict[str, str]:
    return {
        name: sys.executable if name == OURS else peer_python or make_peer_environment()
        for name in frameworks
    }


def main() -> None:
    cores = sorted(os.sched_getaffinity(0))
    parser = argparse.ArgumentParser("tools/benchmark", description=__doc__)
    add = parser.add_argument
    add("--workloads", nargs="+", choices=WORKLOADS, default=WORKLOADS)
    add("--frameworks", nargs="+", choices=FRAMEWORKS, help="default: all that can run")
    add(
        "--place",
        choices=["cpu", "cuda", "simulated"],
        default="cpu",
        help="simulated rehearses cuda without a GPU, against PyTorch on the CPU",
    )
    add("--precision", choices=["float32", "tf32", "float16", "bfloat16"], default="float32")
    add("--rounds", type=int, default=9, help="turns that each framework gets (default: 9)")
    add("--seconds", type=float, default=0.5, help="the length of a turn (default: 0.5)")
    add("--threads", type=int, default=len(cores), help="default: one for each core")
    add("--peer-python", help="an interpreter with torch and jax (default: make .cache/peers)")
    options = parser.parse_args()
    if options.rounds < 1 or not 1 <= options.threads <= len(cores):
        parser.error(f"--rounds must be positive, and --threads from 1 to {len(cores)}")

    setting = Setting(options.place, options.precision)
    able = [name for name in FRAMEWORKS if name != "jax" or setting == Setting()]
    if not set(options.frameworks or able) <= set(able):
        parser.error("jax races only on the CPU, in float32")

    # Workers inherit these. JAX sizes its pool by the affinity alone.
    os.sched_setaffinity(0, cores[: options.threads])
    threads = str(options.threads)
    os.environ.update(
        FLAGS_paddle_num_threads=threads, OMP_NUM_THREADS=threads, JAX_PLATFORMS="cpu"
    )

    pythons = pythons_for(options.frameworks or able, options.peer_python)
    races = {
        w: race(w, pythons, options.rounds, options.seconds, setting) for w in options.workloads
    }
    print_report(races, pythons)


if __name__ == "__main__":
    main()
