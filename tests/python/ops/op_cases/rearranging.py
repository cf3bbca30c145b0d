import numpy as np
from op_suite import case, floats, ints, reference


@reference("flip")
def flip(X, dims):
    return np.flip(X, dims)


case("flip", X=floats(2, 3, 4), dims=[0, -1])
case("flip", X=floats(2), dims=[1]).raises(ValueError, "axis")


@reference("roll")
def roll(X, shifts, dims):
    return np.roll(X, shifts, dims)


case("roll", X=floats(3, 4, 2), shifts=[7, -1, 2], dims=[0, -2, 2])
case("roll", X=ints(0, 2), shifts=[1], dims=[0])
case("roll", X=floats(3, 4), shifts=[1], dims=[0, 1]).raises(ValueError, "equally long")


@reference("meshgrid")
def meshgrid(X):
    return list(np.meshgrid(*X, indexing="ij"))


case("meshgrid", X=[floats(2), floats(4), floats(3)]).outputs(Out=3)
case("meshgrid", X=[floats(2, 2)]).raises(ValueError, "vector")


@reference("pad_constant_like")
def pad_constant_like(X, Y, pad_value=0.0):
    margins = [(0, n) for n in np.subtract(X.shape, Y.shape)]
    return np.pad(Y, margins, constant_values=pad_value)


case("pad_constant_like", X=floats(3, 2, 4), Y=floats(2, 2, 1), pad_value=1.5)
case("pad_constant_like", X=floats(3, 2), Y=floats(2, 3)).raises(ValueError, "does not fit")


@reference("space_to_depth")
def space_to_depth(X, blocksize=2):
    batch, channels, height, width = X.shape
    spread = np.empty((batch, channels // blocksize**2, height * blocksize, width * blocksize))
    for place, group in enumerate(np.split(X, blocksize**2, 1)):
        spread[:, :, place // blocksize :: blocksize, place % blocksize :: blocksize] = group
    return spread.reshape(batch, -1, height // blocksize, width // blocksize)


case("space_to_depth", X=floats(2, 8, 2, 4))
case("space_to_depth", X=floats(1, 9, 6, 3), blocksize=3)
case("space_to_depth", X=np.zeros([1, 0, 0, 0]), blocksize=2**32).raises(ValueError, "too large")
case("space_to_depth", X=floats(1, 3, 2, 2)).raises(ValueError, "multiple of 4")


@reference("temporal_shift")
def temporal_shift(X, seg_num, shift_ratio=0.25):
    clips = X.reshape(-1, seg_num, *X.shape[1:])
    early, late = int(X.shape[1] * shift_ratio), int(X.shape[1] * 2 * shift_ratio)
    shifted = np.zeros_like(clips)
    shifted[:, 1:, :early] = clips[:, :-1, :early]
    shifted[:, :-1, early:late] = clips[:, 1:, early:late]
    shifted[:, :, late:] = clips[:, :, late:]
    return shifted.reshape(X.shape)


case("temporal_shift", X=floats(6, 4, 2, 1), seg_num=3)
case("temporal_shift", X=floats(4, 5, 1, 2), seg_num=2, shift_ratio=0.375)
case("temporal_shift", X=floats(5, 4, 1, 1), seg_num=2).raises(ValueError, "5 frames")


@reference("unfold")
def unfold(X, kernel_sizes, strides, paddings, dilations):
    padded = np.pad(X, [(0, 0), (0, 0), paddings[0::2], paddings[1::2]])
    reach = (np.array(kernel_sizes) - 1) * dilations + 1
    windows = np.lib.stride_tricks.sliding_window_view(padded, reach, (2, 3))
    windows = windows[:, :, :: strides[0], :: strides[1], :: dilations[0], :: dilations[1]]
    return windows.transpose(0, 1, 4, 5, 2, 3).reshape(len(X), -1, np.prod(windows.shape[2:4]))


plain = {"strides": [1, 1], "paddings": [0] * 4, "dilations": [1, 1]}
uneven = {"strides": [2, 1], "paddings": [1, 2, 3, 1], "dilations": [1, 2]}
case("unfold", X=floats(2, 2, 3, 4), kernel_sizes=[2, 3], **plain)
case("unfold", X=floats(2, 3, 4, 5), kernel_sizes=[3, 2], **uneven)
case("unfold", X=floats(1, 1, 2, 2), kernel_sizes=[3, 1], **plain).raises(ValueError, "not fit")


@reference("polygon_box_transform")
def polygon_box_transform(Input):
    _, channel, row, column = np.indices(Input.shape)
    return 4 * np.where(channel % 2, row, column) - Input


case("polygon_box_transform", Input=floats(2, 4, 2, 3))
case("polygon_box_transform", Input=floats(1, 3, 2, 2)).raises(ValueError, "even")
