"""Starts the application."""

import gc
import sys

from PySide6.QtCore import QTimer
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QApplication

from core import RESOURCES, VERSION
from gui.preferences import Preferences
from gui.theme import apply_theme
from gui.window import Window

MOST_BUSY_TURNS = 40


def create_application() -> QApplication:
    application = QApplication(sys.argv[:1])
    application.setApplicationName("Ladera")
    application.setApplicationVersion(VERSION)
    application.setDesktopFileName("ladera")
    application.setWindowIcon(QIcon(str(RESOURCES / "icon.png")))
    configure(application)
    return application


def configure(application: QApplication) -> None:
    apply_theme(application)
    # A worker needs the GIL for a moment between compiled slices; by default it would wait 5 ms.
    # Windows waits in whole milliseconds, so anything shorter would spin there.
    sys.setswitchinterval(0.001)
    # Left alone, the collector runs on any thread, and could destroy Qt objects from a worker.
    gc.disable()
    collector = QTimer(application, interval=500)
    collector.timeout.connect(_collect_garbage)
    collector.start()


def _collect_garbage() -> None:
    new_objects, busy_turns, _ = gc.get_count()
    is_busy = new_objects > gc.get_threshold()[0]
    # A full collection would make an animation stutter, so it waits for a lull, but not for ever.
    if busy_turns > (MOST_BUSY_TURNS if is_busy else 0):
        gc.collect()
    elif is_busy:
        gc.collect(0)


def open_window(lab: str | None) -> int:
    application = create_application()
    window = Window(Preferences())
    window.reporter.install()
    window.show_first()
    window.start(lab)
    return application.exec()
