"""The bases of the fleets and of their optimizers."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from numpy.typing import ArrayLike, NDArray

from paddle.fluid import core
from paddle.fluid.backward import Variables
from paddle.fluid.executor import Executor
from paddle.fluid.framework import Operator, Pairs, Program, Variable
from paddle.fluid.incubate.fleet.base.mode import Mode
from paddle.fluid.incubate.fleet.base.role_maker import PaddleCloudRoleMaker, RoleMakerBase

__all__ = ["DistributedOptimizer", "Fleet", "Mode"]

T = TypeVar("T")


class Fleet(ABC):
    """This process's view of a distributed job. Call `init` first."""

    def __init__(self, mode: int) -> None:
        self._mode = mode
        self._role: RoleMakerBase | None = None

    def init(self, role_maker: RoleMakerBase | None = None) -> None:
        """Takes this process's role from `role_maker`, or else from the environment."""
        if not isinstance(role_maker, RoleMakerBase | None):
            raise TypeError(f"role_maker must be a role maker, but is {type(role_maker).__name__}.")
        role_maker = role_maker or PaddleCloudRoleMaker(self._mode == Mode.COLLECTIVE)
        role_maker.generate_role()
        self._role = role_maker

    @property
    def _role_maker(self) -> RoleMakerBase:
        if self._role is None:
            raise core.PreconditionNotMetError("Call fleet.init first.")
        return self._role

    def is_worker(self) -> bool:
        return self._role_maker.is_worker()

    def is_first_worker(self) -> bool:
        return self._role_maker.is_first_worker()

    def is_server(self) -> bool:
        return self._role_maker.is_server()

    def worker_index(self) -> int:
        return self._role_maker.worker_index()

    def server_index(self) -> int:
        return self._role_maker.server_index()

    def worker_num(self) -> int:
        return self._role_maker.worker_num()

    def server_num(self) -> int:
        return len(self._role_maker.get_pserver_endpoints())

    def worker_endpoints(self, to_string: bool = False) -> Any:
        """A list or, with `to_string`, its entries joined by commas."""
        endpoints = self._role_maker.get_trainer_endpoints()
        return ",".join(endpoints) if to_string else endpoints

    def server_endpoints(self, to_string: bool = False) -> Any:
        """A list or, with `to_string`, its entries joined by commas."""
        endpoints = self._role_maker.get_pserver_endpoints()
        return ",".join(endpoints) if to_string else endpoints

    def split_files(self, files: list[T]) -> list[T]:
        """This worker's run of the files. The first workers get one more if they do not divide."""
        if not isinstance(files, list):
            raise TypeError(f"files must be a list, but is {type(files).__name__}.")
        share, extra = divmod(len(files), self.worker_num())
        index = self.worker_index()
        begin = index * share + min(index, extra)
        return files[begin : begin + share + (index < extra)]

    def all_reduce_worker(self, input: ArrayLike, output: NDArray[Any]) -> None:
        """Fills `output` with the sum of the workers' inputs."""
        self._role_maker.all_reduce_worker(input, output)

    def barrier_worker(self) -> None:
        """Waits until every worker has called it."""
        self._role_maker.barrier_worker()

    @abstractmethod
    def init_worker(self) -> None: ...

    @abstractmethod
    def init_server(self, model_dir: str | None = None) -> None: ...

    @abstractmethod
    def run_server(self) -> None: ...

    @abstractmethod
    def stop_worker(self) -> None: ...

    @abstractmethod
    def distributed_optimizer(self, optimizer: Any, strategy: Any = None) -> "DistributedOptimizer":
        """Wraps `optimizer`, so that its `minimize` also makes the job's programs."""

    @abstractmethod
    def save_inference_model(
        self,
        executor: Executor,
        dirname: str,
        feeded_var_names: Sequence[str],
        target_vars: Sequence[Variable],
        main_program: Program | None = None,
        export_for_deployment: bool = True,
    ) -> None: ...

    @abstractmethod
    def save_persistables(
        self, executor: Executor, dirname: str, main_program: Program | None = None
    ) -> None: ...


class DistributedOptimizer:
    """Wraps an optimizer. Each kind of fleet adds its own `minimize`."""

    def __init__(self, optimizer: Any, strategy: Any = None) -> None:
        if not hasattr(optimizer, "minimize"):
            raise TypeError(f"optimizer must be an Optimizer, but is {type(optimizer).__name__}.")
        self._optimizer = optimizer
        self._strategy = strategy

    def backward(
        self,
        loss: Variable,
        startup_program: Program | None = None,
        parameter_list: Variables | None = None,
        no_grad_set: Variables | None = None,
        callbacks: Sequence[Callable[..., None]] | None = None,
    ) -> Pairs:
        """The wrapped optimizer's `backward`."""
        pairs: Pairs = self._optimizer.backward(
            loss, startup_program, parameter_list, no_grad_set, callbacks
        )
        return pairs

    def apply_gradients(self, params_grads: Pairs) -> list[Operator]:
        """Raises: in Fluid it makes each worker train alone, without a word."""
        raise core.UnimplementedError(
            "A distributed optimizer makes the job's programs in minimize, not apply_gradients."
        )
