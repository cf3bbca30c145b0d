"""Running a program on each batch of a dataset, and showing its progress."""

import time
import warnings
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing
from functools import partial
from typing import Any

import numpy as np

from paddle.fluid import _core, core
from paddle.fluid.compiler import CompiledProgram
from paddle.fluid.dataset.datasets import DatasetBase, positive
from paddle.fluid.framework import (
    Program,
    Variable,
    as_list,
    cpu_places,
    default_main_program,
    name_of,
)


class FetchHandler:
    """Gets the values of `var_dict` every `period_secs` seconds. Override `handler`."""

    def __init__(
        self, var_dict: Mapping[str, Variable] | None = None, period_secs: float = 60
    ) -> None:
        if var_dict is None:
            raise ValueError("A FetchHandler needs var_dict, which maps labels to variables.")
        self.var_dict = var_dict
        self.period_secs = period_secs

    def handler(self, res_dict: dict[str, Any]) -> None:
        """Is called between two steps, with an array for each label."""
        print(*(f"{label}[0]: {array[0]}" for label, array in res_dict.items()))


class Progress:
    """What a pass fetches from its steps, and what it does with that."""

    def __init__(
        self,
        fetch_list: Any,
        fetch_info: Sequence[str] | None,
        print_period: int,
        fetch_handler: FetchHandler | None,
        debug: bool,
    ) -> None:
        self._printed = [name_of(var) for var in as_list(fetch_list)]
        self._labels = self._printed if fetch_info is None else as_list(fetch_info)
        if len(self._labels) != len(self._printed):
            raise ValueError(
                f"fetch_info has {len(self._labels)} labels for {len(self._printed)} fetches."
            )
        self._period = positive("print_period", print_period)
        self._handler = fetch_handler or FetchHandler({}, period_secs=np.inf)
        self._debug = debug
        self.steps = 0
        self._step_seconds = 0.0
        self._began = self._last_handled = time.monotonic()

    def step(self, run: Callable[..., list[core.LoDTensor]]) -> None:
        """Calls `run(fetch_list=...)`."""
        start = time.monotonic()
        is_due = start - self._last_handled >= self._handler.period_secs
        handled = self._handler.var_dict if is_due else {}
        values = run(fetch_list=[*self._printed, *handled.values()])
        self.steps += 1
        self._step_seconds += time.monotonic() - start

        if self.steps % self._period == 0:
            for label, name, value in zip(self._labels, self._printed, values):
                print(
                    *map(_core.printable, (str(label), name)), np.array(value), sep="\t", flush=True
                )
            if self._debug:
                waited = time.monotonic() - self._began - self._step_seconds
                print(f"{self.steps} steps took {self._step_seconds:.3f} s, data {waited:.3f} s")
        if is_due:
            self._handler.handler(dict(zip(handled, map(np.array, values[len(self._printed) :]))))
            self._last_handled = time.monotonic()


def run_steps(
    run: Callable[..., list[Any]],
    program: Program | CompiledProgram | None,
    dataset: DatasetBase | None,
    scope: core.Scope | None,
    thread: int,
    progress: Progress,
    for_test: bool,
) -> None:
    """One pass. The steps run one after another, so none reads a half-made update."""
    if not isinstance(dataset, DatasetBase):
        raise TypeError(f"dataset must come from a DatasetFactory, but is {dataset!r}.")
    if program is None:
        program = default_main_program()
    if isinstance(program, CompiledProgram):
        program = program._program
    if for_test:
        program = program.clone(for_test=True)
    threads = thread if thread > 0 else dataset.thread_num
    places = threads if _is_half_async(program) else 1
    if places > 1:
        program = _data_parallel(program, places)
    with closing(dataset._feeds(threads, places)) as feeds:
        for feed in feeds:
            progress.step(partial(run, program, feed, scope=scope, return_numpy=False))
    if progress.steps == 0 and dataset.filelist:
        warnings.warn(f"No step ran, since {dataset.filelist} gave no samples.", stacklevel=3)


def _is_half_async(program: Program) -> bool:
    """In that mode each thread takes a batch, and the trainer sends their mean gradient."""
    ops = program.global_block().ops
    return any(op.has_attr("half_async") and op.attr("half_async") for op in ops)


def _data_parallel(program: Program, places: int) -> CompiledProgram:
    loss = next(op for op in program.global_block().ops if op._has_role(core.OpRole.Loss))
    compiled = CompiledProgram(program)
    return compiled.with_data_parallel(loss.output_arg_names[0], places=cpu_places(places))
