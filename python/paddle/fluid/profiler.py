"""Where the executor's time and memory go, by operator and by Python line."""

import json
import os
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from paddle.fluid import _core

__all__ = ["cuda_profiler", "profiler", "reset_profiler", "start_profiler", "stop_profiler"]

_COLUMNS: dict[str, Callable[[list[_core.Timing]], float]] = {
    "calls": lambda row: sum(timing.calls for timing in row),
    "total": lambda row: 1e3 * sum(timing.total_seconds for timing in row),
    "min": lambda row: 1e3 * min(timing.min_seconds for timing in row),
    "max": lambda row: 1e3 * max(timing.max_seconds for timing in row),
    "ave": lambda row: _COLUMNS["total"](row) / _COLUMNS["calls"](row),
    "memory": lambda row: 1e-6 * max(timing.max_bytes for timing in row),
}


def start_profiler(state: str, tracer_option: str = "Default") -> None:
    """Starts timing every run in the process, unless that is on already."""
    _require_choice("state", state, "CPU", "GPU", "All")
    _require_choice("tracer_option", tracer_option, "Default", "OpDetail", "AllOpDetail")
    _core.set_profiling(True)


def reset_profiler() -> None:
    """Forgets the times so far."""
    _core.take_profile()


def stop_profiler(sorted_key: str | None = None, profile_path: str = "/tmp/profile") -> None:
    """Prints the tables, by falling `sorted_key` or else by name, and saves them.

    They go to `profile_path`, and a trace for Perfetto to that path with `.json` added.
    """
    _require_choice("sorted_key", sorted_key, None, "default", *_COLUMNS)
    if not _core.is_profiling():
        return
    _core.set_profiling(False)
    profile = _core.take_profile()
    timings = profile.timings
    report = "Times are in ms. Memory is the most that one call wrote, in MB.\n"
    report += "Operators that run as one fused kernel share a row, with + between them.\n\n"
    report += "\n".join(_table(timings, by, sorted_key) for by in (0, 1))
    if profile.dropped_spans:
        report += f"\nThe trace leaves out the last {profile.dropped_spans} kernels.\n"
    print(report, end="")
    Path(profile_path).write_text(report, "utf-8")
    Path(f"{profile_path}.json").write_text(json.dumps({"traceEvents": _trace(profile.spans)}))


@contextmanager
def profiler(
    state: str,
    sorted_key: str | None = None,
    profile_path: str = "/tmp/profile",
    tracer_option: str = "Default",
) -> Iterator[None]:
    """Profiles the runs inside the block."""
    _require_choice("sorted_key", sorted_key, None, "default", *_COLUMNS)
    start_profiler(state, tracer_option)
    try:
        yield
    finally:
        stop_profiler(sorted_key, profile_path)


@contextmanager
def cuda_profiler(
    output_file: str, output_mode: str | None = None, config: Sequence[str] | None = None
) -> Iterator[None]:
    """`profiler`, into `output_file`. The other arguments are hints, for an old NVIDIA tool."""
    _require_choice("output_mode", output_mode, None, "csv", "kvp")
    with profiler("GPU", "total", output_file):
        yield


def _require_choice(name: str, value: str | None, *choices: str | None) -> None:
    if value not in choices:
        raise ValueError(f"{name} is {value!r}, but must be one of {list(choices)}.")


def _table(timings: dict[tuple[str, str], _core.Timing], by: int, sorted_key: str | None) -> str:
    """Groups by a site's operator type (0) or by its line (1)."""
    groups = defaultdict(list)
    for site, timing in timings.items():
        groups[site[by] or "(no line)"].append(timing)
    rows = sorted(groups.items())
    if sorted_key in _COLUMNS:
        rows.sort(key=lambda row: _COLUMNS[sorted_key](row[1]), reverse=True)
    total = _COLUMNS["total"](list(timings.values()))
    # Names come last, since those of fused operators are long.
    titles = "".join(f"{title.title():>10}" for title in [*_COLUMNS, "share"])
    lines = [f"{titles}  {('Operator', 'Python line')[by]}"]
    for name, row in rows:
        calls, *others = (column(row) for column in _COLUMNS.values())
        cells = "".join(f"{number:>10.3f}" for number in others)
        lines.append(f"{calls:>10}{cells}{_COLUMNS['total'](row) / total:>10.1%}  {name}")
    return "\n".join(lines) + "\n"


def _trace(spans: list[_core.Span]) -> list[object]:
    """Complete events of Chrome's trace format, whose unit is the microsecond."""
    origin = min((span.start for span in spans), default=0)
    process = {"name": "process_name", "ph": "M", "pid": os.getpid(), "args": {"name": "Refluid"}}
    kernels = [
        {
            "name": span.site[0],
            "ph": "X",
            "ts": 1e6 * (span.start - origin),
            "dur": 1e6 * span.seconds,
            "pid": os.getpid(),
            "tid": span.thread,
            "args": {"line": span.site[1], "kernel": span.kernel, "bytes written": span.bytes},
        }
        for span in spans
    ]
    return [process, *kernels]
