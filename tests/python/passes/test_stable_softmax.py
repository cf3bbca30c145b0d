import numpy as np
import pytest

from paddle import fluid


@pytest.mark.parametrize("axis", [1, -1])
def test_the_log_of_a_softmax_survives_underflow(axis):
    logits = np.array([[[100, -100], [-100, 90], [0, 1]]], "float32")
    x = fluid.data("x", logits.shape)
    x.stop_gradient = False
    p = fluid.layers.softmax(x, axis=axis)
    log_p = fluid.layers.log(p)
    # The second term gives p's gradient a part that does not divide by p.
    [gradient] = fluid.gradients(fluid.layers.reduce_sum(log_p) + fluid.layers.reduce_sum(p), x)

    got = fluid.Executor(fluid.CPUPlace()).run(feed={"x": logits}, fetch_list=[log_p, gradient])

    expected = logits - np.logaddexp.reduce(logits.astype("float64"), axis, keepdims=True)
    np.testing.assert_allclose(got[0], expected, atol=1e-5)
    np.testing.assert_allclose(got[1], 1 - logits.shape[axis] * np.exp(expected), atol=1e-5)
