"""A small network, and ways to look at the scope and at folders."""

import numpy as np

from paddle import fluid
from paddle.fluid import layers

X = np.linspace(-1, 1, 12, dtype="float32").reshape(4, 3)


def network(width=4, optimizer=None):
    """Builds two layers in the default programs, runs their startup and returns the output."""
    hidden = layers.fc(fluid.data("x", [None, 3]), width, act="tanh")
    output = layers.fc(layers.dropout(hidden, 0.5), 2)
    if optimizer:
        optimizer.minimize(layers.mean(layers.square(output)))
    fluid.Executor().run(fluid.default_startup_program())
    return output


def variable(name, value, lengths=(), shape=None):
    """Declares a persistable variable, and gives it a value."""
    value = np.asarray(value)
    block = fluid.default_main_program().global_block()
    var = block.create_var(
        name=name, shape=shape or value.shape, dtype=value.dtype, persistable=True
    )
    tensor(name).set(value)
    tensor(name).set_recursive_sequence_lengths(lengths)
    return var


def tensor(name):
    return fluid.global_scope().var(name).get_tensor()


def scope_state():
    """The bytes of every value in the global scope."""
    scope = fluid.global_scope()
    names = [name for name in scope.local_var_names() if scope.var(name)._is_initialized()]
    return {name: np.array(tensor(name)).tobytes() for name in names}


def contents(folder):
    """The bytes of every file under `folder`."""
    files = (path for path in folder.rglob("*") if path.is_file())
    return {str(path.relative_to(folder)): path.read_bytes() for path in files}


def start_afresh():
    """Empties the default programs, the name counters and the scope, as in a new process."""
    fluid.framework.switch_main_program(fluid.Program())
    fluid.framework.switch_startup_program(fluid.Program())
    fluid.unique_name.switch()
    fluid.global_scope().erase(fluid.global_scope().local_var_names())
