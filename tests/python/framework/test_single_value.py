import copy
import math
import pickle

import numpy as np
import pytest

from paddle import fluid

pytestmark = pytest.mark.filterwarnings("error")


@pytest.fixture
def loss(exe):
    mean = fluid.layers.mean(fluid.data("x", [2]))
    return exe.run(feed={"x": np.float32([2, 3])}, fetch_list=[mean])[0]


def test_it_is_both_an_array_and_a_number(loss):
    assert isinstance(loss, np.ndarray)
    assert (loss.shape, loss[0]) == ((1,), 2.5)
    assert (float(loss), int(loss), math.isnan(loss)) == (2.5, 2, False)
    assert "%f %d" % (loss, loss) == "2.500000 2"  # noqa: UP031
    assert f"{loss:.2f} {loss}" == "2.50 [2.5]"


def test_running_totals_stay_numbers(loss):
    total = 0
    for _ in range(3):
        total += loss * 2
    assert float(total / 3) == 5
    assert float(np.exp(loss)) == pytest.approx(math.exp(2.5))
    assert float(copy.deepcopy(loss)) == 2.5


def test_it_prints_pickles_and_reduces_like_a_plain_array(loss):
    plain = np.float32([2.5])
    assert (str(loss), repr(loss), str([loss])) == (str(plain), repr(plain), str([plain]))
    for protocol in (2, pickle.HIGHEST_PROTOCOL):
        assert pickle.dumps(loss, protocol) == pickle.dumps(plain, protocol)
    for result in (loss.sum(), loss.mean(), np.max(loss), np.mean([loss, loss])):
        assert type(result) is np.float32
    assert type(loss + np.ones(3)) is np.ndarray
    with pytest.raises(TypeError):
        float(np.repeat(loss, 2))
