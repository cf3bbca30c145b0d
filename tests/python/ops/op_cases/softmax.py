import numpy as np
from op_suite import case, floats, ints, lod, reference


@reference("log_softmax")
def log_softmax(X, axis=-1):
    return X - np.logaddexp.reduce(X, axis, keepdims=True)


@reference("softmax")
def softmax(X, axis=-1):
    return np.exp(log_softmax(X, axis))


for op_type in ("softmax", "log_softmax"):
    for classes in (1, 2, 7, 8, 9, 16, 17, 31, 33, 300):
        case(op_type, X=floats(3, classes, low=-4, high=4))
    case(op_type, X=floats(5))
    case(op_type, X=floats(2, 3, 4), axis=0)
    case(op_type, X=floats(2, 9, 3, 2), axis=-3)
    case(op_type, X=np.array([[-200.0, -200, -200], [1000, 999, 0], [-100, 100, 0]])).no_gradient()
    case(op_type, X=np.array([[0, -np.inf, 1], [np.nan, 0, 1]])).no_gradient()
    case(op_type, X=lod(floats(3, 4), [[1, 2]])).lod(Out=[[1, 2]])
    case(op_type, X=floats(2, 3), axis=2).raises(ValueError, "axis")
    case(op_type, X=ints(2, 3)).raises(TypeError, "int64")
