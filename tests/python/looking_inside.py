"""What a program or the global scope holds."""

import numpy as np

from paddle import fluid


def value_of(name):
    return np.array(fluid.global_scope().find_var(name).get_tensor())


def op_types(program):
    return [op.type for block in program.blocks for op in block.ops]
