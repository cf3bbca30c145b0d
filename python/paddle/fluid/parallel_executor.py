"""ParallelExecutor, the older way to run a program on several places."""

from collections.abc import Mapping, Sequence
from typing import Any

from paddle.fluid import core
from paddle.fluid.compiler import CompiledProgram
from paddle.fluid.executor import Executor, global_scope
from paddle.fluid.framework import Program, cpu_places, cuda_places, default_main_program
from paddle.fluid.strategies import BuildStrategy, ExecutionStrategy

__all__ = ["BuildStrategy", "ExecutionStrategy", "ParallelExecutor"]


class ParallelExecutor:
    """An Executor, a scope and `CompiledProgram(main_program).with_data_parallel(...)` in one."""

    def __init__(
        self,
        use_cuda: bool,
        loss_name: str | None = None,
        main_program: Program | None = None,
        share_vars_from: "ParallelExecutor | None" = None,
        exec_strategy: ExecutionStrategy | None = None,
        build_strategy: BuildStrategy | None = None,
        num_trainers: int = 1,
        trainer_id: int = 0,
        scope: core.Scope | None = None,
    ) -> None:
        if (num_trainers, trainer_id) != (1, 0):
            build_strategy = build_strategy or BuildStrategy()
            build_strategy.num_trainers, build_strategy.trainer_id = num_trainers, trainer_id
        if not isinstance(share_vars_from, ParallelExecutor | None):
            raise TypeError(
                "share_vars_from must be a ParallelExecutor, "
                f"but is {type(share_vars_from).__name__}."
            )
        places: list[Any] = list(cuda_places() if use_cuda else cpu_places())
        self._places = places
        self._scope: core.Scope = (
            share_vars_from._scope if share_vars_from else scope or global_scope()
        )
        self._exe = Executor(self._places[0])
        self._compiled_program = CompiledProgram(main_program or default_main_program())
        self._compiled_program.with_data_parallel(
            loss_name, build_strategy, exec_strategy, places=self._places
        )

    @property
    def device_count(self) -> int:
        return len(self._places)

    def run(
        self,
        fetch_list: Any,
        feed: Mapping[str, Any] | Sequence[Any] | None = None,
        feed_dict: Mapping[str, Any] | None = None,
        return_numpy: bool = True,
    ) -> list[Any]:
        """Runs one step. `feed` is a batch to split, or a list with a feed for each place.

        The places' fetches are joined along axis 0. `feed_dict` is the old name of `feed`.
        """
        return self._exe.run(
            self._compiled_program,
            feed_dict if feed is None else feed,
            fetch_list,
            scope=self._scope,
            return_numpy=return_numpy,
        )

    def drop_local_exe_scopes(self) -> None:
        """Does nothing, since temporaries do not outlive a run."""
