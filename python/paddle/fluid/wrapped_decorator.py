"""Decorators that keep the signature of what they wrap."""

from collections.abc import Callable
from contextlib import contextmanager as signature_safe_contextmanager
from functools import wraps
from typing import Any, TypeAlias

__all__ = ["signature_safe_contextmanager", "wrap_decorator"]

Function: TypeAlias = Callable[..., Any]


def wrap_decorator(
    decorator_func: Callable[[Function], Function],
) -> Callable[[Function], Function]:
    """`decorator_func`, made to keep a function's name, docstring and signature."""

    def decorate(func: Function) -> Function:
        @wraps(func)
        def call(*args: Any, **kwargs: Any) -> Any:
            return decorator_func(func)(*args, **kwargs)

        return call

    return decorate
