"""DataFeeder and create_lod_tensor. The shapes and LoDs are those that Fluid 1.8.5 gives."""

import numpy as np
import pytest

from paddle import fluid

PLACE = fluid.CPUPlace()


def feeder(shape, dtype="float32", lod_level=0):
    return fluid.DataFeeder([fluid.data("x", shape, dtype, lod_level)], PLACE)


@pytest.mark.parametrize(
    "shape, lod_level, fields, fed_shape, lod",
    [
        ([None, 1, 2, 2], 0, [np.ones(4)] * 3, (3, 1, 2, 2), []),
        ([None, 1], 0, [1, 1, 1], (3, 1), []),
        ([None], 0, [[1], [1]], (2,), []),
        ([None, None, 1], 0, [np.ones(4)] * 3, (3, 4), []),
        ([None, 4], 0, [], (0, 4), []),
        ([None, 1], 1, [[1, 1], [], [1]], (3, 1), [[0, 2, 2, 3]]),
        ([None], 1, [[1, 1], [1]], (3,), [[0, 2, 3]]),
        ([None, 1], 2, [[[1, 1], [1]], [[1]]], (4, 1), [[0, 2, 3], [0, 2, 3, 4]]),
    ],
)
def test_fields_take_their_variables_dtype_and_rank(shape, lod_level, fields, fed_shape, lod):
    fed = feeder(shape, "int64", lod_level).feed((field,) for field in fields)["x"]
    np.testing.assert_array_equal(np.array(fed), np.ones(fed_shape, "int64"), strict=True)
    assert fed.lod() == lod


def test_a_feed_runs(exe):
    x, y = fluid.data("x", [None, 2]), fluid.layers.data("y", [1])
    feed = fluid.DataFeeder(["x", y], PLACE).feed([([1, 2], 10), (np.array([3.0, 4.0]), 20)])
    assert exe.run(feed=feed, fetch_list=[x + y])[0].tolist() == [[11, 12], [23, 24]]


@pytest.mark.parametrize(
    "lod_level, samples, message",
    [
        (0, [([1, 2],), ([1, 2], 3)], r"Sample 1 has 2 fields, .* \['x'\]"),
        (0, [([1, 2],), ([1],)], r"fit x, .* row 0 has shape \[2\] and row 1 has \[1\]"),
        (0, [(1,)], r"float32\[-1, 2\] .* size 1"),
        (0, [(["a", "b"],)], "fit x, .* could not convert string"),
        (1, [(1,)], "lod_level 1: .* has no len"),
    ],
)
def test_unfit_samples_are_explained(lod_level, samples, message):
    with pytest.raises(ValueError, match=message):
        feeder([None, 2], lod_level=lod_level).feed(samples)


def test_feeds_for_several_places():
    def numbers(feeds):
        return [np.array(feed["x"]).item() for feed in feeds]

    batches, made = [[(0,)], [(1,)], [(2,)]], feeder([None, 1])
    assert numbers(made.feed_parallel(batches, 3)) == [0, 1, 2]
    with pytest.raises(ValueError, match="3 batches for 2 places"):
        made.feed_parallel(batches, 2)
    assert numbers(made.decorate_reader(lambda: batches, False)()) == [0, 1, 2]
    for drop_last, expected in [(True, [[0, 1]]), (False, [[0, 1], [2]])]:
        groups = made.decorate_reader(lambda: batches, True, 2, drop_last)()
        assert list(map(numbers, groups)) == expected


@pytest.mark.parametrize("lengths", [[[2, 1]], np.array([[2, 1]])])
@pytest.mark.parametrize(
    "data, expected",
    [
        ([[1, 2], [3]], np.int64([[1], [2], [3]])),
        ([np.int32([1, 2]), np.int32([3])], np.int32([[1], [2], [3]])),
        ([[1.5, 2], [3]], np.float64([[1.5], [2], [3]])),
        (np.float32([1, 2, 3]), np.float32([1, 2, 3])),
    ],
)
def test_create_lod_tensor(data, lengths, expected):
    made = fluid.create_lod_tensor(data, lengths, PLACE)
    np.testing.assert_array_equal(np.array(made), expected, strict=True)
    assert made.lod() == [[0, 2, 3]]
    assert fluid.create_lod_tensor(made, [[2], [1, 2]], PLACE).lod() == [[0, 2], [0, 1, 3]]


def test_lengths_must_fit_the_data():
    with pytest.raises(ValueError, match=r"lengths \[2, 1\], but .* \[\[1, 2\]\]"):
        fluid.create_lod_tensor([[1, 2], [3]], [[1, 2]], PLACE)
    with pytest.raises(ValueError, match=r"\[\[2, 2\]\] does not fit data of shape \[3, 1\]"):
        fluid.create_lod_tensor(np.zeros((3, 1)), [[2, 2]], PLACE)


def test_random_ints_include_both_ends():
    made = fluid.create_random_int_lodtensor([[40, 60]], [2], PLACE, low=3, high=5)
    values = np.array(made)
    assert (values.shape, values.dtype, made.lod()) == ((100, 2), np.int64, [[0, 40, 100]])
    assert set(values.flat) == {3, 4, 5}
