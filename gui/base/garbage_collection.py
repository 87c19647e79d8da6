"""Collects garbage on the window's thread. Left alone, Python's collector runs on any thread, and
could destroy Qt objects from a worker."""

import ctypes
import gc
import sys
import threading

from PySide6.QtCore import QObject, QTimer

MOST_BUSY_TURNS = 40

# glibc keeps what each thread has freed in a heap of its own, hundreds of megabytes after an hour.
_GLIBC = ctypes.CDLL(None) if sys.platform == "linux" else None
_M_ARENA_MAX = -8


def start_collecting(parent: QObject) -> None:
    gc.disable()
    if _GLIBC:
        _GLIBC.mallopt(_M_ARENA_MAX, 1)
    timer = QTimer(parent, interval=500)
    timer.timeout.connect(take_turn)
    timer.start()


def take_turn() -> None:
    new_objects, busy_turns, _ = gc.get_count()
    is_busy = new_objects > gc.get_threshold()[0]
    # A full collection would make an animation stutter, so it waits for a lull, but not for ever.
    if busy_turns > (MOST_BUSY_TURNS if is_busy else 0):
        gc.collect()
        if _GLIBC:
            threading.Thread(target=_GLIBC.malloc_trim, args=(0,)).start()
    elif is_busy:
        gc.collect(0)
