"""Role makers, which tell a fleet what this process is in its job."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from paddle.distributed import Job, current_job
from paddle.distributed.endpoints import parse_endpoints

__all__ = [
    "PaddleCloudRoleMaker",
    "Role",
    "RoleMakerBase",
    "UserDefinedCollectiveRoleMaker",
    "UserDefinedRoleMaker",
]

_REDUCTIONS = {"sum": np.add, "max": np.maximum, "min": np.minimum}


class Role:
    WORKER = 1
    SERVER = 2


class RoleMakerBase:
    """Answers questions about a job. On its own it describes a local one."""

    @cached_property
    def _job(self) -> Job:
        return Job()

    def generate_role(self) -> None:
        """Finds the role now, rather than at the first question."""
        self.is_server()

    def is_worker(self) -> bool:
        return not self._job.is_server

    def is_server(self) -> bool:
        return self._job.is_server

    def is_first_worker(self) -> bool:
        return self.is_worker() and self.worker_index() == 0

    def worker_num(self) -> int:
        return self._job.trainer_count

    def worker_index(self) -> int:
        """This process's position among those of its role, as in Fluid."""
        job = self._job
        return job.server_endpoints.index(job.endpoint) if job.is_server else job.trainer_id

    def server_index(self) -> int:
        return self.worker_index()

    def get_trainer_endpoints(self) -> list[str]:
        return list(self._job.trainer_endpoints)

    def get_pserver_endpoints(self) -> list[str]:
        return list(self._job.server_endpoints)

    def to_string(self) -> str:
        return str(self._job)

    def all_gather(self, input: ArrayLike) -> list[Any]:
        """Each worker's number or array, in order. All workers must call it."""
        if self.is_server():
            raise ValueError("Only workers take part in barriers and reductions, not servers.")
        if self.worker_num() == 1:
            return [np.asarray(input)[()]]
        if not self.get_trainer_endpoints():
            raise ValueError(
                "Workers can only reach each other if PADDLE_TRAINER_ENDPOINTS is set."
            )
        from paddle.fluid.transpiler.collective import gather_from_trainers

        return list(gather_from_trainers(input, self.worker_index(), self.get_trainer_endpoints()))

    def all_reduce_worker(self, input: ArrayLike, output: NDArray[Any], mode: str = "sum") -> None:
        """Fills `output` with the sum, max or min of the workers' inputs."""
        if mode not in _REDUCTIONS:
            raise ValueError(f"mode must be one of {list(_REDUCTIONS)}, not {mode!r}.")
        output[...] = _REDUCTIONS[mode].reduce(self.all_gather(input))

    def barrier_worker(self) -> None:
        """Waits until every worker has called it. A server does not wait."""
        if self.is_worker():
            self.all_gather(0)


class PaddleCloudRoleMaker(RoleMakerBase):
    """Takes the role from the environment, as `paddle.distributed.current_job` reads it."""

    def __init__(self, is_collective: bool = False) -> None:
        self._is_collective = is_collective

    @cached_property
    def _job(self) -> Job:
        job = current_job()
        if self._is_collective and job.server_endpoints:
            raise ValueError(
                f"is_collective is set, but the job has the servers {job.server_endpoints}. "
                "Start it with paddle.distributed.launch."
            )
        return job


class UserDefinedRoleMaker(RoleMakerBase):
    """A role in a job with parameter servers. `current_id` counts among those of that role."""

    def __init__(
        self,
        current_id: int = 0,
        role: int = Role.WORKER,
        worker_num: int = 0,
        server_endpoints: Sequence[str] | None = None,
    ) -> None:
        if role not in (Role.WORKER, Role.SERVER):
            raise ValueError(f"role must be Role.WORKER or Role.SERVER, not {role!r}.")
        if worker_num < 1:
            raise ValueError(f"worker_num must be at least 1, not {worker_num}.")
        servers = _endpoints("server_endpoints", server_endpoints)
        _check_id(current_id, len(servers) if role == Role.SERVER else worker_num)
        job = Job(trainer_count=worker_num, server_endpoints=servers)
        if role == Role.SERVER:
            self._job = replace(job, is_server=True, endpoint=servers[current_id])
        else:
            self._job = replace(job, trainer_id=current_id)


class UserDefinedCollectiveRoleMaker(RoleMakerBase):
    """A role in a collective job."""

    def __init__(self, current_id: int = 0, worker_endpoints: Sequence[str] | None = None) -> None:
        trainers = _endpoints("worker_endpoints", worker_endpoints)
        _check_id(current_id, len(trainers))
        self._job = Job.of_trainer(current_id, trainers)


def _endpoints(name: str, endpoints: Sequence[str] | None) -> tuple[str, ...]:
    if not endpoints:
        raise ValueError(f"{name} must list at least one host:port, but is {endpoints!r}.")
    return parse_endpoints(endpoints)


def _check_id(current_id: int, count: int) -> None:
    if current_id not in range(count):
        raise ValueError(f"current_id must be in [0, {count}), not {current_id!r}.")
