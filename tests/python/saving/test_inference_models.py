"""get_inference_program, and saving and loading inference models."""

import os
import pickle
from types import SimpleNamespace

import numpy as np
import pytest
from looking_inside import op_types
from saving_support import X, network, scope_state, start_afresh, tensor

from paddle import fluid
from paddle.fluid import layers


def expected_output():
    w0, b0, w1, b1 = (np.array(tensor(f"fc_{i}.{kind}_0")) for i in (0, 1) for kind in "wb")
    return (np.tanh(X @ w0 + b0) * 0.5) @ w1 + b1


def test_inference_program_gives_the_test_clones_loss_and_changes_nothing(exe):
    hidden = layers.batch_norm(layers.fc(fluid.data("x", [None, 3]), 4))
    loss = layers.mean(layers.square(layers.dropout(hidden, 0.5)))
    layers.relu(hidden)
    fluid.optimizer.Adam(layers.exponential_decay(0.1, 2, 0.5)).minimize(loss)
    exe.run(fluid.default_startup_program())
    exe.run(feed={"x": X})
    main, before = fluid.default_main_program(), scope_state()

    clone = main.clone(for_test=True)
    with fluid.program_guard(main.clone()):  # The variable belongs to the original.
        pruned = fluid.io.get_inference_program([loss])
    losses = [exe.run(program, {"x": X}, [loss])[0] for program in (clone, pruned, pruned)]
    assert losses[0] == losses[1] == losses[2]
    assert scope_state() == before
    assert op_types(pruned) == [name for name in op_types(clone) if name != "relu"]


def test_an_evaluator_stands_for_its_states_and_metrics():
    x = fluid.data("x", [None, 3])
    state, metric, _ = layers.relu(x), layers.tanh(x), layers.exp(x)
    evaluator = SimpleNamespace(states=[state], metrics=[metric])
    assert op_types(fluid.io.get_inference_program(evaluator)) == ["relu", "tanh"]


@pytest.mark.parametrize(
    "names, files",
    [
        ((None, None), ["__model__", "fc_0.b_0", "fc_0.w_0", "fc_1.b_0", "fc_1.w_0"]),
        (("a/net", "b/weights"), ["net", "weights"]),
    ],
)
def test_round_trip(exe, tmp_path, names, files):
    output = network(optimizer=fluid.optimizer.Adam())
    main = fluid.default_main_program()
    before, expected = main.desc.serialize_to_string(), expected_output()
    outputs = fluid.io.save_inference_model(tmp_path, ("x",), (output,), exe, main, *names)
    assert outputs == ["save_infer_model/scale_0.tmp_0"]
    assert main.desc.serialize_to_string() == before
    assert sorted(os.listdir(tmp_path)) == files

    start_afresh()
    program, feeds, fetches = fluid.io.load_inference_model(tmp_path, exe, *names)
    assert (feeds, [var.name for var in fetches]) == (["x"], outputs)
    assert program._version() == 1008005
    np.testing.assert_allclose(exe.run(program, {"x": X}, fetches)[0], expected, atol=1e-6)


def test_feeds_and_fetches_keep_their_order_through_two_saves(exe, tmp_path):
    b, a = fluid.data("b", [1]), fluid.data("a", [1])
    model = fluid.default_main_program(), ["b", "a"], [b - a, a, a < b]
    for _ in range(2):
        fluid.io.save_inference_model(tmp_path, model[1], model[2], exe, model[0])
        start_afresh()
        program, feeds, fetches = model = fluid.io.load_inference_model(tmp_path, exe)
        assert feeds == ["b", "a"]
        feed = {"b": np.float32([5]), "a": np.float32([2])}
        assert [value.item() for value in exe.run(program, feed, fetches)] == [3, 2, True]
        assert [op_types(program).count(name) for name in ("feed", "fetch")] == [2, 3]


def test_feeding_an_inner_variable_cuts_off_what_precedes_it(exe, tmp_path):
    fluid.io.save_inference_model(tmp_path, ["dropout_0.tmp_0"], [network()], exe)
    assert sorted(os.listdir(tmp_path)) == ["__model__", "fc_1.b_0", "fc_1.w_0"]


