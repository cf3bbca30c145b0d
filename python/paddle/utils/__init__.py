"""Fluid's `paddle.utils`."""

from paddle.utils.plot import Ploter

__all__ = ["Ploter"]
