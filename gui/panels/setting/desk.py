"""What the pages of the lab's editor share, and the fields that they are made of.

Every key press is an edit of the lab, so there is nothing to apply, and Undo is the window's own.
"""

import secrets
from collections.abc import Callable, Hashable
from typing import NamedTuple

from PySide6.QtCore import QObject, QSignalBlocker, Signal
from PySide6.QtGui import QShowEvent, QTextCursor
from PySide6.QtWidgets import QFormLayout, QLineEdit, QPlainTextEdit, QWidget

from core.base import i18n
from core.base.errors import InputError
from core.base.i18n import tr
from core.base.notation import sentence
from core.lab.model import Lab
from gui.controls.layouts import column
from gui.controls.widgets import follow_history, label, show_message
from gui.lab.document import Document
from gui.lab.editor import Editor


class Typed(NamedTuple):
    """A field's text, which stands for as long as the lab still has what it `held`."""

    held: str
    text: str
    # Why the lab did not take it, if it did not.
    reason: str = ""


class Desk(QObject):
    """It outlives the pages, which a change of language builds again."""

    changed = Signal()
    # A field's text was taken, which may make another's acceptable.
    accepted = Signal()
    refused = Signal(str)

    def __init__(self, document: Document, editor: Callable[[], Editor], parent: QObject) -> None:
        """`editor` gives that of the tab in view."""
        super().__init__(parent)
        self.document, self.editor = document, editor
        self.typed: dict[str, Typed] = {}
        self._restart()
        document.replaced.connect(self._restart)
        document.changed.connect(self.changed)
        # What was typed may be for something that is no longer there.
        document.travelled.connect(self.typed.clear)

    def _restart(self) -> None:
        self.typed.clear()
        self.question = self.page = 0
        self.suit_language()

    def suit_language(self) -> None:
        """Of the texts being written: the one that the lab has, or else the window's."""
        written = {*self.lab.guide.instructions}.union(*(one.text for one in self.lab.questions))
        self.language = written.pop() if len(written) == 1 else i18n.language()

    @property
    def lab(self) -> Lab:
        return self.document.lab

    @property
    def mistake(self) -> str:
        """Why the lab lacks something that has been typed."""
        reasons = (one.reason for one in self.typed.values() if self.document.is_setting)
        return next(filter(None, reasons), "")

    def forget_typing(self, part: str) -> None:
        """In the fields whose keys begin so, which now stand for something else."""
        for key in [key for key in self.typed if key.startswith(part)]:
            del self.typed[key]

    def attempt(self, change: Callable[[Lab], Lab], gesture: Hashable = None) -> bool:
        try:
            lab = change(self.lab)
        except InputError as error:
            self.changed.emit()
            self.refused.emit(sentence(error))
            return False
        self.document.edit(lab, gesture)
        return True


def new_seed(old: int) -> int:
    """Not one that a student could guess, and never the old one."""
    return (old + 1 + secrets.randbelow(10**9 - 1)) % 10**9


class Line(QLineEdit):
    def __init__(self, name: str, hint: str = "", longest: int = 1000) -> None:
        super().__init__(placeholderText=hint, maxLength=longest)
        self.setAccessibleName(name)
        follow_history(self)


class Box(QPlainTextEdit):
    def __init__(self, name: str, lines: int = 0, hint: str = "") -> None:
        """With no number of lines it takes what room there is."""
        super().__init__(placeholderText=hint, tabChangesFocus=True, undoRedoEnabled=False)
        self.setAccessibleName(name)
        follow_history(self)
        if lines:
            self.setFixedHeight(lines * self.fontMetrics().lineSpacing() + 12)


class Field(QWidget):
    """A text of the lab. What the lab refuses stays as it was typed, with the reason under it."""

    def __init__(
        self,
        desk: Desk,
        box: QLineEdit | QPlainTextEdit,
        key: Callable[[], str],
        read: Callable[[Lab], str],
        write: Callable[[Lab, str], Lab],
    ) -> None:
        """`key` tells apart the things that it may show: a part of the lab, and then any words."""
        super().__init__()
        self._desk, self.box, self._key, self._read, self._write = desk, box, key, read, write
        self.mistake = label(role="warning", wrap=True)
        self.mistake.hide()
        self.setLayout(column(box, self.mistake, spacing=1))
        self.setFocusProxy(box)
        self._shown = ""
        box.textChanged.connect(self._take)
        desk.accepted.connect(self._retry)

    @property
    def text(self) -> str:
        return self.box.text() if isinstance(self.box, QLineEdit) else self.box.toPlainText()

    def refresh(self) -> None:
        held, key, typed = self._read(self._desk.lab), self._key(), self._desk.typed
        if key in typed and typed[key].held != held:
            del typed[key]
        _, text, reason = typed.get(key, Typed(held, held))
        if text != self.text:
            if isinstance(self.box, QLineEdit):
                with QSignalBlocker(self.box):
                    self.box.setText(text)
                self.box.setCursorPosition(len(text) * self.box.hasFocus())
            else:
                with QSignalBlocker(self.box):
                    self.box.setPlainText(text)
                if self.box.hasFocus():
                    self.box.moveCursor(QTextCursor.MoveOperation.End)
        self._shown = self.text
        show_message(self.mistake, reason)

    def _take(self) -> None:
        if self.text != self._shown and self._offer():
            self._desk.accepted.emit()

    def _retry(self) -> None:
        if self.isVisible() and self.mistake.text():
            self._offer()

    def _offer(self) -> bool:
        desk, key, reason = self._desk, self._key(), ""
        self._shown = self.text
        try:
            lab = self._write(desk.lab, self.text)
        except InputError as error:
            lab, reason = desk.lab, sentence(error)
        desk.typed[key] = Typed(self._read(lab), self.text, reason)
        desk.document.edit(lab, key)
        self.refresh()
        return not reason


def within(text: str, longest: int) -> str:
    if len(text) > longest:
        raise InputError(tr("It may have up to {most} characters.", most=longest))
    return text


def form() -> QFormLayout:
    layout = QFormLayout(fieldGrowthPolicy=QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
    layout.setContentsMargins(0, 0, 0, 0)
    layout.setSpacing(4)
    return layout


class DeskPage(QWidget):
    """Out of sight it costs an edit nothing."""

    def __init__(self, desk: Desk) -> None:
        super().__init__()
        self.desk = desk
        desk.changed.connect(self._follow)

    def _follow(self) -> None:
        if self.isVisible():
            self.refresh()

    def setVisible(self, visible: bool) -> None:
        if visible and not self.layout():
            self.build()
        super().setVisible(visible)

    def showEvent(self, event: QShowEvent) -> None:
        self.refresh()

    def build(self) -> None:
        """A page with many widgets makes them here, when it is first shown."""

    def refresh(self) -> None:
        raise NotImplementedError

    def shut_down(self) -> None:
        self.desk.changed.disconnect(self._follow)
