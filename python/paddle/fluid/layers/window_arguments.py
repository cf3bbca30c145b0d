"""The arguments that convolution and pooling have in common, as their operators' attributes."""

from collections.abc import Sequence
from numbers import Integral
from typing import Any, TypeAlias

Pair: TypeAlias = int | Sequence[int]
Padding: TypeAlias = str | int | Sequence[int] | Sequence[Sequence[int]]


def as_pair(value: Any, name: str) -> list[int]:
    """[height, width], from one number or two."""
    pair = [value, value] if isinstance(value, Integral) or not hasattr(value, "__len__") else value
    if len(pair) != 2 or not all(isinstance(item, Integral) for item in pair):
        raise ValueError(f"{name} must be an integer or a pair of them, but is {value!r}.")
    return [int(item) for item in pair]


def image_axes(data_format: str) -> tuple[int, slice]:
    """Where the channels are, and where the height and the width."""
    if data_format not in ("NCHW", "NHWC"):
        raise ValueError(f"data_format must be 'NCHW' or 'NHWC', but is {data_format!r}.")
    return (1, slice(2, 4)) if data_format == "NCHW" else (3, slice(1, 3))


def padding_attrs(padding: Any, data_format: str) -> dict[str, Any]:
    """The attributes paddings, padding_algorithm and data_format."""
    channels, sides = image_axes(data_format)
    algorithm, pads = "EXPLICIT", [0, 0]
    if isinstance(padding, str):
        algorithm = padding.upper()
        if algorithm not in ("SAME", "VALID"):
            raise ValueError(f"A padding by name must be 'SAME' or 'VALID', but is {padding!r}.")
    elif isinstance(padding, list | tuple) and len(padding) == 4:
        pairs = [padding[:2], padding[2:]]
        if isinstance(padding[0], list | tuple):
            if any(padding[0]) or any(padding[channels]):
                raise ValueError(
                    f"Only the height and the width of an {data_format} image can be padded, "
                    f"but the padding is {padding}."
                )
            pairs = list(padding[sides])
        (top, bottom), (left, right) = (as_pair(pair, "A side's padding") for pair in pairs)
        pads = [top, left] if (top, left) == (bottom, right) else [top, bottom, left, right]
    else:
        pads = as_pair(padding, "The padding")
    return {"paddings": pads, "padding_algorithm": algorithm, "data_format": data_format}
