"""Sharing out one reader's batches among the trainers of a job."""

from collections.abc import Iterator
from typing import Any

from paddle.reader.decorator import Reader

__all__ = ["distributed_batch_reader"]


def distributed_batch_reader(batch_reader: Reader) -> Reader:
    """Of n trainers, each gets every n-th batch. The last are dropped unless all get one."""
    from paddle.distributed import current_job

    job = current_job()

    def own_batches() -> Iterator[Any]:
        for group in zip(*[iter(batch_reader())] * job.trainer_count):
            yield group[job.trainer_id]

    return own_batches
