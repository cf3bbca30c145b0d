import numpy as np
import pytest
from looking_inside import value_of

from paddle import fluid
from paddle.fluid import layers
from paddle.fluid.contrib.mixed_precision import AutoMixedPrecisionLists, decorate

rng = np.random.default_rng(0)
FP16 = fluid.core.VarDesc.VarType.FP16
X = rng.standard_normal((7, 4), "float32")
INFINITE = np.where(X > 1, np.float32(1e6), X)  # Once it is float16.


def state():
    names = [var.name for var in fluid.default_main_program().list_vars() if var.persistable]
    return {name: value_of(name).tobytes() for name in names}


def half_ops():
    """The types of the forward ops that compute in float16, casts aside."""
    return [
        op.type
        for block in fluid.default_main_program().blocks
        for op in block.ops
        if op.type != "cast" and not op.attr("op_role")
        if any(block._var_recursive(name).dtype == FP16 for name in op.output_arg_names)
    ]


def regression(hidden=lambda x: layers.fc(x, 8, act="tanh")):
    return layers.mean(layers.square(layers.fc(hidden(fluid.data("x", [None, 4])), 1) - 1))


def transformer():
    """One layer that copies its input. The last row is all padding, so it attends to nothing."""
    ids = fluid.data("ids", [None, 6], "int64")
    x = fluid.embedding(ids, [20, 16], is_sparse=True)

    def heads(x):
        split = layers.reshape(layers.fc(x, 16, 2), [0, 0, 2, 8], inplace=True)
        return layers.transpose(split, [0, 2, 1, 3])

    normal = layers.layer_norm(x, begin_norm_axis=2)
    scores = layers.matmul(heads(normal), heads(normal), transpose_y=True, alpha=8**-0.5)
    weights = layers.softmax(scores + fluid.data("mask", [None, 2, 6, 6]))
    mixed = layers.matmul(layers.dropout(weights, 0.1, seed=1), heads(normal))
    mixed = layers.reshape(layers.transpose(mixed, [0, 2, 1, 3]), [0, 0, 16])
    x += layers.dropout(layers.fc(mixed, 16, 2), 0.1, seed=2)
    x += layers.fc(layers.fc(layers.layer_norm(x, begin_norm_axis=2), 32, 2, act="relu"), 16, 2)
    target = layers.label_smooth(fluid.one_hot(ids, 20))
    loss = layers.softmax_with_cross_entropy(layers.fc(x, 20, 2), target, soft_label=True)
    mask = np.zeros((8, 2, 6, 6), "float32")
    mask[..., 4:] = mask[-1] = -1e9
    feed = {"ids": np.random.default_rng(0).integers(20, size=(8, 6)), "mask": mask}
    return layers.mean(loss), fluid.optimizer.Adam(0.01), feed


def resnet():
    def conv_norm(x, act=None):
        return layers.batch_norm(layers.conv2d(x, 8, 3, padding=1, bias_attr=False), act)

    x = layers.pool2d(conv_norm(fluid.data("image", [None, 3, 8, 8]), "relu"), 2, "max", 2)
    for _ in range(2):
        x = layers.relu(x + conv_norm(conv_norm(x, "relu")))
    x = layers.fc(layers.pool2d(x, pool_type="avg", global_pooling=True), 4, act="softmax")
    loss = layers.mean(layers.cross_entropy(x, fluid.data("label", [None, 1], "int64")))
    image = np.random.default_rng(0).standard_normal((16, 3, 8, 8), "float32")
    feed = {"image": image, "label": np.arange(16).reshape(-1, 1) % 4}
    return loss, fluid.optimizer.Momentum(0.02, 0.9), feed


def recurrent():
    def unroll(x):
        count = layers.zeros([1], "int64")
        step = lambda i, h: [i + 1, layers.fc(h, 4, act="tanh") + layers.fc(x, 4)]  # noqa: E731
        return layers.while_loop(lambda i, h: i < 3, step, [count, layers.fc(x, 4)])[1]

    return regression(unroll), fluid.optimizer.SGD(0.01), {"x": X}


