"""DistributeTranspiler, which turns a local training program into a job's programs."""

import hashlib
import re
from collections.abc import Callable
from copy import copy
from functools import wraps
from typing import Any, TypeVar, cast

from paddle.distributed.endpoints import parse_endpoints
from paddle.fluid import core
from paddle.fluid.framework import Program, default_main_program, default_startup_program
from paddle.fluid.io.servers import JOINED
from paddle.fluid.transpiler import collective
from paddle.fluid.transpiler.geo import append_geo_exchange, geo_update
from paddle.fluid.transpiler.layout import Layout
from paddle.fluid.transpiler.ps_dispatcher import PSDispatcher, RoundRobin
from paddle.fluid.transpiler.server_programs import server_program, server_startup_program
from paddle.fluid.transpiler.trainer_programs import (
    join_at_startup,
    replace_update,
    require_only_lookups,
)
from paddle.fluid.transpiler.update import find_update
from paddle.fluid.transpiler.vocabularies import compare_on_servers

__all__ = [
    "DistributeTranspiler",
    "DistributeTranspilerConfig",
    "DistributedMode",
    "ServerRuntimeConfig",
]

_Transpile = TypeVar("_Transpile", bound=Callable[..., None])


class DistributedMode:
    """How servers apply what trainers send."""

    SYNC = 0
    ASYNC = 1
    HALF_ASYNC = 2
    GEO = 3


class DistributeTranspilerConfig:
    """The options of a DistributeTranspiler. docs/reference/jobs.md describes them."""

    mode = "pserver"
    slice_var_up = True
    min_block_size = 8192
    split_method: type[PSDispatcher] | None = None

    sync_mode = True
    half_async = False
    completely_not_async = False
    geo_sgd_mode = False
    geo_sgd_need_push_nums = 100
    enable_dc_asgd = False

    collective_mode: str | None = None
    nccl_comm_num = 1
    use_hierarchical_allreduce = False
    hierarchical_allreduce_inter_nranks = 0

    runtime_split_send_recv = False
    wait_port = True
    print_log = False


class ServerRuntimeConfig:
    """Fluid's thread counts. They are only hints: a server has a thread for each call."""

    _rpc_send_thread_num = 12
    _rpc_get_thread_num = 12
    _rpc_prefetch_thread_num = 12


def _accepting_older_calls(transpile: _Transpile) -> _Transpile:
    """Takes what `minimize` returned before the other arguments, and two options among them."""

    @wraps(transpile)
    def adapted(self: "DistributeTranspiler", *args: Any, **kwargs: Any) -> None:
        while args and isinstance(args[0], list | tuple):  # The ops' roles say as much.
            args = args[1:]
        if len(args) > 4 and isinstance(args[4], type):
            kwargs["split_method"], args = args[4], args[:4] + args[5:]
        kwargs.pop("optimize_ops", None)
        kwargs.pop("params_grads", None)
        for option in kwargs.keys() & {"split_method", "slice_var_up"}:
            self.config = copy(self.config)
            setattr(self.config, option, kwargs.pop(option))
        transpile(self, *args, **kwargs)

    return cast(_Transpile, adapted)


