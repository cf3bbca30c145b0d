"""The bytes of saved variables, whole and damaged."""

import gzip
import io
import pickle
import struct
import tarfile

import numpy as np
import pytest
from saving_support import tensor, variable

from paddle import fluid
from paddle.fluid import core

ONE = bytes.fromhex("00000000 0000000000000000 00000000 04000000 08051001 0000803f")


def body(description, data):
    return struct.pack("<Ii", 0, len(description)) + description + data


def sparse_variable():
    block = fluid.default_main_program().global_block()
    kind = core.VarDesc.VarType.SELECTED_ROWS
    return block.create_var(name="v", type=kind, shape=[9, 1], dtype="float32", persistable=True)


def load_error(exe, folder, data):
    (folder / "v").write_bytes(data)
    with pytest.raises(core.EnforceNotMet) as caught:
        fluid.io.load_persistables(exe, folder)
    assert str(folder / "v") in str(caught.value)
    return str(caught.value)


def test_tensor_has_paddles_bytes(exe):
    variable("v", np.float32([1]))
    assert fluid.io.save_persistables(exe, None) == ONE


def test_lod_is_saved_as_offsets(exe):
    variable("v", np.int32([7, 8, 9]), [[2, 1]])
    header = struct.pack("<IQQ3Q", 0, 1, 24, 0, 2, 3)
    elements = body(b"\x08\x02\x10\x03", struct.pack("<3i", 7, 8, 9))
    assert fluid.io.save_persistables(exe, None) == header + elements


def test_selected_rows_have_paddles_bytes(exe, tmp_path):
    sparse_variable()
    data = struct.pack("<IQ2qq", 0, 2, 5, 1, 9)
    data += body(b"\x08\x05\x10\x02\x10\x01", struct.pack("<2f", 0.5, 2))
    (tmp_path / "v").write_bytes(data)
    fluid.io.load_persistables(exe, tmp_path)
    rows = fluid.global_scope().find_var("v").get_selected_rows()
    assert (rows.rows(), rows.height()) == ([5, 1], 9)
    assert np.array(rows.get_tensor()).tolist() == [[0.5], [2]]

    fluid.io.save_persistables(exe, tmp_path / "again")
    assert (tmp_path / "again/v").read_bytes() == data
    with pytest.raises(TypeError, match="v is SelectedRows"):
        fluid.io.save_persistables(exe, tmp_path, filename="all")
    with pytest.raises(TypeError, match="SelectedRows"):
        fluid.save(fluid.default_main_program(), tmp_path / "model")
    for size in range(len(data)):
        load_error(exe, tmp_path, data[:size])


def test_combined_file_is_in_the_order_of_plain_strings(exe):
    for name, value in [("fc_2", 2), ("fc_10", 10), ("Z", 0)]:
        variable(name, np.float32([value]))
    expected = b"".join(ONE[:-4] + struct.pack("<f", value) for value in (0, 10, 2))
    assert fluid.io.save_persistables(exe, None) == expected


@pytest.mark.parametrize("dtype", ["?", "i1", "u1", "i2", "i4", "i8", "f2", "f4", "f8"])
@pytest.mark.parametrize("rows, lengths", [(0, []), (3, []), (3, [[1, 2], [2, 0, 1]])])
def test_round_trip(exe, dtype, rows, lengths):
    value = np.arange(rows * 2).reshape(rows, 2).astype(dtype)
    variable("v", value, lengths)
    data = fluid.io.save_persistables(exe, None)
    fluid.global_scope().erase(["v"])
    fluid.io.load_persistables(exe, None, filename=data)
    np.testing.assert_array_equal(np.array(tensor("v")), value, strict=True)
    assert tensor("v").recursive_sequence_lengths() == lengths


@pytest.mark.parametrize("filename", [None, "v"])
def test_a_file_cut_anywhere_is_refused_with_its_size(exe, tmp_path, filename):
    variable("v", np.float32([1, 2, 3]), [[2, 1]])
    data = fluid.io.save_persistables(exe, None)
    for size in range(1, len(data)):
        (tmp_path / "v").write_bytes(data[:size])
        with pytest.raises(ValueError, match=f"has {size} bytes, but needs at least") as caught:
            fluid.io.load_persistables(exe, tmp_path, filename=filename)
    assert f"at least {len(data)} to hold the elements of a float32[3]" in str(caught.value)


def test_any_changed_byte_loads_or_raises(exe):
    variable("v", np.float32([1, 2, 3]), [[2, 1]])
    data = fluid.io.save_persistables(exe, None)
    for position in range(len(data) - 12):
        for byte in {0, 1, 0x7F, 0xFF} - {data[position]}:
            changed = data[:position] + bytes([byte]) + data[position + 1 :]
            try:
                fluid.io.load_persistables(exe, None, filename=changed)
            except core.EnforceNotMet:
                continue
            assert np.array(tensor("v")).tolist() == [1, 2, 3]
            assert tensor("v").has_valid_recursive_sequence_lengths()


@pytest.mark.parametrize(
    "data, message",
    [
        (struct.pack("<IQ", 0, 2**61), "needs at least 18446744073709551"),
        (struct.pack("<IQQ", 0, 1, 2**63), "to hold a LoD level"),
        (struct.pack("<IQQ", 0, 1, 5), "no list of offsets"),
        (struct.pack("<IQQ2Q", 0, 1, 16, 0, 7) + ONE[12:], "damaged"),
        (ONE[:16] + struct.pack("<i", -1), "to hold a tensor's description"),
        (ONE[:12] + body(b"\x08\x05\x10" + b"\x80" * 5 + b"\x20", b""), "float32[1099511627776]"),
        (ONE[:12] + body(b"\x08\x05\x10" + b"\xff" * 9 + b"\x01", b""), "-1"),
        (bytes(100), "description cannot be parsed"),
        (ONE + ONE, "has 56 bytes, but its variable ends after 28"),
    ],
)
def test_lengths_are_not_trusted(exe, tmp_path, data, message):
    variable("v", np.float32([1]))
    assert message in load_error(exe, tmp_path, data)


def tar_bytes():
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w") as archive:
        archive.addfile(tarfile.TarInfo("weights"))
    return buffer.getvalue()


FOREIGN_FILES = {
    "text": b"[0.5, 0.25]\r\n",
    "a Python pickle": pickle.dumps({}),
    "a gzip archive": gzip.compress(ONE),
    "a tar archive": tar_bytes(),
    "a zip archive": b"PK\x03\x04" + bytes(40),
    "a Git LFS pointer": b"version https://git-lfs.github.com/spec/v1\n",
    "a web page": b"<!DOCTYPE html>",
    "a program": fluid.Program().desc.serialize_to_string(),
    "binary data": bytes([91, 0, 0, 0, 1]),
}


@pytest.mark.parametrize("kind", FOREIGN_FILES)
def test_a_foreign_file_is_called_what_it_is(exe, tmp_path, kind):
    variable("v", np.float32([1]))
    message = load_error(exe, tmp_path, FOREIGN_FILES[kind])
    assert f"is not a tensor file. It looks like {kind}" in message
