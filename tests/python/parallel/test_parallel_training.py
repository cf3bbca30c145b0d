"""N places against one, and against results recorded from Fluid 1.8.5."""

import numpy as np
import pytest
from looking_inside import value_of
from numpy.testing import assert_allclose, assert_array_equal

from paddle import fluid
from paddle.fluid import layers

Scale = fluid.BuildStrategy.GradientScaleStrategy
Reduce = fluid.BuildStrategy.ReduceStrategy
X = np.arange(14, dtype="float32").reshape(7, 2) % 10 / 4


def on_places(count, loss=None, **options):
    return fluid.CompiledProgram(fluid.default_main_program()).with_data_parallel(
        loss and loss.name, fluid.BuildStrategy(**options), places=fluid.cpu_places(count)
    )


def line(exe, reduce=layers.mean):
    weight = fluid.ParamAttr("w", fluid.initializer.Constant(0.5))
    y = layers.fc(fluid.data("x", [None, 2]), 1, param_attr=weight, bias_attr=False)
    loss = reduce(layers.square(y))
    fluid.optimizer.SGD(0.1).minimize(loss)
    exe.run(fluid.default_startup_program())
    return loss


def trained(exe, program, feeds):
    """Every persistable after the steps, from one seeded start."""
    fluid.default_startup_program().random_seed = 1
    with fluid.scope_guard(fluid.Scope()):
        exe.run(fluid.default_startup_program())
        for feed in feeds:
            exe.run(program, feed)
        variables = fluid.io.get_program_persistable_vars(fluid.default_main_program())
        return {var.name: value_of(var.name) for var in variables}


def assert_same_training(exe, compiled, feeds, rtol=2e-5):
    expected = trained(exe, fluid.default_main_program(), feeds)
    for name, actual in trained(exe, compiled, feeds).items():
        assert_allclose(actual, expected[name], rtol=rtol, atol=rtol / 20, err_msg=name)


SEED = "mean_0.tmp_0@GRAD"
CUSTOM = {"gradient_scale_strategy": Scale.Customized}


@pytest.mark.parametrize(
    ("count", "options", "extra", "weights"),
    [
        (2, {}, {}, [0.30625, 0.2625]),
        (2, {"reduce_strategy": Reduce.Reduce}, {}, [0.30625, 0.2625]),
        (2, {"gradient_scale_strategy": Scale.One}, {}, [0.1125, 0.025]),
        (2, CUSTOM, {SEED: [1, 3]}, [-0.6, -0.825]),
        (1, CUSTOM, {SEED: [3]}, [-0.08125, -0.2125]),
        (2, {}, {"learning_rate_0": [1]}, [-1.4375, -1.875]),
        (2, {}, {"learning_rate_0": [1, 2]}, [-1.4375, -1.875]),
    ],
)
def test_a_step_matches_fluid(exe, count, options, extra, weights):
    loss = line(exe)
    [losses] = exe.run(on_places(count, loss, **options), {"x": X[:4], **extra}, [loss])
    assert_allclose(losses, {1: [1.078125], 2: [0.203125, 1.953125]}[count])
    assert_allclose(value_of("w").ravel(), weights, atol=1e-6)


def test_an_uneven_sum_loss_matches_fluid(exe):
    loss = line(exe, layers.reduce_sum)
    [losses] = exe.run(on_places(2, loss), {"x": X[:5]}, [loss])
    assert_allclose(losses, [1.671875, 7.15625])
    assert_allclose(value_of("w").ravel(), [-0.3125, -0.453125], rtol=1e-6)


def test_fetches_match_fluid(exe):
    compiled = on_places(2, line(exe))
    names = ["w@GRAD", "w", "learning_rate_0", "x"]
    gradient, weights, rate, x = exe.run(compiled, {"x": X[:4]}, names)
    assert_allclose(gradient, [[1.9375], [2.375]] * 2)
    assert_allclose(weights, [[0.30625], [0.2625]] * 2, rtol=1e-6)
    assert_allclose(rate, [0.1, 0.1])
    assert_array_equal(x, X[:4])


