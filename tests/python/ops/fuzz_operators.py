"""Fuzzes every operator. A trial may give results, a clear error or a MemoryError. Anything else
is a fault: a crash, a sanitizer's report, a hang, or an error from the insides."""

import argparse
import itertools
import mmap
import os
import re
import resource
import signal
import sys
import tempfile
import traceback
from pathlib import Path

import numpy as np
from op_trials import OP_TYPES, EndlessLoop, Trials

from paddle.fluid import core

IS_SANITIZED = "asan" in os.environ.get("LD_PRELOAD", "")
SECONDS_OF_A_HANG = 20 if IS_SANITIZED else 5
SPARE_MEMORY = 96 << 20
SANITIZER_CAP = "allocator_may_return_null=1:max_allocation_size_mb=4"
INTERNAL_MESSAGE = re.compile(r"declares no attribute|cannot be read as|has no kernel for")
# AddressSanitizer cannot throw std::bad_alloc, and ends the process instead.
NO_MEMORY = re.compile(r"AddressSanitizer: (allocation-size-too-big|out-of-memory)")
REPORT = re.compile(r"SUMMARY.*|.*runtime error.*|.*Assertion.*|terminate called.*\n.*")


def cap_memory():
    if not IS_SANITIZED:
        used = int(Path("/proc/self/statm").read_text().split()[0]) * mmap.PAGESIZE
        resource.setrlimit(resource.RLIMIT_AS, (used + SPARE_MEMORY, resource.RLIM_INFINITY))


def restart_with_sanitizer_cap():
    """AddressSanitizer maps terabytes, so it needs its own cap, which it reads at the start."""
    options = os.environ.get("ASAN_OPTIONS", "")
    if IS_SANITIZED and SANITIZER_CAP not in options:
        environment = os.environ | {"ASAN_OPTIONS": f"{options}:{SANITIZER_CAP}"}
        os.execve(sys.executable, sys.orig_argv, environment)


def processor_seconds():
    times = os.times()
    return times.user + times.system + times.children_user + times.children_system


class Fuzzer:
    """Runs trials in a forked process, and starts another whenever one dies."""

    def __init__(self, folder, seeds):
        self.trials, self.seeds, self.log = Trials(folder), seeds, folder / "log"
        shared = np.frombuffer(mmap.mmap(-1, 8 * (1 + 2 * len(OP_TYPES))), np.int64)
        self.started = shared[:1]
        self.reached = {"forward": shared[1::2], "gradient": shared[2::2]}
        self.faults = 0

    def run(self, seconds):
        end = processor_seconds() + seconds
        while self.started[0] < len(self.seeds) and (left := end - processor_seconds()) > 0:
            if (child := os.fork()) == 0:
                self._work(left)
            status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
            log = self.log.read_text(errors="replace")
            if status != 0 and not NO_MEMORY.search(log):
                self._report(status, log)

    def _report(self, status, log):
        seed = self.seeds[self.started[0] - 1]
        cause = signal.strsignal(-status) if status < 0 else log.strip().rpartition("\n")[2]
        if status == -signal.SIGPROF:
            cause = "It hangs."
        elif report := REPORT.search(log):
            cause = report[0]
        print(f"Seed {seed}, {OP_TYPES[seed % len(OP_TYPES)]}: {cause}", flush=True)
        self.faults += 1

    def _work(self, seconds):
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
        os.dup2(os.open(self.log, os.O_WRONLY | os.O_CREAT | os.O_TRUNC), 2)
        try:
            cap_memory()
            for seed in self.seeds[self.started[0] :]:
                if processor_seconds() > seconds:
                    break
                self.started[0] += 1
                for part in attempt(self.trials, seed):
                    self.reached[part][seed % len(OP_TYPES)] += 1
        except BaseException as error:
            print(repr(error)[:300], file=sys.stderr, flush=True)
            os._exit(1)
        os._exit(0)


def attempt(trials, seed, *note):
    """Returns the parts of the operator that ran. It raises or dies if there is a fault."""
    reached = set()
    signal.setitimer(signal.ITIMER_PROF, SECONDS_OF_A_HANG)
    try:
        trials.run(seed, reached, *note)
    except (core.EnforceNotMet, MemoryError, EndlessLoop) as error:
        if note:
            traceback.print_exception(error, limit=0)
        if INTERNAL_MESSAGE.search(str(error)):
            raise
    return reached


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--trials", type=int, default=10**9)
    parser.add_argument("--seconds", type=float, default=float("inf"), help="of processor time")
    parser.add_argument("--show", type=int, nargs="+", help="runs these seeds here, verbosely")
    options = parser.parse_args()
    restart_with_sanitizer_cap()
    with tempfile.TemporaryDirectory() as folder:
        fuzzer = Fuzzer(Path(folder), range(options.first, options.first + options.trials))
        if options.show:
            cap_memory()
            for seed in options.show:
                attempt(fuzzer.trials, seed, lambda *parts: print(*parts, flush=True))
            return 0
        fuzzer.run(options.seconds)
    print(f"{fuzzer.started[0]} trials of {len(OP_TYPES)} operators, {fuzzer.faults} faults.")
    for part, counts in fuzzer.reached.items():
        print(f"{part}: {counts.sum()} trials of {np.count_nonzero(counts)} operators ran whole.")
    print("Never ran whole:", *itertools.compress(OP_TYPES, fuzzer.reached["forward"] == 0))
    return 1 if fuzzer.faults else 0


if __name__ == "__main__":
    sys.exit(main())
