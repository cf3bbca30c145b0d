"""Programs, blocks, ops and variables: Python's view of the C++ descriptors."""

from paddle.fluid.core import is_compiled_with_cuda
from paddle.fluid.framework.block import Block
from paddle.fluid.framework.block import Slots as Slots
from paddle.fluid.framework.dtypes import DTypeLike as DTypeLike
from paddle.fluid.framework.dtypes import VarType as VarType
from paddle.fluid.framework.dtypes import convert_dtype as convert_dtype
from paddle.fluid.framework.dtypes import (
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
from paddle.fluid.framework.variable import Pair as Pair
from paddle.fluid.framework.variable import Pairs as Pairs
from paddle.fluid.framework.variable import (
    Parameter,
    Variable,
    grad_var_name,
)
from paddle.fluid.framework.variable import as_list as as_list
from paddle.fluid.framework.variable import name_of as name_of

# A name that is imported `as` itself is for Refluid's own modules.
__all__ = [
    "Block",
    "Operator",
    "Parameter",
    "Program",
    "Variable",
    "_get_var",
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
    "name_scope",
    "program_guard",
    "require_version",
    "set_flags",
    "switch_main_program",
    "switch_startup_program",
]
