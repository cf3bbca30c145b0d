"""Ways to spoil a valid input or attribute. Each takes a `random.Random` first."""

import math
from dataclasses import replace

import numpy as np

from paddle.fluid.single_op import Input

SMALL = [0, 0, 1, 1, -1, 2, -2, 3, -3, 4, -4, 5, -5, 7, 8, 17, 33]
HUGE = [1000, 2**16, 2**24 - 1, 2**30, 2**31 - 1, -(2**31), -(2**31) + 1]
HUGE_64 = [2**31, 2**32, 2**32 + 1, 2**47, 2**62, 2**63 - 1, -(2**63), -(2**63) + 1]
FLOATS = [
    0.0,
    -0.0,
    1.0,
    -1.0,
    0.5,
    2.0,
    1e-30,
    3e9,
    -3e9,
    1e19,
    3e38,
    math.inf,
    -math.inf,
    math.nan,
]
DTYPES = [
    "bool",
    "int8",
    "uint8",
    "int16",
    "int32",
    "int64",
    "float16",
    "uint16",
    "float32",
    "float64",
]
MOST_ELEMENTS = 1 << 14


def integer(random, wide=False):
    return random.choice(random.choice([SMALL, SMALL, HUGE, HUGE_64 if wide else HUGE]))


def converted(values, dtype):
    with np.errstate(all="ignore"):
        return np.asarray(values).astype(dtype)


def lengths_for(random, rows, levels):
    """Valid sequence lengths, often with empty sequences."""
    lengths = []
    for _ in range(levels):
        cuts = sorted(random.randint(0, rows) for _ in range(random.randrange(4)))
        none = rows == 0 and random.random() < 0.5
        lengths.insert(0, [] if none else np.diff([0, *cuts, rows]).tolist())
        rows = len(lengths[0])
    return lengths


def reshaped(random, value, shape):
    """`value` with its elements repeated or cut to fill `shape`, and a LoD that fits."""
    shape = list(shape) or [1]
    if math.prod(shape) > MOST_ELEMENTS or math.prod(max(size, 1) for size in shape) > 2**58:
        return value
    array = np.resize(value.array, shape) if 0 not in shape else np.zeros(shape, value.array.dtype)
    if len(array) == len(value.array) or len(array) > MOST_ELEMENTS:
        return replace(value, array=array)
    rows = None if value.rows is None else [random.randrange(4) for _ in array]
    return Input(array, lengths_for(random, len(array), len(value.lengths)), rows, value.height)


def change_rank(random, value):
    shape = list(value.array.shape)
    axis = random.randrange(len(shape))
    choices = [
        shape[:axis] + shape[axis + 1 :],
        [*shape[:axis], random.choice([1, 2]), *shape[axis:]],
        [*shape, 1],
        [value.array.size],
        [1],
        [1] * random.choice([2, 5, 9, 32]),
    ]
    return reshaped(random, value, random.choice(choices))


def change_size(random, value):
    shape = list(value.array.shape)
    axis = random.randrange(len(shape))
    shape[axis] = random.choice([0, 0, 1, shape[axis] + 1, max(shape[axis] - 1, 0), 67])
    return reshaped(random, value, shape)


def empty_but_huge(random, value):
    """Only a tensor with no elements can have a huge size and take no memory."""
    shape = list(value.array.shape)
    shape[random.randrange(len(shape))] = random.choice([2**20, 2**31, 2**40])
    shape[random.randrange(len(shape))] = 0
    return reshaped(random, value, shape)


def change_dtype(random, value):
    return replace(value, array=converted(value.array, random.choice(DTYPES)))


def change_elements(random, value):
    array = value.array.copy()
    for _ in range(random.choice([1, 1, 8]) if array.size else 0):
        element = random.choice(FLOATS) if array.dtype.kind == "f" else integer(random, wide=True)
        array.reshape(-1)[random.randrange(array.size)] = converted(element, array.dtype)
    return replace(value, array=array)


def change_lod(random, value):
    lengths = lengths_for(random, len(value.array), random.choice([0, 1, 1, 2, 3]))
    if lengths and random.random() < 0.2:
        random.choice(lengths).append(integer(random, wide=True))
    return Input(value.array, lengths)


def make_sparse(random, value):
    height = random.choice([len(value.array), 4, integer(random, wide=True)])
    count = max(min(len(value.array), MOST_ELEMENTS) + random.choice([0, 0, 0, 0, 1, -1]), 0)
    rows = [random.randrange(max(height, 1)) for _ in range(count)]
    if rows and random.random() < 0.2:
        rows[0] = integer(random, wide=True)
    return Input(value.array, rows=rows, height=height)


def spoil_input(random, value):
    kinds = [change_rank, change_size, change_elements] * 2
    kinds += [empty_but_huge, change_dtype, change_lod, make_sparse]
    return random.choice(kinds)(random, value)


def spoil_together(random, values):
    """Changes a size, a type or a LoD in all of `values` that have it, so that they still agree."""
    model = random.choice(values)
    kind = random.randrange(6)
    if kind == 0:
        old, new = model.array.dtype, random.choice(DTYPES)
        return [
            replace(v, array=converted(v.array, new)) if v.array.dtype == old else v for v in values
        ]
    if kind == 1:
        spoiled = change_lod(random, model).lengths
        return [Input(v.array, spoiled) if v.lengths == model.lengths else v for v in values]
    if kind == 2:
        spoiled = change_rank(random, model).array.shape
        shapes = [spoiled if v.array.shape == model.array.shape else v.array.shape for v in values]
    else:
        sizes = {random.choice(model.array.shape): random.choice([0, 0, 0, 1, 2, 19, 67])}
        if kind == 3:
            sizes = {random.choice(model.array.shape): random.choice([2**20, 2**31, 2**40])}
            sizes[random.choice(model.array.shape)] = 0
        shapes = [[sizes.get(size, size) for size in v.array.shape] for v in values]
    seed = random.random()
    return [reshaped(type(random)(seed), v, shape) for v, shape in zip(values, shapes)]


def any_input(random):
    """For a slot that no valid case has filled."""
    shape = random.choice([[1], [1], [2], [3], [4], [2, 1], [2, 3], [2, 3, 4], [0]])
    elements = [random.choice(SMALL) for _ in range(math.prod(shape))]
    return Input(converted(elements, random.choice(["int32", "int64", "float32"])).reshape(shape))


def spoil_attribute(random, attr, value):
    """Another value for the attribute that the schema `attr` describes."""
    if attr["choices"]:
        return random.choice(attr["choices"])
    kind = attr["type"]

    def item():
        if "bool" in kind:
            return random.random() < 0.5
        if "float" in kind or "double" in kind:
            return random.choice(FLOATS)
        if "int" in kind or "long" in kind:
            return integer(random, wide="64" in kind or "long" in kind)
        return random.choice(["", "\0", "{row}", "NHWC", "SAME", "max", "relu", "\N{SNOWMAN}"])

    if not isinstance(attr["default"], list):
        return item()
    items = list(value)
    at = random.randrange(max(len(items), 1))
    choices = [[*items[:at], item(), *items[at + 1 :]]] * 4
    choices += [[item()] * len(items), items[1:], [*items, item()], items * 2, [], [1] * 70]
    return random.choice(choices)
