from contextlib import ExitStack

import pytest
from trainer_processes import free_endpoints, started


@pytest.fixture
def start_trainer(tmp_path):
    with ExitStack() as stack:
        yield lambda *args, **kwargs: stack.enter_context(started(tmp_path, *args, **kwargs))


@pytest.fixture
def start_job(start_trainer):
    def start(count, *args, **kwargs):
        endpoints = free_endpoints(count)
        return [start_trainer(endpoints, rank, *args, **kwargs) for rank in range(count)]

    return start
