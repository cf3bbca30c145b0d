"""A pytest plugin: `--shard 2 8` keeps every eighth test, starting from the one numbered 2."""

import pytest


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addoption("--shard", type=int, nargs=2, default=[0, 1], metavar=("INDEX", "COUNT"))


def pytest_collection_modifyitems(config: pytest.Config, items: list[pytest.Item]) -> None:
    index, count = config.getoption("shard")
    items[:] = items[index::count]
