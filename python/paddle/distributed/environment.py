"""The environment variables that describe a job, under all the names that they have had."""

import os
from collections.abc import Callable
from typing import Any, Generic, TypeVar

from paddle.distributed.endpoints import parse_endpoints, split_endpoint, split_list

T = TypeVar("T")


class Setting(Generic[T]):
    """One fact, which any of several variables may give. The first name is today's."""

    def __init__(self, parse: Callable[[str], T], *names: str) -> None:
        self._parse = parse
        self.names = names

    def _given(self) -> dict[str, str]:
        return {name: text for name in self.names if (text := os.environ.get(name, "").strip())}

    def __str__(self) -> str:
        given = " and ".join(f"{name}={text}" for name, text in self._given().items())
        return given or " or ".join(self.names)

    def get(self) -> T | None:
        """None if no variable gives it. Raises if one is malformed, or if two disagree."""
        values = []
        for name, text in self._given().items():
            try:
                values.append(self._parse(text))
            except ValueError as error:
                raise ValueError(f"{name}={text} is not valid: {error}") from None
        if any(value != values[0] for value in values):
            raise ValueError(f"{self} contradict each other.")
        return values[0] if values else None

    def require(self, reason: object) -> T:
        if (value := self.get()) is None:
            raise ValueError(f"{self} must be set, because of {reason}.")
        return value

    def __bool__(self) -> bool:
        return bool(self._given())


def whole_number(text: str) -> int:
    if not text.isdecimal():
        raise ValueError("it must be a whole number.")
    return int(text)


def positive_number(text: str) -> int:
    if whole_number(text) == 0:
        raise ValueError("it must be at least 1.")
    return int(text)


def _trainer_count(text: str) -> int:
    """PaddleCloud's PADDLE_TRAINERS lists the trainers' hosts instead."""
    return len(split_list(text)) if "." in text else positive_number(text)


def _one_of(*choices: str) -> Callable[[str], str]:
    def parse(text: str) -> str:
        if text not in choices:
            raise ValueError(f"it must be {' or '.join(choices)}.")
        return text

    return parse


def _endpoint(text: str) -> str:
    split_endpoint(text)
    return text


IS_LOCAL = Setting(_one_of("0", "1"), "PADDLE_IS_LOCAL")
JOB_ID = Setting(str, "PADDLE_JOB_ID")
ROLE = Setting(_one_of("TRAINER", "PSERVER"), "TRAINING_ROLE", "PADDLE_TRAINING_ROLE")
HOST = Setting(str, "POD_IP")
ENDPOINT = Setting(_endpoint, "PADDLE_CURRENT_ENDPOINT", "SERVER_ENDPOINT")

TRAINER_ID = Setting(whole_number, "PADDLE_TRAINER_ID", "PADDLE_INIT_TRAINER_ID")
TRAINER_COUNT = Setting(_trainer_count, "PADDLE_TRAINERS_NUM", "PADDLE_TRAINERS", "TRAINERS")
TRAINER_ENDPOINTS = Setting(parse_endpoints, "PADDLE_TRAINER_ENDPOINTS")

SERVER_ENDPOINTS = Setting(parse_endpoints, "PADDLE_PSERVERS_IP_PORT_LIST", "PSERVERS")
SERVER_HOSTS = Setting(split_list, "PADDLE_PSERVERS", "PADDLE_PSERVER_IPS", "PADDLE_INIT_PSERVERS")
SERVER_PORT = Setting(positive_number, "PADDLE_PORT", "PADDLE_PSERVER_PORT", "PADDLE_INIT_PORT")

MASTER = Setting(_endpoint, "PADDLE_MASTER")
SERVER_NUM = Setting(whole_number, "PADDLE_SERVER_NUM")

# What a launcher decides for its processes, and so must not let them inherit.
PER_PROCESS: list[Setting[Any]] = [
    IS_LOCAL,
    ROLE,
    HOST,
    ENDPOINT,
    TRAINER_ID,
    TRAINER_COUNT,
    TRAINER_ENDPOINTS,
    SERVER_ENDPOINTS,
    SERVER_HOSTS,
    SERVER_PORT,
]

# The rank and the size, innermost first: mpirun may run under Slurm. Slurm's size is that of the
# step, which a batch script that starts nothing through srun lacks.
_SCHEDULERS = [
    ("OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"),
    ("SLURM_PROCID", "SLURM_STEP_NUM_TASKS"),
    ("PADDLE_RANK", "PADDLE_NNODES"),
]


def scheduler() -> tuple[Setting[int], Setting[int]]:
    """This process's rank and the number of processes, from whatever started them."""
    pairs = [
        (Setting(whole_number, rank), Setting(positive_number, size)) for rank, size in _SCHEDULERS
    ]
    return next((pair for pair in pairs if pair[1]), pairs[-1])
