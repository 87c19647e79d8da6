"""Collects garbage on the window's thread. Left alone, Python's collector runs on any thread, and
could destroy Qt objects from a worker.

A full collection visits every artist of every plot, and cannot be paused. So it waits until the
window is left alone, and what is large is taken apart as soon as it is dropped.
"""

import ctypes
import gc
import sys
import threading
import time
from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache

from PySide6.QtCore import QObject, QTimer

from gui.base.turns import TURN_SECONDS

TURNS_A_SECOND = 10
# A full collection comes after this many quiet turns in a row, or this many busy ones in all.
LULL, MOST_BUSY_TURNS = 10 * TURNS_A_SECOND, 60 * TURNS_A_SECOND

# glibc keeps what each thread has freed in a heap of its own, hundreds of megabytes after an hour.
_GLIBC = ctypes.CDLL(None) if sys.platform == "linux" else None
_M_ARENA_MAX = -8


@dataclass
class _Turns:
    quiet: int = 0
    busy: int = 0


_turns = _Turns()
_dropped: deque[object] = deque()


def start_collecting(parent: QObject) -> None:
    gc.disable()
    if _GLIBC:
        _GLIBC.mallopt(_M_ARENA_MAX, 1)
    timer = QTimer(parent, interval=1000 // TURNS_A_SECOND)
    timer.timeout.connect(take_turn)
    # A launch makes little garbage, and every pass would visit all that it imports.
    QTimer.singleShot(2000, timer, timer.start)


@cache
def spare_the_modules() -> None:
    """They live for good, and need no visits. Only once, since nothing that exists then is ever
    collected, and a second window must not make that true of the first one's results."""
    gc.freeze()


def take_apart(parts: Iterable[object]) -> None:
    """Objects that refer to each other, and will never be used again. Once they have lost their
    attributes, counting references frees them."""
    _dropped.extend(parts)


def take_turn() -> None:
    new_objects, young_passes, _ = gc.get_count()
    if new_objects > gc.get_threshold()[0]:
        _turns.quiet, _turns.busy = 0, _turns.busy + 1
        gc.collect(1 if young_passes >= 3 else 0)
    else:
        _turns.quiet += 1
    if _turns.busy > MOST_BUSY_TURNS or (_turns.busy and _turns.quiet > LULL):
        collect_all()
    began = time.perf_counter()
    while _dropped and time.perf_counter() - began < TURN_SECONDS / 2:
        vars(_dropped.popleft()).clear()


def collect_all() -> None:
    _turns.busy = 0
    gc.collect()
    if _GLIBC:
        threading.Thread(target=_GLIBC.malloc_trim, args=(0,)).start()
