"""Branches that the program chooses between as it runs. Only the chosen one is computed."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from functools import partial, reduce
from numbers import Integral
from operator import add
from typing import Any, TypeAlias

from paddle.fluid.framework import Variable, VarType, convert_dtype, default_main_program
from paddle.fluid.layer_helper import LayerHelper, apply_op
from paddle.fluid.layers.arithmetic import cast
from paddle.fluid.layers.comparison import equal, logical_and, logical_not
from paddle.fluid.layers.creation import fill_constant
from paddle.fluid.layers.sub_blocks import (
    copy_of,
    describe,
    outer_reads,
    outer_writes,
    require_condition,
    require_variables,
    sub_block,
)
from paddle.fluid.layers.utils import assert_same_structure, map_structure

__all__ = ["Switch", "case", "cond", "is_empty", "switch_case"]

Branch: TypeAlias = Callable[[], Any]


def cond(
    pred: Variable,
    true_fn: Branch | None = None,
    false_fn: Branch | None = None,
    name: str | None = None,
) -> Any:
    """`true_fn() if pred else false_fn()`. Both return None, or matching nests of Variables.

    Matching results have the same dtype and rank, but their sizes may differ.
    """
    functions = [(lambda: None) if fn is None else fn for fn in (true_fn, false_fn)]
    return _first_true([pred], functions)


def case(
    pred_fn_pairs: Sequence[tuple[Variable, Branch]],
    default: Branch | None = None,
    name: str | None = None,
) -> Any:
    """The result of the first function whose predicate is true, or else of `default`.

    Without a default, the last function takes its place.
    """
    pairs = _pairs(pred_fn_pairs, "pred_fn_pairs of case")
    functions = [function for _, function in pairs] + ([] if default is None else [default])
    return _first_true([pred for pred, _ in pairs[: len(functions) - 1]], functions)


def switch_case(
    branch_index: Variable,
    branch_fns: Mapping[int, Branch] | Sequence[Branch] | Sequence[tuple[int, Branch]],
    default: Branch | None = None,
    name: str | None = None,
) -> Any:
    """The result of the function whose key, or place in the list, is `branch_index`.

    Any other index takes `default`, or else the function with the largest key.
    """
    if not isinstance(branch_index, Variable) or "int" not in convert_dtype(branch_index.dtype):
        raise TypeError(f"branch_index must be an integer Variable, but is {branch_index!r}.")
    listed: Any = list(branch_fns.items()) if isinstance(branch_fns, Mapping) else branch_fns
    if isinstance(listed, list | tuple) and all(map(callable, listed)):
        listed = list(enumerate(listed))
    pairs = _pairs(listed, "branch_fns of switch_case")
    keys = [key for key, _ in pairs]
    if not all(isinstance(key, Integral) for key in keys):
        raise TypeError(f"The keys of branch_fns must be integers, but are {keys}.")
    if len(set(keys)) != len(keys):
        raise ValueError(f"The keys of branch_fns must be unique, but are {keys}.")
    if default is None and pairs:
        *pairs, (_, default) = sorted(pairs)
    index = cast(branch_index, "int64")
    # Fluid builds the last one first, and the order decides the names of parameters.
    tests = [(equal(index, fill_constant([1], "int64", key)), fn) for key, fn in reversed(pairs)]
    return case(tests, default)


class Switch:
    """Runs the first `case` whose condition is true, or else `default`.

    Each is a `with` block inside `with Switch() as switch:`, and assigns to outer variables.
    """

    def __init__(self, name: str | None = None) -> None:
        self.inside_scope = False
        self.all_missed: list[Variable] = []  # For each case: is it false, like all before it?

    def __enter__(self) -> "Switch":
        self.inside_scope = True
        return self

    def __exit__(self, *error: object) -> None:
        self.inside_scope = False

    def case(self, condition: Variable) -> AbstractContextManager[None]:
        """A block that runs if `condition` is true and no earlier case has run."""
        if not self.inside_scope:
            raise ValueError("Call case inside `with Switch() as switch:`.")
        missed = logical_not(require_condition(condition, "The condition of a branch"))
        if self.all_missed:
            missed = logical_and(self.all_missed[-1], missed)
            condition = logical_and(self.all_missed[-1], condition)
        self.all_missed.append(missed)
        return _only_if(condition)

    def default(self) -> AbstractContextManager[None]:
        """A block that runs if no case has."""
        if not self.all_missed:
            raise ValueError("A Switch needs at least one case before its default.")
        return _only_if(self.all_missed[-1])


def is_empty(x: Variable, cond: Variable | None = None) -> Variable:
    """Whether x has no elements."""
    return apply_op("is_empty", {"X": x}, out=cond, stop_gradient=True)


@contextmanager
def _only_if(condition: Variable) -> Iterator[None]:
    with sub_block() as branch:
        yield
    helper = LayerHelper("conditional_block")
    helper.append_op(
        "conditional_block",
        {"Cond": condition, "Input": outer_reads(branch)},
        {"Out": outer_writes(branch), "Scope": helper.create_variable(type=VarType.STEP_SCOPES)},
        {"sub_block": branch, "is_scalar_condition": True},
    )


def _first_true(preds: list[Variable], functions: list[Branch]) -> Any:
    """The result of the first true predicate's function. One more function is the default."""
    if not functions:
        raise ValueError("There is no branch to choose, and no default.")
    functions = [_require_function(function) for function in functions]
    if not preds:
        return functions[0]()
    # All conditions are computed first, since a branch may write to a predicate.
    with Switch() as switch:
        branches = [*map(switch.case, preds), switch.default()]
    chosen = reduce(add, [cast(missed, "int32") for missed in switch.all_missed])
    results = [_exported(*pair) for pair in zip(branches, functions, strict=True)]
    for result in results[1:]:
        try:
            assert_same_structure(results[0], result, check_types=False)
        except ValueError as error:
            raise ValueError(f"Incompatible return values of the branches. {error}") from None
    return map_structure(partial(_select, chosen), *results)


