"""Seeded random training programs, built to meet the patterns that passes rewrite."""

import math
import random

import numpy as np

from paddle import fluid
from paddle.fluid import layers

MOVES = []


def move(weight, ranks=(2, 3, 4)):
    """Registers a way to make a new value out of one of these ranks."""

    def register(function):
        MOVES.append((function, weight, ranks))
        return function

    return register


def slow_if_wide(features):
    """A weight that will not diverge, however many inputs it sums."""
    return fluid.ParamAttr(learning_rate=min(1, 4 / math.prod(features)))


class RandomProgram:
    """Every value has the batch as its first axis, and a moderate scale."""

    def __init__(self, seed, dtype, length=12):
        self.rng = rng = random.Random(seed)
        self.dtype = dtype
        self.main, self.startup = fluid.Program(), fluid.Program()
        self.main.random_seed = self.startup.random_seed = seed + 1
        # Some programs are large enough for their work to be shared among threads.
        is_large = seed % 8 == 0
        self.widths = [16, 17, 32] if is_large else [1, 2, 3, 4, 4, 8, 9]
        self.batch_sizes = [24, 1, 19] if is_large else [4, 4, 1, 3]
        rng.shuffle(self.batch_sizes)
        side = 12 if is_large else rng.choice([4, 5])
        shape = rng.choice([[self.width(), side, side]] * 3 + [[side, self.width()], [side * side]])
        with fluid.program_guard(self.main, self.startup), fluid.unique_name.guard():
            self.inputs = [layers.data(name, shape, dtype=dtype) for name in "xy"]
            self.inputs[0].stop_gradient = False
            self.label = layers.data("label", [1], dtype="int64")
            self.values = [self.inputs[1], self.inputs[0]]
            for _ in range(length):
                # Mostly the latest value makes chains; an earlier one starts a diamond.
                x = self.values[-1] if rng.random() < 0.8 else rng.choice(self.values)
                moves = [(f, weight) for f, weight, ranks in MOVES if len(x.shape) in ranks]
                [function] = rng.choices(*zip(*moves))
                self.values.append(function(self, x))
            self.loss = self.classification(self.values[-1])
            for x in rng.sample(self.values, 2):
                self.loss += layers.mean(layers.square(x)) * 0.1
            self.optimizer().minimize(self.loss)
        self.test = self.main.clone(for_test=True)

    def width(self):
        return self.rng.choice(self.widths)

    def activation(self):
        return self.rng.choice([None, None, "relu", "relu", "tanh", "sigmoid"])

    def parameter(self, shape, scale=1.0):
        initializer = fluid.initializer.Uniform(-scale, scale)
        return layers.create_parameter(list(shape), self.dtype, default_initializer=initializer)

    def bias(self):
        return self.rng.choice([False, fluid.initializer.Uniform(-0.5, 0.5)])

    def partner(self, x):
        """A value, perhaps x itself, that broadcasts against x."""
        return self.rng.choice(
            [
                y
                for y in self.values
                if len(y.shape) == len(x.shape)
                and all(a == b or 1 in (a, b) for a, b in zip(x.shape, y.shape))
                and math.prod(map(max, x.shape[1:], y.shape[1:])) <= 2 * math.prod(x.shape[1:])
            ]
        )

    def classification(self, x):
        logits = layers.fc(x, 3, param_attr=slow_if_wide(x.shape[1:]))
        self.values.append(logits)
        if self.rng.random() < 0.3:
            return layers.mean(layers.softmax_with_cross_entropy(logits, self.label))
        self.values.append(layers.softmax(logits))
        if self.rng.random() < 0.3:
            target = layers.label_smooth(layers.one_hot(self.label, 3).astype(self.dtype))
            return layers.mean(layers.cross_entropy(self.values[-1], target, soft_label=True))
        ignored = self.rng.choice([-100, 1])
        return layers.mean(layers.cross_entropy(self.values[-1], self.label, ignore_index=ignored))

    def optimizer(self):
        decay = self.rng.choice([None, fluid.regularizer.L2Decay(0.01)])
        clip = fluid.clip.GradientClipByGlobalNorm(1.0) if self.rng.random() < 0.2 else None
        # A large epsilon keeps Adam from blowing up the rounding error of a zero gradient.
        kind, settings = self.rng.choice(
            [("SGD", {}), ("Momentum", {"momentum": 0.9}), ("Adam", {"epsilon": 0.01})]
        )
        return getattr(fluid.optimizer, kind)(
            0.01, regularization=decay, grad_clip=clip, **settings
        )

    def runs(self):
        """(program, feed, fetch names) for some training steps, with an evaluation among them."""
        numbers = np.random.default_rng(self.rng.getrandbits(32))
        forward = [x.name for x in self.values if x.name not in ("x", "y")]
        gradients = sorted(name for name in self.main.global_block().vars if name.endswith("@GRAD"))
        runs = []
        for step, size in enumerate(self.batch_sizes):
            feed = {
                x.name: numbers.uniform(-1, 1, (size, *x.shape[1:])).astype(self.dtype)
                for x in self.inputs
            }
            feed["label"] = numbers.integers(0, 3, (size, 1))
            # A fetch can block a rewrite, so some runs have none. An unchanged one reuses the plan.
            if step % 2 == 0:
                fetch = self.rng.sample(forward + gradients, self.rng.choice([0, 0, 1, 2, 6]))
            runs.append((self.main, feed, [self.loss.name, *fetch]))
            if step == 1:
                feed = {name: feed[name] for name in feed if self.test.global_block().has_var(name)}
                runs.append((self.test, feed, [self.loss.name, self.rng.choice(forward)]))
        return runs


