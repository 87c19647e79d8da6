"""Helper processes, for work that would hold the GIL and freeze the window.

`ProcessPoolExecutor` cannot stop a job that has begun, and is of no more use once a worker dies.
"""

import multiprocessing
import os
import queue
import signal
import threading
import traceback
from collections.abc import Callable
from concurrent.futures import CancelledError, Future
from contextlib import suppress
from typing import Any, TypeVar

T = TypeVar("T")


class HelperDied(Exception):
    """Its process ended in the middle of the job."""


class Helpers:
    """Runs jobs in the order given. A process starts when a job needs one, or its last has died."""

    def __init__(self, count: int = 1) -> None:
        self._jobs: queue.SimpleQueue[tuple[Callable[[], Any], Future[Any]] | None]
        self._jobs = queue.SimpleQueue()
        self._lock = threading.Lock()
        self._processes: list[_Process] = []
        self._stopped = False
        self._threads = [threading.Thread(target=self._serve, daemon=True) for _ in range(count)]
        for thread in self._threads:
            thread.start()

    def submit(self, job: Callable[[], T]) -> Future[T]:
        future: Future[T] = Future()
        self._jobs.put((job, future))
        return future

    def close(self) -> None:
        """Let the processes go once the jobs given so far are done. It does not wait for that."""
        for _ in self._threads:
            self._jobs.put(None)

    def stop(self) -> None:
        """End them in the middle of whatever they are doing. Such jobs raise CancelledError."""
        with self._lock:
            self._stopped = True
            for process in self._processes:
                process.kill()
        self.close()
        for thread in self._threads:
            thread.join()

    def _serve(self) -> None:
        process: _Process | None = None
        while given := self._jobs.get():
            job, future = given
            try:
                if process is None or not process.answers():
                    process = self._start()
                future.set_result(process.run(job))
            except Exception as error:
                future.set_exception(CancelledError() if self._stopped else error)
            # A job may hold a whole lab's results.
            del given, job, future
        if process:
            with self._lock:
                process.kill()

    def _start(self) -> "_Process":
        with self._lock:
            if self._stopped:
                raise CancelledError
            self._processes.append(_Process())
            return self._processes[-1]


class _Process:
    def __init__(self) -> None:
        # Forking a process that has threads is unsafe, and Windows cannot fork at all.
        context = multiprocessing.get_context("spawn")
        self._pipe, theirs = context.Pipe()
        self._process = context.Process(target=_work, args=(theirs,), daemon=True)
        # With this copy of its end closed, its death ends any wait on the pipe.
        with theirs:
            self._process.start()

    def run(self, job: Callable[[], T]) -> T:
        try:
            self._pipe.send(job)
            result, error = self._pipe.recv()
        except (EOFError, OSError) as broken:
            raise HelperDied from broken
        if error is not None:
            raise error
        return result  # type: ignore[no-any-return]

    def answers(self) -> bool:
        """A process that has just been killed still counts as alive, so ask it something."""
        with suppress(HelperDied):
            return self.run(os.getpid) > 0
        return False

    def kill(self) -> None:
        self._process.kill()
        self._process.join()


def _work(pipe: Any) -> None:
    # Ctrl+C reaches every process of a terminal, and the parent decides what it means.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_end_with_parent, daemon=True).start()
    with suppress(EOFError, OSError):
        while True:
            try:
                pipe.send((pipe.recv()(), None))
            except Exception as error:
                # A traceback cannot be pickled.
                error.add_note(traceback.format_exc())
                pipe.send((None, error))


def _end_with_parent() -> None:
    """Even if it is killed."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
