"""The kernels at sizes that cross their blocks, tiles and threads, unlike the small op cases."""

import numpy as np
import pytest

from paddle import fluid
from paddle.fluid import layers

LEVELS = fluid.core.vector_levels()


@pytest.fixture
def check(exe, set_flags):
    """check(layer, shapes, reference), where reference(*inputs, dy) gives y and the gradients."""

    def compare(layer, shapes, reference):
        rng = np.random.default_rng(0)
        feed = {f"x{i}": rng.standard_normal(shape, "float32") for i, shape in enumerate(shapes)}
        inputs = [fluid.data(name, array.shape) for name, array in feed.items()]
        for var in inputs:
            var.stop_gradient = False
        y = layer(*inputs)
        feed["dy"] = rng.standard_normal(y.shape, "float32")
        fetches = [y, *fluid.gradients(y, inputs, fluid.data("dy", y.shape))]
        expected = reference(*(array.astype("float64") for array in feed.values()))

        for level, threads in [*((level, 3) for level in LEVELS), (LEVELS[-1], 1), (LEVELS[-1], 8)]:
            set_flags(FLAGS_cpu_vector_level=level, FLAGS_paddle_num_threads=threads)
            for got, want in zip(exe.run(feed=feed, fetch_list=fetches), expected, strict=True):
                np.testing.assert_allclose(got, want, atol=1e-5 * np.abs(want).max(), rtol=0)

    return compare


@pytest.mark.parametrize("swap_a", [False, True])
@pytest.mark.parametrize("swap_b", [False, True])
@pytest.mark.parametrize(
    ("batch", "m", "k", "n"),
    [
        ((), 151, 601, 575),
        ((), 1, 700, 531),
        ((), 997, 3, 1),
        ((), 333, 701, 1),
        ((5,), 75, 33, 41),
        ((2, 13), 9, 40, 23),
        ((), 97, 1601, 113),
        ((3,), 260, 395, 290),
    ],
)
def test_matmul(check, batch, m, k, n, swap_a, swap_b):
    def swap(x, swapped=True):
        return x.swapaxes(-1, -2) if swapped else x

    def reference(a, b, dy):
        a, b = swap(a, swap_a), swap(b, swap_b)
        return a @ b, swap(dy @ swap(b), swap_a), swap(swap(a) @ dy, swap_b)

    shapes = (*batch, *((k, m) if swap_a else (m, k))), (*batch, *((n, k) if swap_b else (k, n)))
    check(lambda a, b: layers.matmul(a, b, swap_a, swap_b), shapes, reference)


@pytest.mark.parametrize(
    ("rows", "inputs", "outputs"),
    [((151,), 601, 575), ((1,), 700, 531), ((13,), 1601, 67), ((7, 9), 5, 1), ((3, 40), 33, 2049)],
)
def test_a_product_with_a_bias(check, rows, inputs, outputs):
    def reference(x, w, b, dy):
        flat_x, flat_dy = x.reshape(-1, inputs), dy.reshape(-1, outputs)
        return x @ w + b, dy @ w.T, flat_x.T @ flat_dy, flat_dy.sum(0)

    shapes = (*rows, inputs), (inputs, outputs), (outputs,)
    check(lambda x, w, b: layers.mul(x, w, len(rows)) + b, shapes, reference)


