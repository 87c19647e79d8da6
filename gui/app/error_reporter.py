"""What happens on an error that nobody foresaw: it is logged and shown, and the work goes on."""

import platform
import sys
import threading
import traceback
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from types import TracebackType

from PySide6.QtCore import QObject, Qt, Signal, Slot
from PySide6.QtWidgets import QApplication, QMessageBox, QWidget

from core import VERSION
from core.base.errors import InputError
from core.base.i18n import tr
from gui.base import dialogs

LOG_BYTES = 2**20


class ErrorReporter(QObject):
    # With the details. It reaches the window's thread from any other.
    happened = Signal(str)

    def __init__(self, window: QWidget, folder: Path) -> None:
        super().__init__(window)
        self._window, self.log = window, folder / "ladera.log"
        self.box: QMessageBox | None = None
        self._seen: set[str] = set()
        # What to tell the user, for errors that can say: a bundle's damaged file, for one.
        self._causes: dict[str, str] = {}
        self.happened.connect(self._report, Qt.ConnectionType.QueuedConnection)

    def install(self) -> None:
        sys.excepthook = self.catch
        threading.excepthook = lambda a: self.catch(a.exc_type, a.exc_value, a.exc_traceback)

    def catch(
        self, kind: type[BaseException], error: BaseException | None, trace: TracebackType | None
    ) -> None:
        if issubclass(kind, KeyboardInterrupt):
            self._window.close()
        else:
            details = "".join(traceback.format_exception(kind, error, trace))
            if isinstance(error, InputError):
                self._causes[details] = str(error)
            self.happened.emit(details)

    @Slot(str)
    def _report(self, trace: str) -> None:
        # An error in drawing comes back with every frame.
        if trace in self._seen and self.box:
            return
        self._seen.add(trace)
        details = f"{datetime.now():%F %T} Ladera {VERSION}, {platform.platform()}\n{trace}\n"
        text = tr("Something went wrong inside Ladera. Your work is intact, and you can save it.")
        if cause := self._causes.get(trace):
            text += f"\n\n{cause}"
        with suppress(OSError):
            self.log.parent.mkdir(parents=True, exist_ok=True)
            is_full = self.log.exists() and self.log.stat().st_size > LOG_BYTES
            with self.log.open("w" if is_full else "a", encoding="utf-8") as log:
                log.write(details)
            text += "\n\n" + tr("The details are in {path}", path=self.log)
        if self.box is None:
            self._show(text, details)

    def _show(self, text: str, details: str) -> None:
        box = self.box = dialogs.message_box(self._window, QMessageBox.Icon.Critical, text)
        box.setDetailedText(details)
        box.setEscapeButton(box.addButton(QMessageBox.StandardButton.Close))
        copy = box.addButton(tr("Copy the details"), QMessageBox.ButtonRole.ActionRole)
        copy.clicked.connect(lambda: QApplication.clipboard().setText(details))
        box.finished.connect(self._forget)
        box.setModal(False)
        box.show()

    def _forget(self) -> None:
        self.box = None
