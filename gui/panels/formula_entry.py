"""A line in which a formula is typed. The lab follows each keystroke, and a mistake is shown."""

import html
from abc import abstractmethod

from PySide6.QtWidgets import QLabel, QLineEdit, QWidget

from core.base.errors import InputError
from core.base.i18n import tr
from core.base.palette import WARNING
from core.problems import FormulaError, Problem
from gui.controls.code_box import qt_span
from gui.lab.editor import Editor

# Characters shown on either side of a mistake.
CONTEXT = 16


class FormulaEntry(QWidget):
    """A subclass lays out `line` and `mistake`."""

    def __init__(self, editor: Editor) -> None:
        super().__init__()
        self.editor = editor
        self.line = QLineEdit()
        self.line.setAccessibleName(tr("Formula"))
        self.line.textEdited.connect(self._follow_typing)
        self.line.returnPressed.connect(self._select_mistake)
        self.mistake = QLabel(wordWrap=True)
        self.mistake.hide()
        self._error: FormulaError | None = None

    @abstractmethod
    def read(self, text: str) -> Problem:
        """The problem with this formula."""

    @abstractmethod
    def take(self, problem: Problem) -> None:
        """Put what was read into the lab."""

    def show_text(self, accepted: str) -> None:
        refused = self.editor.refused_formula
        if (text := accepted if refused is None else refused) != self.line.text():
            self.line.setText(text)
            self.line.setCursorPosition(0)
            if refused is not None:
                self._try(refused)
        if refused is None:
            self._point_at(None)

    def _try(self, text: str) -> Problem | None:
        try:
            return self.read(text)
        except FormulaError as error:
            self._point_at(error)
        except InputError as error:
            self._point_at(FormulaError(str(error), 0, len(text)))
        return None

    def _follow_typing(self, text: str) -> None:
        if (problem := self._try(text)) is None:
            self.editor.set_refused_formula(text)
        else:
            self.take(problem)

    def _point_at(self, error: FormulaError | None) -> None:
        self._error = error
        self.mistake.setVisible(error is not None)
        if error:
            text, first, end = self.line.text(), error.position, error.position + error.length
            before, wrong, after = (
                text[max(0, first - CONTEXT) : first],
                text[first:end],
                text[end:],
            )
            before = ("…" if first > CONTEXT else "") + before
            wrong = html.escape(wrong[:CONTEXT]).replace(" ", "&nbsp;") or "&nbsp;&nbsp;"
            mark = f'<b style="background:{WARNING};color:white">{wrong}</b>'
            self.mistake.setText(
                f"<tt>{html.escape(before)}{mark}{html.escape(after[:CONTEXT])}</tt><br>"
                f'<font color="{WARNING}">{html.escape(str(error))}</font>'
            )

    def _select_mistake(self) -> None:
        if self._error:
            error = self._error
            self.line.setSelection(*qt_span(self.line.text(), error.position, error.length))
