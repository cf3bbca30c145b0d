"""Values and gradients of tensor arrays."""

import numpy as np
import pytest
from flow_support import (
    check,
    count,
    flag,
    integer,
    passes_on_and_off,  # noqa: F401
    randoms,
    repeat,
    source,
)

from paddle import fluid
from paddle.fluid import layers


def array_of(*elements):
    array = layers.create_array(elements[0].dtype)
    for index, element in enumerate(elements):
        layers.array_write(element, integer(index), array)
    return array


def test_elements_differ_in_size():
    x = source("x", [2, 3])
    out = layers.array_read(array_of(x, x[:1] * 2, layers.concat([x, x * x])), count())
    assert out.shape == (-1, 3)

    def reference(x, n):
        return [x, x[:1] * 2, np.concatenate([x, x * x])][n[0]]

    check(out, reference, *({"x": randoms(2, 3), "n": [n]} for n in range(3)))


def test_overwriting_an_element_between_reads():
    x, y = source("x", [2]), source("y", [2])
    array = array_of(x)
    first, again = (layers.array_read(array, integer(0)) for _ in range(2))
    layers.array_write(y * first, integer(0), array)
    out = again * again + layers.array_read(array, integer(0))
    check(out, lambda x, y: x * x + y * x, {"x": randoms(2), "y": randoms(2, seed=1)})


def test_an_element_is_a_copy(exe):
    i = integer(0)
    array = layers.array_write(i, i)
    layers.increment(i, 5)
    assert exe.run(fetch_list=[layers.array_read(array, integer(0)), i]) == [0, 5]


def test_an_assigned_array_is_a_copy():
    x = source("x", [2])
    original = array_of(x, x * 2)
    copy = layers.assign(original)
    layers.array_write(x * x, integer(0), original)
    out = layers.concat([layers.array_read(array, integer(0)) for array in (original, copy)])
    check(out, lambda x: np.concatenate([x * x, x]), {"x": randoms(2)})


def test_an_array_starts_empty_in_every_run(exe):
    array = layers.create_array("int64")
    before = layers.array_length(array)
    with repeat(count()) as i:
        layers.array_write(i, layers.array_length(array), array)
    after = layers.array_length(array)
    for n in (3, 0, 2):
        assert exe.run(feed={"n": [n]}, fetch_list=[before, after]) == [0, n]


def test_an_array_of_a_body_starts_empty_in_every_iteration(exe):
    total = integer(0)
    with repeat(3) as i:
        array = layers.create_array("int64")
        layers.array_write(i, layers.array_length(array), array)
        layers.assign(total + layers.array_length(array), total)
    assert exe.run(fetch_list=[total]) == [3]


def test_one_loop_fills_an_array_and_another_reads_it_backwards():
    x, n = source("x", [None, 2]), count()
    array = array_of(x)
    with repeat(n) as i:
        layers.array_write(layers.cos(layers.array_read(array, i)) * x, i + 1, array)
    h = layers.assign(x)
    with repeat(layers.array_length(array)) as i:
        layers.assign(h * layers.array_read(array, n - i) + 1, h)

    def reference(x, n):
        array, h = [x], x
        for _ in range(n[0]):
            array.append(np.cos(array[-1]) * x)
        for element in reversed(array):
            h = h * element + 1
        return h

    runs = [(2, 3), (1, 0), (3, 5)]
    check(h, reference, *({"x": randoms(rows, 2), "n": [n]} for rows, n in runs))


def test_while_loop_carries_an_array():
    x = source("x", [2])

    def body(i, array):
        product = layers.array_read(array, i) * layers.array_read(array, i - 1)
        return i + 1, layers.array_write(product, i + 1, array)

    i, array = layers.while_loop(lambda i, _: i < 4, body, [integer(1), array_of(x, x + 1)])
    check(layers.array_read(array, i), lambda x: x**2 * (x + 1) ** 3, {"x": randoms(2)})


def test_a_branch_writes_to_an_array():
    x = source("x", [2])
    array = array_of(x)
    with layers.Switch() as switch, switch.case(flag()):
        layers.array_write(x * x, integer(1), array)
    last = layers.array_read(array, layers.array_length(array) - 1)
    feeds = ({"x": randoms(2), "flag": [taken]} for taken in (True, False))
    check(last, lambda x, flag: x * x if flag[0] else x, *feeds)


def test_branches_return_arrays():
    x = source("x", [2])
    array = layers.cond(flag(), lambda: array_of(x, x * x), lambda: array_of(-x))
    last = layers.array_read(array, layers.array_length(array) - 1)
    feeds = ({"x": randoms(2), "flag": [taken]} for taken in (True, False))
    check(last, lambda x, flag: x * x if flag[0] else -x, *feeds)


def test_each_element_keeps_its_lod(exe):
    x = fluid.data("x", [None, 1], lod_level=2)
    out = layers.array_read(array_of(x, layers.concat([x, x])), count())
    assert out.lod_level == 2
    fed = fluid.create_lod_tensor(np.ones((3, 1), "float32"), [[2], [2, 1]], fluid.CPUPlace())
    for n, lengths in enumerate([[[2], [2, 1]], [[2, 2], [2, 1, 2, 1]]]):
        [result] = exe.run(feed={"x": fed, "n": [n]}, fetch_list=[out], return_numpy=False)
        assert result.recursive_sequence_lengths() == lengths


@pytest.mark.parametrize("index", [3, -1, 1, 2**40])
def test_reading_outside_the_array_or_from_a_gap_raises(exe, index):
    array = layers.array_write(integer(8), integer(2), array_of(integer(7)))
    out = layers.array_read(array, count())
    with pytest.raises(ValueError, match=rf"(?s){index}\b.*test_tensor_arrays.py"):
        exe.run(feed={"n": [index]}, fetch_list=[out])
    assert exe.run(feed={"n": [2]}, fetch_list=[out, layers.array_length(array)]) == [8, 3]


def test_reading_an_array_that_nothing_writes_raises(exe):
    out = layers.array_read(layers.create_array("float32"), integer(0))
    with pytest.raises(fluid.core.EnforceNotMet, match="read_from_array"):
        exe.run(fetch_list=[out])


@pytest.mark.parametrize("index", [-1, 2**60])
def test_writing_at_an_impossible_index_raises(exe, index):
    length = layers.array_length(layers.array_write(integer(7), count()))
    with pytest.raises(ValueError, match=str(index)):
        exe.run(feed={"n": [index]}, fetch_list=[length])


@pytest.mark.parametrize(
    ("shape", "dtype", "message"), [([1], "float32", "float32"), ([1, 1], "int64", "rank|axes")]
)
def test_elements_share_a_dtype_and_a_rank(exe, shape, dtype, message):
    with pytest.raises(ValueError, match=message):
        array = array_of(integer(1), layers.ones(shape, dtype))
        exe.run(fetch_list=[layers.array_read(array, integer(0))])


def test_an_array_cannot_be_fetched(exe):
    with pytest.raises(fluid.core.EnforceNotMet, match="array"):
        exe.run(fetch_list=[array_of(integer(1))])


def test_an_array_cannot_be_persistable(exe):
    array = array_of(integer(1))
    array.persistable = True
    with pytest.raises(fluid.core.EnforceNotMet, match="persistable"):
        exe.run(fetch_list=[layers.array_length(array)])


def test_an_array_is_not_a_tensor(exe):
    with pytest.raises(fluid.core.EnforceNotMet, match=r"(?s)is a.* array.*relu"):
        exe.run(fetch_list=[layers.relu(array_of(layers.ones([1], "float32")))])
