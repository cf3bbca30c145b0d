"""What the operator cases and the networks recorded from Fluid do not show."""

import numpy as np
import pytest
from looking_inside import value_of

from paddle import fluid
from paddle.fluid import layers, nets
from paddle.fluid.initializer import NumpyArrayInitializer

rng = np.random.default_rng(0)


def state():
    names = [var.name for var in fluid.default_main_program().list_vars() if var.persistable]
    return {name: value_of(name).tobytes() for name in names}


@pytest.fixture
def run(exe):
    """Runs the default program, after its startup program the first time."""
    pending = [fluid.default_startup_program()]

    def run(fetch, program=None, **feed):
        if pending:
            exe.run(pending.pop())
        return exe.run(program, feed, fetch)

    return run


def soft(probabilities):
    return layers.cross_entropy(probabilities, layers.one_hot(label(), 2), soft_label=True)


def label():
    return fluid.data("label", [None, 1], "int64")


LOSSES_OF_LOGITS = {
    "hard": lambda x: layers.cross_entropy(layers.softmax(x), label()),
    "soft": lambda x: soft(layers.softmax(x)),
    "joint": lambda x: layers.softmax_with_cross_entropy(x, label()),
    "log_softmax": lambda x: (
        -layers.reduce_sum(layers.log_softmax(x) * layers.one_hot(label(), 2), 1, keep_dim=True)
    ),
}


@pytest.mark.parametrize("kind", LOSSES_OF_LOGITS)
def test_loss_is_exact_for_logits_far_apart(kind, run):
    weight = NumpyArrayInitializer(np.eye(2, dtype="float32"))
    loss = LOSSES_OF_LOGITS[kind](layers.fc(fluid.data("x", [None, 2]), 2, param_attr=weight))
    fluid.backward.append_backward(layers.reduce_sum(loss))
    x = np.array([[100, -100], [-200, -200], [0, 200]], "float32")
    losses, gradient = run([loss, "fc_0.b_0@GRAD"], x=x, label=np.ones((3, 1), "int64"))
    np.testing.assert_allclose(losses.ravel(), [200, np.log(2), 0], atol=1e-6)
    np.testing.assert_allclose(gradient, [1.5, -1.5], atol=1e-6)


def test_log_softmax_is_exact_along_any_axis(run, set_flags):
    set_flags(FLAGS_graph_passes=False)
    out = layers.log_softmax(fluid.data("x", [None, 2, 2]), axis=1, dtype="float64")
    [logs] = run([out], x=np.float32([[[1000, 3], [0, 3]]]))
    np.testing.assert_allclose(logs, [[[0, -np.log(2)], [-1000, -np.log(2)]]], 1e-14)


def test_cross_entropy_of_scores_hints_at_softmax(run):
    scores = layers.fc(fluid.data("x", [None, 2]), 2, param_attr=fluid.initializer.Constant(-1))
    loss = layers.cross_entropy(scores, label())
    with pytest.raises(ValueError, match=r"(?s)expects probabilities.*softmax.*test_nn_layers\.py"):
        run([loss], x=np.ones((1, 2), "float32"), label=np.array([[1]]))


@pytest.mark.parametrize("is_sparse", [False, True])
@pytest.mark.parametrize(
    ("ids", "labels", "message"),
    [
        ([1, 10000], [0, 1], r"'words': id 10000 in row 1 is outside \[0, 100\)"),
        ([-1, 2], [0, 1], "'words': id -1 in row 0"),
        ([1, 2], [0, 1000], r"label 1000 in row 1 is outside \[0, 3\)"),
    ],
)
def test_step_with_an_index_out_of_range_changes_nothing(ids, labels, message, is_sparse, run):
    words = fluid.data("ids", [None, 1], "int64")
    x = layers.batch_norm(layers.embedding(words, [100, 4], is_sparse, param_attr="words"))
    loss = layers.mean(layers.cross_entropy(layers.fc(x, 3, act="softmax"), label()))
    fluid.optimizer.Adam().minimize(loss)
    run([loss], ids=np.array([[3], [4]]), label=np.array([[0], [2]]))
    before = state()
    with pytest.raises(ValueError, match=message):
        run([loss], ids=np.array(ids)[:, None], label=np.array(labels)[:, None])
    assert state() == before


