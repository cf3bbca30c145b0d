"""The queue between a loader's generator and the steps that consume its batches."""

from __future__ import annotations

import atexit
import threading
import weakref
from collections.abc import Callable, Iterable
from queue import Empty, SimpleQueue
from types import TracebackType
from typing import TypeAlias

from paddle.fluid import core

Batch: TypeAlias = list[core.LoDTensor]
BatchReader: TypeAlias = Callable[[], Iterable[Batch]]

_PATIENCE = 1.0  # Seconds that a reset or an exit waits for the generator to reach its next yield.
_POLL = 0.1  # Seconds. A signal that lands on another thread does not end a wait by itself.


class BatchQueue:
    """A loader's `queue`: the batches that are ready."""

    def __init__(self, capacity: int, drop_last: bool) -> None:
        self._capacity = capacity
        self._drop_last = drop_last
        self._epoch: _Epoch | None = None

    def capacity(self) -> int:
        """How many batches the generator may run ahead."""
        return self._capacity

    def size(self) -> int:
        """How many batches are ready."""
        return self._epoch.size() if self._epoch and self._started else 0

    @property
    def _started(self) -> bool:
        return self._epoch is not None and not self._epoch.cancelled

    def _start(self, reader: BatchReader) -> None:
        self._stop()
        epoch = _Epoch(reader, self._capacity, previous=self._epoch)
        self._on_drop = weakref.finalize(self, epoch.cancel)
        try:
            self._epoch = epoch
            epoch.start()
        except BaseException:  # Ctrl-C may have come before or after the thread began.
            self._stop()
            raise

    def _stop(self) -> None:
        if self._epoch:
            running = self._started
            self._epoch.cancel()
            self._on_drop.detach()
            self._epoch.wait(_PATIENCE if running else 0)

    def _take(self, count: int) -> list[Batch]:
        """The next `count` batches. At the end there are fewer or, with `drop_last`, none."""
        batches: list[Batch] = []
        while len(batches) < count:
            if self._epoch is None or (batch := self._epoch.take()) is None:
                return [] if self._drop_last else batches
            batches.append(batch)
        return batches


class _Epoch(threading.Thread):
    """One pass over a reader.

    It uses only SimpleQueues, since Ctrl-C and finalizers can strike while a lock is held.
    """

    def __init__(self, reader: BatchReader, capacity: int, previous: _Epoch | None) -> None:
        super().__init__(name="DataLoader", daemon=True)
        self.cancelled = False
        self._reader = reader
        self._capacity = capacity
        self._previous = previous
        self._ready: SimpleQueue[Batch | None] = SimpleQueue()  # None only wakes the consumer.
        self._wake_ups: SimpleQueue[None] = SimpleQueue()  # For the producer.
        self._ended = False
        self._error: BaseException | None = None
        self._traceback: TracebackType | None = None

    def run(self) -> None:
        try:
            if self._previous:  # Two passes at once would race over the generator's state.
                self._previous.wait()
                self._previous = None
            if not self.cancelled:
                self._fill()
        except BaseException as error:
            self._error, self._traceback = error, error.__traceback__
        finally:
            self._ended = True
            self._ready.put(None)

    def _fill(self) -> None:
        for batch in self._reader():
            self._ready.put(batch)
            while self._ready.qsize() >= self._capacity and not self.cancelled:
                self._wake_ups.get()
            if self.cancelled:
                return

    def take(self) -> Batch | None:
        """The next batch. After the last, None or the reader's exception, on every call."""
        while not self.cancelled and (self.is_alive() or not self._ready.empty()):
            try:
                batch = self._ready.get(timeout=_POLL)
            except Empty:
                continue
            finally:
                self._refill_if_low()
            if batch is not None:
                return batch
            self.join()
        if self._error is not None:
            raise self._error.with_traceback(self._traceback)
        if not (self._ended or self.cancelled):
            raise core.PreconditionNotMetError(
                "The loader was started before a fork, and its thread stayed in the parent. "
                "Start it again in this process."
            )
        return None

    def _refill_if_low(self) -> None:
        # Switching threads for every batch would cost more than a small model's step.
        if self._ready.qsize() <= self._capacity // 2 and self._wake_ups.empty():
            self._wake_ups.put(None)

    def size(self) -> int:
        return max(0, self._ready.qsize() - self._ended)

    def wait(self, seconds: float | None = None) -> None:
        """Like `join`, which raises if the thread never began."""
        if self.is_alive():
            self.join(seconds)

    def cancel(self) -> None:
        self.cancelled = True
        self._ready = SimpleQueue()  # Frees the batches.
        self._wake_ups.put(None)


@atexit.register
def _stop_all() -> None:
    """A thread that prints, or is in C++, while the interpreter shuts down can abort it."""
    epochs = [thread for thread in threading.enumerate() if isinstance(thread, _Epoch)]
    for epoch in epochs:
        epoch.cancel()
    for epoch in epochs:
        epoch.wait(_PATIENCE)