def train(exe, model, wrap, steps=20, compile=lambda program, loss: program):
    main, startup = fluid.Program(), fluid.Program()
    startup.random_seed = 1
    with (
        fluid.program_guard(main, startup),
        fluid.unique_name.guard(),
        fluid.scope_guard(fluid.Scope()),
    ):
        loss, optimizer, feed = model()
        wrap(optimizer).minimize(loss)
        exe.run(startup)
        program = compile(main, loss)
        losses = [exe.run(program, feed, [loss])[0].mean() for _ in range(steps)]
        return np.array(losses), value_of("fc_0.w_0")


@pytest.mark.parametrize(("use_bf16", "tolerance"), [(False, 0.01), (True, 0.04)])
@pytest.mark.parametrize("model", [transformer, resnet, recurrent])
def test_losses_track_those_of_float32(exe, model, use_bf16, tolerance):
    exact, _ = train(exe, model, lambda optimizer: optimizer)
    mixed, weight = train(exe, model, lambda o: decorate(o, None, 1024, use_bf16=use_bf16))
    assert exact[-1] < 0.7 * exact[0]
    np.testing.assert_allclose(mixed, exact, rtol=tolerance)
    assert not np.allclose(mixed, exact, rtol=1e-6)
    assert weight.dtype == np.float32


def test_a_step_is_the_one_that_numpy_computes_in_float16(exe):
    output = layers.fc(fluid.data("x", [None, 4]), 3, bias_attr=False)
    optimizer = decorate(fluid.optimizer.SGD(0.5), init_loss_scaling=64)
    _, [(_, gradient)] = optimizer.minimize(layers.reduce_sum(layers.square(output)))
    exe.run(fluid.default_startup_program())
    weight = value_of("fc_0.w_0")
    found, found_gradient = exe.run(feed={"x": X}, fetch_list=[output, gradient])

    def rounded(array):
        return array.astype("float16").astype("float64")

    expected = rounded(rounded(X) @ rounded(weight))
    np.testing.assert_array_equal(found, expected.astype("float32"), strict=True)
    np.testing.assert_array_equal(found_gradient, rounded(rounded(X).T @ (128 * expected)) / 64)
    np.testing.assert_array_equal(value_of("fc_0.w_0"), weight - 0.5 * found_gradient)


@pytest.mark.parametrize(("scale", "survives"), [(1, False), (2**15, True)])
def test_scaling_saves_gradients_from_underflow(exe, scale, survives):
    loss = layers.mean(layers.fc(fluid.data("x", [None, 4]), 1)) * 1e-8
    _, pairs = decorate(fluid.optimizer.SGD(1), init_loss_scaling=scale).minimize(loss)
    exe.run(fluid.default_startup_program())
    (of_bias,) = exe.run(feed={"x": X}, fetch_list=[pairs[1][1]])
    assert of_bias.item() == pytest.approx(1e-8 * survives, rel=0.01)


@pytest.mark.parametrize("dynamic", [True, False])
@pytest.mark.parametrize(
    "make",
    [
        lambda **more: fluid.optimizer.SGD(0.1, **more),
        lambda **more: fluid.optimizer.Momentum(0.1, 0.9, **more),
        lambda **more: fluid.optimizer.Adam(0.1, lazy_mode=True, **more),
        lambda **more: fluid.optimizer.Adagrad(0.1, **more),
        lambda **more: fluid.optimizer.RMSProp(0.1, centered=True, **more),
    ],
)
def test_a_step_that_overflows_changes_no_parameter_or_optimizer_state(exe, make, dynamic):
    rows = fluid.embedding(layers.assign(np.arange(7) % 3), [5, 8], is_sparse=True)
    loss = regression(lambda x: layers.batch_norm(layers.fc(x, 8)) + rows)
    inner = make(grad_clip=fluid.clip.GradientClipByValue(1.0))
    decorate(inner, init_loss_scaling=8, use_dynamic_loss_scaling=dynamic).minimize(loss)
    exe.run(fluid.default_startup_program())
    start = state()
    exe.run(feed={"x": X})
    before = state()
    assert {"fc_0.w_0", "embedding_0.w_0", "batch_norm_0.w_1"} <= dict(
        before.items() - start.items()
    ).keys()
    exe.run(feed={"x": INFINITE})
    changed = dict(state().items() - before.items()).keys()
    assert changed == ({"num_good_steps_0", "num_bad_steps_0"} if dynamic else set())


