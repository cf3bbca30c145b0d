import numpy as np
import pytest
from loader_support import CPU, batches, first, inputs, samples

from paddle import fluid

from_generator = fluid.io.DataLoader.from_generator


def labels(loader):
    return [[np.array(feed["y"]).ravel().tolist() for feed in feeds] for feeds in loader()]


# The expected values are Fluid 1.8.5's.
@pytest.mark.parametrize(
    ("drop_places", "drop_samples", "expected"),
    [
        (True, True, [[[0, 1], [2, 3]]]),
        (True, False, [[[0, 1], [2, 3]]]),
        (False, True, [[[0, 1], [2, 3]]]),
        (False, False, [[[0, 1], [2, 3]], [[4]]]),
    ],
)
def test_each_place_gets_a_batch(drop_places, drop_samples, expected):
    loader = from_generator(inputs(), 4, drop_last=drop_places)
    loader.set_sample_generator(samples, 2, drop_samples, fluid.cpu_places(2))
    assert labels(loader) == expected
    assert labels(loader) == expected


def test_what_it_yields_is_a_feed(exe):
    x, y = inputs()
    total = fluid.layers.reduce_sum(x)
    loader = from_generator([x, y], 1).set_sample_list_generator(fluid.io.batch(samples, 2), CPU)
    assert [float(exe.run(feed=feeds, fetch_list=[total])[0]) for feeds in loader] == [2, 10, 8]

    loader.set_batch_generator(batches, [CPU, CPU])
    with pytest.raises(ValueError, match="2 places"):
        exe.run(feed=next(iter(loader)), fetch_list=[total])


def test_return_list_keeps_the_order_of_feed_list():
    x, y = inputs()
    loader = from_generator([y, x], 2, return_list=True)
    loader.set_batch_generator(lambda: [([[7]], [[1, 2]])], CPU)
    [[tensors]] = list(loader)
    assert all(isinstance(tensor, fluid.LoDTensor) for tensor in tensors)
    np.testing.assert_array_equal(tensors[0], np.int64([[7]]), strict=True)
    np.testing.assert_array_equal(tensors[1], np.float32([[1, 2]]), strict=True)


def test_a_new_loop_starts_again():
    loader = from_generator(inputs(), 2).set_batch_generator(batches, CPU)
    assert [first(next(loader())[0]["x"]), first(loader.next()[0]["x"])] == [0, 1]
    assert [first(feed["x"]) for [feed] in loader] == [0, 1, 2, 3, 4]
    assert next(loader, "ended") == "ended"


def test_py_reader_decorators():
    reader = fluid.io.PyReader(inputs(), 2)
    reader.decorate_sample_generator(samples, 2, places=CPU)
    assert labels(reader) == [[[0, 1]], [[2, 3]]]
    reader.decorate_sample_list_generator(fluid.io.batch(samples, 3), CPU)
    assert labels(reader) == [[[0, 1, 2]], [[3, 4]]]
    reader.decorate_batch_generator(batches, CPU)
    assert labels(reader) == [[[i] * 3] for i in range(5)]


def reused_batches():
    array, tensor = np.zeros((1, 2), "float32"), fluid.LoDTensor()
    for i in range(4):
        array[:] = i
        tensor.set(np.full((i + 1, 1), i, "int64"), CPU)
        tensor.set_recursive_sequence_lengths([[i + 1]])
        yield array, tensor


def reused_samples():
    array, words = np.zeros(2, "float32"), []
    for i in range(4):
        array[:] = i
        words.append([0])
        for word in words:
            word[0] = i
        yield array, words


@pytest.mark.parametrize(
    "attach",
    [
        lambda loader: loader.set_batch_generator(reused_batches, CPU),
        lambda loader: loader.set_sample_generator(reused_samples, 2, places=CPU),
        lambda loader: loader.set_sample_list_generator(fluid.io.batch(reused_samples, 1), CPU),
    ],
    ids=["batches", "samples", "sample lists"],
)
def test_a_generator_may_reuse_its_arrays(attach):
    variables = [fluid.data("x", [None, 2]), fluid.data("words", [None, 1], "int64", lod_level=1)]
    xs, words = zip(*[t for [t] in attach(from_generator(variables, 8, return_list=True))])
    assert np.concatenate(xs)[:, 0].tolist() == [0, 1, 2, 3]
    assert np.concatenate(words).ravel().tolist() == [0, 1, 1, 2, 2, 2, 3, 3, 3, 3]
    assert [n for w in words for n in w.recursive_sequence_lengths()[0]] == [1, 2, 3, 4]


@pytest.mark.parametrize(
    ("setter", "item", "message"),
    [
        ("set_batch_generator", [([0, 0], 0)] * 3, r"batch needs .*\['x', 'y'\].* 3 fields"),
        ("set_batch_generator", {"x": 0, "y": 0}, "one dict"),
        ("set_batch_generator", None, "one NoneType"),
        ("set_batch_generator", ([[1, 2], [3]], [[0]]), "batch for x is not an array"),
        ("set_batch_generator", ([[1, 2]], [["a"]]), "batch for y is not an array"),
        ("set_sample_list_generator", ([0, 0], 0), "sample needs .* one int"),
        ("set_sample_list_generator", [([0, 0, 0], 0), ([0], 0)], "does not fit x"),
    ],
)
def test_bad_items_are_named(setter, item, message):
    loader = getattr(from_generator(inputs(), 2), setter)(lambda: [item], CPU)
    with pytest.raises(ValueError, match=message):
        list(loader)


@pytest.mark.parametrize(
    ("misuse", "error", "message"),
    [
        (lambda v: from_generator(v), ValueError, "capacity"),
        (lambda v: from_generator(v, 0), ValueError, "capacity"),
        (lambda v: from_generator(capacity=2), ValueError, "feed_list"),
        (lambda v: from_generator(v[0], 2), ValueError, "feed_list"),
        (lambda v: from_generator(v, 2).set_batch_generator(batches), ValueError, "places"),
        (lambda v: from_generator(v, 2).set_batch_generator(batches(), CPU), TypeError, "calling"),
        (lambda v: iter(from_generator(v, 2)), RuntimeError, "no generator"),
        (lambda v: from_generator(v, 2).start(), RuntimeError, "iterable=False"),
        (lambda v: iter(from_generator(v, 2, iterable=False)), TypeError, "start"),
    ],
)
def test_misuse_is_explained(misuse, error, message):
    with pytest.raises(error, match=message):
        misuse(inputs())
