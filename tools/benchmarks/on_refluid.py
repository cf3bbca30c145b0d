"""The workloads as a Fluid script runs them: plain Executor.run, fed NumPy arrays.

Paddle's own Fluid runs this file too, so it keeps to Python 3.7.
"""

from __future__ import annotations

from functools import partial
from typing import Any, Callable

import numpy as np

import paddle.fluid as fluid
from workloads import (
    LOSS_SCALE,
    MOMENTUM,
    Batch,
    Step,
    Tensor,
    Transformer,
    Workload,
    initial_weight,
)

OPTIMIZERS: dict[str, Callable[[float], fluid.optimizer.Optimizer]] = {
    "sgd": fluid.optimizer.SGD,
    "momentum": partial(fluid.optimizer.Momentum, momentum=MOMENTUM),
    "adam": partial(fluid.optimizer.Adam, lazy_mode=True),
}
PLACES: dict[str, Callable[[], Any]] = {
    "cpu": fluid.CPUPlace,
    "cuda": partial(fluid.CUDAPlace, 0),
    "simulated": lambda: fluid.places.SimulatedPlace(0),
}


class Layers:
    def __init__(self) -> None:
        self.weights: dict[str, Callable[[], Tensor]] = {}

    def weight(self, name: str, *shape: int, transposed: bool = False) -> str:
        """Names a parameter, which is set after the startup program has run."""
        make = partial(initial_weight, name, *shape)
        self.weights[name] = (lambda: make().T) if transposed else make
        return name

    def fc(self, name: str, x: Tensor, size: int) -> Tensor:
        weight = self.weight(name, size, int(np.prod(x.shape[1:])), transposed=True)
        return fluid.layers.fc(x, size, param_attr=weight)

    def conv(
        self, name: str, x: Tensor, filters: int, size: int, stride: int, padding: int, bias: bool
    ) -> Tensor:
        weight = self.weight(name, filters, x.shape[1], size, size)
        return fluid.layers.conv2d(
            x,
            filters,
            size,
            stride,
            padding,
            param_attr=weight,
            bias_attr=None if bias else False,
        )

    def depthwise_conv(self, name: str, x: Tensor, size: int, stride: int) -> Tensor:
        channels = x.shape[1]
        weight = self.weight(name, channels, 1, size, size)
        return fluid.layers.conv2d(
            x,
            channels,
            size,
            stride,
            size // 2,
            groups=channels,
            param_attr=weight,
            bias_attr=False,
        )

    def batch_norm(self, name: str, x: Tensor) -> Tensor:
        return fluid.layers.batch_norm(x)

    def relu(self, x: Tensor) -> Tensor:
        return fluid.layers.relu(x)

    def relu6(self, x: Tensor) -> Tensor:
        return fluid.layers.relu6(x)

    def max_pool(self, x: Tensor, size: int) -> Tensor:
        return fluid.layers.pool2d(x, size, "max", pool_stride=size)

    def global_average_pool(self, x: Tensor) -> Tensor:
        return fluid.layers.pool2d(x, pool_type="avg", global_pooling=True)

    def sparse_features(self, name: str, ids: Tensor, rows: int, size: int) -> Tensor:
        table = self.weight(name, rows, size)
        vectors = fluid.embedding(ids, [rows, size], is_sparse=True, param_attr=table)
        return fluid.layers.reshape(vectors, [-1, ids.shape[1] * size])

    def concat(self, a: Tensor, b: Tensor) -> Tensor:
        return fluid.layers.concat([a, b], axis=1)

    def squared_error(self, prediction: Tensor, target: Tensor) -> Tensor:
        return fluid.layers.mean(fluid.layers.square_error_cost(prediction, target))

    def cross_entropy(self, logits: Tensor, label: Tensor) -> Tensor:
        return fluid.layers.mean(fluid.layers.softmax_with_cross_entropy(logits, label))

    def embedding(self, name: str, ids: Tensor, words: int, size: int) -> Tensor:
        return fluid.embedding(ids, [words, size], param_attr=self.weight(name, words, size))

    def dense(self, name: str, x: Tensor, size: int) -> Tensor:
        return fluid.layers.fc(x, size, 2, self.weight(name, size, x.shape[-1], transposed=True))

    def layer_norm(self, name: str, x: Tensor) -> Tensor:
        return fluid.layers.layer_norm(x, begin_norm_axis=2)

    def dropout(self, x: Tensor, rate: float) -> Tensor:
        return fluid.layers.dropout(x, rate, dropout_implementation="upscale_in_train")

    def attention(
        self, q: Tensor, k: Tensor, v: Tensor, bias: Tensor, heads: int, rate: float
    ) -> Tensor:
        size = q.shape[-1] // heads
        q, k, v = (
            fluid.layers.transpose(fluid.layers.reshape(x, [0, 0, heads, size]), [0, 2, 1, 3])
            for x in (q, k, v)
        )
        scores = fluid.layers.matmul(q, k, transpose_y=True, alpha=size**-0.5) + bias
        y = fluid.layers.matmul(self.dropout(fluid.layers.softmax(scores), rate), v)
        return fluid.layers.reshape(fluid.layers.transpose(y, [0, 2, 1, 3]), [0, 0, heads * size])

    def smoothed_cross_entropy(self, logits: Tensor, label: Tensor, epsilon: float) -> Tensor:
        one_hot = fluid.layers.one_hot(label, logits.shape[-1])
        labels = fluid.layers.label_smooth(one_hot, epsilon=epsilon)
        losses = fluid.layers.softmax_with_cross_entropy(logits, labels, soft_label=True)
        return fluid.layers.mean(losses)


def minimize(workload: Workload, loss: Tensor) -> None:
    optimizer = OPTIMIZERS[workload.optimizer](workload.learning_rate)
    decorate = partial(fluid.contrib.mixed_precision.decorate, optimizer)
    if workload.precision == "float16":
        decorate(init_loss_scaling=LOSS_SCALE).minimize(loss)
    elif workload.precision == "bfloat16":
        decorate(init_loss_scaling=1, use_dynamic_loss_scaling=False, use_bf16=True).minimize(loss)
    else:
        optimizer.minimize(loss)


def trainer(
    workload: Workload, minimize: Callable[[Workload, Tensor], None] = minimize
) -> Callable[[Batch], Step]:
    """Gives the step for a batch of any shape."""
    program, startup, layers = fluid.Program(), fluid.Program(), Layers()
    with fluid.program_guard(program, startup):
        inputs = [
            fluid.data(f"input{i}", declared_shape(workload, array), array.dtype.name)
            for i, array in enumerate(workload.batch())
        ]
        loss = workload.loss(layers, *inputs)
        minimize(workload, loss)

    if workload.precision == "tf32":
        fluid.set_flags({"FLAGS_allow_tf32": True})
    exe = fluid.Executor(PLACES[workload.place]())
    exe.run(startup)
    for name, make in layers.weights.items():
        fluid.global_scope().var(name).get_tensor().set(make(), exe.place)
    names = [variable.name for variable in inputs]

    def step_for(batch: Batch) -> Step:
        feed, fetches = dict(zip(names, batch)), [loss]
        return lambda: exe.run(program, feed, fetches, use_program_cache=True)[0]

    return step_for


def declared_shape(workload: Workload, array: Tensor) -> list[int | None]:
    if isinstance(workload.loss, Transformer):
        return [None] * array.ndim
    return [None, *array.shape[1:]]


def executor(workload: Workload) -> Step:
    return trainer(workload)(workload.batch())