def test_the_scale_follows_runs_of_good_and_bad_steps(exe):
    optimizer = decorate(fluid.optimizer.SGD(0.01), None, 3, 2, 1, incr_ratio=2, decr_ratio=0.25)
    loss = regression()
    optimizer.minimize(loss)
    exe.run(fluid.default_startup_program())
    scales = [3]
    for step in "+++" "++-+++" "-+--" "--":  # fmt: skip
        feed = {"x": X if step == "+" else INFINITE}
        fetches = [loss, optimizer.get_scaled_loss(), optimizer.get_loss_scaling()]
        plain, scaled, scale = exe.run(feed=feed, fetch_list=fetches)
        np.testing.assert_array_equal(scaled, plain * scales[-1])
        scales.append(scale.item())
    assert scales[1:] == [3, 3, 6, 6, 6, 6, 6, 6, 12, 12, 12, 12, 3, 3, 1]


def test_a_scale_that_is_too_large_falls_until_training_starts(exe):
    losses, _ = train(exe, recurrent, lambda o: decorate(o, None, 2**20, 9, 0, decr_ratio=0.25))
    assert losses[0] == losses[1] > 1.2 * losses[-1]


def test_the_scale_never_becomes_infinite(exe):
    loss = layers.mean(layers.create_parameter([1], "float32"))
    decorate(fluid.optimizer.SGD(0.1), None, 2.0**127, 0).minimize(loss)
    exe.run(fluid.default_startup_program())
    exe.run()
    assert value_of("loss_scaling_0") == 2.0**127


@pytest.mark.parametrize(
    ("lists", "expected"),
    [
        ({}, ["mul", "elementwise_add", "tanh", "mul", "elementwise_add", "scale"]),
        ({"custom_black_list": ["tanh", "scale"]}, ["mul", "elementwise_add"] * 2),
        ({"custom_black_list": ["mul"]}, []),
        ({"custom_black_list": ["mul"], "custom_white_list": ["square"]}, ["square"]),
        ({"custom_black_varnames": ["fc_0.w_0", "fc_1.tmp_1"]}, ["mul"]),
    ],
)
def test_lists_choose_the_ops(exe, lists, expected):
    loss = regression()
    exe.run(fluid.default_startup_program())
    (exact,) = exe.run(feed={"x": X}, fetch_list=[loss])
    decorate(fluid.optimizer.SGD(0.1), AutoMixedPrecisionLists(**lists)).minimize(loss)
    assert half_ops() == expected
    pruned = fluid.io.get_inference_program(loss)
    np.testing.assert_allclose(exe.run(pruned, {"x": X}, [loss])[0], exact, rtol=0.01)


def test_a_loop_body_is_rewritten():
    loss, optimizer, _ = recurrent()
    decorate(optimizer).minimize(loss)
    assert half_ops().count("mul") == 4


def test_an_overwritten_variable_is_cast_again(exe):
    def twice(x):
        hidden = layers.fc(x, 4, bias_attr=False)
        first = layers.matmul(hidden, hidden, transpose_x=True)
        layers.assign(layers.exp(x), hidden)
        return layers.matmul(hidden, first)

    def model():
        return regression(twice), fluid.optimizer.SGD(0), {"x": X}

    (exact,), (mixed,) = (train(exe, model, wrap, 1)[0] for wrap in (lambda o: o, decorate))
    assert mixed == pytest.approx(exact, rel=0.01)