def test_an_uneven_mean_with_dropout_keeps_fluids_equal_weights(exe):
    loss = line(exe, lambda cost: layers.mean(layers.dropout(cost, 0.0)))
    exe.run(on_places(2, loss), {"x": X[:5]})
    assert_allclose(value_of("w").ravel(), [0.11770833, 0.05520836], rtol=1e-5)


LOSSES = {
    "mean": lambda cost, hidden: layers.mean(cost),
    "reduce_mean": lambda cost, hidden: layers.reduce_mean(cost),
    "mean then sum": lambda cost, hidden: layers.reduce_sum(layers.reduce_mean(hidden, dim=0)),
    "two means and a penalty": lambda cost, hidden: (
        layers.mean(cost)
        + 0.3 * layers.mean(hidden)
        + layers.reduce_sum(layers.square(hidden.block.var("fc_0.w_0")))
    ),
}


@pytest.mark.parametrize("loss_of", LOSSES.values(), ids=LOSSES)
@pytest.mark.parametrize("count", [3, 8])
def test_a_mean_loss_gives_the_single_place_result(exe, count, loss_of):
    ids, label = fluid.data("ids", [None, 1], "int64"), fluid.data("label", [None, 1], "int64")
    hidden = layers.fc(layers.embedding(ids, [9, 4], is_sparse=True), 5, act="tanh")
    loss = loss_of(layers.cross_entropy(layers.fc(hidden, 3, act="softmax"), label), hidden)
    fluid.optimizer.Momentum(
        layers.exponential_decay(0.5, 2, 0.5),
        0.9,
        regularization=fluid.regularizer.L2Decay(0.01),
        grad_clip=fluid.clip.GradientClipByGlobalNorm(0.7),
    ).minimize(loss)
    random = np.random.default_rng(0)
    feeds = [
        {"ids": random.integers(9, size=(size, 1)), "label": random.integers(3, size=(size, 1))}
        for size in (24, 13, 5, 1)
    ]
    assert_same_training(exe, on_places(count, loss), feeds)


def test_a_mean_over_tokens_in_float64(exe):
    x = fluid.data("x", [None, 2], "float64", lod_level=1)
    loss = layers.mean(layers.square(layers.fc(x, 2)))
    fluid.optimizer.SGD(0.1).minimize(loss)
    feed = {"x": fluid.create_lod_tensor(X.astype("float64"), [[1, 4, 2]], fluid.CPUPlace())}
    assert_same_training(exe, on_places(3, loss), [feed] * 2, rtol=1e-12)


def test_sparse_gradients_stay_sparse(exe):
    ids = fluid.data("ids", [None, 1], "int64")
    loss = layers.mean(layers.square(layers.embedding(ids, [6, 2], is_sparse=True)))
    fluid.optimizer.Adam(0.1, lazy_mode=True).minimize(loss)  # Dense, it would move every row.
    feeds = [{"ids": np.array(rows)[:, None]} for rows in ([0, 1, 1, 2], [3, 4, 3])]
    assert_same_training(exe, on_places(2, loss), feeds)


def test_statistics_come_from_place_0_and_counters_move_once(exe):
    hidden = layers.batch_norm(fluid.data("x", [None, 2]), momentum=0.5, moving_mean_name="mean")
    runs = layers.create_global_var([1], 0, "float32", persistable=True, name="runs")
    layers.increment(runs)
    loss = layers.mean(layers.square(hidden))
    fluid.optimizer.SGD(0.1).minimize(loss)
    exe.run(fluid.default_startup_program())
    [counts] = exe.run(on_places(2, loss), {"x": X[:6]}, [runs])
    assert_allclose(value_of("mean"), X[:3].mean(axis=0) / 2, rtol=1e-6)
    assert (counts.tolist(), value_of("runs").tolist()) == ([1, 1], [1])
    assert not [name for name in fluid.global_scope().local_var_names() if "PLACE" in name]


def test_each_place_has_its_own_dropout_mask_in_both_passes(exe):
    x = fluid.data("x", [None, 200])
    x.stop_gradient = False
    dropped = layers.dropout(x, 0.5)
    loss = layers.reduce_sum(dropped)
    fluid.append_backward(loss)
    fluid.default_main_program().random_seed = 1
    ones = np.ones((2, 200), "float32")
    masks, gradients = exe.run(on_places(2, loss), {"x": ones}, [dropped, "x@GRAD"])
    assert (masks[0] != masks[1]).any()
    assert_array_equal(gradients, masks / 2)


