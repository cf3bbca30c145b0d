"""save_vars, load_vars and their kin."""

import os

import numpy as np
import pytest
from saving_support import network, scope_state, start_afresh, tensor, variable

from paddle import fluid

PARAMETERS = ["fc_0.b_0", "fc_0.w_0", "fc_1.b_0", "fc_1.w_0"]


def failed_load(*arguments, load=fluid.io.load_persistables, **keywords):
    """The message of a load that must fail and change nothing."""
    before = scope_state()
    with pytest.raises(fluid.core.EnforceNotMet) as caught:
        load(None, *arguments, **keywords)
    assert scope_state() == before
    return str(caught.value)


def test_each_saver_chooses_its_variables(exe, tmp_path):
    network(optimizer=fluid.optimizer.SGD(0.1))
    main = fluid.default_main_program()
    fluid.io.save_params(exe, tmp_path / "params")
    fluid.io.save_persistables(exe, tmp_path / "all")
    fluid.io.save_vars(exe, tmp_path / "chosen", predicate=lambda var: ".b_0" in var.name[-4:])
    fluid.io.save_vars(exe, tmp_path / "listed", vars=iter(main.all_parameters()[:1]))
    assert {name: sorted(os.listdir(tmp_path / name)) for name in os.listdir(tmp_path)} == {
        "params": PARAMETERS,
        "all": ["__random_state__", *PARAMETERS, "learning_rate_0"],
        "chosen": ["fc_0.b_0", "fc_1.b_0"],
        "listed": ["fc_0.w_0"],
    }
    optimizer_state = filter(fluid.io.is_belong_to_optimizer, main.list_vars())
    assert [var.name for var in optimizer_state] == ["learning_rate_0"]
    assert sorted(var.name for var in fluid.io.get_program_parameter(main)) == PARAMETERS


@pytest.mark.parametrize(
    "dirname, filename", [("a/b", None), (".", None), ("a", "all"), ("", "all"), ("a", "b/all")]
)
def test_loading_needs_no_startup_run(exe, tmp_path, monkeypatch, dirname, filename):
    monkeypatch.chdir(tmp_path)
    network()
    saved = scope_state()
    fluid.io.save_persistables(exe, dirname, filename=filename)
    with fluid.scope_guard(fluid.Scope()):
        fluid.io.load_persistables(exe, dirname, filename=filename)
        assert scope_state() == saved


def test_load_params_takes_only_parameters(exe, tmp_path):
    network(optimizer=fluid.optimizer.Adam())
    weight = fluid.io.get_parameter_value_by_name("fc_0.w_0", exe)
    fluid.io.save_persistables(exe, tmp_path)
    with fluid.scope_guard(fluid.Scope()):
        fluid.io.load_params(exe, tmp_path)
        assert sorted(scope_state()) == PARAMETERS
        np.testing.assert_array_equal(np.array(tensor("fc_0.w_0")), weight)


def test_a_compiled_program_sees_loaded_weights(exe, tmp_path):
    output = fluid.layers.fc(fluid.data("x", [None, 64]), 64, bias_attr=False)
    exe.run(fluid.default_startup_program())
    feed = {"x": np.eye(64, dtype="float32")}
    saved = np.array(tensor("fc_0.w_0"))
    fluid.io.save_params(exe, tmp_path)
    tensor("fc_0.w_0").set(np.zeros_like(saved))
    assert not exe.run(feed=feed, fetch_list=[output])[0].any()
    fluid.io.load_params(exe, tmp_path)
    np.testing.assert_array_equal(exe.run(feed=feed, fetch_list=[output])[0], saved)


@pytest.mark.parametrize(
    "save",
    [
        lambda path, output: fluid.io.save_persistables(None, path),
        lambda path, output: fluid.save(fluid.default_main_program(), path / "model"),
        lambda path, output: fluid.io.save_inference_model(path, "x", output, None),
    ],
)
def test_variables_without_values_are_named_and_nothing_is_written(save, tmp_path):
    output = network()
    fluid.global_scope().erase(["fc_0.b_0", "fc_1.w_0"])
    with pytest.raises(RuntimeError, match=r"no value .*: fc_0.b_0, fc_1.w_0.\nRun the startup"):
        save(tmp_path / "checkpoint", output)
    assert not os.listdir(tmp_path)


