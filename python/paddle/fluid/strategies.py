"""The options of a CompiledProgram. Most are hints, and are ignored."""

from dataclasses import dataclass, field
from enum import IntEnum
from typing import Any, ClassVar

from paddle.fluid import core

__all__ = ["BuildStrategy", "ExecutionStrategy"]

# Any other value of these fields would change results.
_FIXED = {
    "_dry_run": False,
    "async_mode": False,
    "num_iteration_per_run": 1,
}


class _GradientScale(IntEnum):
    """What each place starts its backward pass from: its share of 1, 1, or a fed `<loss>@GRAD`."""

    CoeffNumDevice = 0
    One = 1
    Customized = 2


class _Reduce(IntEnum):
    """Both give the same result, since places share their weights."""

    AllReduce = 0
    Reduce = 1


_ENUMS = {"gradient_scale_strategy": _GradientScale, "reduce_strategy": _Reduce}


class _Strategy:
    __slots__ = ()

    def __setattr__(self, name: str, value: Any) -> None:
        if name in _FIXED and value != _FIXED[name]:
            raise core.UnimplementedError(
                f"{type(self).__name__}.{name} can only be {_FIXED[name]}, not {value!r}: "
                "a run is one synchronous step."
            )
        super().__setattr__(name, _ENUMS[name](value) if name in _ENUMS else value)


@dataclass(slots=True)
class BuildStrategy(_Strategy):
    """How a program is compiled. Only `gradient_scale_strategy` changes results."""

    GradientScaleStrategy: ClassVar = _GradientScale
    ReduceStrategy: ClassVar = _Reduce

    gradient_scale_strategy: _GradientScale = _GradientScale.CoeffNumDevice
    reduce_strategy: _Reduce = _Reduce.AllReduce
    sync_batch_norm: bool = False
    async_mode: bool = False
    num_trainers: int = 1
    trainer_id: int = 0

    cache_runtime_context: bool = False
    debug_graphviz_path: str = ""
    enable_auto_fusion: bool = False
    enable_backward_optimizer_op_deps: bool = True
    enable_inplace: bool = True
    enable_sequential_execution: bool = False
    fuse_all_optimizer_ops: bool = False
    fuse_all_reduce_ops: bool = True
    fuse_bn_act_ops: bool = False
    fuse_broadcast_ops: bool = True
    fuse_elewise_add_act_ops: bool = False
    fuse_relu_depthwise_conv: bool = False
    hierarchical_allreduce_inter_nranks: int = 0
    is_distribution: bool = False
    memory_optimize: bool | None = None
    mkldnn_enabled_op_types: set[str] = field(default_factory=set)
    nccl_comm_num: int = 1
    remove_unnecessary_lock: bool = True
    trainers_endpoints: list[str] = field(default_factory=list)
    use_hierarchical_allreduce: bool = False


@dataclass(slots=True)
class ExecutionStrategy(_Strategy):
    """Hints on how a program is run. FLAGS_paddle_num_threads sets the number of threads."""

    num_iteration_per_run: int = 1
    _dry_run: bool = False

    allow_op_delay: bool = False
    num_iteration_per_drop_scope: int = 100
    num_threads: int = 0
    use_cuda: bool = True
    use_experimental_executor: bool = True
    use_thread_barrier: bool = False