@pytest.mark.parametrize("how", ["stop_gradient", "no_grad_set", "error_clip"])
def test_a_gradient_does_not_go_round_the_variable_that_stops_it(exe, how):
    loss = regression()
    hidden = fluid.default_main_program().global_block().var("fc_0.tmp_2")
    hidden.stop_gradient = how == "stop_gradient"
    hidden.error_clip = fluid.clip.ErrorClipByValue(0) if how == "error_clip" else None
    no_grad_set = {hidden} if how == "no_grad_set" else None
    decorate(fluid.optimizer.SGD(0.1), None, 8).minimize(loss, no_grad_set=no_grad_set)
    exe.run(fluid.default_startup_program())
    before = state()
    exe.run(feed={"x": X})
    assert [state()[name] == before[name] for name in ("fc_0.w_0", "fc_1.w_0")] == [True, False]


def test_ops_that_have_gradients_already_stay_float32(exe):
    fluid.optimizer.SGD(0.1).minimize(regression())
    x = fluid.default_main_program().global_block().var("x")
    decorate(fluid.optimizer.SGD(0.1), None, 8).minimize(layers.mean(layers.fc(x, 1)))
    assert half_ops() == ["mul", "elementwise_add"]
    exe.run(fluid.default_startup_program())
    before = state()
    exe.run(feed={"x": X})
    assert all(state()[f"fc_{i}.w_0"] != before[f"fc_{i}.w_0"] for i in range(3))


def test_a_test_clone_changes_nothing_and_can_be_saved(exe, tmp_path):
    loss = regression(lambda x: layers.batch_norm(layers.fc(x, 8)))
    decorate(fluid.optimizer.Adam(), None, 8).minimize(loss)
    exe.run(fluid.default_startup_program())
    before = state()
    (tested,) = exe.run(fluid.default_main_program().clone(for_test=True), {"x": X}, [loss])
    assert state() == before
    fluid.io.save_inference_model(tmp_path, ["x"], [loss], exe)
    program, _, fetches = fluid.io.load_inference_model(tmp_path, exe)
    assert exe.run(program, {"x": X}, fetches)[0] == tested


def in_parallel(program, loss):
    return fluid.CompiledProgram(program).with_data_parallel(loss.name, places=fluid.cpu_places(3))


def test_uneven_places_give_the_single_place_result(exe):
    def model():
        return regression(), fluid.optimizer.SGD(0.1), {"x": X}

    _, single = train(exe, model, lambda o: decorate(o, None, 8), 3)
    _, parallel = train(exe, model, lambda o: decorate(o, None, 8), 3, in_parallel)
    np.testing.assert_allclose(parallel, single, atol=5e-4)


def test_an_overflow_in_one_place_undoes_the_step(exe):
    loss = regression(lambda x: layers.batch_norm(layers.fc(x, 8)))
    decorate(fluid.optimizer.Adam(), None, 8).minimize(loss)
    exe.run(fluid.default_startup_program())
    before = state()
    exe.run(in_parallel(fluid.default_main_program(), loss), {"x": np.vstack([X, X, INFINITE])})
    assert dict(state().items() - before.items()).keys() == {"num_bad_steps_0"}


@pytest.mark.parametrize(
    ("arguments", "kind", "pattern"),
    [
        ({"optimizer": fluid.optimizer.SGD}, TypeError, "must be an optimizer"),
        ({"amp_lists": ["mul"]}, TypeError, "amp_lists must be"),
        ({"init_loss_scaling": 0}, ValueError, "init_loss_scaling is 0"),
        ({"incr_ratio": 0.5}, ValueError, "incr_ratio is 0.5"),
        ({"decr_ratio": 2}, ValueError, "decr_ratio is 2"),
    ],
)
def test_bad_arguments(arguments, kind, pattern):
    with pytest.raises(kind, match=pattern):
        decorate(**{"optimizer": fluid.optimizer.SGD(0.1)} | arguments)


def test_an_op_cannot_be_white_and_black():
    with pytest.raises(ValueError, match=r"both have \['relu'\]"):
        AutoMixedPrecisionLists(["relu", "exp"], ["relu"])
