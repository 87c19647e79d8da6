"""One answer, with all that is needed to mark it."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QColor, QFont, QKeyEvent, QTextBlockFormat, QTextCharFormat
from PySide6.QtWidgets import QLineEdit, QPushButton, QSizePolicy

from core.base import notation
from core.base.i18n import tr
from core.base.palette import INK, MUTED, WARNING
from core.grading.marking.gradebook import Cell, Row, choice_mark, points_text
from core.grading.marking.wording import facts, setup_text, verdict
from core.lab.questions import TEXT, shown
from gui.base.theme import BACKDROP, follow_font
from gui.controls.help_pages import Page
from gui.controls.layouts import column, holding, row
from gui.controls.widgets import Card, ElidedLabel, Picker, label, set_property


class _Field(QLineEdit):
    stepped = Signal(int)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Up, Qt.Key.Key_Down):
            self.stepped.emit(1 if event.key() == Qt.Key.Key_Down else -1)
        else:
            super().keyPressEvent(event)


class AnswerPanel(Card):
    # A HandMark, or None to leave it to the key.
    marked = Signal(object)
    # On to the next answer; or so many students down the table.
    finished = Signal()
    stepped = Signal(int)
    # The file that is to count.
    chosen = Signal(str)
    # The owner of a hand-in that came with no id, and the id that was typed for it.
    identified = Signal(str, str)

    def __init__(self) -> None:
        super().__init__()
        self._cell: Cell | None = None
        self._asked = ""
        self._first_points: float | None = None
        self.title, self.verdict = ElidedLabel(role="heading"), label(role="heading")
        self.files, self.opener = (
            Picker(tr("The file that counts")),
            QPushButton(tr("Open the work")),
        )
        self._choice = holding(row(label(tr("The file that counts")), self.files))
        self.files.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        self.student = QLineEdit(placeholderText=tr("Type it, and press Enter"), maxLength=100)
        self.student.setAccessibleName(tr("The missing id"))
        self._identity = holding(row(label(tr("The missing id")), self.student))
        self._owner = ""
        self.question, self.answer = Page(tr("Question")), Page(tr("Answer"))
        self.points, self.most = _Field(), label()
        self.comment = _Field(placeholderText=tr("A comment for the student"), maxLength=2000)
        self.points.setAccessibleName(tr("Points"))
        self.comment.setAccessibleName(tr("Comment"))
        self.keeper, self.hint = QPushButton(tr("Keep the mark")), label(role="note", wrap=True)
        self.question.setStyleSheet(f"QTextBrowser {{ background: {BACKDROP}; }}")
        self.question.document().documentLayout().documentSizeChanged.connect(self._fit_question)
        pages = column(self.question, self.answer)
        marking = row(label(tr("Points")), self.points, self.most, self.keeper, None, self.verdict)
        heading = row(self.title, self.opener)
        heading.setStretch(0, 1)
        layout = column(
            heading, self._choice, self._identity, pages, marking, self.comment, self.hint,
            margin=8, spacing=6,
        )  # fmt: skip
        layout.setStretchFactor(pages, 1)
        self.setLayout(layout)
        self.setTabOrder(self.points, self.comment)
        for field in (self.points, self.comment):
            field.textEdited.connect(self._mark)
            field.returnPressed.connect(self._finish)
            field.stepped.connect(self.stepped)
        self.student.editingFinished.connect(self._identify)
        self.keeper.clicked.connect(self._keep)
        self.files.activated.connect(lambda: self.chosen.emit(self.files.currentData()))
        follow_font(self, lambda: self.points.setFixedWidth(4 * self.fontMetrics().height()))

    def _fit_question(self) -> None:
        """A short question leaves its room to the answer."""
        self.question.setMaximumHeight(round(self.question.document().size().height()) + 2)

    def _identify(self) -> None:
        if self.student.isModified():
            self.student.setModified(False)
            self.identified.emit(self._owner, self.student.text().strip())

    def _show_identity(self, student: Row) -> None:
        """Also of a file that does not count, since its id may have been mistyped."""
        paper = next((one for one in (student.paper, *student.others) if one.stand_in), None)
        self._owner = paper.owner if paper else ""
        self.student.setText(paper.student if paper else "")
        self._identity.setVisible(bool(paper))

    def show_cell(self, student: Row, cell: Cell) -> None:
        self._show_identity(student)
        self.title.setText(f"{cell.question.id} · {student.paper.name}")
        self._choice.setVisible(bool(student.others))
        self.files.set_options(
            (choice_mark(one), f"{_time(one.saved)} · {one.sender or one.author} · {one.file}")
            for one in student.files
        )
        self.files.setCurrentIndex(student.files.index(student.paper))
        asked = shown(cell.question.text, cell.paper.values)
        if cell.question.kind == TEXT and cell.judgement.expected:
            asked += f"\n\n**{tr('Model answer')}:** {cell.judgement.expected}"
        if asked != self._asked:
            self._asked = asked
            self.question.show_markdown(asked)
        points = self._first_points = cell.hand_points if cell.is_by_hand else None
        self.points.setText("" if points is None else points_text(points))
        self.points.selectAll()
        self.comment.setText(cell.comment)
        self.most.setText(f"/ {points_text(cell.question.points)}")
        self._cell = None
        self.show_mark(cell)

    def show_mark(self, cell: Cell) -> None:
        """The fields are left as they are being typed."""
        is_news = self._cell is None or self._cell.is_outdated != cell.is_outdated
        self._cell = cell
        automatic = cell.points is not None and not cell.is_by_hand
        self.points.setPlaceholderText(points_text(cell.judgement.points) if automatic else "")
        self.verdict.setText(verdict(cell))
        self.keeper.setVisible(cell.is_outdated)
        self._say(tr("Type the points. Tab: comment. Enter: next answer. ↑ ↓: other students."))
        if is_news:
            self._describe(cell)

    def _say(self, text: str, role: str = "note") -> None:
        self.hint.setText(text)
        set_property(self.hint, "role", role)

    def _describe(self, cell: Cell) -> None:
        self.answer.clear()
        if cell.is_outdated and cell.hand:
            points = "" if cell.hand_points is None else points_text(cell.hand_points)
            earlier = " · ".join(filter(None, (points, cell.hand.comment)))
            self._add(tr("The answer has changed since it was marked by hand."), earlier, WARNING)
        for name, text in facts(cell, shows_key=True):
            self._add(name, text)
        if cell.likeness:
            self._add(
                tr("Note"), cell.likeness.text, WARNING if cell.likeness.is_striking else MUTED
            )
        if runs := setup_text(cell.paper.setups[cell.question.id]):
            is_pinned = cell.question.id in cell.paper.work.pins
            self._add(tr("Pinned set-up") if is_pinned else tr("The student's runs"), runs)
        if cell.question.kind == TEXT and cell.paper.work.notes:
            self._add(tr("Notes"), cell.paper.work.notes)
        self.answer.moveCursor(self.answer.textCursor().MoveOperation.Start)

    def _add(self, name: str, text: str, colour: str = MUTED) -> None:
        """As plain text: none of what a student typed is markup."""
        cursor, bold, plain = self.answer.textCursor(), QTextCharFormat(), QTextCharFormat()
        cursor.movePosition(cursor.MoveOperation.End)
        bold.setFontWeight(QFont.Weight.DemiBold)
        bold.setForeground(QColor(colour))
        plain.setForeground(QColor(INK))
        if cursor.position():
            spaced = QTextBlockFormat()
            spaced.setTopMargin(7)
            cursor.insertBlock(spaced)
        cursor.insertText(name, bold)
        # Qt's own line break, which stays within the paragraph.
        lines = "\u2028".join(text.splitlines())
        cursor.insertText(("\u2028" if len(text) > 45 or lines != text else "   ") + lines, plain)

    def begin_typing(self, text: str = "") -> None:
        self.points.setFocus()
        self.points.selectAll()
        if text:
            self.points.insert(text)

    def _mark(self) -> bool:
        """False if the points cannot be taken. The mark is then as it was before typing."""
        if (cell := self._cell) is None:
            return False
        typed, most = self.points.text().strip(), cell.question.points
        points = notation.parse_number(typed)
        is_valid = not typed or (points is not None and 0 <= points <= most)
        if not is_valid:
            points = self._first_points
        self.marked.emit(cell.marked(points, self.comment.text().strip()))
        if not is_valid:
            self._say(tr("Type a number from 0 to {most}.", most=points_text(most)), "warning")
        return is_valid

    def _finish(self) -> None:
        # Passing over an answer leaves its mark as it was.
        if not self.points.text().strip() or self._mark():
            self.finished.emit()

    def _keep(self) -> None:
        if self._cell and self._cell.hand:
            points = self._cell.hand_points
            self.points.setText("" if points is None else points_text(points))
            self.comment.setText(self._cell.hand.comment)
            self._mark()
            self.begin_typing()


def _time(saved: tuple[int, ...]) -> str:
    return "{}-{:02}-{:02} {:02}:{:02}".format(*saved)
