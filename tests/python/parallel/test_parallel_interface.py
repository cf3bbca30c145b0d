"""Feeds, fetches, loaders, scopes and options of data-parallel programs."""

import inspect

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from paddle import fluid
from paddle.fluid import layers
from paddle.fluid.wrapped_decorator import signature_safe_contextmanager, wrap_decorator


def column(*values):
    return np.array(values, "float32").reshape(-1, 1)


def on_places(count, program=None, **arguments):
    compiled = fluid.CompiledProgram(program or fluid.default_main_program())
    return compiled.with_data_parallel(places=fluid.cpu_places(count), **arguments)


@pytest.fixture
def x():
    return fluid.data("x", [None, 1])


@pytest.mark.parametrize(
    ("rows", "count", "sizes"),
    [(7, 3, [3, 3, 1]), (5, 4, [2, 1, 1, 1]), (5, 8, [1] * 5), (4, 1, [4]), (0, 2, [0])],
)
def test_a_batch_is_split_in_order(exe, x, rows, count, sizes):
    batch = column(*range(rows))
    [parts] = exe.run(on_places(count), {"x": batch}, [x * 2], return_merged=False)
    assert [len(part) for part in parts] == sizes
    assert_array_equal(np.concatenate(parts), batch * 2)


def test_sequences_stay_whole(exe):
    doubled = fluid.data("x", [None, 1], lod_level=2) * 2
    lengths = [[2, 1, 2], [1, 2, 3, 0, 1]]
    feed = {"x": fluid.create_lod_tensor(column(*range(7)), lengths, fluid.CPUPlace())}
    [parts] = exe.run(on_places(2), feed, [doubled], return_numpy=False, return_merged=False)
    assert [part.lod() for part in parts] == [[[0, 2, 3], [0, 1, 3, 6]], [[0, 2], [0, 0, 1]]]
    [joined] = exe.run(on_places(2), feed, [doubled], return_numpy=False)
    assert joined.recursive_sequence_lengths() == lengths
    assert_array_equal(joined, column(*range(0, 14, 2)))
    feed["x"].set(column(1, 2))
    with pytest.raises(ValueError, match="does not fit"):
        exe.run(on_places(2), feed, [doubled], return_numpy=False)


def test_single_values_go_to_every_place(exe, x):
    out = x * fluid.data("factor", [1]) + fluid.data("offset", [1])
    feed = {"x": [[1], [2]], "factor": 10, "offset": [1, 2, 3]}
    assert_array_equal(exe.run(on_places(3), feed, [out])[0], column(11, 22))
    assert_array_equal(exe.run(on_places(3), feed | {"x": [[1]]}, [out])[0], column(11))


def test_a_list_of_feeds(exe, x):
    total = layers.reduce_sum(x)
    feeds = [{"x": column(1, 2)}, {"x": column(5)}]
    assert exe.run(on_places(3), feeds, total)[0].tolist() == [3, 5]
    with pytest.raises(ValueError, match="4 dicts, but must have from 1 to 3"):
        exe.run(on_places(3), feeds * 2, total)
    with pytest.raises(ValueError, match="Place 1 is fed"):
        exe.run(on_places(3), [feeds[0], {}], total)
    with pytest.raises(TypeError, match="a list with a dict for each place"):
        exe.run(on_places(3), [column(1)], total)
    with pytest.raises(ValueError, match="return_merged=False"):
        exe.run(on_places(3), feeds, layers.transpose(x, [1, 0]))


def test_an_unknown_feed_warns_once(exe, x):
    with pytest.warns(UserWarning, match="'extra' is ignored") as caught:
        exe.run(on_places(2), {"x": column(1, 2), "extra": column(1)}, [x])
    assert [warning.filename for warning in caught] == [__file__]


@pytest.mark.parametrize("drop_last", [True, False])
@pytest.mark.parametrize("iterable", [True, False])
def test_loaders(exe, x, iterable, drop_last):
    loader = fluid.io.DataLoader.from_generator([x], 2, iterable=iterable, drop_last=drop_last)
    loader.set_batch_generator(lambda: ([column(i, i)] for i in range(5)), fluid.cpu_places(2))
    total, compiled, seen = layers.reduce_sum(x), on_places(2), []
    if iterable:
        seen = [exe.run(compiled, feed, [total])[0].tolist() for feed in loader()]
    else:
        loader.start()
        with pytest.raises(fluid.core.EOFException):
            for _ in range(9):
                seen.append(exe.run(compiled, fetch_list=[total])[0].tolist())
    assert seen == [[0, 2], [4, 6]] + [[8]] * (not drop_last)


def test_a_loader_beside_a_feed(exe, x):
    loader = fluid.io.DataLoader.from_generator([x], 2, iterable=False)
    loader.set_batch_generator(lambda: ([column(i)] for i in (1, 2)))
    out = x + fluid.data("state", [None, 1])
    loader.start()
    assert_array_equal(exe.run(on_places(2), {"state": column(10, 20)}, [out])[0], column(11, 22))


