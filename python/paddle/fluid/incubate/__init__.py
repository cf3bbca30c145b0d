"""The parts of Fluid's API that it called experimental."""

__all__ = ["data_generator", "fleet"]
