"""Running the processes of a job on this machine, and stopping all when one fails."""

import ctypes
import os
import signal
import subprocess
import sys
import time
from collections import deque
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

_GRACE_SECONDS = 5  # Between SIGTERM and SIGKILL.
_POLL_SECONDS = 0.05
_SHOWN_LINES = 30
_PR_SET_PDEATHSIG = 1


@dataclass(frozen=True)
class Part:
    """One process to start."""

    name: str
    environment: dict[str, str]
    log: Path


def say(message: str) -> None:
    print(f"launch: {message}", file=sys.stderr, flush=True)


def run_parts(command: list[str], parts: list[Part]) -> int:
    """Runs `command` for each part, showing the first one's log. Returns the job's exit status."""
    processes: list[subprocess.Popen[bytes]] = []
    with parts[0].log.open("ab+") as shown:
        try:
            processes.extend(_start(command, part) for part in parts)
            while True:
                codes = list(map(_status, processes))
                sys.stdout.buffer.write(shown.read())
                sys.stdout.flush()
                if any(codes) or None not in codes:
                    break
                time.sleep(_POLL_SECONDS)
        finally:
            _stop(processes)

    # A process that a signal ended is the likelier cause, so it comes first.
    failures = sorted((code, index) for index, code in enumerate(codes) if code)
    for code, index in failures:
        _report(parts[index], code)
    code = failures[0][0] if failures else 0
    return code if code >= 0 else 128 - code


def _start(command: list[str], part: Part) -> subprocess.Popen[bytes]:
    prctl = ctypes.CDLL(None).prctl
    with part.log.open("ab") as log:
        return subprocess.Popen(
            command,
            env=part.environment,
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=subprocess.STDOUT,
            start_new_session=True,  # So that its own children can be stopped with it.
            preexec_fn=lambda: prctl(_PR_SET_PDEATHSIG, signal.SIGKILL),  # If we are killed.
        )


def _status(process: subprocess.Popen[bytes]) -> int | None:
    """As `poll`, but the process keeps its id, so that a later signal cannot hit a stranger."""
    ending = os.waitid(os.P_PID, process.pid, os.WEXITED | os.WNOHANG | os.WNOWAIT)
    if ending is None:
        return None
    return ending.si_status if ending.si_code == os.CLD_EXITED else -ending.si_status


def _stop(processes: list[subprocess.Popen[bytes]]) -> None:
    def send(number: int) -> None:
        for process in processes:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, number)

    try:
        send(signal.SIGTERM)
        send(signal.SIGCONT)
        deadline = time.monotonic() + _GRACE_SECONDS
        while None in map(_status, processes) and time.monotonic() < deadline:
            time.sleep(_POLL_SECONDS)
    finally:
        send(signal.SIGKILL)
    for process in processes:
        process.wait()


def _report(part: Part, code: int) -> None:
    ending = f"exited with status {code}" if code > 0 else f"was ended by signal {-code}"
    with part.log.open(errors="replace") as log:
        tail = "".join(deque(log, _SHOWN_LINES))
    say(f"{part.name} {ending}, so the job was stopped. The end of {part.log}:\n{tail}")
