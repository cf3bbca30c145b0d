"""The programs that the transpiler makes, without a job."""

import zlib

import numpy as np
import pytest
from job_models import Model

from paddle import fluid
from paddle.fluid import layers, optimizer

ENDPOINTS = ["127.0.0.1:6174", "127.0.0.2:6174", "127.0.0.3:6174"]
SERVERS = ",".join(ENDPOINTS)


def transpiled(**options):
    config = fluid.DistributeTranspilerConfig()
    vars(config).update(options)
    transpiler = fluid.DistributeTranspiler(config)
    transpiler.transpile(0, pservers=SERVERS, trainers=2)
    return transpiler


def build(model):
    model.minimize(loss := model.build())
    return loss


def minimize_sum_of(*params):
    loss = layers.sums([layers.reduce_sum(param) for param in params])
    return optimizer.SGD(0.1).minimize(loss)


def served_shapes(transpiler):
    programs = map(transpiler.get_pserver_program, ENDPOINTS)
    return [{p.name: p.shape for p in program.all_parameters()} for program in programs]


def op_types(program):
    return [op.type for op in program.global_block().ops]


def test_blocks_are_fluids_and_go_round_the_servers():
    shapes = {"a": [100, 100], "b": [784, 200], "c": [20000], "d": [2, 50000]}
    minimize_sum_of(*(layers.create_parameter(shapes[name], "float32", name) for name in shapes))
    assert served_shapes(transpiled()) == [
        {"a": (100, 100), "b.block2": (260, 200), "d.block0": (1, 50000)},
        {"b.block0": (262, 200), "c.block0": (10000,), "d.block1": (1, 50000)},
        {"b.block1": (262, 200), "c.block1": (10000,)},
    ]


def test_hashing_places_a_block_by_its_name_alone():
    minimize_sum_of(*(layers.create_parameter([4], "float32", name) for name in "abcd"))
    placed = served_shapes(transpiled(split_method=fluid.transpiler.HashName))
    for name in "abcd":
        assert name in placed[zlib.crc32(name.encode()) % 3]


def test_the_programs_are_ordinary_ones():
    loss = build(Model("weight_decay", "distributed"))
    transpiler = transpiled(min_block_size=8)
    trainer = transpiler.get_trainer_program()
    assert trainer is fluid.default_main_program()
    assert op_types(trainer)[-2:] == ["send", "recv"] and "adam" not in op_types(trainer)
    assert op_types(transpiler.startup_program)[-2:] == ["join_servers", "recv"]
    assert not {"send", "recv"} & set(op_types(trainer.clone(for_test=True)))
    assert (loss.shape, trainer.global_block().var("table").shape) == ((1,), (41, 4))

    server, startup = transpiler.get_pserver_programs(ENDPOINTS[1])
    assert op_types(server) == ["listen_and_serv"]
    assert "adam" in [op.type for op in server.block(1).ops]
    for program in (trainer, server, startup):
        saved = program.desc.serialize_to_string()
        assert str(fluid.Program.parse_from_string(saved)) == str(program)


def test_what_comes_from_parameters_alone_does_not_travel():
    build(Model("weight_decay"))
    [send] = [op for op in transpiled().origin_program.global_block().ops if op.type == "send"]
    variables = map(send.block.var, send.input("X"))
    assert {var.shape for var in variables if not var.name.endswith("@GRAD")} == {(1,)}


@pytest.mark.parametrize("distributed", [False, True])
@pytest.mark.parametrize(
    "initializer",
    [
        fluid.initializer.Xavier(),
        fluid.initializer.TruncatedNormal(seed=5),
        fluid.initializer.Uniform(diag_num=4, diag_step=4),
        fluid.initializer.Constant(3),
        fluid.initializer.NumpyArrayInitializer(np.arange(44).reshape(11, 4)),
    ],
)
def test_servers_start_from_the_local_values(exe, initializer, distributed):
    fluid.default_startup_program().random_seed = 3
    attr = fluid.ParamAttr("w", initializer)
    ids = fluid.data("ids", [None], "int64")
    minimize_sum_of(fluid.embedding(ids, [11, 4], is_distributed=distributed, param_attr=attr))
    exe.run(fluid.default_startup_program())
    whole = np.array(fluid.global_scope().find_var("w").get_tensor())
    transpiler = transpiled(min_block_size=1)
    for index, endpoint in enumerate(ENDPOINTS):
        scope = fluid.Scope()
        exe.run(transpiler.get_startup_program(endpoint), scope=scope)
        rows = whole[index::3] if distributed else whole[4 * index : 4 * index + 4]
        np.testing.assert_array_equal(scope.find_var(f"w.block{index}").get_tensor(), rows)
        assert scope.find_var("w") is None


