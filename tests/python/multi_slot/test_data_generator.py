import shlex
import sys

import numpy as np
import pytest
from slot_support import batches_of, dataset_of

from paddle.fluid.incubate import data_generator


def printed(capsys, *samples, base=data_generator.MultiSlotDataGenerator):
    class Listed(base):
        def generate_sample(self, line):
            return lambda: samples

    Listed().run_from_memory()
    return capsys.readouterr().out


def test_samples_become_lines(capsys):
    first = [("words", [3, 14]), ("score", [0.5])]
    second = zip(["words", "score"], [[], np.float32([2.5])])
    assert printed(capsys, first, None, second) == "2 3 14 1 0.5\n0 1 2.5\n"
    strings = data_generator.MultiSlotStringDataGenerator
    assert printed(capsys, [("words", ["3", "14"])], base=strings) == "2 3 14\n"


def test_batches_can_be_changed_as_a_group(capsys):
    class Reversing(data_generator.MultiSlotDataGenerator):
        def __init__(self):
            self.set_batch(2)

        def generate_batch(self, samples):
            return lambda: reversed(samples)

    samples = [[("n", [n])] for n in range(3)]
    assert printed(capsys, *samples, base=Reversing) == "1 1\n1 0\n1 2\n"


@pytest.mark.parametrize(
    ("sample", "fault"),
    [
        ([("m", [1])], r"slots \['m'\], but the first had \['n'\]"),
        ([("n", ["1"])], "'n' holds '1', which is not a number"),
        ([("n", [True])], "'n' holds True"),
        ([("n", 1)], r"must be like.*but is \[\('n', 1\)\]"),
    ],
)
def test_a_bad_sample_is_explained(capsys, sample, fault):
    with pytest.raises(ValueError, match=fault):
        printed(capsys, [("n", [1])], sample)


def test_a_generator_is_a_pipe_command(tmp_path, capfd):
    script = """
from paddle.fluid.incubate.data_generator import MultiSlotDataGenerator

class Lengths(MultiSlotDataGenerator):
    def generate_sample(self, line):
        return lambda: [[("n", [len(line) if line != "oops\\n" else 1 / 0])]]

Lengths().run_from_stdin()
"""
    command = shlex.join([sys.executable, "-c", script])
    assert batches_of(dataset_of(tmp_path, "\ufeffé\r\n\r\nabc\r\n", command=command)) == [[2, 4]]
    with pytest.raises(OSError, match=r"part 0\.txt"):
        batches_of(dataset_of(tmp_path, "a\n\noops\n", command=command))
    assert "Line 3 of the input fails: 'oops\\n'" in capfd.readouterr().err