def test_bad_data_in_the_last_place_changes_nothing(exe):
    loss = layers.mean(
        layers.embedding(fluid.data("ids", [None, 1], "int64"), [4, 2], param_attr="w")
    )
    fluid.optimizer.SGD(0.1).minimize(loss)
    exe.run(fluid.default_startup_program())
    before = value_of("w")
    with pytest.raises(ValueError, match="77"):
        exe.run(on_places(2, loss), {"ids": np.array([[0], [77]])}, [loss])
    assert_array_equal(value_of("w"), before)


@pytest.mark.parametrize("count", [1, 2])
def test_a_fed_seed_warns_unless_customized(exe, count):
    loss = line(exe)
    with pytest.warns(UserWarning, match="Customized"):
        exe.run(on_places(count, loss), {"x": X[:4], SEED: [9] * count}, [])
    assert_allclose(value_of("w").ravel(), [0.30625, 0.2625], rtol=1e-6)
    with pytest.raises(ValueError, match=f"not in the feed: .*{SEED}"):
        exe.run(on_places(count, loss, **CUSTOM), {"x": X[:4]}, [])


def test_a_gradient_that_is_not_summed_cannot_reach_an_optimizer(exe):
    loss = layers.mean(layers.fc(fluid.data("x", [None, 2]), 1, param_attr="w"))
    weight = loss.block.var("w")
    fluid.optimizer.SGD(0.1).apply_gradients([(weight, fluid.gradients(loss, weight)[0] * 2)])
    exe.run(fluid.default_startup_program())
    with pytest.raises(NotImplementedError, match="append_backward"):
        exe.run(on_places(2, loss), {"x": X})


def test_a_fed_parameter_goes_whole_to_each_place(exe):
    loss = line(exe)
    [losses] = exe.run(on_places(2, loss), {"x": X[:2], "w": [[1], [2]]}, [loss])
    assert_allclose(losses, [0.25, 4])


def test_edits_and_pruning_apply(exe):
    loss = line(exe)
    compiled = on_places(2, loss)
    exe.run(compiled, {"x": X[:4]})
    doubled = fluid.default_main_program().global_block().var("x") * 2
    assert_array_equal(exe.run(compiled, {"x": X}, [doubled], use_prune=True)[0], X * 2)


def test_a_parsed_program_trains_alike(exe):
    loss = line(exe)
    parsed = fluid.Program.parse_from_string(loss.block.program.desc.serialize_to_string())
    compiled = fluid.CompiledProgram(parsed).with_data_parallel(
        loss.name, places=fluid.cpu_places(2)
    )
    assert_same_training(exe, compiled, [{"x": X}])


def test_each_place_gets_its_own_sub_blocks():
    program = fluid.default_main_program()
    x = fluid.data("x", [None, 2])
    total = layers.create_global_var([1], 0, "float32", persistable=True, name="total")
    body = program._create_block()
    layers.assign(layers.reduce_sum(x) + total, total)
    program._rollback()
    program.global_block().append_op("assign", {"X": x}, {"Out": x}, {"sub_block": body})

    desc, per_place = program.desc.replicated(2, ["x"], Scale.CoeffNumDevice)
    replicas = fluid.Program._construct_from_desc(desc)
    start, second, first = replicas.global_block().ops
    assert (start.input_arg_names, start.output_arg_names) == (["total"], ["@PLACE1/total"])
    assert [first.attr("sub_block"), second.attr("sub_block")] == [1, 2]
    for op, copy in zip(replicas.block(1).ops, replicas.block(2).ops, strict=True):
        names = copy.input_arg_names + copy.output_arg_names
        assert names == [f"@PLACE1/{name}" for name in op.input_arg_names + op.output_arg_names]
        assert all(replicas.block(2)._find_var_recursive(name) for name in names)
        assert copy.desc.id() != op.desc.id()
    assert "total" in per_place