def model(x):
    weight = fluid.ParamAttr("w", fluid.initializer.Constant(1))
    loss = layers.mean(layers.fc(x, 1, param_attr=weight, bias_attr=False))
    fluid.optimizer.SGD(0.25).minimize(loss)
    return loss, fluid.default_main_program().clone(for_test=True)


def test_parallel_executors_share_a_scope(exe, x, monkeypatch):
    monkeypatch.setenv("CPU_NUM", "2")
    (loss, test), scope = model(x), fluid.Scope()
    exe.run(fluid.default_startup_program(), scope=scope)
    trainer = fluid.ParallelExecutor(False, loss.name, scope=scope)
    tester = fluid.ParallelExecutor(False, main_program=test, share_vars_from=trainer)
    assert trainer.device_count == 2
    assert_allclose(trainer.run([loss.name], {"x": column(1, 3)})[0], [1, 3])
    assert_allclose(tester.run([loss.name], feed_dict={"x": column(1, 3)})[0], [0.5, 1.5])


@pytest.mark.parametrize("count", [1, 2])
def test_compiled_programs_share_a_scope(exe, x, count):
    (loss, test), scope = model(x), fluid.Scope()
    exe.run(fluid.default_startup_program(), scope=scope)
    train = on_places(count, loss_name=loss.name)
    exe.run(train, {"x": column(1, 3)}, [], scope=scope)
    [losses] = exe.run(on_places(count, test, share_vars_from=train), {"x": column(4, 4)}, [loss])
    assert_allclose(losses, [2] * count)


def test_only_data_parallel_programs_use_cpu_num(exe, x, monkeypatch):
    total = layers.reduce_sum(x)
    plain = fluid.CompiledProgram(fluid.default_main_program())
    parallel = fluid.CompiledProgram(fluid.default_main_program()).with_data_parallel()
    monkeypatch.setenv("CPU_NUM", "0")
    with pytest.raises(ValueError, match="CPU_NUM"):
        exe.run(parallel, {"x": column(1, 2)}, [total])
    monkeypatch.setenv("CPU_NUM", "2")
    assert exe.run(plain, {"x": column(1, 2)}, [total])[0].tolist() == [3]
    assert exe.run(parallel, {"x": column(1, 2)}, [total])[0].tolist() == [1, 2]


def test_saving_and_loading_take_a_compiled_program(exe, x, tmp_path):
    loss, _ = model(x)
    compiled = on_places(2, loss_name=loss.name)
    exe.run(fluid.default_startup_program())
    fluid.io.save_persistables(exe, tmp_path / "all", compiled)
    exe.run(compiled, {"x": column(1, 3)})
    fluid.save(compiled, tmp_path / "step")
    fluid.io.save_inference_model(tmp_path / "model", ["x"], [loss], exe, compiled)
    fluid.io.load_persistables(exe, tmp_path / "all", compiled)
    assert fluid.io.get_parameter_value_by_name("w", exe).item() == 1
    fluid.load(compiled, tmp_path / "step")
    assert fluid.io.get_parameter_value_by_name("w", exe).item() == 0.5
    with fluid.scope_guard(fluid.Scope()):
        program, _, targets = fluid.io.load_inference_model(tmp_path / "model", exe)
        assert_allclose(exe.run(on_places(2, program), {"x": column(2, 4)}, targets)[0], [1, 2])


def test_options_that_cannot_work_raise(exe, x):
    strategy = fluid.BuildStrategy()
    with pytest.raises(NotImplementedError, match="async_mode can only be False, not True"):
        strategy.async_mode = True
    with pytest.raises(NotImplementedError, match="num_iteration_per_run"):
        fluid.ExecutionStrategy().num_iteration_per_run = 4
    with pytest.raises(AttributeError):
        strategy.enable_in_place = True
    with pytest.raises(ValueError, match="Customized"):
        strategy.gradient_scale_strategy = "Customized"
    strategy.sync_batch_norm = True
    with pytest.raises(NotImplementedError, match="sync_batch_norm"):
        exe.run(on_places(2, build_strategy=strategy))
    with pytest.raises(RuntimeError, match="already called"):
        on_places(2).with_data_parallel()
    with pytest.raises(ValueError, match="places must be"):
        on_places(0)
    with pytest.raises(TypeError, match="exec_strategy must be"):
        on_places(2, exec_strategy=strategy)
    model(x)
    with pytest.raises(ValueError, match="loss_name"):
        on_places(2)


def test_there_is_no_xpu():
    assert not fluid.is_compiled_with_xpu()
    with pytest.raises(NotImplementedError, match="CPUPlace"):
        fluid.XPUPlace(0)


def test_wrapped_decorators_keep_signatures():
    @wrap_decorator(lambda function: lambda *args: -function(*args))
    def add(a, b=2):
        return a + b

    @signature_safe_contextmanager
    def guard(value):
        yield value

    with guard(add(1)) as value:
        assert value == -3
    assert [str(inspect.signature(each)) for each in (add, guard)] == ["(a, b=2)", "(value)"]
