import numpy as np
from op_suite import (
    bools,
    case,
    floats,
    int32s,
    int64s,
    ints,
    lod,
    reference,
)


@reference("slice", "strided_slice")
def strided_slice(Input, axes, decrease_axis=(), **given_as):
    def integers(name, default=None):
        sources = (f"{name}Tensor", f"{name}TensorList", name.lower())
        return np.ravel(next((given_as[s] for s in sources if s in given_as), default))

    index = [slice(None)] * Input.ndim
    steps = integers("Strides", [1] * len(axes))
    for axis, start, end, step in zip(axes, integers("Starts"), integers("Ends"), steps):
        end = None if step < 0 and end == -1 else end
        index[axis] = start if axis in decrease_axis else slice(start, end, step)
    return Input[tuple(index)]


X = floats(3, 4, 3)
case("slice", Input=X, axes=[0, 1], starts=[1, 0], ends=[3, 2])
case("slice", Input=X, axes=[2, 1], starts=[-2, -9], ends=[2**31 - 1, -1])
case("slice", Input=X, axes=[-1], starts=[2], ends=[1])
case("slice", Input=X, axes=[0, 2], starts=[1, -1], ends=[2, 0], decrease_axis=[0, 2])
case("slice", Input=ints(4), axes=[0], starts=[2], ends=[3], decrease_axis=[0])
case("slice", Input=X, axes=[0, 1], StartsTensor=int32s(1, -3), ends=[3, 3]).dynamic_shape()
case("slice", Input=X, axes=[1], starts=[1], EndsTensorList=[int64s(9)]).dynamic_shape()
case(
    "slice",
    Input=X,
    axes=[0],
    StartsTensorList=[int32s(-1)],
    EndsTensor=int32s(0),
    decrease_axis=[0],
)
case("slice", Input=lod(X, [[2, 1]]), axes=[1], starts=[0], ends=[1]).lod(Out=[[2, 1]])
case("slice", Input=lod(X, [[2, 1]]), axes=[0], starts=[0], ends=[2]).lod(Out=[])
case("slice", Input=X, axes=[0], starts=[3], ends=[4], decrease_axis=[0]).raises(
    ValueError, "one of the 3"
)
case("slice", Input=X, axes=[0, 1], starts=[0], ends=[1, 1]).raises(ValueError, "equally long")
case("slice", Input=X, axes=[3], starts=[0], ends=[1]).raises(ValueError, "axis")

for start, end, step in [
    (0, 7, 2),
    (1, 99, 3),
    (-2, 1, -1),
    (99, -99, -2),
    (5, -1, -2),
    (1, 5, -1),
    (-9, 3, -1),
]:
    case("strided_slice", Input=floats(2, 7), axes=[1], starts=[start], ends=[end], strides=[step])
case(
    "strided_slice",
    Input=X,
    axes=[0, 1],
    starts=[-1, 3],
    ends=[0, 0],
    strides=[1, -2],
    decrease_axis=[0],
)
case(
    "strided_slice", Input=X, axes=[1], starts=[3], ends=[0], StridesTensor=int32s(-2)
).dynamic_shape()
case(
    "strided_slice", Input=X, axes=[1], starts=[0], ends=[4], StridesTensorList=[int32s(3)]
).dynamic_shape()
case("strided_slice", Input=X, axes=[1], starts=[0], ends=[4], strides=[0]).raises(
    ValueError, "stride"
)

reference("reverse")(lambda X, axis: np.flip(X, axis))
case("reverse", X=X, axis=[0, -1])
case("reverse", X=ints(5), axis=[0])
case("reverse", X=X, axis=[3]).raises(ValueError, "axis")


@reference("pad")
def pad(X, paddings, pad_value=0.0):
    return np.pad(X, np.reshape(paddings, (-1, 2)), constant_values=pad_value)


case("pad", X=floats(2, 3), paddings=[0, 1, 2, 3])
case("pad", X=floats(2, 1, 3), paddings=[1, 0, 0, 0, 1, 2], pad_value=0.9)
case("pad", X=ints(3), paddings=[1, 1], pad_value=-1.0)
case("pad", X=floats(2, 3), paddings=[0, 1]).raises(ValueError, "2 entries.*needs 4")
case("pad", X=floats(2), paddings=[0, -1]).raises(ValueError, "negative")


@reference("expand")
def expand(X, ExpandTimes=None, expand_times_tensor=None, expand_times=()):
    times = (expand_times_tensor or expand_times) if ExpandTimes is None else ExpandTimes
    return np.tile(X, np.ravel(times))


case("expand", X=floats(2, 1, 3), expand_times=[2, 3, 1])
case("expand", X=bools(2, 3), expand_times=[1, 2])
case("expand", X=floats(0, 3), expand_times=[2, 2])
case("expand", X=floats(2, 3), ExpandTimes=int32s(1, 2)).dynamic_shape()
case("expand", X=floats(2, 3), expand_times_tensor=[int32s(2), int32s(2)]).dynamic_shape()
case("expand", X=floats(2, 3), expand_times=[2]).raises(ValueError, "one entry per axis")
case("expand", X=floats(2), expand_times=[-1]).raises(ValueError, "positive")

reference("expand_as")(
    lambda X, target_tensor: np.tile(X, np.array(target_tensor.shape) // X.shape)
)
case("expand_as", X=floats(2, 1, 3), target_tensor=floats(4, 2, 3))
case("expand_as", X=floats(2), target_tensor=floats(3)).raises(ValueError, "multiples")
case("expand_as", X=floats(2), target_tensor=floats(2, 2)).raises(ValueError, "rank")
