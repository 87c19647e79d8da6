"""A few lines of code, numbered, in a box that grows with them. A mistake is underlined."""

import re
from collections.abc import Callable, Iterable

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import (
    QColor,
    QFont,
    QPainter,
    QPaintEvent,
    QResizeEvent,
    QSyntaxHighlighter,
    QTextCharFormat,
    QTextCursor,
    QTextDocument,
)
from PySide6.QtWidgets import QPlainTextEdit, QTextEdit, QWidget

from core.base.palette import MUTED, WARNING
from core.problems import FormulaError
from gui.base.theme import follow_font
from gui.controls.widgets import follow_history

FEWEST_LINES, MOST_LINES = 3, 11
# For a line of text, the colour of each (start, end) in it.
Colouring = Callable[[str], Iterable[tuple[int, int, str]]]


def qt_span(text: str, start: int, length: int) -> tuple[int, int]:
    """Qt counts a letter such as 𝑥 twice."""
    before, part = text[:start], text[start : start + length]
    return len(before) + _wide(before), len(part) + _wide(part)


def _wide(text: str) -> int:
    return len(re.findall("[\U00010000-\U0010ffff]", text))


class _Highlighter(QSyntaxHighlighter):
    def __init__(self, document: QTextDocument, colouring: Colouring) -> None:
        super().__init__(document)
        self._colouring = colouring

    def highlightBlock(self, text: str) -> None:
        for start, end, colour in self._colouring(text):
            self.setFormat(*qt_span(text, start, end - start), QColor(colour))


class _LineNumbers(QWidget):
    def __init__(self, box: QPlainTextEdit) -> None:
        super().__init__(box)
        self._box = box

    def paintEvent(self, event: QPaintEvent) -> None:
        box = self._box
        block = box.firstVisibleBlock()
        with QPainter(self) as painter:
            painter.setFont(box.font())
            painter.setPen(QColor(MUTED))
            painter.setOpacity(0.6)
            while block.isValid():
                top = box.blockBoundingGeometry(block).translated(box.contentOffset()).top()
                if top > self.height():
                    break
                place = QRectF(0, top, self.width(), box.fontMetrics().height())
                painter.drawText(place, Qt.AlignmentFlag.AlignRight, str(block.blockNumber() + 1))
                block = block.next()


class CodeBox(QPlainTextEdit):
    def __init__(self, name: str, colouring: Colouring) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setTabChangesFocus(True)
        follow_history(self)
        self.setUndoRedoEnabled(False)
        font = self.font()
        font.setFamilies(["Consolas", "Menlo", "DejaVu Sans Mono", "monospace"])
        font.setStyleHint(QFont.StyleHint.Monospace)
        self.setFont(font)
        self._highlighter = _Highlighter(self.document(), colouring)
        self._numbers = _LineNumbers(self)
        self.updateRequest.connect(lambda: self._numbers.update())
        self.textChanged.connect(self._fit)
        follow_font(self, self._fit)

    def _fit(self) -> None:
        self.setViewportMargins(2 * self.fontMetrics().horizontalAdvance("0") + 1, 0, 0, 0)
        line, document = self.fontMetrics().height() + 1, self.document()
        blocks = map(document.findBlockByNumber, range(min(document.blockCount(), MOST_LINES + 1)))
        # Asking for a block's height lays it out, with its wrapped lines.
        wanted = sum(self.blockBoundingRect(block).height() for block in blocks)
        policy = Qt.ScrollBarPolicy
        is_long = wanted > MOST_LINES * line
        self.setVerticalScrollBarPolicy(
            policy.ScrollBarAsNeeded if is_long else policy.ScrollBarAlwaysOff
        )
        edges = 2 * (self.frameWidth() + document.documentMargin())
        self.setFixedHeight(round(min(max(wanted, FEWEST_LINES * line), MOST_LINES * line) + edges))
        frame = self.contentsRect()
        frame.setWidth(self.viewportMargins().left())
        self._numbers.setGeometry(frame)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if event.size().width() != event.oldSize().width():
            self._fit()

    def show_text(self, text: str) -> None:
        """The cursor goes to the end of what has changed."""
        old = self.toPlainText()
        kept = next((n for n, pair in enumerate(zip(old[::-1], text[::-1], strict=False))
                     if pair[0] != pair[1]), min(len(old), len(text)))  # fmt: skip
        self.setPlainText(text)
        if old:
            self.setTextCursor(self._cursor(len(text) - kept, 0))

    def _cursor(self, start: int, length: int) -> QTextCursor:
        first, count = qt_span(self.toPlainText(), start, length)
        cursor = self.textCursor()
        cursor.setPosition(first)
        cursor.setPosition(first + count, QTextCursor.MoveMode.KeepAnchor)
        return cursor

    def underline(self, error: FormulaError | None) -> None:
        marks = []
        if error:
            mark, style, tint = QTextEdit.ExtraSelection(), QTextCharFormat(), QColor(WARNING)
            style.setUnderlineStyle(QTextCharFormat.UnderlineStyle.WaveUnderline)
            style.setUnderlineColor(tint)
            tint.setAlphaF(0.16)
            style.setBackground(tint)
            cursor = self._cursor(error.position, error.length)
            mark.cursor, mark.format = cursor, style  # type: ignore[attr-defined]
            marks.append(mark)
        self.setExtraSelections(marks)
