"""The layers that scripts import from `paddle.fluid.layers.io`."""

from paddle.fluid.layers.data import *
from paddle.fluid.layers.readers import *
