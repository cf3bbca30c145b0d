"""Fluid's API: build a program from layers, and run it with an Executor."""

from paddle import installation  # noqa: F401
from paddle.fluid import (
    backward,
    clip,
    core,
    data_feeder,
    executor,
    framework,
    initializer,
    input,
    io,
    layer_helper,
    layers,
    lod_tensor,
    nets,
    optimizer,
    param_attr,
    profiler,
    reader,
    regularizer,
    unique_name,
)
from paddle.fluid.backward import append_backward, gradients
from paddle.fluid.core import CPUPlace, CUDAPlace, LoDTensor, Scope, is_compiled_with_cuda
from paddle.fluid.data import data
from paddle.fluid.data_feeder import DataFeeder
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
from paddle.fluid.input import embedding, one_hot
from paddle.fluid.io import load, load_program_state, save, set_program_state
from paddle.fluid.lod_tensor import create_lod_tensor, create_random_int_lodtensor
from paddle.fluid.memory_hints import memory_optimize, release_memory
from paddle.fluid.param_attr import ParamAttr

Tensor = LoDTensor

__all__ = [
    "CPUPlace",
    "CUDAPlace",
    "DataFeeder",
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
    "create_lod_tensor",
    "create_random_int_lodtensor",
    "cuda_places",
    "data",
    "data_feeder",
    "default_main_program",
    "default_startup_program",
    "device_guard",
    "embedding",
    "executor",
    "framework",
    "get_flags",
    "global_scope",
    "gradients",
    "in_dygraph_mode",
    "initializer",
    "input",
    "io",
    "is_compiled_with_cuda",
    "layer_helper",
    "layers",
    "load",
    "load_program_state",
    "lod_tensor",
    "memory_optimize",
    "name_scope",
    "nets",
    "one_hot",
    "optimizer",
    "param_attr",
    "profiler",
    "program_guard",
    "reader",
    "regularizer",
    "release_memory",
    "require_version",
    "save",
    "scope_guard",
    "set_flags",
    "set_program_state",
    "unique_name",
]
