"""The threads that every batch runs on. Each takes the next few runs until none is left."""

import threading
import time
from collections.abc import Callable, Iterable

import numpy as np

from core.compiled import Indices
from core.compiled.crew import occupying_a_core

# Long enough that taking a chunk costs nothing, short enough that the threads end together.
CHUNK_SECONDS = 0.01

# What one thread does with the runs that it has taken.
Work = Callable[[Indices], None]


class Pool:
    """No run depends on another, so the number of threads changes no result."""

    def __init__(self, order: Indices, largest_chunk: int) -> None:
        self.halted = False
        self._order, self._largest_chunk = order, largest_chunk
        self._smallest_chunk = 1
        self._taken, self._lock = 0, threading.Lock()
        self._threads: list[threading.Thread] = []
        self._error: BaseException | None = None
        self._began = self._ended = 0.0

    def _start_threads(self, works: Iterable[Work]) -> None:
        self._threads = [
            threading.Thread(target=self._work, args=(work,), name="batch", daemon=True)
            for work in works
        ]
        now = time.perf_counter()
        # Time spent before a halt still counts.
        self._began, self._ended = now - (self._ended - self._began), now
        for thread in self._threads:
            thread.start()

    def _reopen(self, order: Indices) -> None:
        self.halted, self._order, self._taken = False, order, 0

    @property
    def busy(self) -> bool:
        return any(thread.is_alive() for thread in self._threads)

    @property
    def seconds(self) -> float:
        return (time.perf_counter() if self.busy else self._ended) - self._began

    def wait(self, seconds: float) -> None:
        """Raises, once, whatever a thread raised."""
        deadline = time.perf_counter() + seconds
        for thread in self._threads:
            thread.join(max(0.0, deadline - time.perf_counter()))
        if self._error:
            error, self._error = self._error, None
            raise error

    def finish(self) -> None:
        try:
            # In short waits, so that Ctrl+C is heard.
            while self.busy:
                self.wait(0.2)
            # A thread may have failed before the first of them.
            self.wait(0)
        except BaseException:
            self.halt()
            raise

    def halt(self) -> None:
        """Begin no more runs, and end those under way. Safe from any thread."""
        self.halted = self.halted or self.busy

    @occupying_a_core()
    def _work(self, work: Work) -> None:
        size = 1
        try:
            while not self.halted and len(chosen := self._take(size)):
                began = time.perf_counter()
                work(chosen)
                self._ended = time.perf_counter()
                growth = min(4.0, CHUNK_SECONDS / max(self._ended - began, 1e-9))
                size = int(np.clip(size * growth, 1, self._largest_chunk))
        except BaseException as error:
            self._error = error
            self.halt()

    def _take(self, size: int) -> Indices:
        with self._lock:
            # Smaller towards the end, so that no thread is left alone with a long chunk.
            share = (len(self._order) - self._taken) // (2 * len(self._threads))
            size = max(self._smallest_chunk, min(size, share))
            self._taken += size
            return self._order[self._taken - size : self._taken]
