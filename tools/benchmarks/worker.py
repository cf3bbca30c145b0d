"""Trains one workload in one framework, and answers race.py with a line of JSON at a time.

It first reports the losses of a few steps. Then each line of input is a number of seconds to time.
"""

import json
import pkgutil
import re
import sys
import time
from dataclasses import replace
from pathlib import Path

from workloads import WORKLOADS, Step

CHECKED_STEPS = 5


def seconds_per_step(step: Step, duration: float) -> float:
    step()  # Wakes the threads and refills the caches after the other workers' turns.
    count, start = 0, time.perf_counter()
    while (elapsed := time.perf_counter() - start) < duration or count < 2:
        step()
        count += 1
    return elapsed / count


def peak_megabytes() -> float:
    # getrusage would count the peak of the process that started this one too.
    [kibibytes] = re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())
    return int(kibibytes) * 1024 / 1e6


def serve(trainer: str, name: str, dropout: str, place: str, precision: str) -> None:
    workload = WORKLOADS[name] if dropout == "on" else WORKLOADS[name].without_dropout()
    step = pkgutil.resolve_name(trainer)(replace(workload, place=place, precision=precision))
    print(json.dumps([step().item() for _ in range(CHECKED_STEPS)]), flush=True)
    for line in sys.stdin:
        print(json.dumps([seconds_per_step(step, float(line)), peak_megabytes()]), flush=True)


if __name__ == "__main__":
    serve(*sys.argv[1:])
