"""The names and values here are Fluid 1.8.5's."""

import numpy as np
import pytest
from loader_support import batches, first, inputs, read_to_end, samples

from paddle import fluid
from paddle.fluid import layers

SHAPES, DTYPES = [(-1, 2), (-1, 1)], ["float32", "int64"]


@pytest.mark.parametrize(
    ("options", "name"),
    [
        ({}, "double_buffer_0"),
        ({"use_double_buffer": False}, "create_py_reader_0"),
        ({"name": "train"}, "train_double_buffer"),
        ({"name": "train", "use_double_buffer": False}, "train_reader"),
    ],
)
def test_names(options, name):
    reader = layers.py_reader(4, SHAPES, DTYPES, **options)
    assert reader.name == name
    assert [(var.name, var.shape, var.stop_gradient) for var in layers.read_file(reader)] == [
        ("read_file_0.tmp_0", (-1, 2), True),
        ("read_file_0.tmp_1", (-1, 1), True),
    ]


def test_passes(exe):
    reader = layers.py_reader(4, SHAPES, DTYPES)
    assert exe.run() == []
    x, y = layers.read_file(layers.double_buffer(reader))
    reader.decorate_tensor_provider(batches)
    reader.start()
    assert read_to_end(exe, x) == [0, 1, 2, 3, 4]
    reader.reset()
    reader.decorate_paddle_reader(fluid.io.batch(samples, 2))
    reader.start()
    assert read_to_end(exe, y) == [0, 2, 4]


def test_one_field_of_sequences(exe):
    reader = layers.py_reader(4, [(-1, 1)], ["int64"], lod_levels=[1])
    words = layers.read_file(reader)
    assert words.lod_level == 1
    reader.decorate_sample_list_generator(lambda: [[([1, 2, 3],), ([4],)]])
    reader.start()
    [tensor] = exe.run(fetch_list=[words], return_numpy=False)
    assert (np.array(tensor).tolist(), tensor.lod()) == ([[1], [2], [3], [4]], [[0, 3, 4]])


def test_each_read_file_takes_a_batch(exe):
    reader = layers.create_py_reader_by_data(4, inputs())
    (x, _), (_, y) = layers.read_file(reader), layers.read_file(reader)
    assert (x.name, y.name) == ("read_file_0.tmp_0", "read_file_1.tmp_1")
    reader.decorate_batch_generator(batches)
    reader.start()
    assert [first(value) for value in exe.run(fetch_list=[x, y])] == [0, 1]


def test_misuse_is_explained():
    with pytest.raises(ValueError, match="2 shapes, 1 dtypes"):
        layers.py_reader(4, SHAPES, ["float32"])
    with pytest.raises(TypeError, match="py_reader, but is function"):
        layers.read_file(samples)
    reader = layers.py_reader(4, SHAPES, DTYPES)
    fluid.default_main_program()._create_block()
    with pytest.raises(NotImplementedError, match="inside a loop"):
        layers.read_file(reader)
