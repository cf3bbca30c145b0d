"""What the references for convolution and pooling have in common."""

import numpy as np


def to_nchw(image, data_format):
    return np.moveaxis(image, -1, 1) if data_format == "NHWC" else image


def from_nchw(image, data_format):
    return np.moveaxis(image, 1, -1).copy() if data_format == "NHWC" else image


def side_paddings(image, window, strides, paddings, algorithm):
    """[(top, bottom), (left, right)] for an NCHW image."""
    if algorithm == "VALID":
        return [(0, 0), (0, 0)]
    if algorithm == "SAME":
        size = np.array(image.shape[2:])
        totals = np.maximum((np.ceil(size / strides).astype(int) - 1) * strides + window - size, 0)
        return [(total // 2, total - total // 2) for total in totals]
    if len(paddings) == 2:
        return [(pad, pad) for pad in paddings]
    return [tuple(paddings[:2]), tuple(paddings[2:])]
