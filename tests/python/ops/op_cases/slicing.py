import numpy as np
from op_suite import (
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


@reference("set_value")
def set_value(
    Input, axes, starts=(), ends=(), steps=(1, 1), decrease_axes=(), none_axes=(), **rest
):
    starts, ends = (
        np.ravel(rest.get("StartsTensorList", starts)),
        np.ravel(rest.get("EndsTensorList", ends)),
    )
    index = [slice(None)] * Input.ndim
    for axis, start, end, step in zip(axes, starts, ends, steps):
        index[axis] = start if axis in decrease_axes else slice(start, end, step)
    for axis in reversed(none_axes):
        index.insert(axis, None)
    lists = [np.reshape(rest[name], rest["shape"]) for name in rest if name.endswith("values")]
    Input[tuple(index)] = rest["ValueTensor"] if "ValueTensor" in rest else lists[0]
    return Input


def assign(x=None, **arguments):
    return case("set_value", Input=floats(3, 4, 5) if x is None else x, **arguments)


assign(axes=[1], starts=[1], ends=[3], ValueTensor=floats(3, 2, 5))
assign(ints(4), axes=[0], starts=[1], ends=[3], shape=[2], fp32_values=[2.5, -1.5])
assign(axes=[2, 0], starts=[-1, 0], ends=[0, 99], steps=[-2, 2], ValueTensor=floats(4, 1))
assign(axes=[1], starts=[-1], ends=[0], decrease_axes=[1], ValueTensor=floats(1, 3, 5))
assign(
    axes=[0], starts=[1], ends=[2], decrease_axes=[0], none_axes=[2], ValueTensor=floats(4, 1, 5)
)
assign(
    axes=[1],
    StartsTensorList=[int32s(2)],
    EndsTensorList=[int32s(3)],
    decrease_axes=[1],
    ValueTensor=floats(3, 5),
)
assign(axes=[0], starts=[2], ends=[1], fp32_values=[0.5], shape=[1])
assign(axes=[2], starts=[0], ends=[2], values=[0.5, 2.0], shape=[2])
assign(ints(4), axes=[0], starts=[1], ends=[2], int64_values=[2**60 + 1], shape=[1])
assign(axes=[1], starts=[1], ends=[3], ValueTensor=floats(3, 5)).raises(ValueError, "broadcast")
assign(axes=[1], starts=[1], ends=[3]).raises(ValueError, "Neither ValueTensor")
assign(axes=[1, 1], starts=[0, 0], ends=[1, 1]).raises(ValueError, "repeats axis 1")
