"""Choosing the variables of a program to save or load."""

from collections.abc import Callable, Iterable

from paddle.fluid.compiler import CompiledProgram
from paddle.fluid.framework import Parameter, Program, Variable, VarType, default_main_program

__all__ = [
    "JOB_PREFIX",
    "AnyProgram",
    "Predicate",
    "get_program_parameter",
    "get_program_persistable_vars",
    "is_belong_to_optimizer",
    "is_parameter",
    "is_persistable",
    "program_or_default",
    "select",
]

AnyProgram = Program | CompiledProgram
Predicate = Callable[[Variable], object]

# Persistables with this prefix belong to a running job, and are no part of a checkpoint.
JOB_PREFIX = "@JOB@"
_KINDS_WITHOUT_VALUE = (VarType.FEED_MINIBATCH, VarType.FETCH_LIST, VarType.READER, VarType.RAW)


def is_parameter(var: Variable) -> bool:
    """Whether `var` is a weight or a batch-norm statistic."""
    return isinstance(var, Parameter)


def is_persistable(var: Variable) -> bool:
    """Whether `var` keeps a value between runs."""
    return var.persistable and _can_be_saved(var)


def is_belong_to_optimizer(var: Variable) -> bool:
    """Whether `var` is training state other than a parameter, such as a moment or a counter."""
    return is_persistable(var) and not is_parameter(var) and not var.desc.need_check_feed()


def get_program_parameter(program: Program) -> list[Variable]:
    """The parameters of all blocks."""
    return list(filter(is_parameter, program.list_vars()))


def get_program_persistable_vars(program: Program) -> list[Variable]:
    """The persistable variables of all blocks."""
    return list(filter(is_persistable, program.list_vars()))


def program_or_default(program: AnyProgram | None) -> Program:
    if program is None:
        return default_main_program()
    if isinstance(program, CompiledProgram):
        return program._program
    if not isinstance(program, Program):
        raise TypeError(f"Expected a Program, but got {type(program).__name__}.")
    return program


def select(
    program: AnyProgram | None,
    predicate: Predicate | None,
    variables: Iterable[Variable] | None = None,
) -> list[Variable]:
    """`variables`, or else those of `program` that `predicate` accepts: once each, by name."""
    if variables is None:
        variables = filter(predicate, program_or_default(program).list_vars())
    by_name: dict[str, Variable] = {}
    for var in [variables] if isinstance(variables, Variable) else variables:
        if not isinstance(var, Variable):
            raise TypeError(f"Expected Variables, but got {type(var).__name__}: {var!r}.")
        if _can_be_saved(var):
            by_name.setdefault(var.name, var)
    return [by_name[name] for name in sorted(by_name)]


def _can_be_saved(var: Variable) -> bool:
    return var.type not in _KINDS_WITHOUT_VALUE and not var.name.startswith(JOB_PREFIX)
