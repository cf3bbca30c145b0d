import copy
import inspect
import re

import numpy as np
import pytest
from looking_inside import op_types

from paddle import fluid
from paddle.fluid import framework, layers


def test_names_are_fluids():
    x = layers.data("x", [3])
    first = layers.fc([x, x], 2, act="relu")
    second = layers.fc(first, 2, name="top", param_attr="mine", bias_attr=False)
    names = [param.name for param in fluid.default_main_program().all_parameters()]
    assert names == ["fc_0.w_0", "fc_0.w_1", "fc_0.b_0", "mine"]
    assert (first.name, second.name) == ("fc_0.tmp_4", "top.tmp_0")


def test_name_guard_restarts_and_restores_the_counters():
    assert fluid.unique_name.generate("a") == "a_0"
    with pytest.raises(KeyError), fluid.unique_name.guard("net/"):
        assert fluid.unique_name.generate("a") == "net/a_0"
        raise KeyError
    assert fluid.unique_name.generate("a") == "a_1"


def test_program_guard_restores_the_defaults_after_an_error():
    main, startup = fluid.default_main_program(), fluid.default_startup_program()
    with pytest.raises(KeyError), fluid.program_guard(fluid.Program()):
        assert fluid.default_main_program() is not main
        assert fluid.default_startup_program() is startup
        raise KeyError
    assert fluid.default_main_program() is main


def test_name_scopes_nest_and_count():
    x = fluid.data("x", [2])
    with fluid.name_scope("outer"):
        for _ in range(2):
            with fluid.name_scope("inner"):
                y = layers.relu(x)
    assert re.fullmatch(r"/outer(_\d+)?/inner_1/", y.op.attr("op_namescope"))


def test_the_two_data_layers_declare_shapes_differently():
    assert layers.data("a", [3, 4]).shape == (-1, 3, 4)
    assert layers.data("b", [3, None]).shape == (3, -1)
    assert layers.data("c", [3], append_batch_size=False).shape == (3,)
    assert fluid.data("d", [None, 3], "int64", lod_level=1).shape == (-1, 3)


@pytest.mark.parametrize("shape", [3, [-1, 3.5], ["3"]])
def test_a_shape_is_a_list_of_integers(shape):
    with pytest.raises(TypeError, match="shape of pixels must be a list of integers"):
        layers.data("pixels", shape)


def test_a_seed_is_an_integer():
    with pytest.raises(ValueError, match="random_seed must be an integer, but is None"):
        fluid.Program().random_seed = None


def test_a_shared_parameter_is_initialized_once_and_keeps_its_shape():
    x = fluid.data("x", [None, 3])
    for _ in range(2):
        layers.fc(x, 2, param_attr="shared", bias_attr=False)
    assert op_types(fluid.default_startup_program()) == ["uniform_random"]
    with pytest.raises(ValueError, match=r"shared exists with shape \(3, 2\).*\(3, 4\)"):
        layers.fc(x, 4, param_attr="shared")


def test_a_parameter_needs_known_sizes():
    with pytest.raises(ValueError, match="must be known"):
        layers.create_parameter([-1, 2], "float32")


def test_a_refused_op_names_the_users_line_and_is_not_appended():
    x, y = fluid.data("x", [2, 3]), fluid.data("y", [4, 5])
    line = inspect.currentframe().f_lineno + 2
    with pytest.raises(ValueError, match=f"test_program.py:{line}"):
        layers.matmul(x, y)
    assert op_types(fluid.default_main_program()) == []


def test_an_array_is_no_input():
    with pytest.raises(TypeError, match="must be a Variable, but is ndarray"):
        layers.relu(np.ones(3))


