"""Datasets of files in the MultiSlot format, for `Executor.train_from_dataset`."""

from paddle.fluid.dataset.datasets import DatasetBase, DatasetFactory, InMemoryDataset, QueueDataset

__all__ = ["DatasetBase", "DatasetFactory", "InMemoryDataset", "QueueDataset"]