@pytest.mark.parametrize("is_sparse", [False, True])
@pytest.mark.parametrize("embedding", [layers.embedding, fluid.embedding])
def test_padding_row_reads_zeros_and_never_trains(embedding, is_sparse, run):
    ones = fluid.ParamAttr("table", fluid.initializer.Constant(1))
    out = embedding(label(), [4, 2], is_sparse, padding_idx=-1, param_attr=ones)
    _, [(_, gradient)] = fluid.optimizer.SGD(0.25).minimize(layers.reduce_sum(out))
    assert (gradient.type == fluid.core.VarDesc.VarType.SELECTED_ROWS) == is_sparse
    [rows] = run([out], label=np.array([[3], [1], [1], [0]]))
    assert rows.reshape(4, 2)[:, 0].tolist() == [0, 1, 1, 1]
    assert value_of("table")[:, 0].tolist() == [0.75, 0.5, 1, 1]


def test_dropout_draws_new_masks_unless_it_has_a_seed(run):
    x = fluid.data("x", [None])
    outs = [layers.dropout(x, 0.5, seed=seed) for seed in (None, None, 0, 5)]
    first, second = (run(outs, x=np.ones(200, "float32")) for _ in range(2))
    assert [(a == b).all() for a, b in zip(first, second)] == [False, False, True, True]
    assert len({mask.tobytes() for mask in first}) == 4


def test_dropout_gradient_uses_the_same_mask(run):
    x = layers.data("x", [50], stop_gradient=False)
    out = layers.dropout(x, 0.75, dropout_implementation="upscale_in_train")
    [gradient] = fluid.gradients(out, x)
    for _ in range(2):
        values, slopes = run([out, gradient], x=np.ones((4, 50), "float32"))
        assert set(values.ravel()) == {0, 4}
        np.testing.assert_array_equal(slopes, values)


def test_batch_norm_statistics_move_in_training_only(run):
    momentum = layers.fill_constant([1], "float32", 0.25)
    out = layers.batch_norm(fluid.data("x", [None, 3]), momentum=momentum, moving_mean_name="mean")
    test = fluid.default_main_program().clone(for_test=True)
    x = rng.random((8, 3), "float32")
    run([out], x=x)
    np.testing.assert_allclose(value_of("mean"), 0.75 * x.mean(0), 1e-6)
    before = state()
    [y] = run([out], test, x=x)
    expected = (x - 0.75 * x.mean(0)) / np.sqrt(0.25 + 0.75 * x.var(0) + 1e-5)
    np.testing.assert_allclose(y, expected, atol=1e-6)
    assert state() == before


def test_batch_norm_follows_the_batch_size_down_to_one_and_back(run):
    out = layers.batch_norm(fluid.data("x", [None, 3]))
    for size in (4, 1, 5, 1):
        x = rng.random((size, 3), "float32")
        expected = x if size == 1 else (x - x.mean(0)) / np.sqrt(x.var(0) + 1e-5)
        np.testing.assert_allclose(run([out], x=x)[0], expected, atol=1e-5)


def test_batch_norm_in_place_trains_alike(run):
    x = fluid.data("x", [None, 3])
    weight = NumpyArrayInitializer(rng.random((3, 3), "float32"))
    outs = [
        layers.batch_norm(layers.fc(x, 3, param_attr=weight), in_place=in_place)
        for in_place in (False, True)
    ]
    assert outs[1].name == "fc_1.tmp_1"
    fluid.backward.append_backward(layers.reduce_sum(layers.exp(layers.concat(outs))))
    apart, in_place = run(["fc_0.w_0@GRAD", "fc_1.w_0@GRAD"], x=rng.random((6, 3), "float32"))
    assert abs(apart).max() > 0.01
    np.testing.assert_allclose(in_place, apart, atol=1e-4)


@pytest.mark.parametrize(("normalize", "axes"), [(layers.batch_norm, 0), (layers.layer_norm, 1)])
def test_norms_are_accurate_far_from_zero(normalize, axes, run):
    x = rng.normal(1000, 1, (300, 200)).astype("float32")
    centred = x - x.mean(axes, np.float64, keepdims=True)
    [y] = run([normalize(fluid.data("x", [None, 200]))], x=x)
    np.testing.assert_allclose(y, centred / centred.std(axes, keepdims=True), atol=1e-3)