def _exported(branch: AbstractContextManager[None], function: Branch) -> Any:
    """Builds a branch, and returns outer variables that hold its results if it runs."""
    outside = default_main_program().current_block()

    def export(result: Any) -> Variable | None:
        if result is None:
            return None
        require_variables(result, "The result of a branch")
        return copy_of(result, outside)

    with branch:
        return map_structure(export, function())


def _select(chosen: Variable, *choices: Variable | None) -> Variable | None:
    given = [var for var in choices if var is not None]
    if not given:
        return None
    if len(given) < len(choices) or not _are_alike(given):
        listed = " and ".join("None" if var is None else describe(var) for var in choices)
        raise ValueError(
            f"Incompatible return values of the branches: {listed}. They may differ only in size."
        )
    helper = LayerHelper("select_input")
    out = helper.create_variable(type=given[0].type, dtype=given[0].dtype)
    helper.append_op("select_input", {"X": given, "Mask": chosen}, {"Out": out})
    return out


def _are_alike(variables: list[Variable]) -> bool:
    ranks = {len(var.shape) for var in variables} - {0}  # An empty shape is unknown.
    return len(ranks) <= 1 and len({(var.type, var.dtype) for var in variables}) == 1


def _pairs(items: Any, what: str) -> list[tuple[Any, Branch]]:
    if not isinstance(items, list | tuple) or not all(
        isinstance(item, list | tuple) and len(item) == 2 for item in items
    ):
        raise TypeError(f"{what} must be a list of pairs, but is {items!r}.")
    return [(key, function) for key, function in items]


def _require_function(function: object) -> Branch:
    if not callable(function):
        raise TypeError(
            f"A branch must be a function, but is {type(function).__name__}. "
            "Pass `lambda: ...`, so that its layers are made inside the branch."
        )
    return function
