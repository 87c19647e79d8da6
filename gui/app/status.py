"""The line beside the tabs that says what Ladera is doing, or has just done."""

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtWidgets import QProgressBar, QWidget

from core.base.i18n import tr
from gui.controls.layouts import row
from gui.controls.widgets import ElidedLabel, set_property, single_shot, tip, tool_button


class Status(QWidget):
    cancelled = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.room = QSize()
        self.message = ElidedLabel(role="note")
        self.message.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self.bar = QProgressBar(textVisible=False)
        self.bar.hide()
        self.bar.setFixedSize(140, 10)
        self.cancel = tool_button("remove", "", self.cancelled.emit)
        self.cancel.hide()
        self._fade = single_shot(self, 10_000, self.message.clear)
        layout = row(self.message, self.bar, self.cancel, spacing=8)
        layout.setContentsMargins(0, 0, 8, 0)
        layout.setStretch(0, 1)
        self.setLayout(layout)

    def sizeHint(self) -> QSize:
        # A tab widget places its corner by this alone.
        return self.room

    def say(self, text: str, role: str = "note") -> None:
        self.message.setText(text)
        self.message.setToolTip(tip(text))
        set_property(self.message, "role", role)
        self._fade.start()

    def warn(self, text: str) -> None:
        self.say(text, "warning")

    def clear_warning(self) -> None:
        if self.message.property("role") == "warning":
            self.say("")

    def show_compiling(self, done: int, total: int) -> None:
        text = tr("Compiling the engine for this computer. This happens only once.")
        self._show_work(text, done < total, done, total)

    def show_opening(self, busy: bool) -> None:
        self._show_work(tr("Opening…"), busy, 0, 0)

    def show_exporting(self, busy: bool) -> None:
        self._show_work(tr("Exporting…"), busy, 0, 0)
        self.cancel.setToolTip(tr("Cancel the export"))
        self.cancel.setAccessibleName(tr("Cancel the export"))
        self.cancel.setVisible(busy)

    def _show_work(self, text: str, busy: bool, done: int, total: int) -> None:
        if busy:
            self.say(text)
            self._fade.stop()
        elif self.message.text() == text:
            self.say("")
        self.bar.setRange(0, total)
        self.bar.setValue(done)
        self.bar.setVisible(busy)
