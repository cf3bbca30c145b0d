"""The layers that scripts import from `paddle.fluid.layers.ops`."""

from paddle.fluid.layers.activations import *
from paddle.fluid.layers.reduction import *
