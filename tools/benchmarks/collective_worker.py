"""One of two trainers of the transformer workload, for collective_race.py."""

import os
import sys
from collections.abc import Callable
from dataclasses import replace
from functools import cache, partial
from typing import Any

from training_worker import serve_training
from workloads import WORKLOADS, Step, Tensor, Transformer, Workload

RANK = int(os.environ["PADDLE_TRAINER_ID"])


def refluid(workload: Workload) -> Step:
    import on_refluid
    from paddle.fluid.incubate.fleet.collective import fleet

    def minimize(workload: Workload, loss: Tensor) -> None:
        optimizer = on_refluid.OPTIMIZERS[workload.optimizer](workload.learning_rate)
        fleet.distributed_optimizer(optimizer).minimize(loss)

    fleet.init()
    return on_refluid.trainer(workload, minimize)(workload.batch())


def ddp(workload: Workload, compiles: bool = False) -> Step:
    import torch

    import on_torch

    class Model(torch.nn.Module):  # type: ignore[misc, unused-ignore]
        def __init__(self, layers: on_torch.Layers) -> None:
            super().__init__()
            self.layers = layers
            self.weights = torch.nn.ParameterList(
                tensor for layer in layers.parameters.values() for tensor in layer
            )

        def forward(self, *batch: Tensor) -> Tensor:
            return workload.loss(self.layers, *batch)

    @cache
    def distributed(layers: on_torch.Layers) -> Any:
        model = torch.nn.parallel.DistributedDataParallel(
            Model(layers), gradient_as_bucket_view=True
        )
        return torch.compile(model) if compiles else model

    torch.distributed.init_process_group(
        "gloo", f"file://{os.environ['DDP_STORE']}", rank=RANK, world_size=2
    )
    return on_torch.training_step(workload, lambda layers, *batch: distributed(layers)(*batch))


TRAINERS: dict[str, Callable[[Workload], Step]] = {
    "refluid": refluid,
    "torch": ddp,
    "torch-compile": partial(ddp, compiles=True),
}


def serve(framework: str, dropout: str) -> None:
    workload = WORKLOADS["transformer"]
    workload = workload if dropout == "on" else workload.without_dropout()
    # With words of its own, a trainer's losses are right only if the gradients are averaged.
    batch = tuple(
        (array + RANK) % Transformer.words if array.dtype.kind == "i" else array
        for array in workload.batch()
    )
    serve_training(TRAINERS[framework](replace(workload, batch=lambda: batch)))


if __name__ == "__main__":
    serve(*sys.argv[1:])
