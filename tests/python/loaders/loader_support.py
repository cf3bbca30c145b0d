"""Small generators and loaders. Batch `i` of `batches` is filled with `i`."""

import threading

import numpy as np

from paddle import fluid

CPU = fluid.CPUPlace()


def inputs():
    return [fluid.data("x", [None, 2]), fluid.data("y", [None, 1], "int64")]


def samples():
    for i in range(5):
        yield [i, i], i


def batch(i):
    return np.full((3, 2), i, "float32"), np.full((3, 1), i, "int64")


def batches():
    return map(batch, range(5))


def started(variables, reader=batches, capacity=2, **options):
    loader = fluid.io.DataLoader.from_generator(variables, capacity, iterable=False, **options)
    loader.set_batch_generator(reader).start()
    return loader


def first(value):
    return np.array(value).flat[0]


def read_to_end(exe, var, **arguments):
    """The first element of `var` in each step."""
    values = []
    while True:
        try:
            values.append(first(exe.run(fetch_list=[var], **arguments)[0]))
        except fluid.core.EOFException:
            return values


def loader_threads():
    return {thread for thread in threading.enumerate() if thread.name == "DataLoader"}