@pytest.mark.parametrize(
    ("image", "filters", "size", "stride", "padding", "dilation", "groups"),
    [
        ((29, 5, 11, 9), 19, 5, 1, 0, 1, 1),
        ((7, 33, 19, 18), 24, 3, 2, 1, 1, 1),
        ((2, 3, 5, 300), 7, 4, 3, 2, 1, 1),
        ((13, 40, 7, 7), 50, 1, 2, 0, 1, 1),
        ((1, 301, 5, 3), 275, 1, 1, 0, 1, 1),
        ((3, 40, 9, 11), 60, 3, 1, 2, 2, 2),
        ((2, 20, 6, 8), 9, 2, 2, 0, 1, 1),
        # Winograd
        ((1, 17, 37, 23), 33, 3, 1, 1, 1, 1),
        ((1, 270, 12, 13), 83, 3, 1, 0, 1, 1),
        ((9, 16, 3, 14), 16, 3, 1, 3, 1, 1),
        # Depthwise
        *(
            ((3, 35, 9, 43), 35, size, stride, size // 2, 1, 35)
            for size in (3, 5, 7)
            for stride in (1, 2)
        ),
        ((2, 16, 4, 7), 16, 3, 1, 4, 1, 16),
        ((2, 3, 10, 12), 3, 3, 1, 2, 2, 3),
        ((2, 9, 14, 12), 9, 3, 2, 2, 2, 9),
        ((2, 9, 14, 12), 9, 2, 3, 0, 1, 9),
        ((2, 18, 10, 12), 36, 3, 1, 1, 1, 18),
    ],
)
def test_convolution(check, image, filters, size, stride, padding, dilation, groups):
    def convolve(x, w):
        attrs = {"strides": [stride] * 2, "paddings": [padding] * 2, "dilations": [dilation] * 2}
        return fluid.layer_helper.apply_op(
            "conv2d", {"Input": x, "Filter": w}, attrs | {"groups": groups}, outputs="Output"
        )

    def reference(x, w, dy):
        padded = np.pad(x, [(0, 0), (0, 0), (padding, padding), (padding, padding)])
        height, width = dy.shape[2:]
        y, dx, dw = np.zeros_like(dy), np.zeros_like(padded), np.zeros_like(w)
        for group, i, j in np.ndindex(groups, size, size):
            ins, outs = (
                np.s_[group * n : (group + 1) * n] for n in (w.shape[1], filters // groups)
            )
            rows = np.s_[i * dilation : i * dilation + height * stride : stride]
            columns = np.s_[j * dilation : j * dilation + width * stride : stride]
            under_tap = np.s_[:, ins, rows, columns]
            y[:, outs] += np.einsum("ncyx,oc->noyx", padded[under_tap], w[outs, :, i, j])
            dx[under_tap] += np.einsum("noyx,oc->ncyx", dy[:, outs], w[outs, :, i, j])
            dw[outs, :, i, j] = np.einsum("ncyx,noyx->oc", padded[under_tap], dy[:, outs])
        return y, dx[:, :, padding : padding + image[2], padding : padding + image[3]], dw

    check(convolve, [image, (filters, image[1] // groups, size, size)], reference)


@pytest.mark.parametrize(
    ("full", "small"),
    [
        ((9001, 13), (1, 13)),
        ((9001, 13), (9001, 1)),
        ((70, 1500), (1, 1500)),
        ((70, 1500), (1, 1)),
        ((31, 5003), (1, 5003)),
        ((301, 129), (1, 129)),
        ((7, 33, 601), (1, 33, 1)),
        ((7, 33, 5, 41), (7, 1, 5, 1)),
        ((7, 33, 5, 41), (1, 33, 1, 41)),
    ],
)
def test_broadcasts_and_their_sums(check, full, small):
    axes = tuple(axis for axis, size in enumerate(small) if size == 1)

    def reference(x, w, dy):
        y = np.tanh(x * w + w)
        inner = dy * (1 - y**2)
        return y, inner * w, (inner * (x + 1)).sum(axes, keepdims=True)

    check(lambda x, w: layers.tanh(x * w + w), [full, small], reference)


@pytest.mark.parametrize("shape", [(2, 3), (70001, 3), (1201, 24), (45, 1283), (9, 11, 13, 17)])
@pytest.mark.parametrize("center", ["mean", "half the mean"])
def test_the_spread_of_columns(check, shape, center):
    axes = list(range(len(shape) - 1))
    share = 1 if center == "mean" else 0.5

    def layer(x):
        gap = x - layers.reduce_mean(x, axes, keep_dim=True) * share
        return layers.reduce_sum(gap * gap, axes, keep_dim=True)

    def reference(x, dy):
        gap = x - x.mean(tuple(axes), keepdims=True) * share
        inner = 2 * gap * dy
        return (gap**2).sum(tuple(axes), keepdims=True), inner - share * inner.mean(tuple(axes))

    check(layer, [shape], reference)


@pytest.mark.parametrize("level", LEVELS)
def test_batch_statistics_far_from_zero(exe, set_flags, level):
    set_flags(FLAGS_cpu_vector_level=level)
    x = np.random.default_rng(0).normal(1000, 1, (300001, 5)).astype("float32")
    x[0] = 0
    layers.batch_norm(
        fluid.data("x", x.shape), momentum=0.0, moving_mean_name="m", moving_variance_name="v"
    )
    exe.run(fluid.default_startup_program())

    mean, variance = exe.run(feed={"x": x}, fetch_list=["m", "v"])

    np.testing.assert_allclose(mean, x.mean(0, "float64"), rtol=1e-6)
    np.testing.assert_allclose(variance, x.var(0, "float64"), rtol=1e-4)


def test_results_repeat_exactly_though_threads_take_over_work(exe, set_flags):
    set_flags(FLAGS_paddle_num_threads=5)
    x = fluid.data("x", [7, 20, 31, 29])
    image = layers.batch_norm(layers.conv2d(layers.conv2d(x, 37, 3), 50, 1), act="relu")
    loss = layers.mean(layers.fc(image, 333, num_flatten_dims=2, act="softmax") ** 2)
    gradients = [gradient for _, gradient in fluid.backward.append_backward(loss)]
    exe.run(fluid.default_startup_program())
    feed = {"x": np.random.default_rng(0).standard_normal(x.shape, "float32")}

    runs = [exe.run(feed=feed, fetch_list=gradients) for _ in range(10)]

    assert len({b"".join(array.tobytes() for array in run) for run in runs}) == 1


def test_max_pooling(check):
    def reference(x, dy):
        cells = x.reshape(5, 21, 16, 2, 15, 2)
        y = cells.max((3, 5), keepdims=True)
        return y.reshape(dy.shape), ((cells == y) * dy.reshape(y.shape)).reshape(x.shape)

    check(lambda x: layers.pool2d(x, 2, pool_stride=2), [(5, 21, 32, 30)], reference)


def test_gather_and_scatter(check):
    rows = np.random.default_rng(1).integers(0, 500, 3000)

    def reference(table, dy):
        gradient = np.zeros_like(table)
        np.add.at(gradient, rows, dy)
        return table[rows], gradient

    check(
        lambda table: layers.gather(table, layers.assign(rows), overwrite=False),
        [(500, 37)],
        reference,
    )


@pytest.mark.parametrize("shape", [(3001, 11), (9, 5003)])
def test_softmax(check, shape):
    def reference(x, dy):
        y = np.exp(x) / np.exp(x).sum(-1, keepdims=True)
        return y, y * (dy - (y * dy).sum(-1, keepdims=True))

    check(layers.softmax, [shape], reference)


def test_transpose_and_concat(check):
    def reference(a, b, dy):
        back = dy.transpose(1, 2, 0)
        return np.concatenate([a, b], 1).transpose(2, 0, 1), back[:, :70], back[:, 70:]

    def layer(a, b):
        return layers.transpose(layers.concat([a, b], 1), [2, 0, 1])

    check(layer, [(7, 70, 131), (7, 3, 131)], reference)


@pytest.mark.parametrize("dtype", ["float32", "int64"])
@pytest.mark.parametrize("k", [1, 5, 300])
def test_the_top_of_long_rows_with_ties(exe, dtype, k):
    x = np.random.default_rng(0).integers(-200, 200, (7, 1000)).astype(dtype)
    if dtype == "float32":
        x[1, 700] = x[2, 0] = np.nan
    _, indices = layers.topk(fluid.data("x", x.shape, dtype), k)

    [got] = exe.run(feed={"x": x}, fetch_list=[indices])

    expected = np.argsort(-np.nan_to_num(x, nan=999), kind="stable")[:, :k]
    np.testing.assert_array_equal(got, expected)