def test_a_shard_of_a_table_too_large_to_draw_whole(exe):
    table = layers.gaussian_random([2**40, 8], seed=1)
    block = fluid.default_main_program().global_block()
    attrs = {"first": 5, "count": 1000, "step": 2**30}
    block.append_op("shard_rows", {"X": table}, {"Out": block.create_var(name="shard")}, attrs)
    assert 0.9 < exe.run(fetch_list=["shard"])[0].std() < 1.1


@pytest.mark.parametrize(
    "call",
    [
        lambda t, ops, pairs: t.transpile(ops, pairs, 1, pservers=SERVERS, trainers=2),
        lambda t, ops, pairs: t.transpile(
            ops, pairs, 1, None, SERVERS, 2, fluid.transpiler.RoundRobin
        ),
        lambda t, ops, pairs: t.transpile(
            optimize_ops=ops, params_grads=pairs, trainer_id=1, pservers=SERVERS, trainers=2
        ),
        lambda t, ops, pairs: t.transpile(1, pservers=SERVERS, trainers=2, slice_var_up=True),
    ],
)
def test_older_signatures(call):
    transpiler = fluid.DistributeTranspiler()
    call(transpiler, *minimize_sum_of(layers.create_parameter([3, 8192], "float32", "w")))
    assert transpiler.startup_program.global_block().ops[-2].attr("trainer_id") == 1
    assert served_shapes(transpiler) == [{f"w.block{i}": (1, 8192)} for i in range(3)]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"pservers": "127.0.0.1"}, "host:port"),
        ({"pservers": ""}, "at least one endpoint"),
        ({"pservers": "a:1, a:1"}, "a:1 is listed 2 times"),
        ({"trainers": 0}, "trainers must be a positive integer"),
        ({"trainer_id": 1}, r"trainer_id is 1, but must be in \[0, 1\)"),
    ],
)
def test_bad_arguments(arguments, message):
    build(Model())
    transpiler = fluid.DistributeTranspiler()
    with pytest.raises(ValueError, match=message):
        transpiler.transpile(**{"trainer_id": 0, **arguments})
        transpiler.get_trainer_program()


def test_calls_out_of_order(exe):
    with pytest.raises(RuntimeError, match="Call transpile first"):
        fluid.DistributeTranspiler().get_pserver_program(ENDPOINTS[0])
    with pytest.raises(RuntimeError, match="Call minimize before transpile"):
        transpiled()
    model = Model()
    build(model)
    exe.run(fluid.default_startup_program())
    transpiler = transpiled()
    with pytest.raises(RuntimeError, match="has been transpiled already"):
        transpiled()
    with pytest.raises(ValueError, match="not among the servers"):
        transpiler.get_pserver_program("127.0.0.9:6174")
    with pytest.raises(RuntimeError, match=r"joined\. Run the startup program"):
        exe.run(transpiler.get_trainer_program(), model.batch(0))


@pytest.mark.parametrize(
    ("model", "options", "message"),
    [
        (Model("largest_element", "distributed"), {}, "reduce_max needs it whole"),
        (Model("sgd", "distributed"), {"geo_sgd_mode": True}, "table cannot be distributed"),
        (Model(), {"enable_dc_asgd": True}, "enable_dc_asgd"),
    ],
)
def test_what_cannot_work_raises_and_changes_nothing(model, options, message):
    build(model)
    before = str(fluid.default_main_program()), str(fluid.default_startup_program())
    with pytest.raises(NotImplementedError, match=message):
        transpiled(**options)
    assert (str(fluid.default_main_program()), str(fluid.default_startup_program())) == before


def test_a_distributed_table_is_only_looked_up():
    ids = fluid.data("ids", [None], "int64")
    rows = fluid.embedding(ids, [9, 4], is_distributed=True, param_attr="w")
    table = fluid.default_main_program().global_block().var("w")
    minimize_sum_of(layers.matmul(rows, table, transpose_y=True))
    with pytest.raises(NotImplementedError, match="matmul reads w, a distributed table"):
        transpiled()
