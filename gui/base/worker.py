"""A thread that computes for one part of the window, and reports over signals."""

import os
import sys
import threading
import time
from concurrent.futures import CancelledError
from typing import Any, Protocol

from PySide6.QtCore import QObject, QThread, Signal, Slot

from core.compiled.interruption import Interruption

# A new request gets a short first turn, so that its beginning shows at once.
FIRST_TURN, LATER_TURNS, REPORT_INTERVAL = 0.003, 0.008, 0.06
NICENESS = 5


class Task(Protocol):
    """Work that can be done a little at a time. Only `halt` is called from another thread."""

    @property
    def busy(self) -> bool: ...
    def take(self, request: Any) -> None: ...
    def work(self, seconds: float) -> None: ...
    def report(self) -> Any: ...
    def halt(self) -> None: ...


class Worker(QThread):
    """The newest request replaces any that is waiting, and one report is in flight at a time."""

    submitted = Signal()
    reported = Signal(object)
    # The last request was halted before there was anything to report.
    dropped = Signal()
    _gave_up = Signal(int)
    _arrived = Signal(object, int)
    failed = Signal(object)

    def __init__(self, task: Task, parent: QObject, interval: float = REPORT_INTERVAL) -> None:
        super().__init__(parent)
        self._task, self._interval = task, interval
        self._wake = threading.Condition()
        self._request: Any = None
        self._requests = self._answered = 0
        self._in_flight = self._closing = self._is_taking = False
        self._interruption = Interruption()
        self._gave_up.connect(self._announce_drop)
        self._arrived.connect(self._deliver)
        self.failed.connect(self._raise)

    @property
    def is_current(self) -> bool:
        """Whether the last report answered the last request."""
        return self._answered == self._requests

    def submit(self, request: Any) -> None:
        with self._wake:
            self._request, self._requests = request, self._requests + 1
            self._wake.notify()
        if not self._closing:
            self.start()
            self.submitted.emit()

    def halt(self) -> None:
        """Work under way keeps what it has done. A request still being taken up is dropped."""
        with self._wake:
            self._task.halt()
            if self._is_taking:
                self._interruption.set()

    def shut_down(self) -> None:
        """Destroying a running QThread would abort the process."""
        with self._wake:
            self._closing = True
            self._interruption.set()
            self._wake.notify()
        while not self.wait(5):
            self._task.halt()

    def run(self) -> None:
        if sys.platform == "linux":
            # Of this thread and those that it starts, which then give way to the window's.
            os.nice(NICENESS)
        self._interruption.adopt_this_thread()
        taken, unreported, reported_at = 0, False, 0.0
        while True:
            with self._wake:
                while not (
                    self._closing
                    or taken != self._requests
                    or (unreported and (self._task.busy or not self._in_flight))
                ):
                    self._wake.wait()
                if self._closing:
                    break
                is_new, taken, request = taken != self._requests, self._requests, self._request
                self._is_taking = is_new
            try:
                if is_new:
                    self._take(request)
                    reported_at = 0.0
                self._task.work(FIRST_TURN if is_new else LATER_TURNS)
                unreported = True
                # Read first: the work may end while the report is being made.
                is_busy = self._task.busy
                is_due = not is_busy or time.monotonic() - reported_at > self._interval
                if is_due and not self._in_flight:
                    report = self._task.report()
                    self._in_flight, unreported, reported_at = True, is_busy, time.monotonic()
                    self._arrived.emit(report, taken)
            except CancelledError:
                unreported = False
                self._gave_up.emit(taken)
                self._wind_down()
            except Exception as error:
                unreported = False
                self.failed.emit(error)
        self._wind_down()

    def _take(self, request: Any) -> None:
        try:
            self._task.take(request)
        finally:
            with self._wake:
                self._is_taking = False
                if not self._closing:
                    self._interruption.clear()

    def _wind_down(self) -> None:
        """A task may have threads of its own."""
        self._task.halt()
        try:
            while self._task.busy:
                self._task.work(LATER_TURNS)
        except CancelledError:
            pass
        except Exception as error:
            self.failed.emit(error)

    @Slot(object, int)
    def _deliver(self, report: object, request: int) -> None:
        self._answered = request
        if not self._closing:
            self.reported.emit(report)
        with self._wake:
            self._in_flight = False
            self._wake.notify()

    @Slot(int)
    def _announce_drop(self, request: int) -> None:
        if request == self._requests and not self._closing:
            self.dropped.emit()

    @Slot(object)
    def _raise(self, error: Exception) -> None:
        raise error
