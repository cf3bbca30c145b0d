"""Running programs, and the scope that holds their persistable values."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from paddle.fluid import _core, core
from paddle.fluid.framework import Program, as_list, default_main_program, name_of
from paddle.fluid.single_value import SingleValue

__all__ = ["Executor", "global_scope", "scope_guard"]

_scope = core.Scope()


def global_scope() -> core.Scope:
    """The scope that `Executor.run` uses by default."""
    return _scope


@contextmanager
def scope_guard(scope: core.Scope) -> Iterator[None]:
    """Makes `scope` the global scope inside the block."""
    global _scope
    if not isinstance(scope, core.Scope):
        raise TypeError(f"scope_guard takes a Scope, but got {type(scope).__name__}.")
    old, _scope = _scope, scope
    try:
        yield
    finally:
        _scope = old


class Executor:
    """Runs programs on a place. It compiles each on its first run, and keeps the plan."""

    def __init__(self, place: core.CPUPlace | None = None) -> None:
        self.place = core.CPUPlace() if place is None else place
        self._executor = _core.Executor(SingleValue)

    def run(
        self,
        program: Program | None = None,
        feed: dict[str, Any] | None = None,
        fetch_list: Any = None,
        feed_var_name: str = "feed",
        fetch_var_name: str = "fetch",
        scope: core.Scope | None = None,
        return_numpy: bool = True,
        use_program_cache: bool = False,
        return_merged: bool = True,
        use_prune: bool = False,
    ) -> list[Any]:
        """Runs `program` once, and returns the values of `fetch_list`."""
        desc = (program or default_main_program()).desc
        names = [name_of(var) for var in as_list(fetch_list)]
        return self._executor.run(desc, scope or _scope, feed or {}, names, return_numpy)

    def close(self) -> None:
        """Frees the compiled plans and their memory."""
        self._executor.close()