def test_an_op_that_updates_an_input_in_place_stays(exe, tmp_path):
    x = fluid.data("x", [1])
    doubled = layers.while_loop(lambda x: x < 10, lambda x: [x * 2], [x])
    fluid.io.save_inference_model(tmp_path, "x", doubled, exe)
    program, _, fetches = fluid.io.load_inference_model(tmp_path, exe)
    assert exe.run(program, {"x": np.float32([3])}, fetches)[0] == 12


def test_loading_from_memory(exe, tmp_path):
    fluid.io.save_inference_model(tmp_path, "x", network(), exe, params_filename="params")
    expected = expected_output()
    start_afresh()
    files = [(tmp_path / name).read_bytes() for name in ("__model__", "params")]
    program, _, fetches = fluid.io.load_inference_model(None, exe, *files)
    np.testing.assert_allclose(exe.run(program, {"x": X}, fetches)[0], expected, atol=1e-6)


def test_program_only_needs_no_values(exe, tmp_path):
    output = layers.fc(fluid.data("x", [None, 3]), 2)
    fluid.io.save_inference_model(tmp_path, "x", output, exe, program_only=True)
    assert os.listdir(tmp_path) == ["__model__"]


def test_not_for_deployment_saves_the_whole_program(exe, tmp_path):
    network(optimizer=fluid.optimizer.SGD(0.1))
    assert fluid.io.save_inference_model(tmp_path, [], [], exe, export_for_deployment=False) == []
    program = fluid.Program.parse_from_string((tmp_path / "__model__.main_program").read_bytes())
    assert op_types(program) == op_types(fluid.default_main_program())
    assert (tmp_path / "learning_rate_0").exists()


def test_wrong_feeds_and_targets(exe, tmp_path):
    output = network()
    fluid.data("label", [None, 1])
    with pytest.raises(ValueError, match=r"has \['label'\], .* They depend on \['x'\]"):
        fluid.io.save_inference_model(tmp_path, ["x", "label"], output, exe)
    with pytest.raises(ValueError, match="target_vars is empty"):
        fluid.io.save_inference_model(tmp_path, "x", [], exe)
    with pytest.raises(ValueError, match=r"no variable named 'fc_1\.tmp_1'"):
        fluid.io.save_inference_model(tmp_path, "x", output, exe, fluid.Program())
    with pytest.raises(ValueError, match="would both go to same"):
        fluid.io.save_inference_model(tmp_path, "x", output, exe, None, "same", "same")
    assert not os.listdir(tmp_path)
    with pytest.warns(UserWarning, match=r"depend on \['x'\]"):
        fluid.io.save_inference_model(tmp_path, [], output, exe)


@pytest.mark.filterwarnings("error")
def test_a_data_variable_that_the_program_fills_needs_no_feed(exe, tmp_path):
    cache = layers.assign(network(), fluid.data("cache", [None, 2]))
    fluid.io.save_inference_model(tmp_path, "x", cache * 2, exe)
    assert fluid.io.load_inference_model(tmp_path, exe)[1] == ["x"]


@pytest.mark.parametrize(
    "name, data, message",
    [
        ("__model__", pickle.dumps({}, 2), "looks like a Python pickle"),
        ("__model__", b"", "looks like an empty file"),
        ("net.pdmodel", b"", r"has \[net.pdmodel\]. Give the names of its program"),
        ("net.json", b"{}", "Paddle 3"),
    ],
)
def test_foreign_models_are_explained(exe, tmp_path, name, data, message):
    (tmp_path / name).write_bytes(data)
    with pytest.raises(fluid.core.EnforceNotMet, match=message):
        fluid.io.load_inference_model(tmp_path, exe)


def test_a_program_cut_short_is_refused(exe, tmp_path):
    fluid.io.save_inference_model(tmp_path, "x", network(), exe)
    data = (tmp_path / "__model__").read_bytes()
    (tmp_path / "__model__").write_bytes(data[:100])
    with pytest.raises(ValueError, match="__model__, which has 100 bytes"):
        fluid.io.load_inference_model(tmp_path, exe)


def test_evaluating_the_learning_rate_does_not_advance_it(exe):
    rate = layers.exponential_decay(0.1, 1, 0.5)
    network(optimizer=fluid.optimizer.SGD(rate))
    exe.run(feed={"x": X})
    before = scope_state()
    exe.run(fluid.io.get_inference_program(rate), fetch_list=[rate])
    assert scope_state() == before
