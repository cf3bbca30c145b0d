import numpy as np
from op_suite import (
    case,
    floats,
    int32s,
    ints,
    lod,
    reference,
)


@reference("concat")
def concat(X, AxisTensor=None, axis=0):
    return np.concatenate(X, axis if AxisTensor is None else AxisTensor.item())


TWO_LEVELS = lod(floats(3, 2), [[2], [2, 1]])
case("concat", X=[floats(2, 3), floats(1, 3), floats(0, 3)])
case("concat", X=[floats(2, 1, 3), floats(2, 4, 3)], axis=1)
case("concat", X=[ints(2, 1), ints(2, 2)], axis=-1)
case("concat", X=[floats(2, 3)], axis=1)
case("concat", X=[floats(2, 1, 3), floats(2, 2, 3)], AxisTensor=int32s(-2)).dynamic_shape()
case("concat", X=[TWO_LEVELS, floats(3, 1)], axis=1).lod(Out=[[2], [2, 1]])
case("concat", X=[TWO_LEVELS, lod(floats(4, 2), [[1, 1], [1, 3]])]).lod(
    Out=[[2, 1, 1], [2, 1, 1, 3]]
)
case("concat", X=[floats(2, 3), floats(2, 4)]).raises(ValueError, "3.*4")
case("concat", X=[floats(1, 2, 3), floats(1, 3, 2)], AxisTensor=int32s(0)).raises(
    ValueError, "differs"
)
case("concat", X=[floats(2), ints(2)]).raises(TypeError, "int64")
case("concat", X=[floats(2)], axis=1).raises(ValueError, "axis 1")


@reference("split")
def split(X, AxisTensor=None, SectionsTensorList=None, sections=(), num=0, axis=0):
    axis = axis if AxisTensor is None else AxisTensor.item()
    sizes = np.ravel(SectionsTensorList or sections)
    sizes[sizes == -1] = X.shape[axis] - 1 - sizes.sum()
    return np.split(X, num or sizes.cumsum()[:-1], axis)


case("split", X=floats(4, 3), num=2).outputs(Out=2)
case("split", X=np.zeros([0, 3]), num=2**31 - 1).raises(ValueError, "parts, but 1 outputs")
case("split", X=floats(2, 6, 2), sections=[1, -1, 2], axis=1).outputs(Out=3)
case("split", X=floats(2, 4, 3), num=2, AxisTensor=int32s(1)).outputs(Out=2).dynamic_shape()
case("split", X=floats(5), SectionsTensorList=[int32s(-1), int32s(2)]).outputs(
    Out=2
).dynamic_shape()
case("split", X=lod(floats(3, 2), [[2, 1]]), num=2, axis=-1).outputs(Out=2).lod(Out=[[2, 1]])
case("split", X=floats(5), num=2).outputs(Out=2).raises(ValueError, "5 into 2")
case("split", X=floats(5), sections=[2, 2]).outputs(Out=2).raises(ValueError, "add up")
case("split", X=floats(5), sections=[-1, 6]).outputs(Out=2).raises(ValueError, "add up")
case("split", X=floats(5), sections=[-1, -1]).outputs(Out=2).raises(ValueError, "more than one")
case("split", X=floats(4), num=2).raises(ValueError, "2 parts, but 1 outputs")

reference("stack")(lambda X, axis=0: np.stack(X, axis))
case("stack", X=[floats(2, 3)])
case("stack", X=[floats(2, 3), floats(2, 3)], axis=1)
case("stack", X=[floats(2), floats(2), floats(2)], axis=-1)
case("stack", X=[floats(2), floats(3)]).raises(ValueError, "2.*3")

reference("unstack")(lambda X, num, axis=0: list(np.moveaxis(X, axis, 0)))
case("unstack", X=floats(2, 3), num=2).outputs(Y=2)
case("unstack", X=floats(2, 3, 2), num=3, axis=-2).outputs(Y=3)
case("unstack", X=floats(2), num=2).outputs(Y=2)
case("unstack", X=floats(3, 2), num=2).outputs(Y=2).raises(ValueError, "size 3, but num is 2")
