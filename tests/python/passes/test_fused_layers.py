"""Attention, residual layer norm and the smoothed loss, written with plain layers."""

import re

import numpy as np
import pytest

from paddle import fluid
from paddle.fluid import layers

TOLERANCES = {"float32": 2e-5, "float64": 1e-11}
SETTINGS = [*((level, 3) for level in fluid.core.vector_levels()), ("", 1)]


def softmax(x):
    exponentials = np.exp(x - x.real.max(-1, keepdims=True))
    return exponentials / exponentials.sum(-1, keepdims=True)


def normalized(x):
    centered = x - x.mean(-1, keepdims=True)
    return centered / np.sqrt((centered**2).mean(-1, keepdims=True) + float(np.float32(1e-5)))


def dropout(x, implementation="upscale_in_train"):
    return layers.dropout(x, 0.25, seed=7, dropout_implementation=implementation)


def masks():
    ops = fluid.default_main_program().global_block().ops
    return [op.output("Mask")[0] for op in ops if op.type == "dropout"]


@pytest.fixture
def run_and_show(exe, set_flags, capfd):
    """Gives the fetches, and the lines of the graph that computed them."""

    def run(feed, fetches):
        set_flags(FLAGS_print_graph=True)
        results = exe.run(feed=feed, fetch_list=fetches)
        set_flags(FLAGS_print_graph=False)
        return results, capfd.readouterr().err.rsplit("The graph after", 1)[1]

    return run


def primitives(graph):
    return set(re.findall(r"%\d+ = (\w+)", graph))


@pytest.fixture(params=TOLERANCES)
def check(request, exe, set_flags, run_and_show):
    """Compares layer(**inputs) and its gradients with reference(*masks, **inputs).

    Shapes become random inputs that get gradients, and arrays are fed as they are.
    """
    dtype = request.param
    rng = np.random.default_rng(0)

    def compare(layer, reference, **inputs):
        trained = [name for name, value in inputs.items() if isinstance(value, tuple)]
        arrays = inputs | {name: rng.standard_normal(inputs[name]) for name in trained}
        arrays = {name: a.astype(dtype) if a.dtype == float else a for name, a in arrays.items()}
        variables = {name: fluid.data(name, a.shape, a.dtype) for name, a in arrays.items()}
        for name in trained:
            variables[name].stop_gradient = False
        y = layer(**variables)
        dy = rng.standard_normal(y.shape).astype(dtype)
        sources = [variables[name] for name in trained]
        fetches = [y, *fluid.gradients(y, sources, fluid.data("dy", y.shape, dtype))]
        feed = arrays | {"dy": dy}

        set_flags(FLAGS_graph_passes=False)
        plain = exe.run(feed=feed, fetch_list=fetches)
        kept = exe.run(feed=feed, fetch_list=masks())
        exact = {name: a.astype(float) if a.dtype == dtype else a for name, a in arrays.items()}
        assert_close(plain[0], reference(*kept, **exact))
        for name, gradient in zip(trained, plain[1:], strict=True):
            # A complex step is exact, unlike a real one.
            step = rng.standard_normal(gradient.shape)
            slope = reference(*kept, **exact | {name: exact[name] + 1e-30j * step}).imag * 1e30
            scale = max(np.linalg.norm(gradient), 1)
            assert abs((gradient * step).sum() - (slope * dy).sum()) < 5 * TOLERANCES[dtype] * scale

        for level, threads in SETTINGS:
            set_flags(
                FLAGS_graph_passes=True,
                FLAGS_cpu_vector_level=level,
                FLAGS_paddle_num_threads=threads,
            )
            for got, want in zip(exe.run(feed=feed, fetch_list=fetches), plain, strict=True):
                assert_close(got, want)
        return run_and_show(feed, fetches)[1]

    def assert_close(got, want):
        margin = TOLERANCES[dtype] * np.abs(want).max(initial=1)
        np.testing.assert_allclose(got, want, rtol=0, atol=margin, equal_nan=False)

    return compare