def test_image_size_may_change_between_runs(run):
    image = fluid.data("x", [None, 1, None, None])
    ones = fluid.initializer.Constant(1)
    sums = layers.conv2d(image, 1, 3, stride=2, padding="SAME", param_attr=ones)
    peak, where = layers.adaptive_pool2d(image, 1, require_index=True)
    assert sums.shape == (-1, 1, -1, -1)
    for height, width, corner in [(5, 5, 4), (6, 9, 6), (4, 4, 9)]:
        x = np.ones((1, 1, height, width), "float32")
        x[..., -1, -1] = 2
        found = run([sums, peak, where], x=x)
        assert found[0].shape == (1, 1, (height + 1) // 2, (width + 1) // 2)
        assert [found[0].flat[0], found[1].item(), found[2].item()] == [corner, 2, x.size - 1]


def test_window_wholly_in_the_padding_is_finite_and_has_no_gradient(run):
    x = layers.data("x", [1, 1, 3], stop_gradient=False)
    pools = [layers.pool2d(x, [1, 2], kind, 2, [0, 1], ceil_mode=True) for kind in ("max", "avg")]
    [gradient] = fluid.gradients(pools, x)
    found = run([*pools, gradient], x=np.float32([[[[1, 2, 3]]]]))
    lowest = np.finfo("float32").min
    assert [a.ravel().tolist() for a in found] == [[1, 3, lowest], [1, 2.5, 0], [2, 0.5, 1.5]]


def test_accuracy_fills_the_given_counters(run):
    correct, total = layers.create_tensor("int64"), layers.create_tensor("int64")
    share = layers.accuracy(fluid.data("x", [None, 3]), label(), 2, correct, total)
    x = np.tile(np.float32([0.5, 0.2, 0.3]), (4, 1))
    found = run([share, correct, total], x=x, label=np.array([[0], [1], [2], [2]]))
    assert [item.item() for item in found] == [0.75, 3, 4]


def image(channels=4, size=8):
    return fluid.data("image", [None, channels, size, size])


MISUSES = [
    (lambda: layers.fc(image(size=None), 3), r"\[-1, 4, -1, -1\].*known size"),
    (lambda: layers.fc(image(), 3, num_flatten_dims=4), "axis 4"),
    (lambda: layers.conv2d(image(None), 3, 3), "known size at axis 1"),
    (lambda: layers.conv2d(label(), 3, 3), r"\[-1, 1\], but must be NCHW"),
    (lambda: layers.conv2d(image(), 3, 3, groups=2), "4 input channels and the 3 filters"),
    (lambda: layers.conv2d(image(), 3, 0), "must be positive"),
    (lambda: layers.conv2d(image(), 3, 9), "9"),
    (lambda: layers.conv2d(image(), 3, 3, stride=1.5), "stride must be an integer.*1.5"),
    (lambda: layers.conv2d(image(), 3, 3, padding=[1, 2, 3]), "padding"),
    (lambda: layers.conv2d(image(), 3, 3, padding="full"), "'SAME' or 'VALID'"),
    (lambda: layers.conv2d(image(), 3, 3, padding=[[0, 0], [1, 1]] * 2), "height and the width"),
    (lambda: layers.conv2d(image(), 3, 3, data_format="CHW"), "'CHW'"),
    (lambda: layers.conv2d_transpose(image(), 3), "needs filter_size"),
    (lambda: layers.conv2d_transpose(image(size=None), 3, 16), "known height"),
    (lambda: layers.pool2d(image()), "needs a pool_size"),
    (lambda: layers.pool2d(image(), 2, "mean"), "mean"),
    (lambda: layers.pool2d(image(), 2, pool_padding="VALID", ceil_mode=True), "ceil_mode"),
    (lambda: layers.adaptive_pool2d(image(), 2, "avg", require_index=True), "require_index"),
    (lambda: layers.batch_norm(image(), bias_attr=False), "trainable=False"),
    (lambda: layers.batch_norm(image(), data_layout="CHW"), "CHW"),
    (lambda: layers.embedding(label(), [5]), r"\[ids, width\]"),
    (lambda: layers.embedding(label(), [5, 2], padding_idx=5), "only 5 rows"),
    (lambda: layers.label_smooth(image(), epsilon=2), "epsilon is 2"),
    (lambda: nets.img_conv_group(image(), [2, 2], 2, conv_padding=[1]), "conv_padding has 1"),
    (lambda: nets.scaled_dot_product_attention(*[image()] * 3), "batch, steps, width"),
    (lambda: nets.scaled_dot_product_attention(*[fluid.data("x", [2, 3, 4])] * 3, 3), "num_heads"),
]


@pytest.mark.parametrize(("build", "message"), MISUSES)
def test_misuse_is_explained(build, message):
    with pytest.raises(ValueError, match=message):
        build()
