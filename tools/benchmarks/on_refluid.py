"""The workloads as a Fluid script runs them: plain Executor.run, fed NumPy arrays."""

import math
from collections.abc import Callable
from functools import partial

import paddle.fluid as fluid
from workloads import MOMENTUM, Step, Tensor, Workload, initial_weight

OPTIMIZERS: dict[str, Callable[[float], fluid.optimizer.Optimizer]] = {
    "sgd": fluid.optimizer.SGD,
    "momentum": partial(fluid.optimizer.Momentum, momentum=MOMENTUM),
    "adam": fluid.optimizer.Adam,
}


class Layers:
    def fc(self, name: str, x: Tensor, size: int) -> Tensor:
        weight = initial_weight(name, size, math.prod(x.shape[1:])).T
        return fluid.layers.fc(x, size, param_attr=fluid.initializer.NumpyArrayInitializer(weight))

    def conv(
        self, name: str, x: Tensor, filters: int, size: int, stride: int, padding: int, bias: bool
    ) -> Tensor:
        weight = initial_weight(name, filters, x.shape[1], size, size)
        return fluid.layers.conv2d(
            x,
            filters,
            size,
            stride,
            padding,
            param_attr=fluid.initializer.NumpyArrayInitializer(weight),
            bias_attr=None if bias else False,
        )

    def batch_norm(self, name: str, x: Tensor) -> Tensor:
        return fluid.layers.batch_norm(x)

    def relu(self, x: Tensor) -> Tensor:
        return fluid.layers.relu(x)

    def max_pool(self, x: Tensor, size: int) -> Tensor:
        return fluid.layers.pool2d(x, size, "max", pool_stride=size)

    def global_average_pool(self, x: Tensor) -> Tensor:
        return fluid.layers.pool2d(x, pool_type="avg", global_pooling=True)

    def squared_error(self, prediction: Tensor, target: Tensor) -> Tensor:
        return fluid.layers.mean(fluid.layers.square_error_cost(prediction, target))

    def cross_entropy(self, logits: Tensor, label: Tensor) -> Tensor:
        return fluid.layers.mean(fluid.layers.softmax_with_cross_entropy(logits, label))


def executor(workload: Workload) -> Step:
    feed = dict(zip(("x", "y"), workload.batch()))
    x, y = (fluid.data(name, [None, *a.shape[1:]], a.dtype.name) for name, a in feed.items())
    loss = workload.loss(Layers(), x, y)
    OPTIMIZERS[workload.optimizer](workload.learning_rate).minimize(loss)

    exe = fluid.Executor(fluid.CPUPlace())
    exe.run(fluid.default_startup_program())
    program = fluid.default_main_program()
    return lambda: exe.run(program, feed=feed, fetch_list=[loss])[0]
