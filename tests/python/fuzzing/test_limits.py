"""Up to each limit things work. Past it, refusal is quick and clear, with little memory to spare.

parameter_servers/test_server_guards.py does the same for messages.
"""

import mmap
import resource
import struct
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path

import numpy as np
import pytest

from paddle import fluid
from paddle.fluid import layers

pytestmark = pytest.mark.cpu_only

MIB = 1 << 20


@contextmanager
def refused(message, kind=ValueError):
    before, start = resource.getrlimit(resource.RLIMIT_AS), time.thread_time()
    used = int(Path("/proc/self/statm").read_text().split()[0]) * mmap.PAGESIZE
    resource.setrlimit(resource.RLIMIT_AS, (used + 64 * MIB, before[1]))
    try:
        with pytest.raises(kind, match=message):
            yield
    finally:
        resource.setrlimit(resource.RLIMIT_AS, before)
    assert time.thread_time() - start < 5


@pytest.fixture
def load_record(exe, tmp_path):
    """Loads a float32 tensor's file that has these sizes and levels of LoD, and no elements."""

    def varint(number):
        return (
            bytes([number]) if number < 128 else bytes([number & 127 | 128]) + varint(number >> 7)
        )

    def load(shape, levels=0):
        description = b"\x08\x05" + b"".join(b"\x10" + varint(size) for size in shape)
        lod = struct.pack("<IQ", 0, levels) + struct.pack("<QQ", 8, 0) * levels
        (tmp_path / "w").write_bytes(lod + struct.pack("<II", 0, len(description)) + description)
        block = fluid.Program().global_block()
        var = block.create_var(name="w", shape=[-1] * min(len(shape), 32), persistable=True)
        fluid.io.load_vars(exe, tmp_path, block.program, [var])
        return fluid.global_scope().find_var("w").get_tensor()

    return load


def test_rank(exe, load_record):
    highest = layers.relu(layers.ones([1] * 32, "float32"))
    assert exe.run(fetch_list=[highest])[0].ndim == 32
    assert load_record([0] * 32).shape() == [0] * 32
    for make in (
        lambda: layers.ones([1] * 33, "float32"),
        lambda: layers.stack([highest, highest]),
        lambda: layers.relu(fluid.data("x", [1] * 10000)),
        lambda: load_record([0] * 33),
    ):
        with refused(r"rank \d+, but may have at most 32"):
            make()


def test_levels_of_lod(load_record):
    assert layers.relu(fluid.data("deep", [None, 1], lod_level=32)).lod_level == 32
    assert len(load_record([0], 32).lod()) == 32
    with refused("2147483647 levels of LoD, but may have at most 32"):
        layers.relu(fluid.data("x", [None, 1], lod_level=2**31 - 1))
    with refused("33 levels, but may have at most 32"):
        load_record([0], 33)


def test_nesting(exe):
    count = layers.zeros([1], "float32")
    always = layers.ones([1], "bool")
    with ExitStack() as nest:
        for _ in range(100):
            switch = nest.enter_context(layers.Switch())
            nest.enter_context(switch.case(always))
        layers.increment(count)
        with refused("nested at most 100 deep"):
            fluid.default_main_program()._create_block()
    program = fluid.Program.parse_from_string(
        fluid.default_main_program().desc.serialize_to_string()
    )
    assert exe.run(program, fetch_list=[count.name])[0] == [1]


def test_program_size(exe, tmp_path):
    data = bytes(256 * MIB + 1)
    with refused("at most 268435456 bytes, but this has 268435457"):
        fluid.Program.parse_from_string(data)
    with (tmp_path / "__model__").open("wb") as file:
        file.truncate(1 << 40)
    with refused("at most 268435456 bytes"):
        fluid.io.load_inference_model(tmp_path, exe)


def test_a_program_too_large_to_load_is_not_saved():
    layers.ones([1], "float32").op._set_attr("note", bytes(256 * MIB))
    with pytest.raises(ValueError, match="at most 268435456 bytes, but this takes"):
        fluid.default_main_program().desc.serialize_to_string()


def test_an_empty_tensor_with_huge_sizes(exe):
    x = fluid.data("x", [None, 1, None, 3])
    images = layers.conv2d(x, 1, 3, param_attr="w")
    [gradient] = fluid.gradients(images, fluid.default_main_program().global_block().var("w"))
    exe.run(fluid.default_startup_program())
    [found] = exe.run(feed={"x": np.zeros([0, 1, 1000, 3], "float32")}, fetch_list=[gradient])
    np.testing.assert_array_equal(found, np.zeros([1, 1, 3, 3]))
    feed = {"x": np.zeros([0, 1, 2**40, 3], "float32")}
    assert exe.run(feed=feed, fetch_list=[images])[0].shape == (0, 1, 2**40 - 2, 1)
    with refused(r"is empty, so its other sizes may multiply to at most 2\^28"):
        exe.run(feed=feed, fetch_list=[gradient])


def test_tensor_size(exe, load_record):
    zeros = layers.fill_constant(fluid.data("shape", [2], "int64"), "float32", 0)
    exe.run(feed={"shape": np.int64([2, 2])}, fetch_list=[zeros])
    with refused(r"too many elements: the most is 2\^48"):
        exe.run(feed={"shape": np.int64([2**24, 2**24 + 1])}, fetch_list=[zeros])
    with refused(f"Cannot allocate {4 * 2**48} bytes", MemoryError):
        exe.run(feed={"shape": np.int64([2**24, 2**24])}, fetch_list=[zeros])
    with refused(r"too many elements: the most is 2\^48"):
        load_record([2**24, 2**24 + 1])
    with refused("is cut short or damaged"):
        load_record([2**24, 2**24])
    assert exe.run(feed={"shape": np.int64([2, 3])}, fetch_list=[zeros])[0].shape == (2, 3)