def swap_heads(x):
    return layers.transpose(x, [0, 2, 1, 3])


@pytest.mark.parametrize(
    ("batch", "heads", "queries", "keys", "width", "value_width"),
    [(2, 3, 5, 7, 4, 6), (3, 2, 101, 67, 35, 19), (2, 2, 2, 130, 64, 64), (2, 2, 0, 3, 4, 4)],
)
def test_attention_between_head_transposes(check, batch, heads, queries, keys, width, value_width):
    def layer(q, k, v, bias):
        scores = layers.matmul(swap_heads(q), swap_heads(k), transpose_y=True, alpha=0.125) + bias
        return swap_heads(layers.matmul(dropout(layers.softmax(scores)), swap_heads(v)))

    def reference(keep, q, k, v, bias):
        weights = softmax(np.einsum("bqhd,bkhd->bhqk", q, k) / 8 + bias) * keep / 0.75
        return np.einsum("bhqk,bkhd->bqhd", weights, v)

    padding = np.zeros((batch, 1, 1, keys))
    padding[0, ..., 2:] = -np.inf
    graph = check(
        layer,
        reference,
        q=(batch, queries, heads, width),
        k=(batch, keys, heads, width),
        v=(batch, keys, heads, value_width),
        bias=padding,
    )
    assert {"attention", "attention_gradient"} <= primitives(graph)
    assert not {"matmul", "softmax", "transpose"} & primitives(graph)


@pytest.mark.parametrize("leading", [(3,), (2, 3)])
@pytest.mark.parametrize("queries", [1, 6])
@pytest.mark.parametrize("bias_shape", [(9,), (1,), None])
def test_attention_in_other_spellings(check, leading, queries, bias_shape):
    def layer(q, k, v, bias):
        scores = layers.scale(layers.matmul(q, k), 0.5)
        weights = layers.softmax(bias + scores if bias_shape else scores)
        return layers.matmul(dropout(weights, "downgrade_in_infer"), v)

    def reference(keep, q, k, v, bias):
        return softmax(q @ k / 2 + (bias if bias_shape else 0)) * keep @ v

    graph = check(
        layer,
        reference,
        q=(*leading, queries, 5),
        k=(*leading, 5, 9),
        v=(*leading, 9, 21),
        bias=np.cos(np.arange(np.prod(bias_shape or 1))),
    )
    assert not {"matmul", "softmax"} & primitives(graph)


def test_attention_with_a_trained_bias(check):
    check(
        lambda q, k, bias: layers.matmul(
            layers.softmax(layers.matmul(q, k, False, True) + bias), k
        ),
        lambda q, k, bias: softmax(q @ k.swapaxes(-1, -2) + bias) @ k,
        q=(2, 3, 4, 5),
        k=(2, 3, 6, 5),
        bias=(3, 4, 6),
    )


def test_attention_whose_weights_are_also_used(check):
    def layer(q, k):
        weights = layers.softmax(layers.matmul(q, k, transpose_y=True))
        return layers.matmul(weights, k) * layers.reduce_sum(weights * weights)

    def reference(q, k):
        weights = softmax(q @ k.swapaxes(-1, -2))
        return weights @ k * (weights * weights).sum()

    check(layer, reference, q=(2, 4, 5), k=(2, 6, 5))


def test_attention_with_keys_that_heads_share(check):
    check(
        lambda q, k: layers.matmul(layers.softmax(layers.matmul(q, k, transpose_y=True)), k),
        lambda q, k: softmax(q @ k.swapaxes(-1, -2)) @ k,
        q=(1, 4, 5),
        k=(3, 6, 5),
    )


