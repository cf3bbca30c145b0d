"""Readers of well-known data sets, which are downloaded on first use."""

from paddle.dataset import cifar, common, imikolov, mnist, uci_housing

__all__ = ["cifar", "common", "imikolov", "mnist", "uci_housing"]