def test_ops_carry_fluids_roles():
    loss = layers.mean(layers.fc(fluid.data("x", [None, 3]), 1, bias_attr=False))
    fluid.optimizer.SGD(0.1).minimize(loss)
    program = fluid.default_main_program()
    with program._lr_schedule_guard():
        layers.relu(loss)
    ops = program.global_block().ops
    assert [op.attr("op_role") for op in ops] == [0, 256, 257, 1, 1, 2, 16]
    assert op_types(program)[2:6] == ["fill_constant", "mean_grad", "mul_grad", "sgd"]
    for op in ops[4:6]:
        assert op.attr("op_role_var") == ["fc_0.w_0", "fc_0.w_0@GRAD"]


@pytest.mark.parametrize("duplicate", [fluid.Program.clone, copy.deepcopy])
def test_a_clone_is_independent_and_keeps_parameter_settings(duplicate):
    attr = fluid.ParamAttr("w", learning_rate=0.5, trainable=False)
    layers.fc(fluid.data("x", [None, 3]), 2, param_attr=attr)
    program = fluid.default_main_program()
    program.random_seed = 7
    clone = duplicate(program)
    assert (str(clone), clone.random_seed) == (str(program), 7)
    weight, bias = clone.all_parameters()
    assert (weight.name, weight.trainable, bias.trainable) == ("w", False, True)
    assert weight.optimize_attr == {"learning_rate": 0.5}
    assert clone.global_block().var("x").is_data
    assert clone.global_block().var("x").stop_gradient
    with fluid.program_guard(clone):
        layers.relu(weight)
    assert len(op_types(clone)) == len(op_types(program)) + 1


def test_a_parsed_training_program_trains_like_its_original(exe):
    loss = layers.mean(layers.square(layers.fc(fluid.data("x", [None, 3]), 1)))
    fluid.optimizer.Adam(0.1).minimize(loss)
    main, startup = fluid.default_main_program(), fluid.default_startup_program()
    startup.random_seed = 1
    histories = []
    for program in (main, fluid.Program.parse_from_string(main.desc.serialize_to_string())):
        with fluid.scope_guard(fluid.Scope()):
            exe.run(startup)
            feed = {"x": np.ones((2, 3), "float32")}
            histories.append([float(exe.run(program, feed, [loss])[0]) for _ in range(3)])
    assert histories[0] == histories[1]
    assert len(set(histories[0])) == 3


def test_parsing_refuses_other_bytes():
    with pytest.raises(fluid.core.EnforceNotMet):
        fluid.Program.parse_from_string(b"This is not a program.")


def test_text_names_variables_and_ops():
    y = layers.relu(fluid.data("x", [None, 3]))
    program = fluid.default_main_program()
    assert 'type: "relu"' in str(program)
    assert "relu(inputs={'X': ['x']}" in program.to_string(True, with_details=True)
    assert "name=relu_0.tmp_0" in str(y)
    assert "shape=(-1, 3)" in str(y)


def test_prune_keeps_only_what_the_targets_need(exe):
    x = fluid.data("x", [2])
    hidden = layers.exp(x)
    wanted = layers.square(hidden)
    layers.tanh(x)
    program = fluid.default_main_program()
    for target in (wanted, wanted.name, [wanted.op]):
        assert op_types(program._prune(target)) == ["exp", "square"]
    tail = program._prune_with_input([hidden.name], wanted)
    assert op_types(tail) == ["square"]
    assert not tail.global_block().has_var("x")
    assert exe.run(tail, {hidden.name: np.float32([2, 3])}, [wanted])[0].tolist() == [4, 9]
    assert op_types(program) == ["exp", "square", "tanh"]
    with pytest.raises(ValueError, match="nowhere"):
        program._prune("nowhere")


def test_dtypes_convert_both_ways():
    for dtype in ("bool", "uint8", "int32", "int64", "float16", "float32", "float64"):
        var_type = framework.convert_np_dtype_to_dtype_(np.dtype(dtype).type)
        assert framework.convert_dtype(var_type) == dtype
    with pytest.raises(TypeError, match="complex64"):
        fluid.data("x", [1], "complex64")
