"""`fleet`, which drives a DistributeTranspiler from the process's role."""

from collections.abc import Sequence
from typing import Any

from paddle.fluid import core, io
from paddle.fluid.backward import Variables
from paddle.fluid.executor import Executor
from paddle.fluid.framework import Operator, Pairs, Program, Variable, default_startup_program
from paddle.fluid.incubate.fleet.base.fleet_base import DistributedOptimizer, Fleet, Mode
from paddle.fluid.transpiler import DistributeTranspiler, DistributeTranspilerConfig

from .distributed_strategy import (
    AsyncStrategy,
    DistributedStrategy,
    GeoStrategy,
    HalfAsyncStrategy,
    StrategyFactory,
    SyncStrategy,
    TrainerRuntimeConfig,
)

__all__ = [
    "AsyncStrategy",
    "DistributedStrategy",
    "DistributedTranspiler",
    "GeoStrategy",
    "HalfAsyncStrategy",
    "StrategyFactory",
    "SyncStrategy",
    "TrainerRuntimeConfig",
    "TranspilerOptimizer",
    "fleet",
]


class DistributedTranspiler(Fleet):
    """`minimize` sets `main_program` and `startup_program` to this process's."""

    def __init__(self) -> None:
        super().__init__(Mode.TRANSPILER)
        self.main_program: Any = None
        self.startup_program: Any = None
        self._executor = Executor(core.CPUPlace())

    def distributed_optimizer(self, optimizer: Any, strategy: Any = None) -> "TranspilerOptimizer":
        """`strategy` is a DistributedStrategy or a DistributeTranspilerConfig. None is sync."""
        if not self.server_num():
            raise ValueError(
                "The job has no parameter servers. Start it with paddle.distributed.launch_ps, "
                "or set PADDLE_PSERVERS_IP_PORT_LIST."
            )
        return TranspilerOptimizer(optimizer, strategy)

    def init_server(self, model_dir: str | None = None) -> None:
        """Initializes this server's share, or loads it from what `save_persistables` wrote."""
        self._require_role("init_server", is_server=True)
        self._executor.run(self.startup_program)
        if model_dir:
            io.load_persistables(self._executor, model_dir, self.main_program)

    def run_server(self) -> None:
        """Serves until all the workers have finished."""
        self._require_role("run_server", is_server=True)
        self._executor.run(self.main_program)

    def init_worker(self) -> None:
        """There is nothing to start: a worker connects when it runs `startup_program`."""
        self._require_role("init_worker", is_server=False)

    def stop_worker(self) -> None:
        """Tells the servers that this worker has finished."""
        self._require_role("stop_worker", is_server=False)
        self._executor.close()

    def save_inference_model(
        self,
        executor: Executor,
        dirname: str,
        feeded_var_names: Sequence[str],
        target_vars: Sequence[Variable],
        main_program: Program | None = None,
        export_for_deployment: bool = True,
    ) -> None:
        """Saves a model that needs no servers, with their present values."""
        self._require_role("save_inference_model", is_server=False)
        io.save_inference_model(
            dirname,
            feeded_var_names,
            target_vars,
            executor,
            main_program or self.main_program,
            export_for_deployment=export_for_deployment,
        )

    def save_persistables(
        self, executor: Executor, dirname: str, main_program: Program | None = None
    ) -> None:
        """Saves the servers' state with this worker's, as a local run would."""
        self._require_role("save_persistables", is_server=False)
        io.save_persistables(executor, dirname, main_program or self.main_program)

    def _transpile(
        self, config: DistributeTranspilerConfig, main: Program, startup: Program
    ) -> None:
        transpiler = DistributeTranspiler(config)
        transpiler.transpile(
            trainer_id=self.worker_index() if self.is_worker() else 0,
            program=main,
            pservers=self.server_endpoints(to_string=True),
            trainers=self.worker_num(),
            sync_mode=config.sync_mode,
            startup_program=startup,
        )
        if self.is_server():
            endpoint = self.server_endpoints()[self.server_index()]
            self.main_program, self.startup_program = transpiler.get_pserver_programs(endpoint)
        else:
            self.main_program = transpiler.get_trainer_program(config.wait_port)
            self.startup_program = startup

    def _require_role(self, method: str, is_server: bool) -> None:
        if self.is_server() != is_server:
            role = "server" if is_server else "worker"
            raise core.PreconditionNotMetError(f"Call fleet.{method} only if fleet.is_{role}().")
        if self.main_program is None:
            raise core.PreconditionNotMetError(
                f"Call the minimize of fleet.distributed_optimizer before fleet.{method}."
            )


class TranspilerOptimizer(DistributedOptimizer):
    """Minimizes, and then moves the updates to the servers."""

    def __init__(self, optimizer: Any, strategy: Any = None) -> None:
        if not isinstance(strategy, DistributedStrategy | DistributeTranspilerConfig | None):
            raise TypeError(
                "strategy must come from StrategyFactory or be a DistributeTranspilerConfig, "
                f"but is {type(strategy).__name__}."
            )
        super().__init__(optimizer, strategy or SyncStrategy())

    def minimize(
        self,
        loss: Variable,
        scopes: Any = None,
        startup_program: Program | None = None,
        parameter_list: Variables | None = None,
        no_grad_set: Variables | None = None,
    ) -> tuple[list[Operator], Pairs]:
        updates, pairs = self._optimizer.minimize(
            loss, startup_program, parameter_list, no_grad_set
        )
        config = self._strategy
        if isinstance(config, DistributedStrategy):
            config = config.get_program_config()
        fleet._transpile(config, loss.block.program, startup_program or default_startup_program())
        return updates, pairs


fleet = DistributedTranspiler()
