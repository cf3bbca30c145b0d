import numpy as np
from op_suite import (
    BOOL,
    DTYPES,
    FP32,
    FP64,
    INT32,
    INT64,
    bools,
    case,
    float64s,
    floats,
    int64s,
    ints,
    lod,
    reference,
    sparse,
)

ROWS = sparse([3, 0, 3], floats(3, 2), height=5)
OTHER_ROWS = sparse([1, 3], floats(2, 2), height=5)
NO_ROWS = sparse([], floats(0, 2), height=5)


@reference("scale")
def scale(X, ScaleTensor=None, scale=1.0, bias=0.0, bias_after_scale=True):
    factor = np.asarray(scale if ScaleTensor is None else ScaleTensor).astype(X.dtype)
    return (X * factor + bias if bias_after_scale else (X + bias) * factor).astype(X.dtype)


case("scale", X=floats(2, 3))
case("scale", X=floats(2, 19), scale=-2.3, bias=0.7)
case("scale", X=floats(2, 3), scale=-2.3, bias=0.7, bias_after_scale=False)
case("scale", X=floats(2, 3), ScaleTensor=np.float32([0.5]), scale=3.0)
case("scale", X=ints(2, 3), scale=2.5, bias=1.0)
case("scale", X=lod(floats(3, 2), [[1, 1], [2, 1]]), scale=2.0).lod(Out=[[1, 1], [2, 1]])
case("scale", X=ROWS, scale=2.0).sparse("Out")
case("scale", X=ROWS, ScaleTensor=float64s(3)).sparse("Out")
case("scale", X=floats(2), ScaleTensor=floats(2)).raises(ValueError, "2")

reference("sum")(lambda X: sum(X))
case("sum", X=[floats(2, 3)])
case("sum", X=[floats(2, 9), floats(2, 9), floats(2, 9)])
case("sum", X=[ints(4), ints(4)])
case("sum", X=[lod(floats(3, 2), [[2, 1]]), floats(3, 2)]).lod(Out=[[2, 1]])
case("sum", X=[ROWS, NO_ROWS, OTHER_ROWS]).sparse("Out")
case("sum", X=[ROWS, floats(5, 2), OTHER_ROWS])
case("sum", X=[floats(2, 3), floats(1, 3)]).raises(ValueError, r"\[2, 3\] and \[1, 3\]")
case("sum", X=[floats(2), ints(2)]).raises(TypeError, "int64")
case("sum", X=[]).raises(ValueError, "X")

reference("increment")(lambda X, step=1.0: X + X.dtype.type(step))
case("increment", X=floats(1), step=0.3)
case("increment", X=int64s(2**60))
case("increment", X=floats(2)).raises(ValueError, "one element")

reference("cast")(lambda X, out_dtype, in_dtype=-1: X.astype(DTYPES[out_dtype]))
case("cast", X=floats(3, 7), in_dtype=FP64, out_dtype=FP64)
case("cast", X=floats(3, 7), out_dtype=FP32).no_gradient()
case("cast", X=float64s(0.5, -2), out_dtype=FP32).gradients(X=[1, 1])
case("cast", X=floats(3, 7, low=-9, high=9), out_dtype=INT32)
case("cast", X=float64s(0, 0.5, -1), out_dtype=BOOL)
case("cast", X=lod(bools(3, 2), [[2, 1]]), out_dtype=INT64).lod(Out=[[2, 1]])
case("cast", X=ints(5), out_dtype=FP32)
case("cast", X=ints(5), out_dtype=99).raises((TypeError, ValueError), "99")


@reference("clip")
def clip(X, min, max, Min=None, Max=None):
    return np.clip(X, min if Min is None else Min, max if Max is None else Max)


case("clip", X=floats(3, 13), min=-0.3, max=0.6)
case("clip", X=floats(9), Min=np.float32([-0.5]), Max=np.float32([0.25]), min=0.0, max=0.0)
case("clip", X=float64s(0, 1), min=0.0, max=1.0).gradients(X=[0, 0])
case("clip", X=sparse([1, 1], np.full((2, 1), 0.375), 3), min=-0.5, max=0.5).sparse("Out")
case("clip", X=floats(2), min=1.0, max=0.0).raises(ValueError, "min is 1")

reference("clip_by_norm")(lambda X, max_norm: X * max_norm / max(np.linalg.norm(X), max_norm))
case("clip_by_norm", X=floats(3, 7), max_norm=0.7)
case("clip_by_norm", X=floats(3, 7), max_norm=70.0)
case("clip_by_norm", X=np.zeros(3), max_norm=1.0)
case("clip_by_norm", X=ROWS, max_norm=0.1).sparse("Out")
case("clip_by_norm", X=floats(2), max_norm=0.0).raises(ValueError, "max_norm is 0")

reference("merge_selected_rows")(lambda X: X)
case("merge_selected_rows", X=ROWS).sparse("Out")
case("merge_selected_rows", X=NO_ROWS).sparse("Out")
case("merge_selected_rows", X=floats(2, 2)).raises(TypeError, "selected rows")

reference("get_tensor_from_selected_rows")(lambda X, given: given["X"].array)
case("get_tensor_from_selected_rows", X=ROWS).dynamic_shape()
case("get_tensor_from_selected_rows", X=NO_ROWS).dynamic_shape()
case("get_tensor_from_selected_rows", X=floats(2, 2)).raises(TypeError, "selected rows")
