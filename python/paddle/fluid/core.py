"""Tensors, scopes, places, descriptors, predictors and errors: the C++ extension's public face."""

from types import SimpleNamespace

from paddle.fluid._core import (
    RANDOM_STATE,
    BlockDesc,
    CPUPlace,
    DeviceError,
    EnforceNotMet,
    FileError,
    InvalidArgumentError,
    InvalidTypeError,
    LoDTensor,
    OpDesc,
    OpRole,
    PreconditionNotMetError,
    ProgramDesc,
    Scope,
    SelectedRows,
    UnimplementedError,
    UninitializedError,
    VarDesc,
    Variable,
    take_engine_log,
    vector_levels,
)
from paddle.fluid._core import operator_schemas as operator_schemas
from paddle.fluid._core import thread_count as thread_count
from paddle.fluid.inference.configs import AnalysisConfig, NativeConfig, PaddlePassBuilder
from paddle.fluid.inference.predictors import PaddlePredictor, create_paddle_predictor
from paddle.fluid.inference.tensors import (
    PaddleBuf,
    PaddleDType,
    PaddlePlace,
    PaddleTensor,
    ZeroCopyTensor,
    paddle_dtype_size,
)
from paddle.fluid.places import AnyPlace as Place
from paddle.fluid.places import (
    CUDAPinnedPlace,
    CUDAPlace,
    XPUPlace,
    get_cuda_device_count,
    is_compiled_with_cuda,
    is_compiled_with_ngraph,
    is_compiled_with_xpu,
)

AnalysisPredictor = NativePaddlePredictor = PaddlePredictor

# A name that is imported `as` itself is for Refluid's own modules.
__all__ = [
    "RANDOM_STATE",
    "AnalysisConfig",
    "AnalysisPredictor",
    "BlockDesc",
    "CPUPlace",
    "CUDAPinnedPlace",
    "CUDAPlace",
    "DeviceError",
    "EOFException",
    "EnforceNotMet",
    "FileError",
    "InvalidArgumentError",
    "InvalidTypeError",
    "LoDTensor",
    "LoDTensorArray",
    "NativeConfig",
    "NativePaddlePredictor",
    "OpDesc",
    "OpRole",
    "PaddleBuf",
    "PaddleDType",
    "PaddlePassBuilder",
    "PaddlePlace",
    "PaddlePredictor",
    "PaddleTensor",
    "Place",
    "PreconditionNotMetError",
    "ProgramDesc",
    "Scope",
    "SelectedRows",
    "UnimplementedError",
    "UninitializedError",
    "VarDesc",
    "Variable",
    "XPUPlace",
    "ZeroCopyTensor",
    "create_paddle_predictor",
    "get_cuda_device_count",
    "grad_var_suffix",
    "is_compiled_with_cuda",
    "is_compiled_with_ngraph",
    "is_compiled_with_xpu",
    "op_proto_and_checker_maker",
    "paddle_dtype_size",
    "take_engine_log",
    "vector_levels",
]

op_proto_and_checker_maker = SimpleNamespace(
    OpRole=OpRole,
    kOpRoleAttrName=lambda: "op_role",
    kOpRoleVarAttrName=lambda: "op_role_var",
    kOpNameScopeAttrName=lambda: "op_namescope",
)


class EOFException(Exception):
    """Raised by a run whose loader has no more batches. Nothing has run."""


class LoDTensorArray(list[LoDTensor]):
    """A list of tensors."""


def grad_var_suffix() -> str:
    """What follows a variable's name in the name of its gradient."""
    return "@GRAD"
