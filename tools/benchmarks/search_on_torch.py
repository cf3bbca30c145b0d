"""The search of examples/transformer in PyTorch.

Like that one, it shares the source's keys and values within a beam and never reorders its caches.
It also writes them in place, and projects queries, keys and values in one product.
"""

from collections.abc import Callable
from typing import Any

import torch
from torch.nn import functional

from search_task import BEAM_SIZE, END, MODEL, PADDING, START, STEPS, Search, sources, weights
from workloads import Tensor

HIDDEN = -1e9
LAYERS = range(MODEL.layers)


class Network(torch.nn.Module):  # type: ignore[misc]
    """Its tensors are parameters, so that the compiler may freeze and pack them."""

    def __init__(self) -> None:
        super().__init__()
        tensors = {name: torch.from_numpy(array) for name, array in weights().items()}
        for name in [name for name in tensors if ".self.query." in name]:
            parts = [tensors.pop(name.replace("query", part)) for part in ("query", "key", "value")]
            tensors[name.replace("query", "all")] = torch.cat(parts, -1)
        for name, tensor in tensors.items():
            laid_out = tensor.t().contiguous() if name.endswith(".weight") else tensor
            self.register_parameter(name.replace(".", "_"), torch.nn.Parameter(laid_out, False))
        self.rates = 1e4 ** -(torch.arange(0, MODEL.width, 2) / MODEL.width)

    def linear(self, name: str, x: Tensor) -> Tensor:
        return functional.linear(x, getattr(self, f"{name}_weight"), getattr(self, f"{name}_bias"))

    def norm(self, name: str, x: Tensor) -> Tensor:
        scale, shift = getattr(self, f"{name}_norm_scale"), getattr(self, f"{name}_norm_shift")
        return functional.layer_norm(x, [MODEL.width], scale, shift)

    def embed(self, table: Tensor, ids: Tensor, positions: Tensor) -> Tensor:
        angles = positions[:, None] * self.rates
        waves = torch.cat([angles.sin(), angles.cos()], -1)
        return functional.embedding(ids, table) * MODEL.width**0.5 + waves

    def heads(self, name: str, x: Tensor) -> Tensor:
        split = self.linear(name, x).unflatten(2, (-1, MODEL.width // MODEL.heads))
        return split.transpose(1, 2)

    def attend(self, name: str, q: Tensor, k: Tensor, v: Tensor, bias: Tensor) -> Tensor:
        mixed = functional.scaled_dot_product_attention(q, k, v, bias)
        return self.linear(f"{name}_output", mixed.transpose(1, 2).flatten(2))

    def project(self, name: str, x: Tensor) -> Any:
        return self.heads(f"{name}_all", self.norm(name, x)).chunk(3, 1)

    def feed_forward(self, name: str, x: Tensor) -> Tensor:
        inner = self.linear(f"{name}_inner", self.norm(name, x)).relu_()
        return x + self.linear(f"{name}_output", inner)

    def encode(self, source: Tensor) -> list[list[Tensor]]:
        """The keys, values and bias of each of the decoder's layers."""
        bias = (source == PADDING)[:, None, None] * HIDDEN
        x = self.embed(self.source_embedding, source, torch.arange(source.shape[1]))
        for i in LAYERS:
            q, k, v = self.project(f"encoder{i}_self", x)
            x = x + self.attend(f"encoder{i}_self", q, k, v, bias)
            x = self.feed_forward(f"encoder{i}_dense", x)
        x = self.norm("encoder", x)
        return [
            [
                *(self.heads(f"decoder{i}_source_{p}", x).contiguous() for p in ("key", "value")),
                bias,
            ]
            for i in LAYERS
        ]

    def decode(
        self, ids: Tensor, step: Tensor, bias: Tensor, memories: Any, caches: Any
    ) -> tuple[Tensor, Tensor]:
        """The logarithms of the best chances after each of `ids`, and their words."""
        x = self.embed(self.target_embedding, ids, step)
        slots = step * BEAM_SIZE + torch.arange(BEAM_SIZE)
        for i in LAYERS:
            q, *new = self.project(f"decoder{i}_self", x)
            k, v = (
                c.index_copy_(2, slots, n)[:, :, : bias.shape[2]] for c, n in zip(caches[i], new)
            )
            x = x + self.attend(f"decoder{i}_self", q, k, v, bias[:, None])
            q = self.heads(f"decoder{i}_source_query", self.norm(f"decoder{i}_source", x))
            x = x + self.attend(f"decoder{i}_source", q, *memories[i])
            x = self.feed_forward(f"decoder{i}_dense", x)
        logits = functional.linear(self.norm("decoder", x), self.target_embedding)
        chances, words = logits.log_softmax(-1).topk(BEAM_SIZE)
        return chances, words


def eager() -> Search:
    return searcher(lambda function: function)


def compiled() -> Search:
    return searcher(lambda function: torch.compile(function, options={"freezing": True}))


def searcher(prepare: Callable[[Any], Any]) -> Search:
    torch.set_flush_denormal(True)
    torch.set_grad_enabled(False)
    network = Network().eval()
    encode, decode = prepare(network.encode), prepare(network.decode)
    batch = sources()
    count = len(batch)
    cache_shape = count, MODEL.heads, STEPS * BEAM_SIZE, MODEL.width // MODEL.heads
    caches = [[torch.empty(cache_shape) for _ in range(2)] for _ in LAYERS]
    own_slot = (HIDDEN * (1 - torch.eye(BEAM_SIZE))).expand(count, -1, -1)
    only_first = torch.tensor([0] + [-torch.inf] * (BEAM_SIZE - 1))
    sentence = torch.arange(count)[:, None]

    def search() -> list[list[list[int]]]:
        rows = [torch.tensor(source) for source in batch]
        memories = encode(torch.nn.utils.rnn.pad_sequence(rows, True, PADDING))
        ids = torch.full((count, BEAM_SIZE), START)
        scores = only_first.expand(count, -1)
        paths, ancestry = ids[..., None][..., :0], own_slot[..., :0]
        for step in range(STEPS):
            bias = torch.cat([ancestry, own_slot], 2)
            chances, words = decode(ids, torch.tensor([step]), bias, memories, caches)
            ended = (ids == END)[..., None]
            totals = scores[..., None] + torch.where(ended, only_first, chances)
            scores, best = totals.flatten(1).topk(BEAM_SIZE)
            ids = words.masked_fill(ended, END).flatten(1).gather(1, best)
            parents = sentence, best // BEAM_SIZE
            paths, ancestry = torch.cat([paths[parents], ids[..., None]], 2), bias[parents]
            if (ids == END).all():
                break
        return [[p[: p.index(END) + 1] if END in p else p for p in beam] for beam in paths.tolist()]

    return search
