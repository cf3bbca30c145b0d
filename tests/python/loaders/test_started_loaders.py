import numpy as np
import pytest
from loader_support import batch, batches, first, inputs, read_to_end, started

from paddle import fluid
from paddle.fluid import layers
from paddle.fluid.reader.feeding import next_feeds

pytestmark = pytest.mark.filterwarnings("error")


def classifier(exe, x, y):
    """The prediction and the loss of a model that is ready to train, with a step counter."""
    prediction = layers.fc(x, 5, act="softmax", param_attr=fluid.initializer.Constant(0.1))
    loss = layers.mean(layers.cross_entropy(prediction, y))
    fluid.optimizer.Adam(layers.exponential_decay(0.1, 2, 0.5)).minimize(loss)
    exe.run(fluid.default_startup_program())
    return prediction, loss


def state():
    variables = fluid.io.get_program_persistable_vars(fluid.default_main_program())
    find = fluid.global_scope().find_var
    return {var.name: np.array(find(var.name).get_tensor()).tolist() for var in variables}


def test_training_matches_feeding_and_the_end_changes_nothing(exe):
    x, y = inputs()
    _, loss = classifier(exe, x, y)
    feeds = [dict(zip("xy", arrays)) for arrays in batches()]
    expected = [first(exe.run(feed=feed, fetch_list=[loss])) for feed in feeds * 2]
    expected_state = state()

    exe.run(fluid.default_startup_program())
    loader = started([x, y])
    losses = read_to_end(exe, loss)
    assert read_to_end(exe, loss) == []
    loader.reset()
    loader.start()
    assert losses + read_to_end(exe, loss, feed={}) == expected
    assert state() == expected_state


def test_a_failed_step_consumes_its_batch(exe):
    x, y = inputs()
    _, loss = classifier(exe, x, y)
    started([x, y], lambda: [batch(9), (np.zeros((3, 2)), batch(0)[1]), batch(1)])
    before = state()
    with pytest.raises(ValueError, match="label 9"):
        exe.run(fetch_list=[loss])
    with pytest.raises(TypeError, match="'x' is float64"):
        exe.run(fetch_list=[loss])
    assert state() == before
    assert read_to_end(exe, y) == [1]


def test_a_run_takes_a_feed_and_several_loaders(exe):
    x, y = inputs()
    z, scale = fluid.data("z", [1]), fluid.data("scale", [1])
    total = (x + z) * scale
    started([x, y])
    started([z], lambda: [[[10]], [[20]], [[30]]])
    feed = {"scale": np.float32([2])}
    assert read_to_end(exe, total, feed=feed) == [20, 42, 64]
    assert list(feed) == ["scale"]


def test_a_started_loader_overrides_the_feed(exe):
    x, y = inputs()
    loader = started([x, y])
    feed = dict(zip("xy", batch(7)))
    with pytest.warns(UserWarning, match=r"\['x', 'y'\] is ignored"):
        assert first(exe.run(feed=feed, fetch_list=[x])) == 0
    loader.reset()
    assert first(exe.run(feed=feed, fetch_list=[x])) == 7


def test_a_loader_that_is_not_started_raises_and_consumes_nothing(exe):
    x, y = inputs()
    started([x, y])
    idle = fluid.io.PyReader([fluid.data("z", [1])], 2, iterable=False)
    idle.decorate_batch_generator(lambda: [[[1]]])
    for step in range(2):
        idle.reset()
        with pytest.raises(RuntimeError, match=r"\['z'\] from a loader that is not started"):
            exe.run(fetch_list=[x])
        idle.start()
        assert first(exe.run(fetch_list=[x])) == step


def test_start_begins_again(exe):
    x, y = inputs()
    loader = started([x, y])
    exe.run()
    loader.start()
    assert read_to_end(exe, x) == [0, 1, 2, 3, 4]


def test_clones_share_the_loader(exe):
    x, y = inputs()
    row_id = fluid.data("row_id", [1])  # Only ever fetched.
    started([x, y, row_id], lambda: ((*batch(i), [i]) for i in range(4)))
    prediction, loss = classifier(exe, x, y)
    main = fluid.default_main_program()
    assert first(exe.run(main.clone(), fetch_list=[loss, row_id])[1]) == 0
    assert first(exe.run(main.clone(for_test=True), fetch_list=[loss, row_id])[1]) == 1
    assert first(exe.run(main._prune([prediction]), fetch_list=[x])) == 2
    assert first(exe.run(main._prune([loss, row_id]), fetch_list=[row_id])) == 3


def test_a_loader_made_later_belongs_to_one_program(exe):
    x, y = inputs()
    copy = fluid.default_main_program().clone()
    with fluid.program_guard(copy):
        started([x, y])
    assert exe.run() == []
    assert read_to_end(exe, x, program=copy) == [0, 1, 2, 3, 4]
    with fluid.program_guard(fluid.Program()), pytest.raises(ValueError, match="program_guard"):
        started([x, y])


def test_pruning_keeps_only_the_loaders_that_are_needed(exe):
    x, y = inputs()
    doubled, constant = x * 2, layers.ones([1], "float32")
    started([x, y])
    main, feed = fluid.default_main_program(), {"x": batch(7)[0]}
    assert first(exe.run(fetch_list=[constant], use_prune=True)) == 1
    assert first(exe.run(main._prune(constant), fetch_list=[constant])) == 1
    assert first(exe.run(feed=feed, fetch_list=[doubled], use_prune=True)) == 14
    assert first(exe.run(main._prune_with_input("x", doubled), feed, [doubled])) == 14
    assert read_to_end(exe, doubled, use_prune=True) == [0, 2, 4, 6, 8]


def test_a_saved_model_does_not_mention_the_loader(exe, tmp_path):
    x, y = inputs()
    prediction, _ = classifier(exe, x, y)

    def saved(name):
        with fluid.unique_name.guard():
            fluid.io.save_inference_model(tmp_path / name, ["x"], [prediction], exe)
        return {path.name: path.read_bytes() for path in (tmp_path / name).iterdir()}

    plain = saved("plain")
    started([x, y])
    assert saved("loading") == plain
    assert read_to_end(exe, x) == [0, 1, 2, 3, 4]


@pytest.mark.parametrize(("drop_last", "last"), [(True, []), (False, [[4]])])
def test_feeds_for_several_places(drop_last, last):
    started(inputs(), capacity=1, drop_last=drop_last)
    program = fluid.default_main_program()
    for expected in [[0, 1], [2, 3], *last]:
        assert [first(feed["y"]) for feed in next_feeds(program, 2)] == expected
    with pytest.raises(fluid.core.EOFException):
        next_feeds(program, 2)


def test_a_scope_of_another_type_is_refused(exe):
    with pytest.raises(TypeError, match=r"scope must be a fluid\.Scope, but is dict"):
        exe.run(feed={}, fetch_list=[], scope={})
