"""Fluid's calls for saving memory. Every plan reuses its memory already, so they do nothing."""

from collections.abc import Collection

from paddle.fluid.framework import Program

__all__ = ["memory_optimize", "release_memory"]


def memory_optimize(
    input_program: Program,
    skip_opt_set: Collection[object] | None = None,
    print_log: bool = False,
    level: int = 0,
    skip_grads: bool = True,
) -> None:
    """A hint, and ignored."""


def release_memory(input_program: Program, skip_opt_set: Collection[object] | None = None) -> None:
    """A hint, and ignored."""
