"""Training with float16 or bfloat16 arithmetic and float32 parameters."""

from paddle.fluid.contrib.mixed_precision import decorator, fp16_lists
from paddle.fluid.contrib.mixed_precision.decorator import decorate
from paddle.fluid.contrib.mixed_precision.fp16_lists import AutoMixedPrecisionLists

__all__ = ["AutoMixedPrecisionLists", "decorate", "decorator", "fp16_lists"]
