"""Runs commands side by side until a deadline, each with a log of its own."""

import os
import re
import signal
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Step:
    name: str
    command: list[str]
    expected: str = ""  # A pattern that its output must hold.


@dataclass(frozen=True)
class Outcome:
    name: str
    verdict: str
    seconds: float
    output: str

    @property
    def passed(self) -> bool:
        return self.verdict == "passed"


def run_steps(steps: list[Step], logs: Path, deadline: float) -> list[Outcome]:
    """`deadline` is a reading of time.monotonic(). Ctrl-C ends the commands too."""
    processes: list[subprocess.Popen[bytes]] = []

    def run(step: Step) -> Outcome:
        log, start = logs / f"{step.name}.log", time.monotonic()
        with log.open("w") as file:
            try:
                process = subprocess.Popen(
                    step.command, stdout=file, stderr=file, start_new_session=True
                )
            except FileNotFoundError:
                return Outcome(step.name, f"{step.command[0]} is not installed", 0, "")
        processes.append(process)
        try:
            status = process.wait(deadline - start)
        except subprocess.TimeoutExpired:
            _kill(process)
            status = None
        output = log.read_text(errors="replace")
        return Outcome(step.name, _verdict(step, status, output), time.monotonic() - start, output)

    with ThreadPoolExecutor(max(len(steps), 1)) as pool:
        try:
            return list(pool.map(run, steps))
        finally:
            for process in processes:
                _kill(process)


def _verdict(step: Step, status: int | None, output: str) -> str:
    if status is None:
        return "ran out of time"
    if status != 0:
        return f"failed with status {status}"
    return "passed" if re.search(step.expected, output) else f"did not print {step.expected!r}"


def _kill(process: "subprocess.Popen[bytes]") -> None:
    """Ends a command that still runs, and those that it started."""
    for stop in signal.SIGTERM, signal.SIGKILL:  # Ninja must be let end its compilers itself.
        if process.poll() is None:
            with suppress(ProcessLookupError, subprocess.TimeoutExpired):
                os.killpg(process.pid, stop)
                process.wait(3)
