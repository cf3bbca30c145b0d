"""The models that the benchmark trains, each written once for every framework."""

import math
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal, Protocol

import numpy as np
import numpy.typing as npt

Tensor = Any
Step = Callable[[], Any]
"""Runs one training step, waits for its loss, and returns it."""

MOMENTUM = 0.9


class Layers(Protocol):
    """What each framework supplies. `name` identifies a layer's weights."""

    def fc(self, name: str, x: Tensor, size: int) -> Tensor: ...
    def conv(
        self, name: str, x: Tensor, filters: int, size: int, stride: int, padding: int, bias: bool
    ) -> Tensor: ...
    def batch_norm(self, name: str, x: Tensor) -> Tensor: ...
    def relu(self, x: Tensor) -> Tensor: ...
    def max_pool(self, x: Tensor, size: int) -> Tensor: ...
    def global_average_pool(self, x: Tensor) -> Tensor: ...
    def squared_error(self, prediction: Tensor, target: Tensor) -> Tensor: ...
    def cross_entropy(self, logits: Tensor, label: Tensor) -> Tensor: ...


def initial_weight(name: str, *shape: int) -> npt.NDArray[np.float32]:
    """The same values in every process, laid out as [outputs, inputs, ...]."""
    random = np.random.default_rng(zlib.crc32(name.encode()))
    return random.normal(0, math.prod(shape[1:]) ** -0.5, shape).astype(np.float32)


def linear(nn: Layers, x: Tensor, target: Tensor) -> Tensor:
    return nn.squared_error(nn.fc("output", x, 1), target)


def mlp(nn: Layers, x: Tensor, label: Tensor) -> Tensor:
    x = nn.relu(nn.fc("hidden1", x, 200))
    x = nn.relu(nn.fc("hidden2", x, 200))
    return nn.cross_entropy(nn.fc("output", x, 10), label)


def lenet(nn: Layers, x: Tensor, label: Tensor) -> Tensor:
    for name, filters in ("conv1", 20), ("conv2", 50):
        x = nn.conv(name, x, filters, 5, stride=1, padding=0, bias=True)
        x = nn.max_pool(nn.relu(x), 2)
    return nn.cross_entropy(nn.fc("output", x, 10), label)


def resnet20(nn: Layers, x: Tensor, label: Tensor) -> Tensor:
    def conv_norm(name: str, x: Tensor, filters: int, size: int, stride: int) -> Tensor:
        x = nn.conv(name, x, filters, size, stride, padding=size // 2, bias=False)
        return nn.batch_norm(f"{name}_norm", x)

    x = nn.relu(conv_norm("stem", x, 16, 3, 1))
    for block, filters in enumerate([16, 16, 16, 32, 32, 32, 64, 64, 64]):
        stride = 2 if block in (3, 6) else 1
        y = nn.relu(conv_norm(f"block{block}_a", x, filters, 3, stride))
        y = conv_norm(f"block{block}_b", y, filters, 3, 1)
        shortcut = x if stride == 1 else conv_norm(f"block{block}_shortcut", x, filters, 1, stride)
        x = nn.relu(y + shortcut)
    return nn.cross_entropy(nn.fc("output", nn.global_average_pool(x), 10), label)


@dataclass(frozen=True)
class Workload:
    loss: Callable[[Layers, Tensor, Tensor], Tensor]
    input_shape: tuple[int, ...]
    classes: int | None  # None for regression.
    optimizer: Literal["sgd", "momentum", "adam"]
    learning_rate: float

    def batch(self) -> tuple[npt.NDArray[Any], npt.NDArray[Any]]:
        """The inputs, with images as NCHW, and a column of targets."""
        random = np.random.default_rng(0)
        x = random.standard_normal(self.input_shape, np.float32)
        if self.classes is None:
            return x, random.standard_normal((len(x), 1), np.float32)
        return x, random.integers(self.classes, size=(len(x), 1))


WORKLOADS = {
    "linear": Workload(linear, (20, 13), None, "sgd", 0.01),
    "mlp": Workload(mlp, (64, 784), 10, "adam", 1e-4),
    "lenet": Workload(lenet, (64, 1, 28, 28), 10, "adam", 1e-4),
    "resnet20": Workload(resnet20, (64, 3, 32, 32), 10, "momentum", 0.01),
}
