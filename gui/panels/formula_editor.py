"""Where a formula is typed. The surface follows as it is typed, and a mistake is pointed at."""

import html

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel, QLineEdit, QWidget

from core.base.i18n import tr
from core.base.palette import WARNING
from core.lab.formula_edits import differ_in_numbers_only, retyped
from core.lab.model import Experiment
from core.problems import PRESETS, FormulaError, Problem
from core.problems.formula.formula import Formula
from core.problems.remarks import note_on_variables
from gui.controls.layouts import column, row
from gui.controls.widgets import Picker, label, tip
from gui.lab.editor import Editor

# Characters shown on either side of a mistake.
CONTEXT = 16


class FormulaEditor(QWidget):
    def __init__(self, editor: Editor) -> None:
        super().__init__()
        self._editor, self._before = editor, editor.experiment
        # What the latest keystroke made of the experiment, while the typing goes on.
        self._typed: Experiment | None = None
        presets = ((key, tr(preset.title)) for key, preset in PRESETS.items())
        self.presets = Picker(tr("Examples"), presets)
        self.presets.setPlaceholderText(tr("Your own"))
        self.presets.activated.connect(self._use_preset)
        self.line = QLineEdit()
        self.line.setAccessibleName(tr("Formula"))
        self.line.setToolTip(
            tip(tr("In x, y and z, or x1 to x50, with + − * / ^, |x|, pi and functions such as "
                   "exp, log, sqrt, sin, atan, tanh and max. You can paste from MATLAB, Python, "
                   "LaTeX or Word."))
        )  # fmt: skip
        self.line.textEdited.connect(self._take)
        self.line.returnPressed.connect(self._select_mistake)
        self.line.editingFinished.connect(self._end_typing)
        self.note = label(role="note", wrap=True)
        self.note.setTextFormat(Qt.TextFormat.PlainText)
        self.mistake = QLabel(wordWrap=True)
        self.mistake.hide()
        self._error: FormulaError | None = None
        entry = row(label("F ="), self.line)
        self.setLayout(column(self.presets, entry, self.mistake, self.note, spacing=2))

    def show_formula(self, formula: Formula) -> None:
        refused = self._editor.refused_formula
        preset = formula.preset if refused is None else None
        self.presets.show_value(next((key for key in PRESETS if PRESETS[key] is preset), None))
        self.note.setText(note_on_variables(formula) if refused is None else "")
        self.note.setVisible(bool(self.note.text()))
        if (text := formula.text if refused is None else refused) != self.line.text():
            self.line.setText(text)
            self.line.setCursorPosition(0)
            if refused is not None:
                self._read(refused)
        if refused is None:
            self._point_at(None)

    def _read(self, text: str) -> Problem | None:
        try:
            return self._editor.experiment.problem.edited(formula=text, variables=None)
        except FormulaError as error:
            self._point_at(error)
            return None

    def _take(self, text: str) -> None:
        editor = self._editor
        if (problem := self._read(text)) is None:
            editor.set_refused_formula(text)
            return
        # Each keystroke is weighed against what was there before the typing began, so that the
        # half-typed formulas on the way leave no trace. Going back to a number ends that.
        current, earlier = editor.experiment, editor.experiment.problem.source["formula"]
        is_tuning = differ_in_numbers_only(earlier, text) and not text.startswith(earlier)
        if current != self._typed or is_tuning:
            self._before = current
        editor.edit(
            retyped(self._before, problem, editor.seed, editor.is_locked("start")), "formula"
        )
        self._typed = editor.experiment

    def _end_typing(self) -> None:
        if self._error is None:
            self._typed = None

    def _use_preset(self) -> None:
        experiment = self._editor.experiment
        text = PRESETS[self.presets.currentData()].formula
        problem = experiment.problem.edited(formula=text, variables=None)
        self._editor.edit(experiment.afresh_on(problem))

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
            before = "…" * (first > CONTEXT) + before
            wrong = html.escape(wrong[:CONTEXT]).replace(" ", "&nbsp;") or "&nbsp;&nbsp;"
            mark = f'<b style="background:{WARNING};color:white">{wrong}</b>'
            self.mistake.setText(
                f"<tt>{html.escape(before)}{mark}{html.escape(after[:CONTEXT])}</tt><br>"
                f'<font color="{WARNING}">{html.escape(str(error))}</font>'
            )

    def _select_mistake(self) -> None:
        if self._error:
            # Qt counts a letter such as 𝑥 twice.
            text, first = self.line.text(), self._error.position
            parts = text[:first], text[first : first + self._error.length]
            self.line.setSelection(*(len(part) + sum(c > "\uffff" for c in part) for part in parts))