class DistributeTranspiler:
    """Splits a program that has been minimized between trainers and parameter servers."""

    def __init__(self, config: DistributeTranspilerConfig | None = None) -> None:
        self.config = config or DistributeTranspilerConfig()
        self._layout: Layout | None = None

    @_accepting_older_calls
    def transpile(
        self,
        trainer_id: int,
        program: Program | None = None,
        pservers: str = "127.0.0.1:6174",
        trainers: int | str = 1,
        sync_mode: bool = True,
        startup_program: Program | None = None,
        current_endpoint: str = "127.0.0.1:6174",
    ) -> None:
        """Edits `program` and `startup_program` into a trainer's, and plans the servers'.

        `pservers` lists endpoints, separated by commas, and `trainers` is their number. In the
        collective modes `trainers` lists the trainers' endpoints instead.
        """
        config = self.config
        self.origin_program = program = program or default_main_program()
        self.startup_program = startup = startup_program or default_startup_program()
        self.trainer_id = trainer_id
        if config.mode != "pserver":
            collective.transpile(config, trainer_id, program, startup, trainers, current_endpoint)
            return

        if program.global_block().has_var(JOINED):
            raise core.PreconditionNotMetError("The program has been transpiled already.")
        _check_options(config, trainers)
        self.pserver_endpoints = list(parse_endpoints(pservers))
        if not self.pserver_endpoints:
            raise ValueError(f"pservers is {pservers!r}, but must list at least one endpoint.")
        self.trainer_num = int(trainers)
        self.distributed_mode = _mode_of(config, sync_mode)
        self.sync_mode = self.distributed_mode == DistributedMode.SYNC
        is_geo = self.distributed_mode == DistributedMode.GEO

        update = geo_update(program) if is_geo else find_update(program)
        compare_on_servers(program.global_block(), update)
        dispatcher = (config.split_method or RoundRobin)(self.pserver_endpoints)
        block_size = config.min_block_size if config.slice_var_up else None
        layout = Layout(update, startup, dispatcher, block_size)
        require_only_lookups(program, layout)
        self._layout = layout
        self._local_startup = startup.clone()
        self._fingerprint = _fingerprint(
            layout, self.distributed_mode, self.trainer_num, len(self.pserver_endpoints)
        )

        job = {
            "endpoints": self.pserver_endpoints,
            "trainer_id": trainer_id,
            "fingerprint": self._fingerprint,
        }
        if not is_geo:
            half_async = self.distributed_mode == DistributedMode.HALF_ASYNC
            replace_update(program, layout, {"trainer_id": trainer_id, "half_async": half_async})
        join_at_startup(startup, program, layout, job)
        if is_geo:
            period = config.geo_sgd_need_push_nums
            append_geo_exchange(program, startup, update, trainer_id, self.trainer_num, period)

    def get_trainer_program(self, wait_port: bool = True) -> Program:
        """The edited program. It is the startup program that waits for the servers."""
        if self.config.mode == "pserver":
            self._planned()
            if not 0 <= self.trainer_id < self.trainer_num:
                raise ValueError(
                    f"trainer_id is {self.trainer_id}, but must be in [0, {self.trainer_num})."
                )
        return self.origin_program

    def get_pserver_program(self, endpoint: str) -> Program:
        """A program that serves at `endpoint`, and returns when all trainers have finished."""
        layout, server = self._planned(), self._server_at(endpoint)
        attrs = {
            "endpoint": self.pserver_endpoints[server],
            "Fanin": self.trainer_num,
            "distributed_mode": self.distributed_mode,
            "fingerprint": self._fingerprint,
        }
        return server_program(layout, server, attrs)

    def get_startup_program(
        self,
        endpoint: str,
        pserver_program: Program | None = None,
        startup_program: Program | None = None,
    ) -> Program:
        """A program that gives the server's rows the values that a local run would start from."""
        layout = self._planned()
        if startup_program is None or startup_program is self.startup_program:
            startup_program = self._local_startup
        return server_startup_program(layout, self._server_at(endpoint), startup_program)

    def get_pserver_programs(self, endpoint: str) -> tuple[Program, Program]:
        """The server's program, and its startup program."""
        return self.get_pserver_program(endpoint), self.get_startup_program(endpoint)

    def _planned(self) -> Layout:
        if self._layout is None:
            raise core.PreconditionNotMetError('Call transpile first, in the mode "pserver".')
        return self._layout

    def _server_at(self, endpoint: str) -> int:
        if endpoint not in self.pserver_endpoints:
            raise ValueError(f"{endpoint!r} is not among the servers, {self.pserver_endpoints}.")
        return self.pserver_endpoints.index(endpoint)


def _check_options(config: DistributeTranspilerConfig, trainers: int | str) -> None:
    if config.enable_dc_asgd:
        raise core.UnimplementedError("enable_dc_asgd is not supported.")
    method = config.split_method or RoundRobin
    if not (isinstance(method, type) and issubclass(method, PSDispatcher)):
        raise TypeError(f"split_method must be a class such as RoundRobin, but is {method!r}.")
    for name, count in [
        ("trainers", trainers),
        ("min_block_size", config.min_block_size),
        ("geo_sgd_need_push_nums", config.geo_sgd_need_push_nums),
    ]:
        if not re.fullmatch(r"[1-9]\d*", str(count)):
            raise ValueError(f"{name} must be a positive integer, but is {count!r}.")


def _mode_of(config: DistributeTranspilerConfig, sync_mode: bool) -> int:
    if config.geo_sgd_mode:
        return DistributedMode.GEO
    if config.completely_not_async or (sync_mode and config.sync_mode):
        return DistributedMode.SYNC
    return DistributedMode.HALF_ASYNC if config.half_async else DistributedMode.ASYNC


def _fingerprint(layout: Layout, *options: int) -> str:
    """A hash of what all processes must agree on. They may differ in metrics and seeds."""
    update = layout.update
    described = [
        options,
        [(p.kind, p.name, p.shape, int(p.var.dtype), p.cut) for p in layout.pieces],
        [op.type for op in update.block.ops if op._has_role(core.OpRole.Backward)],
        [
            (op.type, [item for item in op.all_attrs().items() if not item[0].startswith("op_")])
            for op in update.ops
        ],
    ]
    return hashlib.sha256(repr(described).encode()).hexdigest()[:32]
