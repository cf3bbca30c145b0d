"""Running programs, and the scope that holds their persistable values."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import lru_cache
from typing import Any

from paddle.fluid import _core, core
from paddle.fluid.compiler import CompiledProgram
from paddle.fluid.dataset.datasets import DatasetBase
from paddle.fluid.dataset.steps import FetchHandler, Progress, run_steps
from paddle.fluid.framework import (
    Operator,
    Program,
    as_list,
    default_main_program,
    default_startup_program,
    name_of,
)
from paddle.fluid.places import DevicePlace, Place
from paddle.fluid.reader.feeding import next_feeds
from paddle.fluid.single_value import SingleValue

__all__ = ["Executor", "FetchHandler", "global_scope", "scope_guard"]

_scope = core.Scope()


def global_scope() -> core.Scope:
    """The scope that `Executor.run` uses by default."""
    return _scope


@contextmanager
def scope_guard(scope: core.Scope) -> Iterator[None]:
    """Makes `scope` the global scope inside the block."""
    global _scope
    if not isinstance(scope, core.Scope):
        raise TypeError(f"scope_guard takes a Scope, but got {type(scope).__name__}.")
    old, _scope = _scope, scope
    try:
        yield
    finally:
        _scope = old


class Executor:
    """Runs programs on a place, by default the first GPU if there is one, or else the CPU.

    It compiles each program on its first run, and keeps the plan.
    """

    def __init__(self, place: Place | None = None) -> None:
        if place is None:
            place = core.CUDAPlace(0) if core.is_compiled_with_cuda() else core.CPUPlace()
        if not isinstance(place, Place):
            raise TypeError(f"place must be a place such as fluid.CPUPlace(), but is {place!r}.")
        self.place = place
        self._engines: dict[tuple[DevicePlace, ...], _core.Executor] = {}
        self._run = self._engine([place]).run
        self._pruned = lru_cache(maxsize=32)(_pruned)

    def run(
        self,
        program: Program | CompiledProgram | None = None,
        feed: Mapping[str, Any] | Sequence[Any] | None = None,
        fetch_list: Any = None,
        feed_var_name: str = "feed",
        fetch_var_name: str = "fetch",
        scope: core.Scope | None = None,
        return_numpy: bool = True,
        use_program_cache: bool = False,
        return_merged: bool = True,
        use_prune: bool = False,
    ) -> list[Any]:
        """Runs `program` once, and returns the values of `fetch_list`: Variables or names.

        A program with a started loader also takes that loader's next batch.

        A data-parallel CompiledProgram splits `feed`, or takes a list with a feed for each place.
        A fetch is the places' values joined along axis 0 or, without `return_merged`, their list.

        With `use_prune`, only what the fetches and the optimizers need runs. Putting the result
        of `minimize` in `fetch_list` prunes too, and leaves out the other optimizers.
        """
        if program is None:
            program = default_main_program()
        if scope is None:
            scope = _scope
        elif not isinstance(scope, core.Scope):
            raise TypeError(f"scope must be a fluid.Scope, but is {type(scope).__name__}.")
        # A small model's whole step takes microseconds, so the usual call goes straight through.
        if type(fetch_list) is list and type(feed) is dict and not use_prune:
            try:
                names = [var if type(var) is str else var.name for var in fetch_list]
            except AttributeError:
                pass
            else:
                if type(program) is CompiledProgram and return_merged:
                    program = program._simplest(self.place, scope, feed)
                if type(program) is Program and not program._readings:
                    try:
                        return self._run(program.desc, scope, feed, names, return_numpy)
                    except core.UninitializedError as error:
                        raise _with_startup_advice(error, program, scope) from None

        if isinstance(program, CompiledProgram) and program._is_inference:
            return program._predictor.run(as_list(feed))
        if isinstance(program, CompiledProgram):
            compiled, feeds = program, program._feeds(self.place, feed)
            program = program._program
        elif isinstance(program, Program):
            compiled, feeds = None, [_single_feed(feed)]
        else:
            raise TypeError(f"program must be a Program, but is {type(program).__name__}.")
        names, updates = _split_fetches(fetch_list)
        if use_prune or updates:
            revision = program.desc.revision(), len(program._readings)
            program = self._pruned(program, revision, tuple(feeds[0]), tuple(names), updates)
        if program._readings:
            loaded = next_feeds(program, len(feeds), feeds[0])
            feeds = [{**own, **batch} for own, batch in zip(feeds, loaded)]
        try:
            if compiled is None:
                return self._run(program.desc, scope, dict(feeds[0]), names, return_numpy)
            run = self._engine(compiled._places_for(self.place)).run
            return compiled._run(run, program, scope, feeds, names, return_numpy, return_merged)
        except core.UninitializedError as error:
            raise _with_startup_advice(error, program, scope) from None

    def train_from_dataset(
        self,
        program: Program | CompiledProgram | None = None,
        dataset: DatasetBase | None = None,
        scope: core.Scope | None = None,
        thread: int = 0,
        debug: bool = False,
        fetch_list: Any = None,
        fetch_info: Sequence[str] | None = None,
        print_period: int = 100,
        fetch_handler: FetchHandler | None = None,
    ) -> None:
        """Runs `program` on each batch of `dataset`, which `thread` threads read.

        Every `print_period` steps it prints `fetch_list`, under the labels in `fetch_info`.
        """
        progress = Progress(fetch_list, fetch_info, print_period, fetch_handler, debug)
        run_steps(self.run, program, dataset, scope, thread, progress, for_test=False)

    def infer_from_dataset(
        self,
        program: Program | CompiledProgram | None = None,
        dataset: DatasetBase | None = None,
        scope: core.Scope | None = None,
        thread: int = 0,
        debug: bool = False,
        fetch_list: Any = None,
        fetch_info: Sequence[str] | None = None,
        print_period: int = 100,
        fetch_handler: FetchHandler | None = None,
    ) -> None:
        """Like `train_from_dataset`, but runs `program.clone(for_test=True)`."""
        progress = Progress(fetch_list, fetch_info, print_period, fetch_handler, debug)
        run_steps(self.run, program, dataset, scope, thread, progress, for_test=True)

    def close(self) -> None:
        """Frees the compiled plans and their memory, and raises a GPU's error that is still due.

        In a trainer, it also tells the parameter servers that this process has finished.
        """
        _core.leave_job()
        self._pruned.cache_clear()
        for engine in self._engines.values():
            engine.close()

    def _engine(self, places: Sequence[Place]) -> _core.Executor:
        """The C++ executor for these places. One serves any number of CPU places."""
        devices = tuple(place for place in places if isinstance(place, DevicePlace))
        if devices not in self._engines:
            ids = [device.get_device_id() for device in devices]
            self._engines[devices] = (
                _core.Executor(SingleValue, devices[0].backend, ids)
                if devices
                else _core.Executor(SingleValue)
            )
        return self._engines[devices]


def _with_startup_advice(error: Exception, program: Program, scope: core.Scope) -> Exception:
    """Tells an error about uninitialized variables whether the default startup program has them."""
    startup = default_startup_program().global_block()
    pending = [
        name
        for op in startup.ops
        for name in op.output_arg_names
        if program.global_block().has_var(name)
        and not ((var := scope.find_var(name)) and var._is_initialized())
    ]
    advice = (
        f"That is fluid.default_startup_program(), for {_core.printable(', '.join(pending))}."
        if pending
        else "fluid.default_startup_program() initializes none of them, so run the startup "
        "program that was given to their program_guard."
    )
    return type(error)(f"{error}\n  {advice}")


def _single_feed(feed: object) -> dict[str, Any]:
    """A copy of the feed, which may be in a list, as an iterable loader yields it."""
    if isinstance(feed, list | tuple) and feed and isinstance(feed[0], Mapping):
        if len(feed) > 1:
            raise ValueError(
                f"feed has a dict for each of {len(feed)} places, but a Program runs on one. "
                "Use CompiledProgram(program).with_data_parallel(), or give the loader one place."
            )
        feed = feed[0]
    if not isinstance(feed, Mapping | None):
        raise TypeError(f"feed must map names to values, but is {type(feed).__name__}.")
    return dict(feed or {})


def _split_fetches(fetch_list: Any) -> tuple[list[str], frozenset[int]]:
    """The names to fetch, and the ids of the update ops to run."""
    names: list[str] = []
    updates: set[int] = set()
    for item in as_list(fetch_list):
        match item:
            case ([Operator(), *_] as ops, [*_]):  # What `minimize` returns.
                updates.update(op.desc.id() for op in ops)
            case Operator():
                updates.add(item.desc.id())
            case list() | tuple():
                inner_names, inner_updates = _split_fetches(item)
                names += inner_names
                updates |= inner_updates
            case _:
                names.append(name_of(item))
    return names, frozenset(updates)


def _pruned(
    program: Program,
    revision: tuple[int, int],  # Part of the cache's key.
    fed: tuple[str, ...],
    fetched: tuple[str, ...],
    updates: frozenset[int],
) -> Program:
    """A copy with only the ops that the fetches and the updates, by default all, need.

    Unlike `Program._prune`, it keeps the clipping and regularization that an update reads.
    """
    pruned = program.clone()
    block = pruned.global_block()
    needed = set(fetched).difference(fed)
    for index, op in reversed(list(enumerate(block.ops))):
        written = op.output_arg_names
        if op._is_optimize_op() and any(block.var(name).persistable for name in written):
            keep = not updates or op.desc.id() in updates
        else:
            keep = not needed.isdisjoint(written)
        if keep:
            needed.update(name for name in op.input_arg_names if name not in fed)
        else:
            block._remove_op(index)
    pruned._narrow_readings(needed)
    return pruned
