"""Handwritten digits. A sample is a float32 array of 784 pixels in [-1, 1], and the digit."""

import gzip
import math
import struct
from collections.abc import Iterator
from typing import Any

import numpy as np
import numpy.typing as npt

from paddle.dataset import archives, common
from paddle.reader.decorator import Reader

__all__ = ["fetch", "reader_creator", "test", "train"]

URL_PREFIX = "https://dataset.bj.bcebos.com/mnist/"
TRAIN_IMAGE_URL = URL_PREFIX + "train-images-idx3-ubyte.gz"
TRAIN_IMAGE_MD5 = "f68b3c2dcbeaaa9fbdd348bbdeb94873"
TRAIN_LABEL_URL = URL_PREFIX + "train-labels-idx1-ubyte.gz"
TRAIN_LABEL_MD5 = "d53e105ee54ea40749a09fcbcd1e9432"
TEST_IMAGE_URL = URL_PREFIX + "t10k-images-idx3-ubyte.gz"
TEST_IMAGE_MD5 = "9fb629c4189551a2d022fa330f9573f3"
TEST_LABEL_URL = URL_PREFIX + "t10k-labels-idx1-ubyte.gz"
TEST_LABEL_MD5 = "ec29112dd5afa0611ce80d1b7f02629c"


def train() -> Reader:
    """The 60,000 training images."""
    images = common.download(TRAIN_IMAGE_URL, "mnist", TRAIN_IMAGE_MD5)
    labels = common.download(TRAIN_LABEL_URL, "mnist", TRAIN_LABEL_MD5)
    return reader_creator(images, labels, 100)


def test() -> Reader:
    """The 10,000 test images."""
    images = common.download(TEST_IMAGE_URL, "mnist", TEST_IMAGE_MD5)
    labels = common.download(TEST_LABEL_URL, "mnist", TEST_LABEL_MD5)
    return reader_creator(images, labels, 100)


def fetch() -> None:
    """Downloads the files that the cache lacks."""
    train()
    test()


def reader_creator(image_filename: str, label_filename: str, buffer_size: int) -> Reader:
    """A reader of two gzipped IDX files, which scales `buffer_size` images at a time."""

    def samples() -> Iterator[tuple[npt.NDArray[Any], int]]:
        images = _read_idx(image_filename, rank=3)
        labels = _read_idx(label_filename, rank=1).tolist()
        if len(images) != len(labels):
            raise ValueError(
                f"{image_filename} has {len(images)} images, "
                f"but {label_filename} has {len(labels)} labels."
            )
        for start in range(0, len(images), buffer_size):
            chunk = slice(start, start + buffer_size)
            pixels = images[chunk].astype(np.float32) / 255 * 2 - 1
            yield from zip(pixels.reshape(len(pixels), -1), labels[chunk])

    return samples


def _read_idx(path: str, rank: int) -> npt.NDArray[np.uint8]:
    header = struct.Struct(f">4x{rank}I")
    with archives.reading(path), gzip.open(path) as file:
        data = file.read()
        if data[:4] != bytes([0, 0, 8, rank]) or len(data) < header.size:
            raise ValueError(f"it is not an IDX file of bytes with {rank} dimensions")
        shape = header.unpack_from(data)
        elements = np.frombuffer(data, np.uint8, offset=header.size)
        if elements.size != math.prod(shape):
            raise ValueError(
                f"its header gives the shape {shape}, but it has {elements.size} bytes"
            )
        return elements.reshape(shape)
