"""Starts the application."""

import os
import sys
import threading

from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QApplication

from core import RESOURCES, VERSION
from gui.app.window import Window
from gui.base.garbage_collection import start_collecting
from gui.base.preferences import Preferences
from gui.base.theme import apply_theme

PARTING_SECONDS = 1.0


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
    # Qt asks for the GIL hundreds of times in a turn, and by default would wait 5 ms for each.
    # Windows waits in whole milliseconds, so anything shorter would spin there.
    sys.setswitchinterval(0.001 if sys.platform == "win32" else 0.0002)
    start_collecting(application)


def _end_soon() -> None:
    """Some work cannot be interrupted, such as reading a large table, and none is wanted now."""
    timer = threading.Timer(PARTING_SECONDS, os._exit, [0])
    timer.daemon = True
    timer.start()


def open_window(lab: str | None) -> int:
    application = create_application()
    window = Window(Preferences())
    window.reporter.install()
    window.leaving.connect(_end_soon)
    window.show_first()
    window.start(lab)
    return application.exec()
