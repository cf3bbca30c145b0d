"""Readers that work ahead in threads or processes.

A worker's exception is raised in the caller, and the workers end when the caller stops reading.
"""

import contextlib
import pickle
import queue
import sys
import threading
import traceback
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from paddle.reader.decorator import Reader, map_readers

if TYPE_CHECKING:
    from multiprocessing.connection import Connection
    from multiprocessing.process import BaseProcess

__all__ = ["buffered", "multiprocess_reader", "xmap_readers"]


@dataclass
class _End:
    """A worker's last message."""

    error: BaseException | None = None
    trace: str = ""


def buffered(reader: Reader, size: int) -> Reader:
    """Reads up to `size` samples ahead in a thread; without limit if `size` is 0."""

    def produce(ahead: queue.Queue[Any], abandoned: threading.Event) -> None:
        try:
            for sample in reader():
                ahead.put(sample)
                if abandoned.is_set():
                    return
            ahead.put(_End())
        except BaseException as error:
            ahead.put(_End(error))

    def consume() -> Iterator[Any]:
        ahead: queue.Queue[Any] = queue.Queue(size)
        abandoned = threading.Event()
        threading.Thread(target=produce, args=(ahead, abandoned), daemon=True).start()
        try:
            while not isinstance(message := ahead.get(), _End):
                yield message
            if message.error is not None:
                raise message.error
        finally:
            abandoned.set()
            while not ahead.empty():  # Makes room for the producer's last put.
                ahead.get()

    return consume


def xmap_readers(
    mapper: Callable[[Any], Any],
    reader: Reader,
    process_num: int,
    buffer_size: int,
    order: bool = False,
) -> Reader:
    """Yields `mapper` of each sample, computed by `process_num` threads, always in order."""
    from concurrent.futures import ThreadPoolExecutor

    if process_num < 1:
        raise ValueError(f"process_num must be at least 1, but it is {process_num}.")

    def mapped() -> Iterator[Any]:
        pool = ThreadPoolExecutor(process_num)
        jobs = map_readers(lambda sample: pool.submit(mapper, sample), reader)
        try:
            for job in buffered(jobs, max(buffer_size, process_num))():
                yield job.result()
        finally:
            pool.shutdown(wait=False, cancel_futures=True)

    return mapped


def multiprocess_reader(
    readers: Sequence[Reader], use_pipe: bool = True, queue_size: int = 1000
) -> Reader:
    """Runs each reader in a forked process, and yields samples as they arrive.

    Together the processes read about `queue_size` samples ahead. Samples must be picklable.
    """
    import multiprocessing

    if not readers:
        raise ValueError("multiprocess_reader needs at least one reader.")
    context = multiprocessing.get_context("fork")  # Readers are closures, which do not pickle.
    read_ahead = max(1, queue_size // len(readers))

    def work(reader: Reader, pipe: "Connection", receivers: list["Connection"]) -> None:
        for receiver in receivers:  # So that sending fails once the parent is gone.
            receiver.close()
        multiprocessing.current_process().daemon = False  # The reader may start processes too.
        _send_samples(reader, read_ahead, pipe)

    def gathered() -> Iterator[Any]:
        workers: dict[Connection, BaseProcess] = {}
        try:
            for reader in readers:
                receiver, sender = context.Pipe(duplex=False)
                arguments = (reader, sender, [*workers, receiver])
                with sender:
                    process = context.Process(target=work, args=arguments, daemon=True)
                    process.start()
                workers[receiver] = process
            yield from _receive_samples(workers)
        finally:
            for pipe, worker in workers.items():
                worker.kill()
                worker.join()
                pipe.close()

    return gathered


def _send_samples(reader: Reader, read_ahead: int, pipe: "Connection") -> None:
    try:
        for message in buffered(map_readers(pickle.dumps, reader), read_ahead)():
            pipe.send_bytes(message)
        sys.stdout.flush()  # The parent kills this process once it has the last message.
        pipe.send(_End())
    except BaseException as error:
        trace = traceback.format_exc()
        try:
            portable = pickle.loads(pickle.dumps(error))
        except Exception:
            portable = RuntimeError(repr(error))
        pipe.send(_End(portable, trace))


def _receive_samples(workers: dict["Connection", "BaseProcess"]) -> Iterator[Any]:
    from multiprocessing.connection import wait

    running: list[Any] = list(workers)
    while running:
        ready: list[Any] = wait(running, timeout=1)
        # A dead worker's pipe stays open if a process that it started lives on.
        dead = [pipe for pipe in running if not ready and not workers[pipe].is_alive()]
        for pipe in ready or dead:
            message = _next_message(pipe, workers[pipe])
            if not isinstance(message, _End):
                yield message
            elif message.error is not None:
                raise message.error from RuntimeError(f"In the reader's process:\n{message.trace}")
            else:
                running.remove(pipe)


def _next_message(pipe: "Connection", worker: "BaseProcess") -> Any:
    with contextlib.suppress(EOFError, OSError):
        if pipe.poll():
            return pipe.recv()
    worker.join(timeout=1)
    raise RuntimeError(f"A reader's process ended early, with exit code {worker.exitcode}.")
