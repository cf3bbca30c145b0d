"""A pre-norm Transformer, whose output layer is its target embedding.

Parameters have fixed names, so that the programs for training and for search share them.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from paddle import fluid
from paddle.fluid import Variable, layers
from vocabulary import PADDING

HIDDEN = -1e9  # The attention bias of a position that must not be seen.


class Memory(NamedTuple):
    """What an attention layer looks at. Both are [batch, heads, positions, width / heads]."""

    keys: Variable
    values: Variable


Cache = Callable[[Memory], Memory]
"""Takes the memory of new positions, and gives that of all so far."""


class Encoding(NamedTuple):
    memories: list[Memory]  # One for each layer of the decoder.
    bias: Variable


@dataclass(frozen=True)
class Transformer:
    source_words: int
    target_words: int
    depth: int
    width: int
    heads: int
    inner_width: int
    dropout: float

    def __post_init__(self) -> None:
        if self.width % self.heads:
            raise ValueError(f"{self.heads} heads cannot share a width of {self.width}.")

    def loss(self, smoothing: float) -> tuple[Variable, Variable]:
        """The mean loss of the tokens of a fed batch, and their number."""
        source, target, label = (
            fluid.data(name, [None, None], "int64") for name in ("source", "target", "label")
        )
        positions = positions_of(target)
        keys = layers.reshape(positions, [1, 1, 1, -1])
        is_later = keys > layers.transpose(keys, [0, 1, 3, 2])
        states = self.decode(target, positions, hide(is_later), self.encode(source))

        label = layers.reshape(label, [-1, 1])
        smoothed = layers.label_smooth(layers.one_hot(label, self.target_words), epsilon=smoothing)
        losses = layers.softmax_with_cross_entropy(self.logits(states), smoothed, soft_label=True)
        counts = 1 - layers.cast(is_padding(label), "float32")
        tokens = layers.reduce_sum(counts)
        return layers.reduce_sum(losses * counts) / tokens, tokens

    def encode(self, source: Variable) -> Encoding:
        bias = layers.unsqueeze(hide(is_padding(source)), [1, 2])
        x = self._embed("source", source, positions_of(source), self.source_words)
        for layer in range(self.depth):
            x = self._attend_to_self(f"encoder{layer}.self", x, bias)
            x = self._feed_forward(f"encoder{layer}.dense", x)
        x = norm("encoder", x)
        return Encoding([self._memory(f"decoder{i}.source", x) for i in range(self.depth)], bias)

    def decode(
        self,
        target: Variable,
        positions: Variable,
        bias: Variable,
        encoding: Encoding,
        caches: Sequence[Cache] = (),
    ) -> Variable:
        """A row of state for each id of `target`. Its keys and values are added to any `caches`."""
        x = self._embed("target", target, positions, self.target_words)
        for layer, memory in enumerate(encoding.memories):
            name = f"decoder{layer}"
            x = self._attend_to_self(f"{name}.self", x, bias, caches[layer] if caches else None)
            x += self._attend(f"{name}.source", norm(f"{name}.source", x), memory, encoding.bias)
            x = self._feed_forward(f"{name}.dense", x)
        return layers.reshape(norm("decoder", x), [-1, self.width])

    def logits(self, states: Variable) -> Variable:
        table = fluid.default_main_program().global_block().var("target.embedding")
        return layers.matmul(states, table, transpose_y=True)

    def _embed(self, name: str, ids: Variable, positions: Variable, words: int) -> Variable:
        table = fluid.ParamAttr(f"{name}.embedding", fluid.initializer.Normal(0, self.width**-0.5))
        x = fluid.embedding(ids, [words, self.width], param_attr=table) * self.width**0.5
        is_cosine, pair = np.divmod(np.arange(self.width), (self.width + 1) // 2)
        rates = layers.assign(np.array(1e-4 ** (2 * pair / self.width), "float32"))
        phases = layers.assign(np.array(is_cosine * np.pi / 2, "float32"))
        times = layers.reshape(layers.cast(positions, "float32"), [1, -1, 1])
        return self._drop(x + layers.sin(times * rates + phases))

    def _attend_to_self(
        self, name: str, x: Variable, bias: Variable, cache: Cache | None = None
    ) -> Variable:
        normed = norm(name, x)
        memory = self._memory(name, normed)
        return x + self._attend(name, normed, cache(memory) if cache else memory, bias)

    def _attend(self, name: str, x: Variable, memory: Memory, bias: Variable) -> Variable:
        queries = self._split_heads(linear(f"{name}.query", x, self.width))
        scale = (self.width / self.heads) ** -0.5
        scores = layers.matmul(queries, memory.keys, transpose_y=True, alpha=scale) + bias
        heads = layers.matmul(self._drop(layers.softmax(scores)), memory.values)
        merged = layers.reshape(layers.transpose(heads, [0, 2, 1, 3]), [0, 0, self.width])
        return self._drop(linear(f"{name}.output", merged, self.width))

    def _memory(self, name: str, x: Variable) -> Memory:
        keys = self._split_heads(linear(f"{name}.key", x, self.width))
        return Memory(keys, self._split_heads(linear(f"{name}.value", x, self.width)))

    def _split_heads(self, x: Variable) -> Variable:
        split = layers.reshape(x, [0, 0, self.heads, self.width // self.heads])
        return layers.transpose(split, [0, 2, 1, 3])

    def _feed_forward(self, name: str, x: Variable) -> Variable:
        inner = layers.relu(linear(f"{name}.inner", norm(name, x), self.inner_width))
        return x + self._drop(linear(f"{name}.output", inner, self.width))

    def _drop(self, x: Variable) -> Variable:
        return layers.dropout(x, self.dropout, dropout_implementation="upscale_in_train")


def linear(name: str, x: Variable, size: int) -> Variable:
    return layers.fc(x, size, 2, param_attr=f"{name}.weight", bias_attr=f"{name}.bias")


def norm(name: str, x: Variable) -> Variable:
    return layers.layer_norm(
        x, begin_norm_axis=2, param_attr=f"{name}.norm.scale", bias_attr=f"{name}.norm.shift"
    )


def positions_of(x: Variable, axis: int = 1) -> Variable:
    """0, 1, ... for each position along an axis."""
    ones = layers.fill_constant_batch_size_like(x, [-1], "int64", 1, input_dim_idx=axis)
    return layers.cumsum(ones, exclusive=True)


def is_padding(ids: Variable) -> Variable:
    return layers.equal(ids, layers.fill_constant([1], "int64", PADDING))


def hide(mask: Variable) -> Variable:
    return layers.cast(mask, "float32") * HIDDEN
