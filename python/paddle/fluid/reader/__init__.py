"""Loaders, which make batches in a background thread while the program runs."""

from paddle.fluid.reader.loaders import DataLoader, GeneratorLoader, PyReader

__all__ = ["DataLoader", "GeneratorLoader", "PyReader"]
