"""The parts of the beam-search benchmark that need no peer."""

import pytest

import search_on_refluid
from search_race import count_agreeing


def test_refluid_finds_what_pytorch_does():
    # The best hypotheses of PyTorch 2.16 for two of the sentences.
    found = search_on_refluid.executor()()
    assert found[0][0] == [2541, 6208, 2541, 1756, 4623, 3082] + [4623, 5577] * 13
    assert found[9][0][:10] == [6618, 6477, 6854, 6854, 3173, 6854, 3173, 6854, 3173, 817]


def test_searches_that_disagree_end_the_race():
    ours = [[[3, 4]], [[5]], [[6]]]
    assert count_agreeing({"refluid": ours, "torch": [[[3, 4]], [[5]], [[7]]]}) == 2
    with pytest.raises(SystemExit, match=r"disagree on the sentences \[0, 2\]"):
        count_agreeing({"refluid": ours, "torch": [[[4, 3]], [[5]], [[7]]]})
