import numpy as np
from op_suite import (
    bools,
    case,
    float64s,
    floats,
    int32s,
    int64s,
    ints,
    lod,
    positives,
    reference,
    sparse,
)


def broadcasting(op_type, function):
    @reference(op_type)
    def apply(X, Y, axis=-1):
        rank = max(X.ndim, Y.ndim)

        def aligned(array):
            if axis == -1 or array.ndim == rank:
                return array
            return array.reshape(((1,) * axis + array.shape + (1,) * rank)[:rank])

        return function(aligned(X), aligned(Y))


def divide(x, y):
    return (x - np.fmod(x, y)) // y if x.dtype.kind == "i" else x / y


ARITHMETIC = {
    "add": np.add,
    "sub": np.subtract,
    "mul": np.multiply,
    "div": divide,
    "max": np.maximum,
    "min": np.minimum,
    "pow": np.power,
}
SHAPES = [
    ((3, 13), (3, 13), -1),
    ((2, 3), (1,), -1),
    ((2, 3, 3), (3,), -1),
    ((2, 3, 3), (3,), 1),
    ((2, 3, 2, 2), (2, 3), 0),
    ((2, 3, 4), (4, 1), 2),
    ((3,), (2, 3, 3), 1),
    ((2, 1, 3), (1, 4, 1), -1),
    ((2, 1), (2,), -1),
]
for name, function in ARITHMETIC.items():
    op_type = f"elementwise_{name}"
    broadcasting(op_type, function)
    for x, y, axis in SHAPES:
        case(op_type, X=positives(*x), Y=positives(*y), axis=axis)
    case(op_type, X=ints(2, 5, low=-9), Y=ints(5, low=1, high=4))
    case(op_type, X=lod(positives(3, 2), [[2, 1]]), Y=positives(2)).lod(Out=[[2, 1]])

ROWS = sparse([3, 0, 3], floats(3, 2), height=5)
case("elementwise_mul", X=ROWS, Y=floats(1)).sparse("Out").no_gradient()
case("elementwise_div", X=ROWS, Y=positives(1)).sparse("Out").no_gradient()
case("elementwise_mul", X=ROWS, Y=floats(5, 2))
case("elementwise_add", X=ROWS, Y=floats(1))
case("elementwise_add", X=floats(9, 17, 5, 7), Y=floats(17), axis=1)
case("elementwise_add", X=floats(0, 3), Y=floats(3))
case("elementwise_add", X=int64s(2**60), Y=int64s(1))
case("elementwise_pow", X=float64s(-2, 0, 3), Y=float64s(2)).no_gradient()
case("elementwise_max", X=float64s(1), Y=float64s(1)).gradients(X=[0], Y=[1])
case("elementwise_min", X=float64s(1), Y=float64s(1)).gradients(X=[0], Y=[1])
case("elementwise_div", X=float64s(1, -1, 0), Y=float64s(0)).no_gradient()
case("elementwise_add", X=floats(2, 3), Y=floats(2)).raises(ValueError, r"\[2, 3\].*\[2\]")
case("elementwise_add", X=floats(2, 3), Y=floats(3), axis=2).raises(ValueError, "axis is 2")
case("elementwise_add", X=floats(2, 3, 4), Y=floats(4, 2), axis=2).raises(ValueError, "not fit")
case("elementwise_add", X=floats(2), Y=ints(2)).raises(TypeError, "float64.*int64")

broadcasting("elementwise_floordiv", divide)
broadcasting("elementwise_mod", lambda x, y: np.fmod(x, y) if x.dtype.kind == "i" else x % y)
for op_type in ("elementwise_div", "elementwise_floordiv", "elementwise_mod"):
    case(op_type, X=int32s(7, -7, 7, -7, 6), Y=int32s(2, 2, -2, -2, 3))
    case(op_type, X=int64s(1, 2), Y=int64s(1, 0)).raises(ValueError, "division by zero")
case("elementwise_mod", X=float64s(7.5, -7.5, 7.5, -7.5, -6), Y=float64s(2, 2, -2, -2, 3))
case("elementwise_floordiv", X=floats(2), Y=floats(2)).raises(TypeError, "float64")


def equal(x, y):
    return np.isclose(x, y, rtol=0, atol=1e-8) if x.dtype.kind == "f" else x == y


COMPARISONS = {
    "equal": equal,
    "not_equal": lambda x, y: ~equal(x, y),
    "less_than": np.less,
    "less_equal": np.less_equal,
    "greater_than": np.greater,
    "greater_equal": np.greater_equal,
}
for op_type, function in COMPARISONS.items():
    broadcasting(op_type, function)
    case(op_type, X=ints(5, 9, high=3), Y=ints(9, high=3))
    case(op_type, X=ints(3, 3, high=3) / 2, Y=ints(3, high=3) / 2, axis=0)
    case(op_type, X=int64s(2**60, 2**60 + 1), Y=int64s(2**60))
    case(op_type, X=float64s(np.nan, np.inf, 1e-9, 1e-7), Y=float64s(np.nan, np.inf, 0, 0))
case("equal", X=bools(9), Y=bools(9))

for op_type in ("logical_and", "logical_or", "logical_xor"):
    broadcasting(op_type, getattr(np, op_type))
    case(op_type, X=bools(5, 9), Y=bools(5, 9))
    case(op_type, X=floats(2), Y=floats(2)).raises(TypeError, "bool")

reference("logical_not")(lambda X: ~X)
case("logical_not", X=bools(5, 9))
case("logical_not", X=ints(2)).raises(TypeError, "bool")
