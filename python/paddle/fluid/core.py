"""Tensors, scopes, places, descriptors and errors: the public face of the C++ extension."""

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
    operator_schemas,
    thread_count,
    vector_levels,
)

__all__ = [
    "RANDOM_STATE",
    "BlockDesc",
    "CPUPlace",
    "CUDAPlace",
    "DeviceError",
    "EOFException",
    "EnforceNotMet",
    "FileError",
    "InvalidArgumentError",
    "InvalidTypeError",
    "LoDTensor",
    "OpDesc",
    "OpRole",
    "PreconditionNotMetError",
    "ProgramDesc",
    "Scope",
    "SelectedRows",
    "UnimplementedError",
    "UninitializedError",
    "VarDesc",
    "Variable",
    "XPUPlace",
    "get_cuda_device_count",
    "grad_var_suffix",
    "is_compiled_with_cuda",
    "is_compiled_with_xpu",
    "op_proto_and_checker_maker",
    "operator_schemas",
    "thread_count",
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


class CUDAPlace:
    """A GPU. This build has no CUDA back end, so making one raises."""

    def __init__(self, device_id: int) -> None:
        raise UnimplementedError(
            f"CUDAPlace({device_id}) needs a CUDA back end, and this build has none. "
            "Use fluid.CPUPlace(), or ask fluid.is_compiled_with_cuda() first."
        )


class XPUPlace:
    """A Kunlun accelerator. There is no back end for it, so making one raises."""

    def __init__(self, device_id: int) -> None:
        raise UnimplementedError(f"XPUPlace({device_id}) is not supported. Use fluid.CPUPlace().")


def is_compiled_with_xpu() -> bool:
    """Always false."""
    return False


def is_compiled_with_cuda() -> bool:
    """Whether programs can run on a CUDAPlace."""
    return False


def get_cuda_device_count() -> int:
    """The number of GPUs that programs can run on."""
    return 0


def grad_var_suffix() -> str:
    """What follows a variable's name in the name of its gradient."""
    return "@GRAD"