def test_a_failed_load_lists_every_mismatch(exe, tmp_path):
    network(width=4)
    variable("step", np.int32([1]))
    variable("gone", np.int32([1]))
    fluid.io.save_persistables(exe, tmp_path)
    (tmp_path / "fc_1.b_0").write_text("oops")
    (tmp_path / "notes.txt").write_text("mine")
    start_afresh()
    network(width=5)
    variable("step", np.int64([2]))
    variable("new", np.int64([2]))
    assert failed_load(tmp_path).split("\n  ") == [
        f"Nothing was loaded from {tmp_path}.",
        f"{tmp_path}/fc_1.b_0 is not a tensor file. It looks like text.",
        "fc_0.b_0 is float32[4] there, but float32[5] in the program.",
        "fc_0.w_0 is float32[3, 4] there, but float32[3, 5] in the program.",
        "fc_1.w_0 is float32[4, 2] there, but float32[5, 2] in the program.",
        "step is int32[1] there, but int64[1] in the program.",
        "In the program, but not saved: new.",
        "Saved, but not used: gone.",
    ]


def test_a_network_built_twice_gets_likely_renames(exe, tmp_path):
    network()
    fluid.io.save_params(exe, tmp_path)
    with fluid.program_guard(fluid.Program(), fluid.Program()):
        network()
        message = failed_load(tmp_path, load=fluid.io.load_params)
    assert "fc_0.w_0 -> fc_2.w_0, fc_1.w_0 -> fc_3.w_0" in message
    assert "unique_name.guard" in message


def test_a_swapped_schedule_is_explained(exe, tmp_path):
    network(optimizer=fluid.optimizer.SGD(0.1))
    fluid.io.save_persistables(exe, tmp_path)
    start_afresh()
    network(optimizer=fluid.optimizer.SGD(fluid.layers.exponential_decay(0.1, 2, 0.5)))
    message = failed_load(tmp_path)
    assert "not saved: @LR_DECAY_COUNTER@" in message
    assert "not used: learning_rate_0" in message
    assert "step of a schedule" in message


def test_combined_file_of_other_variables(exe, tmp_path):
    network(optimizer=fluid.optimizer.SGD(0.1))
    fluid.io.save_persistables(exe, tmp_path, filename="all")
    message = failed_load(tmp_path, filename="all", load=fluid.io.load_params)
    assert "holds 5 tensors, but 4 variables were asked for" in message
    assert "not used: all" in failed_load(tmp_path)
    assert "cut short" not in message
    fluid.io.save_params(exe, tmp_path, filename="all")
    assert "cut short" in failed_load(tmp_path, filename="all")


def test_damaged_random_state_fails_the_load(exe, tmp_path):
    network()
    fluid.io.save_persistables(exe, tmp_path)
    exe.run(fluid.default_startup_program())
    (tmp_path / "__random_state__").write_bytes((tmp_path / "fc_0.b_0").read_bytes())
    assert "there, but int64[2] in the program" in failed_load(tmp_path)


def test_a_scope_variable_of_another_kind_fails_the_whole_load(exe, tmp_path):
    network()
    fluid.io.save_params(exe, tmp_path)
    with fluid.scope_guard(fluid.Scope()):
        fluid.global_scope().var("fc_1.w_0").get_selected_rows()
        failed_load(tmp_path, load=fluid.io.load_params)


def test_wrong_paths(tmp_path):
    network()
    (tmp_path / "file").write_bytes(b"PK\x03\x04")
    assert "does not exist" in failed_load(tmp_path / "absent")
    assert "is a file, not a folder. It looks like a zip archive" in failed_load(tmp_path / "file")
    assert "No such file" in failed_load(tmp_path, filename="absent")
    assert "both are None" in failed_load(None)


def test_wrong_arguments(exe, tmp_path):
    with pytest.warns(UserWarning, match="Nothing was saved"):
        fluid.io.save_params(exe, tmp_path)
    with pytest.warns(UserWarning, match="Nothing was loaded"):
        fluid.io.load_params(exe, tmp_path)
    with pytest.raises(TypeError, match="Expected Variables, but got str"):
        fluid.io.save_vars(exe, tmp_path, vars=["fc_0.w_0"])
    with pytest.raises(TypeError, match="Expected a Program"):
        fluid.io.save_params(exe, tmp_path, "main")
