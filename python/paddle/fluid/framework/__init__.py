"""Programs, blocks, ops and variables: Python's view of the C++ descriptors."""

from paddle.fluid.core import is_compiled_with_cuda
from paddle.fluid.framework.block import Block, Slots
from paddle.fluid.framework.dtypes import (
    DTypeLike,
    VarType,
    convert_dtype,
    convert_np_dtype_to_dtype_,
    dtype_is_floating,
)
from paddle.fluid.framework.environment import (
    cpu_places,
    cuda_pinned_places,
    cuda_places,
    device_guard,
    get_flags,
    in_dygraph_mode,
    require_version,
    set_flags,
)
from paddle.fluid.framework.operator import Operator
from paddle.fluid.framework.program import (
    Program,
    _get_var,
    default_main_program,
    default_startup_program,
    program_guard,
    switch_main_program,
    switch_startup_program,
)
from paddle.fluid.framework.provenance import name_scope
from paddle.fluid.framework.variable import (
    Pair,
    Pairs,
    Parameter,
    Variable,
    as_list,
    grad_var_name,
    name_of,
)

__all__ = [
    "Block",
    "DTypeLike",
    "Operator",
    "Pair",
    "Pairs",
    "Parameter",
    "Program",
    "Slots",
    "VarType",
    "Variable",
    "_get_var",
    "as_list",
    "convert_dtype",
    "convert_np_dtype_to_dtype_",
    "cpu_places",
    "cuda_pinned_places",
    "cuda_places",
    "default_main_program",
    "default_startup_program",
    "device_guard",
    "dtype_is_floating",
    "get_flags",
    "grad_var_name",
    "in_dygraph_mode",
    "is_compiled_with_cuda",
    "name_of",
    "name_scope",
    "program_guard",
    "require_version",
    "set_flags",
    "switch_main_program",
    "switch_startup_program",
]