def test_attention_broadcasts_when_it_is_not_trained(run_and_show):
    rng = np.random.default_rng(0)
    shapes = {"q": (3, 1, 5), "k": (1, 6, 5), "bias": (2, 1, 4, 6), "v": (3, 6, 2)}
    feed = {name: rng.standard_normal(shape) for name, shape in shapes.items()}
    q, k, bias, v = (fluid.data(name, shape, "float64") for name, shape in shapes.items())
    weights = layers.softmax(layers.matmul(q, k, transpose_y=True) + bias)
    y = layers.matmul(weights, layers.expand(layers.unsqueeze(v, [0]), [2, 1, 1, 1]))

    [got], graph = run_and_show(feed, [y])

    expected = softmax(feed["q"] @ feed["k"].swapaxes(1, 2) + feed["bias"]) @ feed["v"]
    np.testing.assert_allclose(got, expected, atol=1e-12)
    assert "attention" in primitives(graph)


def test_second_derivatives_pass_through_all_three(exe, set_flags):
    x = fluid.data("x", [2, 3, 4], "float64")
    x.stop_gradient = False
    y = layers.matmul(layers.softmax(layers.matmul(x, x, transpose_y=True)), x)
    y = layers.layer_norm(x + y, False, False, begin_norm_axis=2)
    loss = layers.softmax_with_cross_entropy(y, layers.fill_constant([2, 3, 1], "int64", 1))
    [first] = fluid.gradients(layers.reduce_sum(loss), x)
    penalty = layers.reduce_sum(first * first)
    [second] = fluid.gradients(penalty, x)
    point, step = np.random.default_rng(0).standard_normal((2, 2, 3, 4))

    [got] = exe.run(feed={"x": point}, fetch_list=[second])

    up, down = (exe.run(feed={"x": point + h * step}, fetch_list=[penalty]) for h in (1e-6, -1e-6))
    assert (got * step).sum() == pytest.approx((up[0] - down[0]).item() / 2e-6, rel=1e-6)


@pytest.mark.parametrize("shape", [(1, 1, 5), (3, 4, 7), (9, 31, 269), (0, 2, 3)])
@pytest.mark.parametrize("drops", [False, True])
def test_a_residual_sum_joins_its_layer_norm(check, shape, drops):
    def layer(x, branch, scale, bias):
        total = x + (dropout(branch) if drops else branch)
        y = fluid.layer_helper.apply_op(
            "layer_norm",
            {"X": total, "Scale": scale, "Bias": bias},
            {"begin_norm_axis": 2},
            outputs="Y",
        )
        return layers.concat([y, total], 2)

    def reference(keep=0.75, *, x, branch, scale, bias):
        total = x + branch * keep / 0.75
        return np.concatenate([normalized(total) * scale + bias, total], 2)

    graph = check(layer, reference, x=shape, branch=shape, scale=shape[2:], bias=shape[2:])
    assert re.search(r"= layer_norm\{.*\}\((%\d+, ){3}", graph)
    assert "layer_norm_gradient" in primitives(graph)
    assert "reduce" not in primitives(graph)


def test_layer_norm_after_a_sum_that_broadcasts(check):
    check(
        lambda x, shift: layers.layer_norm(x + shift, False, False),
        lambda x, shift: normalized((x + shift).reshape(3, 20)).reshape(3, 4, 5),
        x=(3, 4, 5),
        shift=(5,),
    )


@pytest.mark.parametrize("classes", [1, 5, 1003])
@pytest.mark.parametrize("smoothing", [None, "uniform", "prior"])
def test_the_one_hot_matrix_is_never_built(check, pytestconfig, classes, smoothing):
    labels = np.random.default_rng(0).integers(classes + 1, size=(40, 1))
    prior = np.arange(classes) / classes**2

    def layer(x, label, prior):
        target = layers.cast(layers.one_hot(label, classes, allow_out_of_range=True), x.dtype)
        if smoothing:
            given = prior if smoothing == "prior" else None
            target = layers.label_smooth(target, given, 0.25, dtype=x.dtype)
        return layers.softmax_with_cross_entropy(x, target, soft_label=True)

    def reference(x, label, prior):
        target = label == np.arange(classes)
        if smoothing:
            target = 0.75 * target + 0.25 * (prior if smoothing == "prior" else 1 / classes)
        return -(target * np.log(softmax(x))).sum(-1, keepdims=True)

    graph = check(layer, reference, x=(40, classes), label=labels, prior=prior)
    kernel = "loss_with_gradient" if pytestconfig.getoption("--place") == "cpu" else "softmax_loss"
    assert {"softmax_loss", "loss_with_gradient"} & primitives(graph) == {kernel}
    assert not {"iota", "softmax"} & primitives(graph)


