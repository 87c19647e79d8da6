"""What a question is made of: its wording, and a box for each kind of answer."""

import math
from functools import partial

from PySide6.QtCore import QSignalBlocker, QSize, Qt, Signal
from PySide6.QtGui import QMouseEvent, QResizeEvent, QTextCursor, QWheelEvent
from PySide6.QtWidgets import (
    QButtonGroup,
    QLineEdit,
    QPlainTextEdit,
    QRadioButton,
    QSizePolicy,
    QWidget,
)

from core.base import notation
from core.base.i18n import tr
from core.grading.typed_numbers import MAX_LENGTH, read_number
from core.lab.answers import MAX_ANSWER
from core.lab.model import Lab
from core.lab.questions import CHOICE, NUMBER, TEXT, Question
from gui.controls.help_pages import Page
from gui.controls.layouts import column, row
from gui.controls.widgets import label, set_property


class Prose(Page):
    """Markdown that is as tall as it needs to be."""

    clicked = Signal()

    def __init__(self, name: str, text: str = "") -> None:
        super().__init__(name)
        self.document().setDocumentMargin(0)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.viewport().setAutoFillBackground(False)
        self.document().documentLayout().documentSizeChanged.connect(self._fit)
        self.horizontalScrollBar().rangeChanged.connect(self._fit)
        self.show_text(text)

    def show_text(self, text: str) -> None:
        if text != self._text:
            self.show_markdown(text)

    def show_markdown(self, text: str) -> None:
        super().show_markdown(text)
        # The layout that holds it leaves the gaps.
        first = QTextCursor(self.document())
        style = first.blockFormat()
        style.setTopMargin(0)
        first.setBlockFormat(style)

    def _fit(self) -> None:
        # A wide formula or table scrolls sideways.
        bar = self.horizontalScrollBar()
        extra = bar.sizeHint().height() if bar.maximum() else 0
        self.setFixedHeight(math.ceil(self.document().size().height()) + extra + 1)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit()

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        super().mouseReleaseEvent(event)
        self.clicked.emit()


class Box(QWidget):
    """A task's has nothing in it: its answer is a set-up."""

    # The answer, as a lab file holds it.
    typed = Signal(str)
    # It is complete.
    entered = Signal()

    def show_answer(self, text: str) -> None:
        """What is already there is left alone, with its cursor and its own undo."""


class NumberBox(Box):
    def __init__(self) -> None:
        super().__init__()
        self.field = QLineEdit(maxLength=MAX_LENGTH, placeholderText=tr("A number"))
        self.field.setAccessibleName(tr("Your answer"))
        self.field.textEdited.connect(self.typed)
        self.field.textChanged.connect(self._echo)
        self.field.returnPressed.connect(self.entered)
        self.echo = label(role="note", wrap=True)
        self.echo.hide()
        self.setLayout(column(self.field, self.echo, spacing=2))
        self.setFocusProxy(self.field)

    def show_answer(self, text: str) -> None:
        if text != self.field.text():
            self.field.setText(text)

    def _echo(self, text: str) -> None:
        reading = read_number(text)
        self.echo.setText(
            tr("Read as {number}", number=reading)
            if reading.values
            else tr("Type a number, such as 0.5, 5e-1 or 1/2.")
        )
        set_property(self.echo, "role", "note" if reading.values else "warning")
        self.echo.setVisible(bool(text.strip()))


class ChoiceBox(Box):
    def __init__(self, lab: Lab, question: Question) -> None:
        from core.grading.judging import choice_of

        super().__init__()
        self._position = partial(choice_of, lab, question)
        self.group, lines = QButtonGroup(self), column(spacing=5)
        for position, texts in enumerate(question.choices, 1):
            button, words = QRadioButton(), Prose(tr("Choice"), lab.shown(texts))
            button.setAccessibleName(lab.shown(texts))
            words.setTextInteractionFlags(Qt.TextInteractionFlag.NoTextInteraction)
            words.clicked.connect(button.click)
            self.group.addButton(button, position)
            line = row(button, words, spacing=5)
            line.setStretch(1, 1)
            for part in (button, words):
                line.setAlignment(part, Qt.AlignmentFlag.AlignTop)
            lines.addLayout(line)
        self.group.idClicked.connect(self._choose)
        self.setLayout(lines)

    def _choose(self, position: int) -> None:
        self.typed.emit(str(position))
        self.entered.emit()

    def show_answer(self, text: str) -> None:
        chosen = self._position(text)
        # An exclusive group could not be left with none.
        self.group.setExclusive(False)
        for button in self.group.buttons():
            button.setChecked(self.group.id(button) == chosen)
        self.group.setExclusive(True)
        self.setFocusProxy(self.group.button(chosen or 1))


class _Lines(QPlainTextEdit):
    def sizeHint(self) -> QSize:
        return QSize(100, 5 * self.fontMetrics().height())


class TextBox(Box):
    def __init__(self, name: str, longest: int = MAX_ANSWER) -> None:
        super().__init__()
        self._longest, self._kept = longest, ""
        self.field = _Lines(tabChangesFocus=True, placeholderText=name)
        self.field.setAccessibleName(name)
        self.field.textChanged.connect(self._type)
        self.too_long = label(role="warning", wrap=True)
        self.too_long.hide()
        self.setLayout(column(self.field, self.too_long, spacing=2))
        self.setFocusProxy(self.field)

    def _type(self) -> None:
        text = self.field.toPlainText()
        extra, self._kept = len(text) - self._longest, text[: self._longest]
        self.too_long.setText(
            tr("Only the first {most} characters are kept. Shorten it by {extra}.",
               most=notation.count(self._longest), extra=notation.count(max(extra, 0)))
        )  # fmt: skip
        self.too_long.setVisible(extra > 0)
        self.typed.emit(self._kept)

    def show_answer(self, text: str) -> None:
        if text != self._kept:
            self._kept = text
            self.too_long.hide()
            with QSignalBlocker(self.field):
                self.field.setPlainText(text)
            self.field.moveCursor(QTextCursor.MoveOperation.End)


def box_for(lab: Lab, question: Question) -> Box:
    if question.kind == NUMBER:
        return NumberBox()
    if question.kind == CHOICE:
        return ChoiceBox(lab, question)
    return TextBox(tr("Your answer")) if question.kind == TEXT else Box()
