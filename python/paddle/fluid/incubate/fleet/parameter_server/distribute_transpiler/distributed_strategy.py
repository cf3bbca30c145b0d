"""How trainers and servers keep in step: synchronous, asynchronous, half-asynchronous or geo."""

from collections.abc import Mapping
from typing import Any, ClassVar, TypeVar

from paddle.fluid.compiler import BuildStrategy, ExecutionStrategy
from paddle.fluid.transpiler.distribute_transpiler import (
    DistributeTranspilerConfig,
    ServerRuntimeConfig,
)

__all__ = [
    "AsyncStrategy",
    "DistributedStrategy",
    "GeoStrategy",
    "HalfAsyncStrategy",
    "StrategyFactory",
    "SyncStrategy",
    "TrainerRuntimeConfig",
]

_Config = TypeVar("_Config")


class TrainerRuntimeConfig:
    """Settings of Fluid's sending threads. They are hints, and are ignored."""

    def __init__(self) -> None:
        self.runtime_configs: dict[str, Any] = {
            "communicator_independent_recv_thread": "1",
            "communicator_is_sgd_optimizer": "1",
            "communicator_max_merge_var_num": "1",
            "communicator_min_send_grad_num_before_recv": "1",
            "communicator_send_queue_size": "1",
            "communicator_send_wait_times": "5",
            "communicator_thread_pool_size": "5",
            "rpc_deadline": "180000",
            "rpc_retry_times": "3",
        }

    def get_communicator_flags(self) -> dict[str, str]:
        return {name: str(value) for name, value in self.runtime_configs.items()}


class DistributedStrategy:
    """A mode, and the configs that go with it. A setter takes a config, or a dict of its fields."""

    _mode_fields: ClassVar[tuple[str, ...]] = ()  # Those of the program's config that are true.

    def __init__(self) -> None:
        self._trainer_runtime_config = TrainerRuntimeConfig()
        self._server_runtime_config = ServerRuntimeConfig()
        self._execute_strategy = ExecutionStrategy()
        self._build_strategy = BuildStrategy()
        self._program_config = DistributeTranspilerConfig()
        self.set_program_config({})

    def get_program_config(self) -> DistributeTranspilerConfig:
        return self._program_config

    def set_program_config(self, config: DistributeTranspilerConfig | Mapping[str, Any]) -> None:
        """The fields that choose the mode stay as the strategy needs them."""
        self._program_config = _updated(self._program_config, config)
        self._program_config.sync_mode = False
        self._program_config.runtime_split_send_recv = True
        for field in "half_async", "completely_not_async", "geo_sgd_mode":
            setattr(self._program_config, field, field in self._mode_fields)

    def get_trainer_runtime_config(self) -> TrainerRuntimeConfig:
        return self._trainer_runtime_config

    def set_trainer_runtime_config(self, config: TrainerRuntimeConfig | Mapping[str, Any]) -> None:
        if isinstance(config, Mapping):
            known = self._trainer_runtime_config.runtime_configs
            if unknown := sorted(config.keys() - known.keys()):
                raise ValueError(f"TrainerRuntimeConfig has no {unknown}.")
            config = {"runtime_configs": {**known, **config}}
        self._trainer_runtime_config = _updated(self._trainer_runtime_config, config)

    def get_server_runtime_config(self) -> ServerRuntimeConfig:
        return self._server_runtime_config

    def set_server_runtime_config(self, config: ServerRuntimeConfig | Mapping[str, Any]) -> None:
        self._server_runtime_config = _updated(self._server_runtime_config, config)

    def get_execute_strategy(self) -> ExecutionStrategy:
        return self._execute_strategy

    def set_execute_strategy(self, config: ExecutionStrategy | Mapping[str, Any]) -> None:
        self._execute_strategy = _updated(self._execute_strategy, config)

    def get_build_strategy(self) -> BuildStrategy:
        return self._build_strategy

    def set_build_strategy(self, config: BuildStrategy | Mapping[str, Any]) -> None:
        self._build_strategy = _updated(self._build_strategy, config)


class SyncStrategy(DistributedStrategy):
    """Each step averages one gradient from every trainer."""

    _mode_fields = "half_async", "completely_not_async"


class AsyncStrategy(DistributedStrategy):
    """The servers apply each gradient as it arrives."""


class HalfAsyncStrategy(DistributedStrategy):
    """The same as `AsyncStrategy`, since a trainer averages over its places in every mode."""

    _mode_fields = ("half_async",)


class GeoStrategy(DistributedStrategy):
    """Trainers update their own parameters, and pool the changes every `update_frequency` steps."""

    _mode_fields = ("geo_sgd_mode",)

    def __init__(self, update_frequency: int = 100) -> None:
        super().__init__()
        self.set_program_config({"geo_sgd_need_push_nums": update_frequency})


class StrategyFactory:
    @staticmethod
    def create_sync_strategy() -> SyncStrategy:
        return SyncStrategy()

    @staticmethod
    def create_half_async_strategy() -> HalfAsyncStrategy:
        return HalfAsyncStrategy()

    @staticmethod
    def create_async_strategy() -> AsyncStrategy:
        return AsyncStrategy()

    @staticmethod
    def create_geo_strategy(update_frequency: int = 100) -> GeoStrategy:
        return GeoStrategy(update_frequency)


def _updated(old: _Config, new: _Config | Mapping[str, Any]) -> _Config:
    kind = type(old).__name__
    if isinstance(new, type(old)):
        return new
    if not isinstance(new, Mapping):
        raise TypeError(f"The config must be a {kind} or a dict, but is {new!r}.")
    if unknown := [field for field in new if not hasattr(old, field)]:
        raise ValueError(f"{kind} has no {unknown}.")
    for field, value in new.items():
        setattr(old, field, value)
    return old
