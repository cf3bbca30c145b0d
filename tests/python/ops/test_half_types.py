"""Operators on float16 and bfloat16 give the float32 result, rounded."""

import numpy as np
import pytest

from paddle import fluid
from paddle.fluid import layers

rng = np.random.default_rng(0)
ROUNDING = {"float16": 2.0**-11, "bfloat16": 2.0**-8}

LAYERS = {
    "matmul": lambda x: layers.matmul(x, x, transpose_y=True),
    "conv2d": lambda x: convolve("conv2d", x, x[:, :, :3, :3]),
    "conv2d_transpose": lambda x: convolve("conv2d_transpose", x, x[:, :2, :3, :3]),
    "max pool": lambda x: layers.pool2d(x, 3, "max", 2),
    "average pool": lambda x: layers.pool2d(x, 3, "avg", 2),
    "softmax": lambda x: layers.softmax(x, axis=1),
    "attention": lambda x: layers.matmul(layers.softmax(layers.matmul(x, x, False, True)), x),
    "layer_norm": lambda x: layers.layer_norm(x, scale=False, shift=False, begin_norm_axis=3)[
        ..., :3
    ],
    "reduce_max": lambda x: layers.reduce_max(x, 2),
    "cumsum": lambda x: layers.cumsum(x, 2),
    "topk": lambda x: layers.topk(x, 2)[0] + x[..., :2],
    "gather": lambda x: layers.gather(x, layers.assign(np.int64([2, 0, 2])), overwrite=False),
}


def convolve(op_type, image, filters):
    block = fluid.default_main_program().current_block()
    result = block.create_var()
    block.append_op(op_type, {"Input": image, "Filter": filters}, {"Output": result})
    return result


def eighths(*shape):
    """Numbers that both half types hold exactly."""
    return rng.integers(-16, 17, shape).astype("float32") / 8


@pytest.mark.parametrize("dtype", ROUNDING)
@pytest.mark.parametrize("name", LAYERS)
def test_value_and_gradient(exe, name, dtype):
    x = fluid.data("x", [3, 3, 7, 8])
    x.stop_gradient = False
    fetches = []
    for operand in (x, x.astype(dtype)):
        result = LAYERS[name](operand)
        assert result.dtype == operand.dtype
        result = result.astype("float32")
        fetches += [result, *fluid.gradients(layers.square(result), x)]
    found = exe.run(feed={"x": eighths(3, 3, 7, 8)}, fetch_list=fetches)
    value, gradient, half_value, half_gradient = found
    np.testing.assert_allclose(half_value, value, rtol=ROUNDING[dtype], atol=1e-7)
    # Terms as large as the output's gradient may cancel.
    limit = 4 * ROUNDING[dtype] * max(abs(gradient).max(), abs(2 * value).max())
    np.testing.assert_allclose(half_gradient, gradient, atol=limit)


@pytest.mark.parametrize("dtype", ROUNDING)
def test_long_sums_keep_their_precision(exe, dtype):
    ones = fluid.data("x", [5000, 3]).astype(dtype)
    total = layers.reduce_sum(ones, 0).astype("float32")
    (found,) = exe.run(feed={"x": np.ones((5000, 3), "float32")}, fetch_list=[total])
    np.testing.assert_allclose(found, 5000, rtol=ROUNDING[dtype])


def test_a_mean_survives_a_sum_and_a_count_that_overflow(exe):
    x = fluid.data("x", [1, 1, 300, 300], "float16")
    means = [layers.mean(x), layers.pool2d(x, pool_type="avg", global_pooling=True)]
    found = exe.run(feed={"x": np.full(x.shape, 3, "float16")}, fetch_list=means)
    assert [mean.item() for mean in found] == [3, 3]


@pytest.mark.parametrize("dtype", ROUNDING)
def test_normal_numbers_are_finite(exe, dtype):
    (found,) = exe.run(fetch_list=[layers.gaussian_random([50000], dtype=dtype).astype("float32")])
    assert abs(found.std() - 1) < 0.02
