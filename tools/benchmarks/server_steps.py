"""Times sync steps between a trainer and a parameter server on loopback, at one thread each.

`dense` compares a 100 MB model's step with moving the same bytes over plain TCP. `sparse` compares
a step on a distributed table of 1 million rows with one of 50 million, and needs 6 GB of memory.
"""

import argparse
import multiprocessing
import socket
import statistics
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from functools import partial
from multiprocessing.connection import Connection
from typing import Any, TypeAlias

import numpy as np

from paddle import fluid
from paddle.distributed.endpoints import reserve_endpoint, split_endpoint
from worker import seconds_per_step

Feed: TypeAlias = Callable[[], dict[str, Any]]
Model: TypeAlias = Callable[[], Feed]  # Builds it in the default programs.
Timer: TypeAlias = Callable[[float], float]  # Steps for so many seconds, and gives a step's.

WIDTH = 1000
SMALL_TABLE, LARGE_TABLE = 1_000_000, 50_000_000
OPTIMIZERS: dict[str, Callable[[], fluid.optimizer.Optimizer]] = {
    "SGD": lambda: fluid.optimizer.SGD(0.01),
    "Adagrad": lambda: fluid.optimizer.Adagrad(0.01),
    "lazy Adam": lambda: fluid.optimizer.Adam(lazy_mode=True),
}


def dense_model(layers: int) -> Feed:
    """Square layers of 4 MB, on a batch of one."""
    hidden = fluid.data("x", [1, WIDTH])
    for _ in range(layers):
        hidden = fluid.layers.fc(hidden, WIDTH, bias_attr=False, act="tanh")
    fluid.optimizer.SGD(0.01).minimize(fluid.layers.mean(hidden))
    return lambda: {"x": np.ones((1, WIDTH), "float32")}


def sparse_model(rows: int, optimizer: str) -> Feed:
    """Batches of 512 samples, each of 26 uniformly random ids into rows of 8 numbers."""
    ids = fluid.data("ids", [512, 26], "int64")
    score = fluid.layers.fc(fluid.embedding(ids, [rows, 8], is_distributed=True), 1, act="tanh")
    OPTIMIZERS[optimizer]().minimize(fluid.layers.mean(score))
    random = np.random.default_rng(0)
    return lambda: {"ids": random.integers(rows, size=(512, 26))}


def take_part(model: Model, endpoint: str, requests: Connection | None) -> None:
    """Runs the server or, given `requests`, the trainer."""
    fluid.set_flags({"FLAGS_paddle_num_threads": 1})
    feed = model()
    transpiler = fluid.DistributeTranspiler()
    transpiler.transpile(0, pservers=endpoint)
    exe = fluid.Executor(fluid.CPUPlace())
    if requests is None:
        for program in reversed(transpiler.get_pserver_programs(endpoint)):
            exe.run(program)
        return
    exe.run(fluid.default_startup_program())
    while seconds := requests.recv():
        requests.send(seconds_per_step(lambda: exe.run(feed=feed()), seconds))
    exe.close()


@contextmanager
def process(target: Callable[..., None], *args: object) -> Iterator[None]:
    child = multiprocessing.get_context("spawn").Process(target=target, args=args, daemon=True)
    child.start()
    yield
    child.join()


@contextmanager
def job(model: Model) -> Iterator[Timer]:
    endpoint = reserve_endpoint("127.0.0.1")
    ours, theirs = multiprocessing.Pipe()

    def timer(seconds: float) -> float:
        ours.send(seconds)
        return float(ours.recv())

    with process(take_part, model, endpoint, None), process(take_part, model, endpoint, theirs):
        theirs.close()
        yield timer
        ours.send(0)


@contextmanager
def without_servers(model: Model) -> Iterator[Timer]:
    fluid.set_flags({"FLAGS_paddle_num_threads": 1})
    feed, exe = model(), fluid.Executor(fluid.CPUPlace())
    exe.run(fluid.default_startup_program())
    yield partial(seconds_per_step, lambda: exe.run(feed=feed()))


def receive_all(peer: socket.socket, buffer: bytearray) -> bool:
    return peer.recv_into(buffer, len(buffer), socket.MSG_WAITALL) == len(buffer)


def echo(endpoint: str, size: int) -> None:
    buffer = bytearray(size)
    with socket.create_connection(split_endpoint(endpoint)) as peer:
        while receive_all(peer, buffer):
            peer.sendall(buffer)


@contextmanager
def plain_tcp(size: int) -> Iterator[Timer]:
    """Sends `size` bytes to another process, which then sends them back."""
    endpoint, buffer = reserve_endpoint("127.0.0.1"), bytearray(size)
    with (
        socket.create_server(split_endpoint(endpoint)) as listener,
        process(echo, endpoint, size),
        listener.accept()[0] as peer,
    ):

        def round_trip() -> Any:
            peer.sendall(buffer)
            return receive_all(peer, buffer)

        yield partial(seconds_per_step, round_trip)


def interleaved(rounds: int, *contenders: AbstractContextManager[Timer]) -> list[float]:
    """Each one's median seconds a step."""
    with ExitStack() as stack:
        timers = [stack.enter_context(contender) for contender in contenders]
        times = [[timer(0.4) for timer in timers] for _ in range(rounds + 1)]
    return [statistics.median(column) for column in zip(*times[1:])]


def compare_dense(rounds: int, layers: int) -> None:
    size = layers * WIDTH * WIDTH * 4
    model = partial(dense_model, layers)
    step, local, tcp = interleaved(rounds, job(model), without_servers(model), plain_tcp(size))
    print(f"| {size / 1e6:.0f} MB each way | ms | GB/s | Of plain TCP |\n|---|---|---|---|")
    for name, seconds in [
        ("Plain TCP", tcp),
        ("A whole sync step", step),
        (f"The same, less a local step's {local * 1e3:.0f} ms", step - local),
    ]:
        speed = f"{2 * size / seconds / 1e9:.2f} | {tcp / seconds:.0%}"
        print(f"| {name} | {seconds * 1e3:.0f} | {speed} |")
    print()


def compare_sparse(rounds: int, large: int) -> None:
    print(f"| ms a step | {SMALL_TABLE:,} rows | {large:,} rows | Ratio |\n|---|---|---|---|")
    for name in OPTIMIZERS:
        jobs = [job(partial(sparse_model, rows, name)) for rows in (SMALL_TABLE, large)]
        small_step, large_step = interleaved(rounds, *jobs)
        ratio = large_step / small_step
        print(f"| {name} | {small_step * 1e3:.2f} | {large_step * 1e3:.2f} | {ratio:.2f} |")


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=["dense", "sparse"])
    parser.add_argument("--rounds", type=int, default=7)
    parser.add_argument("--layers", type=int, default=25, help="of 4 MB each")
    parser.add_argument("--rows", type=int, default=LARGE_TABLE, help="of the larger table")
    options = parser.parse_args(arguments)
    if options.only != "sparse":
        compare_dense(options.rounds, options.layers)
    if options.only != "dense":
        compare_sparse(options.rounds, options.rows)


if __name__ == "__main__":
    main()
