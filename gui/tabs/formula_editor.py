"""Where a formula is typed. The surface follows as it is typed, and a mistake is pointed at."""

import html
from dataclasses import replace

from PySide6.QtWidgets import QLabel, QLineEdit, QWidget

from core.i18n import tr
from core.palette import WARNING
from core.problems import PRESETS, Formula, FormulaError
from gui.controls.layouts import column, row
from gui.controls.widgets import Picker, label, tip
from gui.lab.editor import Editor

# Characters shown on either side of a mistake.
CONTEXT = 16


class FormulaEditor(QWidget):
    def __init__(self, editor: Editor) -> None:
        super().__init__()
        self._editor, self._shown = editor, ""
        presets = ((key, tr(preset.title)) for key, preset in PRESETS.items())
        self.presets = Picker(tr("Examples"), presets)
        self.presets.setPlaceholderText(tr("Your own"))
        self.presets.activated.connect(self._use_preset)
        self.line = QLineEdit()
        self.line.setAccessibleName(tr("Formula"))
        self.line.setToolTip(
            tip(tr("In x1 and x2, or x and y, with + − * / ^, exp, log, sqrt, abs, sin, cos, tan, "
                   "tanh, logsig and pi."))
        )  # fmt: skip
        self.line.textEdited.connect(self._take)
        self.line.returnPressed.connect(self._select_mistake)
        self.mistake = QLabel(wordWrap=True)
        self.mistake.hide()
        self._error: FormulaError | None = None
        self.setLayout(column(self.presets, row(label("F ="), self.line), self.mistake, spacing=2))

    def show_formula(self, formula: Formula) -> None:
        keys = (key for key, preset in PRESETS.items() if preset is formula.preset)
        self.presets.show_value(next(keys, None))
        if formula.text != self._shown:
            self._shown = formula.text
            self.line.setText(formula.text)
            self.line.setCursorPosition(0)
            self._point_at(None)

    def _take(self, text: str) -> None:
        experiment = self._editor.experiment
        try:
            formula = experiment.problem.edited(formula=text, variables=None)
        except FormulaError as error:
            self._point_at(error)
            return
        self._point_at(None)
        self._shown = text
        # The map and the starts stay where they are while the formula changes under them.
        seed = self._editor.seed
        runs = tuple(replace(run, start=experiment.start_of(run, seed)) for run in experiment.runs)
        pinned = replace(experiment, runs=runs, view=self._editor.view)
        self._editor.edit(pinned.with_problem(formula), "formula")

    def _use_preset(self) -> None:
        experiment, self._shown = self._editor.experiment, ""
        text = PRESETS[self.presets.currentData()].formula
        formula = experiment.problem.edited(formula=text, variables=None)
        self._editor.edit(experiment.afresh_on(formula))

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
            self.line.setSelection(self._error.position, self._error.length)
