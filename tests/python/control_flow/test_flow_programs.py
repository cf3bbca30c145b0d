"""Programs with sub-blocks: their ops, and cloning, pruning and saving them."""

from pathlib import Path

import pytest
import recurrent_model
from flow_support import flag, integer, repeat, source
from looking_inside import op_types

from paddle import fluid
from paddle.fluid import layers


def test_a_while_op_has_fluids_slots():
    read, written, updated = (fluid.data(name, [1]) for name in ("read", "written", "updated"))
    more = flag("more")
    with layers.While(more, is_test=True).block():
        layers.assign(read * 2, written)
        layers.less_than(layers.increment(updated), written, cond=more)
    program = fluid.default_main_program()
    [op] = program.global_block().ops
    assert op.type == "while" and op.attr("is_test") and more.op is op
    assert (op.input("X"), op.input("Condition")) == (["read", "updated"], ["more"])
    assert op.output("Out") == ["written", "updated", "more"]
    [scopes] = op.output("StepScopes")
    assert program.global_block().var(scopes).type == fluid.core.VarDesc.VarType.STEP_SCOPES
    assert program.clone().global_block().var("more").op.type == "while"


def test_a_loop_has_one_grad_op_and_no_second_block():
    h = layers.fc(fluid.data("x", [None, 2]), 2)
    with repeat(2):
        layers.assign(layers.fc(h, 2), h)
    pairs = fluid.backward.append_backward(layers.mean(h))
    program = fluid.default_main_program()
    assert program.num_blocks == 2 and op_types(program).count("while_grad") == 1
    [op] = [op for op in program.global_block().ops if op.type == "while_grad"]
    assert op.attr("op_role_var") == ["fc_1.w_0", "fc_1.w_0@GRAD", "fc_1.b_0", "fc_1.b_0@GRAD"]
    assert len(pairs) == 4


def test_a_saved_model_keeps_only_the_blocks_that_predict(tmp_path):
    out = recurrent_model.build()
    label = fluid.data("label", [None, 3])
    loss = layers.cond(flag(), lambda: layers.mse_loss(layers.fc(out, 3), label), lambda: out[0, 0])
    fluid.optimizer.Adam(0.1).minimize(loss)
    recurrent_model.save(tmp_path, out)
    assert {path.name for path in tmp_path.iterdir()} == {"__model__", "w"}
    assert recurrent_model.check(tmp_path).num_blocks == 5


def test_a_model_that_fluid_saved_runs_and_can_be_saved_again(exe, tmp_path):
    folder = Path(__file__).with_name("saved_by_fluid")
    recurrent_model.check(folder)
    program, feeds, fetches = fluid.io.load_inference_model(folder, exe)
    fluid.io.save_inference_model(tmp_path, feeds, fetches, exe, program)
    recurrent_model.check(tmp_path)


@pytest.mark.parametrize(
    "copy",
    [fluid.Program.clone, lambda p: fluid.Program.parse_from_string(p.desc.serialize_to_string())],
    ids=["clone", "bytes"],
)
def test_a_copy_of_a_training_program_has_the_same_gradients(exe, copy):
    x = source("x", [1])
    h = x * 1
    with repeat(3) as i:
        layers.assign(layers.cond(i < 2, lambda: h * x, lambda: h + x), h)
    [gradient] = fluid.gradients(h, x)
    program = copy(fluid.default_main_program())
    assert exe.run(program, {"x": [2.0]}, [h.name, gradient.name]) == [10, 13]


def test_a_loop_gradient_with_a_sub_block_as_fluid_writes_it_raises(exe):
    x = source("x", [1])
    h = x * 1
    with repeat(2):
        layers.assign(h * x, h)
    [gradient] = fluid.gradients(h, x)
    program = fluid.default_main_program()
    [op] = [op for op in program.global_block().ops if op.type == "while_grad"]
    op._set_attr("sub_block", program._create_block().desc)
    with pytest.raises(NotImplementedError, match="while_grad"):
        exe.run(feed={"x": [2.0]}, fetch_list=[gradient])


def test_pruning_drops_an_earlier_loop_and_renumbers_the_blocks(exe):
    unwanted, wanted = fluid.data("unwanted", [1]), integer(1)
    with repeat(2), repeat(2):
        layers.assign(layers.exp(unwanted), unwanted)
    with repeat(2), repeat(3):
        layers.assign(wanted * 2, wanted)
    pruned = fluid.default_main_program()._prune([wanted])
    assert [block.parent_idx for block in pruned.blocks] == [-1, 0, 1]
    assert "exp" not in op_types(pruned)
    assert exe.run(pruned, fetch_list=[wanted]) == [64]


def test_pruning_keeps_the_old_values_that_a_body_reads_after_a_partial_write(exe):
    array, maybe, total = layers.array_write(integer(5), integer(0)), integer(100), integer(0)
    with repeat(2) as i:
        layers.array_write(i, i + 1, array)
        with layers.Switch() as switch, switch.case(i > 0):
            layers.assign(i, maybe)
        layers.assign(total + layers.array_read(array, i) + maybe, total)
    assert exe.run(fluid.default_main_program()._prune([total]), fetch_list=[total]) == [106]
