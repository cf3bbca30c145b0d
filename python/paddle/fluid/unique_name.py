"""Generated names, such as `fc_0`: each key has a counter of its own."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager

__all__ = ["UniqueNameGenerator", "generate", "guard", "switch"]


class UniqueNameGenerator:
    """A set of counters, and a prefix for every name."""

    def __init__(self, prefix: str | None = None) -> None:
        self.prefix = prefix or ""
        self.ids: Counter[str] = Counter()

    def __call__(self, key: str) -> str:
        self.ids[key] += 1
        return f"{self.prefix}{key}_{self.ids[key] - 1}"


generator = UniqueNameGenerator()


def generate(key: str) -> str:
    """Returns `key_0`, then `key_1`, and so on."""
    return generator(key)


def switch(
    new_generator: UniqueNameGenerator | None = None, new_para_name_checker: None = None
) -> tuple[UniqueNameGenerator, None]:
    """Replaces the counters. Passing the result back, as `switch(*old)`, restores them."""
    global generator
    old, generator = generator, new_generator or UniqueNameGenerator()
    return old, None


@contextmanager
def guard(new_generator: UniqueNameGenerator | str | bytes | None = None) -> Iterator[None]:
    """Counts from 0 again inside the block. A string becomes the prefix of every name."""
    if isinstance(new_generator, bytes):
        new_generator = new_generator.decode()
    if isinstance(new_generator, str):
        new_generator = UniqueNameGenerator(new_generator)
    old = switch(new_generator)
    try:
        yield
    finally:
        switch(*old)
