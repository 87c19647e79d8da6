"""Work that only the window's thread can do, a step at a time, so that the window stays live."""

import time
from collections import deque
from collections.abc import Iterator

from PySide6.QtCore import QObject, QTimer

# After this long, the work gives way to the user's input and goes on in the next turn.
TURN_SECONDS = 0.008

# A generator, which yields wherever it may be paused.
Steps = Iterator[None]


class Turns(QObject):
    """Does its jobs in order. What is left of them is dropped with its parent."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._jobs: deque[Steps] = deque()
        self._asked_at, self._gave_way = 0.0, False
        self._timer = QTimer(self, singleShot=True, interval=0)
        self._timer.timeout.connect(self._take_turn)

    @property
    def is_idle(self) -> bool:
        return not self._jobs

    def add(self, job: Steps) -> None:
        self._jobs.append(job)
        if len(self._jobs) == 1:
            self._ask()

    def _ask(self) -> None:
        self._asked_at = time.perf_counter()
        self._timer.start()

    def _take_turn(self) -> None:
        began = time.perf_counter()
        # Something else has just had a long turn, and the two would add up to a freeze.
        self._gave_way = not self._gave_way and began - self._asked_at > TURN_SECONDS
        try:
            while self._jobs and not self._gave_way and time.perf_counter() - began < TURN_SECONDS:
                try:
                    next(self._jobs[0])
                except StopIteration:
                    self._jobs.popleft()
        finally:
            if self._jobs:
                self._ask()
