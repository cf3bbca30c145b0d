"""Times training steps in Refluid and its peers, interleaved, and prints Markdown tables.

To add a workload, write its model in workloads.py. A new kind of layer goes in each on_*.py file.
"""

import os
import subprocess
import sys
from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass
from functools import partial
from statistics import median

import numpy as np

import turns
from costs import Costs
from turns import OURS, Result, print_table
from workloads import WORKLOADS

# Leaves room for rounding, and for PyTorch's Adam, which adds its epsilon after the bias correction
# where Fluid adds it before. A step that is left out changes the next loss by more than this.
LOSS_TOLERANCE = 1e-3
# Frameworks round at different points, and each rounding is at least 2^-11.
ROUNDED_LOSS_TOLERANCE = 1e-2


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
    "fluid": Framework("Fluid 1.8.5", "paddle.fluid", "on_refluid:executor"),
}


@dataclass(frozen=True)
class Setting:
    place: str = "cpu"
    precision: str = "float32"


Races = dict[str, dict[str, Result]]


def check_losses(
    workload: str, losses: dict[str, list[float]], setting: Setting = Setting()
) -> None:
    """Exits unless every framework is training the same model."""
    tolerance = LOSS_TOLERANCE if setting.precision == "float32" else ROUNDED_LOSS_TOLERANCE
    first = next(iter(losses.values()))
    if not all(np.allclose(other, first, tolerance, 0) for other in losses.values()):
        lines = [f"  {name}: {np.round(values, 5)}" for name, values in losses.items()]
        sys.exit("\n".join([f"The first losses of {workload} disagree:", *lines]))


def environment_of(framework: str) -> dict[str, str]:
    # That path may lead to Refluid, which would hide Paddle.
    return {k: v for k, v in os.environ.items() if (framework, k) != ("fluid", "PYTHONPATH")}


def started(
    workload: str, pythons: dict[str, str], dropout: str, setting: Setting = Setting()
) -> AbstractContextManager[turns.Contest]:
    """Starts a worker for each framework. Their answers are their first losses."""
    arguments = [workload, dropout, setting.place, setting.precision]
    teams = {
        name: [
            turns.Worker(
                python,
                "training_worker.py",
                [FRAMEWORKS[name].trainer, *arguments],
                environment_of(name),
            )
        ]
        for name, python in pythons.items()
    }
    return turns.started(workload, teams)


def race(
    workload: str, pythons: dict[str, str], rounds: int, seconds: float, setting: Setting
) -> dict[str, Result]:
    """Lets the frameworks take turns."""
    if WORKLOADS[workload].is_sparse:  # JAX has no sparse gradients.
        pythons = {name: python for name, python in pythons.items() if name != "jax"}
    has_dropout = WORKLOADS[workload] != WORKLOADS[workload].without_dropout()
    if has_dropout:
        with started(workload, pythons, "off", setting) as contest:
            check_losses(workload, contest.answers, setting)
    with started(workload, pythons, "on", setting) as contest:
        if not has_dropout:
            check_losses(workload, contest.answers, setting)
        return contest.time(rounds, seconds)


def import_seconds(framework: str, python: str) -> float:
    package = FRAMEWORKS[framework].package
    code = f"from time import perf_counter as now; t = now(); import {package}; print(now() - t)"
    run = partial(subprocess.check_output, [python, "-c", code], env=environment_of(framework))
    return median(float(run()) for _ in range(3))


def print_races(
    corner: str,
    races: Races,
    cell: Callable[[Result], str],
    summaries: dict[str, Callable[[str], str]],
) -> None:
    """A row for each workload, with a cell for each framework and then each summary."""
    names = [name for name in FRAMEWORKS if any(name in results for results in races.values())]
    print_table(
        [corner, *(FRAMEWORKS[name].title for name in names), *summaries],
        (
            [
                workload,
                *(cell(results[name]) if name in results else "-" for name in names),
                *(summary(workload) for summary in summaries.values()),
            ]
            for workload, results in races.items()
        ),
    )


def share_of_peak(races: Races, peak: float | None, workload: str) -> str:
    if not peak or OURS not in races[workload]:
        return "-"
    return (
        f"{Costs(WORKLOADS[workload]).flop / 1e6 / races[workload][OURS].milliseconds / peak:.0%}"
    )


def working_memory(races: Races, workload: str) -> str:
    """The linear workload's peak stands for what a framework takes before it trains."""
    if (
        workload == "linear"
        or "linear" not in races
        or not {OURS, "torch"} <= races["linear"].keys()
    ):
        return "-"
    state = Costs(WORKLOADS[workload]).state_megabytes
    return " / ".join(
        f"{races[workload][name].megabytes - races['linear'][name].megabytes - state:.0f}"
        for name in (OURS, "torch")
    )


def main() -> None:
    cores = len(os.sched_getaffinity(0))
    parser = turns.options_parser(__doc__, rounds=9)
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
    add("--seconds", type=float, default=0.5, help="the length of a turn (default: 0.5)")
    add("--threads", type=int, choices=range(1, cores + 1), default=cores, metavar=f"1..{cores}")
    add("--fluid-python", help="an interpreter that has Paddle 1.8.5, which then races too")
    add("--peak", type=float, help="the processor's GFLOP/s on these threads")
    options = parser.parse_args()

    setting = Setting(options.place, options.precision)
    able = [OURS, "torch", "torch-compile"]
    if setting == Setting():
        able += ["jax", "fluid"] if options.fluid_python else ["jax"]
    chosen = options.frameworks or able
    if not set(chosen) <= set(able):
        parser.error(
            "jax and fluid race only on the CPU in float32, and fluid needs --fluid-python"
        )

    turns.use_threads(options.threads)
    os.environ["JAX_PLATFORMS"] = "cpu"
    pythons = turns.pythons_for([name for name in chosen if name != "fluid"], options.peer_python)
    if "fluid" in chosen:
        pythons["fluid"] = options.fluid_python
    races = {
        w: race(w, pythons, options.rounds, options.seconds, setting) for w in options.workloads
    }
    print_races(
        "Median ms a step",
        races,
        lambda result: f"{result.milliseconds:.4g}",
        {
            "Against the fastest peer": lambda workload: turns.lead(races[workload]),
            "Share of peak": partial(share_of_peak, races, options.peak),
        },
    )
    print_races(
        "Peak host memory, MB",
        races,
        lambda result: f"{result.megabytes:.0f}",
        {"Working memory, Refluid / eager": partial(working_memory, races)},
    )
    imported = {name: python for name, python in pythons.items() if name != "torch-compile"}
    print_table(
        ["Import", "Seconds"],
        ([FRAMEWORKS[f].title, f"{import_seconds(f, imported[f]):.2f}"] for f in imported),
    )


if __name__ == "__main__":
    main()
