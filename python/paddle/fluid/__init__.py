"""Fluid's API: build a program from layers, and run it with an Executor."""

from paddle.fluid import (
    backward,
    clip,
    core,
    executor,
    framework,
    initializer,
    layer_helper,
    layers,
    optimizer,
    param_attr,
    regularizer,
    unique_name,
)
from paddle.fluid.backward import append_backward, gradients
from paddle.fluid.core import CPUPlace, CUDAPlace, LoDTensor, Scope, is_compiled_with_cuda
from paddle.fluid.data import data
from paddle.fluid.executor import Executor, global_scope, scope_guard
from paddle.fluid.framework import (
    Program,
    Variable,
    cpu_places,
    cuda_places,
    default_main_program,
    default_startup_program,
    device_guard,
    get_flags,
    in_dygraph_mode,
    name_scope,
    program_guard,
    require_version,
    set_flags,
)
from paddle.fluid.memory_hints import memory_optimize, release_memory
from paddle.fluid.param_attr import ParamAttr

Tensor = LoDTensor

__all__ = [
    "CPUPlace",
    "CUDAPlace",
    "Executor",
    "LoDTensor",
    "ParamAttr",
    "Program",
    "Scope",
    "Tensor",
    "Variable",
    "append_backward",
    "backward",
    "clip",
    "core",
    "cpu_places",
    "cuda_places",
    "data",
    "default_main_program",
    "default_startup_program",
    "device_guard",
    "executor",
    "framework",
    "get_flags",
    "global_scope",
    "gradients",
    "in_dygraph_mode",
    "initializer",
    "is_compiled_with_cuda",
    "layer_helper",
    "layers",
    "memory_optimize",
    "name_scope",
    "optimizer",
    "param_attr",
    "program_guard",
    "regularizer",
    "release_memory",
    "require_version",
    "scope_guard",
    "set_flags",
    "unique_name",
]
