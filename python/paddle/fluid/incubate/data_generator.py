"""Base classes for a `pipe_command` script, which turns raw lines into MultiSlot text."""

import sys
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import Any, TypeAlias

import numpy as np

__all__ = ["DataGenerator", "MultiSlotDataGenerator", "MultiSlotStringDataGenerator"]

# A name and a list of values for each slot.
Sample: TypeAlias = Iterable[tuple[str, Iterable[Any]]]
SampleReader: TypeAlias = Callable[[], Iterable[Sample | None]]

_NUMBERS = int, float, np.number


class DataGenerator:
    """Prints the samples that `generate_sample` makes."""

    # There is no __init__, since subclasses often define one that would not call it.
    batch_size_ = 32

    def generate_sample(self, line: Any) -> SampleReader:
        """Returns a function that yields the line's samples: `[("words", [3, 14]), ...]`."""
        raise NotImplementedError(f"{type(self).__name__} must define generate_sample.")

    def generate_batch(self, samples: list[Sample]) -> Callable[[], Iterable[Sample]]:
        """Returns a function that yields `samples`. Override it to change them as a group."""
        return lambda: samples

    def set_batch(self, batch_size: int) -> None:
        """Sets how many samples `generate_batch` gets."""
        if batch_size < 1:
            raise ValueError(f"batch_size must be at least 1, but is {batch_size}.")
        self.batch_size_ = batch_size

    def run_from_stdin(self) -> None:
        """Converts each line of standard input that is not blank."""
        self._print(self._samples_of_input())

    def run_from_memory(self) -> None:
        """Prints the samples of `generate_sample(None)`."""
        self._print(self.generate_sample(None)())

    def _samples_of_input(self) -> Iterator[Sample | None]:
        with open(
            sys.stdin.fileno(), encoding="utf-8-sig", errors="surrogateescape", closefd=False
        ) as lines:
            for number, line in enumerate(lines, 1):
                if line.isspace():
                    continue
                try:
                    yield from self.generate_sample(line)()
                except Exception:
                    print(f"Line {number} of the input fails: {line[:200]!r}", file=sys.stderr)
                    raise

    def _print(self, samples: Iterable[Sample | None]) -> None:
        present = (sample for sample in samples if sample is not None)
        while batch := list(islice(present, self.batch_size_)):
            sys.stdout.write("".join(map(self._gen_str, self.generate_batch(batch)())))

    def _gen_str(self, line: Sample) -> str:
        raise NotImplementedError("Derive from MultiSlotDataGenerator, not from DataGenerator.")


class MultiSlotDataGenerator(DataGenerator):
    """For samples of numbers. All must have the same slots, in the same order."""

    _names: list[str] | None = None

    def _gen_str(self, line: Sample) -> str:
        slots = _listed(line)
        names = [name for name, _ in slots]
        self._names = self._names or names
        if names != self._names:
            raise ValueError(f"A sample has the slots {names}, but the first had {self._names}.")
        for name, values in slots:
            for value in values:
                if isinstance(value, bool) or not isinstance(value, _NUMBERS):
                    raise ValueError(f"The slot {name!r} holds {value!r}, which is not a number.")
        return _text(slots)


class MultiSlotStringDataGenerator(DataGenerator):
    """For samples whose numbers are strings already. It checks less, so it is faster."""

    def _gen_str(self, line: Sample) -> str:
        return _text(_listed(line))


def _listed(sample: Sample) -> list[tuple[str, list[Any]]]:
    try:
        return [(name, list(values)) for name, values in sample]
    except (TypeError, ValueError):
        raise ValueError(
            f"A sample must be like [('words', [3, 14]), ('label', [1])], but is {sample!r}."
        ) from None


def _text(slots: list[tuple[str, list[Any]]]) -> str:
    return " ".join([str(word) for _, values in slots for word in (len(values), *values)]) + "\n"