@move(4)
def unary(p, x):
    return p.rng.choice(
        [
            layers.relu,
            layers.relu,
            layers.tanh,
            layers.sigmoid,
            layers.gelu,
            layers.leaky_relu,
            lambda x: layers.exp(-layers.square(x)),
            lambda x: layers.sqrt(x * x + 1),
            lambda x: layers.scale(x, 1.0),
            lambda x: 0.5 - x * 1.5,
            lambda x: layers.clip(x, -0.45, 0.55),
        ]
    )(x)


@move(5)
def binary(p, x):
    x, y = p.rng.sample([x, p.partner(x)], 2)
    return p.rng.choice(
        [
            lambda: layers.elementwise_add(x, y, act=p.activation()),
            lambda: layers.elementwise_add(x, y, act="relu"),
            lambda: x - y * 0.5,
            lambda: x * layers.tanh(y),
            lambda: x / (layers.square(y) + 1),
        ]
    )()


@move(3)
def with_parameter(p, x):
    start = p.rng.randrange(1, len(x.shape))
    shape = x.shape[start : p.rng.randint(start + 1, len(x.shape))]
    combine = p.rng.choice([layers.elementwise_add, layers.elementwise_mul, layers.elementwise_max])
    return combine(x, p.parameter(shape), axis=start)


@move(2, ranks=(3, 4))
def transpose(p, x):
    rank = len(x.shape)
    return layers.transpose(x, [0, *p.rng.sample(range(1, rank), rank - 1)])


@move(2)
def reshape(p, x):
    rest, shape = math.prod(x.shape[1:]), []
    for _ in range(p.rng.randrange(3)):
        shape.append(p.rng.choice([n for n in range(1, 33) if rest % n == 0]))
        rest //= shape[-1]
    return layers.reshape(x, [p.rng.choice([0, -1]), rest, *shape])


@move(2)
def reduction(p, x):
    rank = len(x.shape)
    axes = p.rng.sample(range(rank), p.rng.randint(1, rank - 1))
    reduce = p.rng.choice([layers.reduce_mean, layers.reduce_sum])
    reduced = layers.tanh(reduce(x, axes, keep_dim=0 in axes or p.rng.random() < 0.7 or rank == 2))
    if 0 in axes:
        return x - reduced
    return reduced if len(reduced.shape) > 1 else layers.unsqueeze(reduced, [1])


