"""Products and convolutions: what the libraries are told, and what is kept from them."""

import numpy as np
import pytest

from paddle import fluid
from paddle.fluid import layers

rng = np.random.default_rng(0)
MARGINS = {"float16": 2e-3, "float32": 1e-5, "float64": 1e-13}


def normal(dtype, *shapes):
    return [rng.standard_normal(shape).astype(dtype) for shape in shapes]


def convolve(x, w, **attrs):
    return fluid.layer_helper.apply_op("conv2d", {"Input": x, "Filter": w}, attrs, outputs="Output")


@pytest.mark.parametrize("swap_a", [False, True])
@pytest.mark.parametrize("swap_b", [False, True])
@pytest.mark.parametrize(
    ("a_batch", "b_batch", "m", "k", "n", "dtype"),
    [
        ((3,), (3,), 5, 7, 3, "float16"),
        ((1,), (4,), 5, 7, 3, "float64"),
        ((3, 1), (1, 2), 33, 70, 35, "float32"),
        ((2, 1, 4), (1, 3, 1), 3, 2, 5, "float64"),
        ((2, 1), (1, 3), 225, 227, 229, "float32"),
        ((2,), (2,), 3, 0, 4, "float32"),
        ((2,), (2,), 0, 3, 4, "float32"),
    ],
)
def test_batches_of_products(compare, a_batch, b_batch, m, k, n, dtype, swap_a, swap_b):
    a, b = normal(
        dtype,
        (*a_batch, *((k, m) if swap_a else (m, k))),
        (*b_batch, *((n, k) if swap_b else (k, n))),
    )
    compare(lambda a, b: layers.matmul(a, b, swap_a, swap_b), a, b, margin=MARGINS[dtype])


@pytest.mark.parametrize("dtype", ["int32", "int64"])
def test_integer_products_wrap(compare, dtype):
    limits = np.iinfo(dtype)
    a, b = (rng.integers(limits.min, limits.max, shape, dtype) for shape in [(35, 40), (40, 33)])
    np.testing.assert_array_equal(compare(layers.matmul, a, b)[0], a @ b)


def test_attention_large_enough_for_the_library(compare):
    def layer(*heads):
        q, k, v = (layers.transpose(x, [0, 2, 1, 3]) for x in heads)
        weights = layers.softmax(layers.matmul(q, k, transpose_y=True, alpha=0.05))
        return layers.transpose(layers.matmul(weights, v), [0, 2, 1, 3])

    shapes = (3, 130, 2, 601), (3, 150, 2, 601), (3, 150, 2, 599)
    compare(layer, *normal("float32", *shapes), margin=2e-5, gradients=True)


@pytest.mark.parametrize("dtype", MARGINS)
@pytest.mark.parametrize(
    ("filters", "attrs"),
    [
        ((4, 6, 3, 2), {"paddings": [1, 0], "strides": [1, 2]}),
        ((4, 6, 1, 1), {}),
        ((4, 6, 1, 1), {"paddings": [2, 1]}),
        ((4, 3, 3, 3), {"groups": 2, "dilations": [2, 1], "paddings": [0, 2, 1, 0]}),
        ((6, 1, 3, 3), {"groups": 6, "strides": [2, 2], "padding_algorithm": "SAME"}),
        ((2, 6, 9, 3), {"strides": [3, 4], "paddings": [0, 0, 2, 0]}),
    ],
)
def test_convolutions(compare, filters, attrs, dtype):
    x, w = normal(dtype, (2, 6, 8, 7), filters)
    compare(lambda x, w: convolve(x, w, **attrs), x, w, margin=MARGINS[dtype], gradients=True)


def test_the_filter_gradient_of_no_images_is_zero(compare):
    results = compare(convolve, *normal("float32", (0, 2, 4, 4), (3, 2, 2, 2)), gradients=True)
    assert not results[-1].any()


@pytest.mark.parametrize(
    ("layer", "shapes"),
    [(layers.matmul, [(256, 256), (256, 256)]), (convolve, [(8, 64, 16, 16), (64, 64, 3, 3)])],
)
def test_tf32_is_used_only_if_allowed(compare, set_flags, layer, shapes):
    arrays = normal("float32", *shapes)
    [exact] = compare(layer, *arrays, margin=1e-5)
    set_flags(FLAGS_allow_tf32=True)
    [rounded] = compare(layer, *arrays, margin=3e-3)
    assert np.abs(rounded - exact).max() > 1e-5 * np.abs(exact).max()
