"""The parts of Fluid's API that it keeps outside its core."""

from paddle.fluid.contrib import mixed_precision
from paddle.fluid.contrib.mixed_precision import AutoMixedPrecisionLists, decorate

__all__ = ["AutoMixedPrecisionLists", "decorate", "mixed_precision"]
