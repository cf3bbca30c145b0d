import numpy as np
import pytest

from paddle import fluid
from paddle.fluid import initializer, layers


def initial(init, shape, dtype="float32", seed=1):
    startup = fluid.Program()
    startup.random_seed = seed
    with fluid.program_guard(fluid.Program(), startup):
        param = layers.create_parameter(shape, dtype, default_initializer=init)
    (value,) = fluid.Executor().run(startup, fetch_list=[param], scope=fluid.Scope())
    assert (value.shape, value.dtype) == (tuple(shape), dtype)
    return value


MATRIX, FILTERS = [100, 200], [40, 20, 5, 5]


@pytest.mark.parametrize(
    ("init", "shape", "mean", "std", "reach"),
    [
        (initializer.Uniform(1, 4), MATRIX, 2.5, 0.75**0.5, 3**0.5),
        (initializer.Normal(1, 2), MATRIX, 1, 2, None),
        (initializer.TruncatedNormal(1, 2), MATRIX, 1, 2 * 0.87963, 2 / 0.87963),
        (None, MATRIX, 0, (2 / 300) ** 0.5, 3**0.5),
        (initializer.Xavier(uniform=False), FILTERS, 0, (2 / 1500) ** 0.5, None),
        (initializer.Xavier(fan_in=3, fan_out=5), MATRIX, 0, 0.5, 3**0.5),
        (initializer.MSRA(), FILTERS, 0, (2 / 500) ** 0.5, 3**0.5),
        (initializer.MSRA(uniform=False), MATRIX, 0, (2 / 100) ** 0.5, None),
    ],
)
def test_distribution(init, shape, mean, std, reach):
    z = (initial(init, shape) - mean) / std
    assert abs(z.mean()) < 0.03
    assert abs(z.std() - 1) < 0.02
    assert abs(z).max() == pytest.approx(reach, rel=0.01) if reach else abs(z).max() > 3


def test_seeds():
    unseeded, seeded = initializer.Normal(), initializer.Normal(seed=5)
    assert np.array_equal(initial(unseeded, [9], seed=1), initial(unseeded, [9], seed=1))
    assert not np.array_equal(initial(unseeded, [9], seed=1), initial(unseeded, [9], seed=2))
    assert not np.array_equal(initial(unseeded, [9], seed=0), initial(unseeded, [9], seed=0))
    assert np.array_equal(initial(seeded, [9], seed=1), initial(seeded, [9], seed=2))


def test_uniform_with_a_diagonal():
    value = initial(initializer.Uniform(diag_num=3, diag_step=3, diag_val=7), [3, 3])
    assert np.array_equal(value == 7, np.eye(3))


@pytest.mark.parametrize(
    ("value", "dtype"),
    [(0.1, "float32"), (0.1, "float64"), (2**60 + 1, "int64"), (-3.0, "int32"), (True, "bool")],
)
def test_given_values_are_exact(value, dtype):
    expected = np.full((2, 3), value, dtype)
    assert np.array_equal(initial(initializer.Constant(value), [2, 3], dtype), expected)
    from_array = initializer.NumpyArrayInitializer(expected)
    assert np.array_equal(initial(from_array, [2, 3], dtype), expected)


def test_an_array_must_fit():
    with pytest.raises(ValueError, match=r"\(2, 3\).*\(4,\)"):
        initial(initializer.NumpyArrayInitializer(np.ones(4)), [2, 3])


def test_bilinear_filters_interpolate():
    ramp = [0.25, 0.75, 0.75, 0.25]
    assert np.array_equal(initial(initializer.Bilinear(), [2, 1, 4, 4])[1, 0], np.outer(ramp, ramp))
