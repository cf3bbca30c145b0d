import numpy as np
import pytest

from paddle import fluid
from paddle.fluid import layers

X = np.array([[0.5, -1.0, 2.0], [1.5, 0.25, -0.75]])


def variable(name="x"):
    var = fluid.data(name, [None, 3], "float64")
    var.stop_gradient = False
    return var


def run(fetch_list, **feed):
    return fluid.Executor().run(feed={"x": X} | feed, fetch_list=fetch_list)


def test_contributions_add_up():
    x = variable()
    fluid.append_backward(layers.reduce_sum(x * x + layers.exp(x) + x))
    np.testing.assert_allclose(run(["x@GRAD"])[0], 2 * X + np.exp(X) + 1)


def test_a_variable_that_is_overwritten_in_place():
    x = variable()
    y = layers.exp(x)
    before = layers.square(y)
    layers.assign(layers.sin(y), y)
    (dx,) = fluid.gradients([before, y], x)
    np.testing.assert_allclose(run([dx])[0], 2 * np.exp(2 * X) + np.cos(np.exp(X)) * np.exp(X))


def test_targets_are_weighted():
    x, weight = variable(), fluid.data("weight", [None, 3], "float64")
    (dx,) = fluid.gradients([layers.square(x), x * 3], [x], [weight, None])
    np.testing.assert_allclose(run([dx], weight=X + 1)[0], 2 * X * (X + 1) + 3)


def test_gradients_stop_where_they_are_told_to():
    x, unused = variable(), variable("unused")
    stopped, excluded = layers.exp(x), layers.sin(x)
    stopped.stop_gradient = True
    dx, none = fluid.gradients(stopped * x + excluded, [x, unused], no_grad_set={excluded})
    assert none is None
    np.testing.assert_allclose(run([dx])[0], np.exp(X))


def test_second_derivatives():
    x = variable()
    (first,) = fluid.gradients(layers.sin(x) * x, x)
    (second,) = fluid.gradients(first, x)
    sin, cos = np.sin(X), np.cos(X)
    expected = [X * cos + sin, 2 * cos - X * sin]
    np.testing.assert_allclose(run([first, second]), expected)
    with pytest.raises(NotImplementedError, match="above the second"):
        fluid.gradients(second, x)


def test_training_on_a_gradient_penalty(exe):
    x, start = variable(), np.array([[0.3], [-0.2], [0.6]])
    attr = fluid.ParamAttr("w", fluid.initializer.NumpyArrayInitializer(start))
    score = layers.fc(x, 1, param_attr=attr, bias_attr=False, act="tanh")
    penalty = layers.reduce_sum(layers.square(fluid.gradients(score, x)[0]))
    fluid.optimizer.SGD(1.0).minimize(penalty)
    exe.run(fluid.default_startup_program())

    def reference(w):
        return np.sum(((1 - np.tanh(X @ w) ** 2) * w.T) ** 2)

    nudges = 1e-6 * np.eye(3)[:, :, None]
    slope = [[(reference(start + d) - reference(start - d)) / 2e-6] for d in nudges]
    value, updated = run([penalty, "w"])
    np.testing.assert_allclose(value, reference(start))
    np.testing.assert_allclose(start - updated, slope, rtol=1e-6)


def test_pairs_cover_the_trainable_parameters_that_the_loss_uses():
    x = variable()
    layers.fc(x, 2, name="unused")
    hidden = layers.fc(x, 2, name="low", param_attr=fluid.ParamAttr(trainable=False))
    loss = layers.mean(layers.fc(hidden, 2, name="high"))

    def names(**options):
        clone = fluid.default_main_program().clone()
        pairs = fluid.append_backward(clone.global_block().var(loss.name), **options)
        assert all(grad.name == f"{param.name}@GRAD" for param, grad in pairs)
        assert all(grad.shape == param.shape for param, grad in pairs)
        return [param.name for param, _ in pairs]

    assert names() == ["low.b_0", "high.w_0", "high.b_0"]
    assert names(parameter_list=["high.b_0"]) == ["high.b_0"]
    assert names(no_grad_set={hidden.name}) == ["high.w_0", "high.b_0"]


def test_bad_arguments():
    x = variable()
    loss = layers.mean(x)
    with fluid.program_guard(fluid.Program()):
        stranger = variable()
    with pytest.raises(ValueError, match="different programs"):
        fluid.gradients(loss, stranger)
    with pytest.raises(ValueError, match="1 targets, but 2 target_gradients"):
        fluid.gradients(loss, x, [None, None])
    with pytest.raises(ValueError, match="absent"):
        fluid.append_backward(loss, parameter_list=["absent"])
    with pytest.raises(NotImplementedError, match="callback"):
        fluid.append_backward(loss, callbacks=[print])
