import gzip

import numpy as np
import pytest
from slot_support import Recorder, batches_of, dataset_of, numbered, three_slots

from paddle import fluid

CLEAN = "2 7 8 2 0.5 -1.5 1 0\n0 2 2 3 1 1\n3 4 5 6 2 0 250 1 1\n"
GOOD_LINE = "1 7 2 0.5 1 1 0\n"


@pytest.mark.parametrize("command", ["cat", "cat -"])
@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.rstrip(),
        "\n \n" + CLEAN.replace("\n", " \n\t\n"),
        CLEAN.replace(" ", " \t"),
        "2 +7 08 2 .5 -15e-1 1 0\n0 2 2. +3 1 1\n3 4 5 6 2 1e-60 2.5E2 1 1\n",
    ],
    ids=["clean", "bom crlf", "cr", "no last newline", "blank lines", "tabs", "spellings"],
)
def test_lines_fill_the_variables(exe, tmp_path, text, command):
    words, pair, label = three_slots()
    sums = fluid.layers.sequence_pool(fluid.layers.cast(words, "float32"), "sum", pad_value=-1)
    recorder = Recorder(words=words, sums=sums, pair=pair, label=label)
    dataset = dataset_of(tmp_path, text, slots=[words, pair, label], command=command)
    exe.train_from_dataset(dataset=dataset, fetch_handler=recorder)
    assert recorder.steps == [
        {
            "words": [[7], [8]],
            "sums": [[15], [-1]],
            "pair": [[0.5, -1.5], [2, 3]],
            "label": [[0], [1]],
        },
        {"words": [[4], [5], [6]], "sums": [[15]], "pair": [[0, 250]], "label": [[1]]},
    ]


def test_ids_keep_all_64_bits(tmp_path):
    ids = [2**53 + 1, 2**63 - 1, 2**64 - 2, -(2**63)]
    dataset = dataset_of(tmp_path, numbered(ids), batch_size=4)
    assert batches_of(dataset) == [[2**53 + 1, 2**63 - 1, -2, -(2**63)]]


@pytest.mark.parametrize(
    ("shape", "lod_level", "result"),
    [
        ([None, 2, 2], 0, (2, 2, 2)),
        ([2, 4], 0, (2, 4)),
        ([None, 1], 0, (8, 1)),
        ([None, 2], 1, (4, 2)),
        ([None], 1, (8,)),
    ],
)
def test_a_batch_takes_the_declared_shape(tmp_path, shape, lod_level, result):
    slot = fluid.data("n", shape, "float32", lod_level)
    [batch] = batches_of(dataset_of(tmp_path, "4 0 1 2 3\n4 4 5 6 7\n", slots=[slot]))
    assert batch == np.arange(8).reshape(result).tolist()


def test_compressed_files_are_unpacked(tmp_path):
    dataset = dataset_of(tmp_path, command="sed s/^/1\\ / # A comment.")
    path = tmp_path / "numbers.gz"
    path.write_bytes(gzip.compress(b"5\n6\n"))
    dataset.set_filelist([path])
    assert batches_of(dataset) == [[5, 6]]
    path.write_bytes(path.read_bytes()[:-4])
    with pytest.raises(OSError, match=r"numbers\.gz"):
        batches_of(dataset)


@pytest.mark.parametrize(
    ("line", "fault"),
    [
        ("1 7 2 0.5 1", "slot 3 of 3, 'label', is missing"),
        ("1 7 2 0.5", "slot 2 of 3, 'pair', has a count of 2, but the line ends after 1"),
        ("9999999999999 7", "count of 9999999999999, but the line ends after 1"),
        ("1 7 3 0.5 1 2 1 0", r"'pair', has a count of 3, which does not fit its shape \[-1, 2\]"),
        ("1 7 2 0.5 1 0", "'label', has a count of 0"),
        ("1 7 2 0.5 1 2 0 1", "'label', has a count of 2, but had 1 before"),
        ("words pair label", "'words', must start with a count, but starts with 'words'"),
        ("-1 7", "starts with '-1'"),
        ("1 7.5 2 0.5 1 1 0", "holds '7.5', which is not a 64-bit integer"),
        (f"1 {2**64} 2 0.5 1 1 0", f"holds '{2**64}'"),
        ("1 7 2 0,5 1 1 0", "holds '0,5', which is not a float32"),
        ("1 7 2 1e39 1 1 0", "holds '1e39'"),
        ("1 7 2 0.5 1 1 0 1 9", "'1' follows the last of the 3 slots"),
        ("x" * 1000, r"starts with 'x{40}\.\.\.'"),
    ],
    ids=lambda value: value[:24],
)
def test_a_bad_row_is_named(tmp_path, line, fault):
    second = f"{GOOD_LINE}\n{GOOD_LINE * 3}{line}\n{GOOD_LINE}"
    dataset = dataset_of(tmp_path, GOOD_LINE, second, slots=three_slots())
    with pytest.raises(ValueError, match=rf"part 1\.txt, line 6: .*{fault}"):
        batches_of(dataset, "label")


def test_a_bad_row_of_a_command_names_the_command(tmp_path):
    dataset = dataset_of(tmp_path, b"1 1\n\xff\x00\n", command="head")
    with pytest.raises(ValueError, match=r"part 0\.txt \(the output of `head`\), line 2"):
        batches_of(dataset)


@pytest.mark.parametrize(
    ("declaration", "fault"),
    [
        (([None, 1], "int32"), "'n' is int32, but a dataset holds only int64 and float32"),
        (([None, 1], "int64", 2), "'n' has lod_level 2"),
        (([None, None], "int64"), r"'n' has shape \[-1, -1\]"),
    ],
)
def test_a_variable_that_cannot_be_filled_is_refused(tmp_path, declaration, fault):
    with pytest.raises(ValueError, match=fault):
        dataset_of(tmp_path, slots=[fluid.data("n", *declaration)])