@pytest.mark.cpu_only
@pytest.mark.parametrize("classes", [7, 1031])
@pytest.mark.parametrize("squared", [False, True])
def test_an_output_layer_with_its_loss(check, classes, squared):
    def layer(x, w, b, label):
        loss = layers.softmax_with_cross_entropy(layers.mul(x, w, 2) + b, label)
        return loss * loss if squared else loss

    def reference(x, w, b, label):
        loss = -np.log(np.take_along_axis(softmax(x @ w + b), label, -1))
        return loss * loss if squared else loss

    label = np.random.default_rng(0).integers(classes, size=(5, 21, 1))
    graph = check(layer, reference, x=(5, 21, 3), w=(3, classes), b=(classes,), label=label)
    assert ("loss_with_gradient" in primitives(graph)) != squared


def test_a_loss_whose_gradient_comes_after_an_effect_that_reads_it(check):
    def layer(x, weight, label):
        loss = layers.softmax_with_cross_entropy(x, label)
        layers.Print(layers.reduce_min(loss))
        return loss * layers.cond(layers.mean(weight) > 0, lambda: weight, lambda: -weight)

    def reference(x, weight, label):
        return -np.log(np.take_along_axis(softmax(x), label, -1)) * weight

    check(layer, reference, x=(3, 4), weight=np.full((3, 1), 2.0), label=np.array([[0], [3], [1]]))


def test_labels_that_only_resemble_one_hot_rows(check):
    def layer(x, label):
        target = layers.cast(layers.reshape(layers.one_hot(label, 4), [4, 6]), x.dtype)
        return layers.softmax_with_cross_entropy(x, target, soft_label=True)

    def reference(x, label):
        return -(np.eye(4)[label].reshape(4, 6) * np.log(softmax(x))).sum(-1, keepdims=True)

    check(layer, reference, x=(4, 6), label=np.array([[0], [3], [1], [1], [2], [0]]))


def test_a_masked_class_costs_nothing_unless_it_is_labelled(exe):
    x = fluid.data("x", [2, 3])
    labels = layers.one_hot(fluid.data("label", [2, 1], "int64"), 3)
    losses = [
        layers.softmax_with_cross_entropy(x, layers.label_smooth(labels, None, e), soft_label=True)
        for e in (0.0, 0.1)
    ]
    feed = {"x": np.array([[0, 0, -np.inf]] * 2, "float32"), "label": np.array([[0], [2]])}

    unsmoothed, smoothed = exe.run(feed=feed, fetch_list=losses)

    np.testing.assert_allclose(unsmoothed, [[np.log(2)], [np.inf]], rtol=1e-6)
    assert (smoothed == np.inf).all()


def test_attention_reads_the_filled_part_of_a_cache_in_place(exe, run_and_show):
    rng = np.random.default_rng(0)
    feed = {name: rng.standard_normal((2, 3, 7, 5)) for name in "qkv"}
    q, k, v = (fluid.data(name, [2, 3, 7, 5], "float64") for name in "qkv")
    filled = layers.shape(fluid.data("filled", [None]))
    k, v = (layers.slice(x, [2], [0], [filled]) for x in (k, v))
    y = layers.matmul(layers.softmax(layers.matmul(q, k, transpose_y=True)), v)

    for count in 4, 1, 7:
        [got], graph = run_and_show(feed | {"filled": np.zeros(count, "float32")}, [y])

        keys, values = feed["k"][:, :, :count], feed["v"][:, :, :count]
        expected = softmax(feed["q"] @ keys.swapaxes(2, 3)) @ values
        np.testing.assert_allclose(got, expected, atol=1e-12)
        assert "slice" not in primitives(graph)
