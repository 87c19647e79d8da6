"""Collects garbage on the window's thread. Left alone, Python's collector runs on any thread, and
could destroy Qt objects from a worker."""

import ctypes
import gc
import sys
import threading

from PySide6.QtCore import QObject, QTimer

MOST_BUSY_TURNS = 40


def start_collecting(parent: QObject) -> None:
    gc.disable()
    timer = QTimer(parent, interval=500)
    timer.timeout.connect(take_turn)
    timer.start()


def take_turn() -> None:
    new_objects, busy_turns, _ = gc.get_count()
    is_busy = new_objects > gc.get_threshold()[0]
    # A full collection would make an animation stutter, so it waits for a lull, but not for ever.
    if busy_turns > (MOST_BUSY_TURNS if is_busy else 0):
        gc.collect()
        _return_free_pages()
    elif is_busy:
        gc.collect(0)


def _return_free_pages() -> None:
    # glibc keeps what each thread has freed, which comes to hundreds of megabytes in an hour.
    if sys.platform == "linux":
        threading.Thread(target=ctypes.CDLL(None).malloc_trim, args=(0,)).start()
