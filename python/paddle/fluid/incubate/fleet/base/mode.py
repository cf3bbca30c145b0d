"""The kinds of fleet."""

__all__ = ["Mode"]


class Mode:
    TRANSPILER = 1
    PSLIB = 2
    COLLECTIVE = 3