@move(1)
def slice_and_join(p, x):
    axis = p.rng.randrange(1, len(x.shape))
    part = layers.slice(x, [axis], [x.shape[axis] // 2], [x.shape[axis]])
    return p.rng.choice([part, layers.concat([layers.tanh(part), x], axis)])


@move(3)
def dense(p, x):
    split = p.rng.randrange(1, len(x.shape))
    width = p.width() if math.prod(x.shape[1:split]) <= 1024 else 2
    return layers.fc(x, width, split, slow_if_wide(x.shape[split:]), p.bias(), p.activation())


@move(1, ranks=(3, 4))
def attention(p, x):
    transposed = x.shape[-2] > x.shape[-1]
    scale = 1 / max(x.shape[-2:])
    weights = layers.softmax(layers.matmul(x, layers.tanh(x), transposed, not transposed, scale))
    return layers.matmul(x, weights) if transposed else layers.matmul(weights, x)


def layout_of(p, x):
    """Mostly NCHW, but never with a channel count that would make a filter huge."""
    return "NHWC" if x.shape[1] > 64 or (x.shape[3] <= 64 and p.rng.random() < 0.2) else "NCHW"


@move(8, ranks=(4,))
def convolution(p, x):
    layout = layout_of(p, x)
    channels = x.shape[1 if layout == "NCHW" else 3]
    groups = p.rng.choice([1, 1, 1, channels])
    filters = channels if groups > 1 or p.rng.random() < 0.6 else p.width()
    size = p.rng.choice([1, 3, 3])
    layer = p.rng.choice([layers.conv2d] * 4 + [layers.conv2d_transpose])
    stride = p.rng.choice([1, 1, 1, 2]) if layer is layers.conv2d else 1
    return layer(
        x,
        filters,
        filter_size=size,
        stride=stride,
        padding=size // 2,
        groups=groups,
        bias_attr=p.bias(),
        act=p.activation(),
        data_format=layout,
    )


@move(3, ranks=(4,))
def pooling(p, x):
    kind, size, stride = p.rng.choice(["max", "avg"]), p.rng.choice([2, 3]), p.rng.choice([1, 2])
    is_global = p.rng.random() < 0.2
    return layers.pool2d(x, size, kind, stride, "SAME", is_global, data_format=layout_of(p, x))


@move(4)
def normalization(p, x):
    # A large epsilon keeps nearly constant values from magnifying rounding errors.
    settings = {"epsilon": 0.1, "act": p.activation(), "bias_attr": fluid.initializer.Uniform()}
    if p.rng.random() < 0.25:
        return layers.layer_norm(x, begin_norm_axis=p.rng.randrange(1, len(x.shape)), **settings)
    layout, is_frozen = p.rng.choice(["NCHW", "NCHW", "NHWC"]), p.rng.random() < 0.15
    return layers.batch_norm(x, data_layout=layout, use_global_stats=is_frozen, **settings)


@move(1)
def softmax(p, x):
    probabilities = layers.softmax(x, axis=p.rng.randrange(1, len(x.shape)))
    p.values.append(probabilities)
    return layers.log(probabilities) * 0.25 if p.rng.random() < 0.5 else probabilities


@move(1)
def dropout(p, x):
    mode = p.rng.choice(["downgrade_in_infer", "upscale_in_train"])
    return layers.dropout(x, 0.25, dropout_implementation=mode)


@move(1)
def embedding(p, x):
    rows = layers.embedding(p.label, [4, x.shape[1]], p.rng.random() < 0.5, dtype=p.dtype)
    return layers.elementwise_add(x, rows, axis=0)


@move(2)
def assign_to_state(p, x):
    """Reads a persistable before and after it is overwritten, so that the order matters."""
    state = layers.create_global_var(x.shape[1:], 0.5, p.dtype, persistable=True)
    state.stop_gradient = True
    before = x * state
    average = layers.reduce_mean(x, 0)
    average.stop_gradient = True
    layers.assign(p.rng.choice([average, state * 0.5 + average]), state)
    return before + state if p.rng.random() < 0.5 else before
