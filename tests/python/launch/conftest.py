import os

import pytest

JOB_PREFIXES = ("PADDLE_", "OMPI_", "SLURM_", "POD_IP", "TRAIN", "PSERVERS", "SERVER_ENDPOINT")


@pytest.fixture(autouse=True)
def outside_any_job(monkeypatch):
    for name in os.environ:
        if name.startswith(JOB_PREFIXES):
            monkeypatch.delenv(name)


@pytest.fixture
def set_variables(monkeypatch):
    """Sets environment variables from words such as NAME=value."""

    def set_all(words):
        for word in words.split():
            monkeypatch.setenv(*word.split("="))

    return set_all
