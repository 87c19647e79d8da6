"""Where a surface's formula is typed, or chosen from the examples."""

from core.base.i18n import tr
from core.lab.formula_edits import differ_in_numbers_only, retyped
from core.lab.model import Experiment
from core.problems import PRESETS, Problem
from core.problems.formula.formula import Formula
from core.problems.remarks import note_on_variables
from gui.controls.layouts import column, row
from gui.controls.widgets import Picker, label, show_message, tip
from gui.lab.editor import Editor
from gui.panels.formula_entry import FormulaEntry


class FormulaEditor(FormulaEntry):
    def __init__(self, editor: Editor) -> None:
        super().__init__(editor)
        self._before = editor.experiment
        # What the latest keystroke made of the experiment, while the typing goes on.
        self._typed: Experiment | None = None
        presets = ((key, tr(preset.title)) for key, preset in PRESETS.items())
        self.presets = Picker(tr("Examples"), presets)
        self.presets.setPlaceholderText(tr("Your own"))
        self.presets.activated.connect(self._use_preset)
        self.line.setToolTip(
            tip(tr("In x, y and z, or x1 to x50, with + − * / ^, |x|, pi and functions such as "
                   "exp, log, sqrt, sin, atan, tanh and max. You can paste from MATLAB, Python, "
                   "LaTeX or Word."))
        )  # fmt: skip
        self.line.editingFinished.connect(self._end_typing)
        self.note = label(role="note", wrap=True)
        entry = row(label("F ="), self.line)
        self.setLayout(column(self.presets, entry, self.mistake, self.note, spacing=2))

    def show_formula(self, formula: Formula) -> None:
        refused = self.editor.refused_formula
        preset = formula.preset if refused is None else None
        self.presets.show_value(next((key for key in PRESETS if PRESETS[key] is preset), None))
        show_message(self.note, note_on_variables(formula) if refused is None else "")
        self.show_text(formula.text)

    def read(self, text: str) -> Problem:
        return self.editor.experiment.problem.edited(formula=text, variables=None)

    def take(self, problem: Problem) -> None:
        editor, text = self.editor, problem.source["formula"]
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
        experiment = self.editor.experiment
        text = PRESETS[self.presets.currentData()].formula
        problem = experiment.problem.edited(formula=text, variables=None)
        self.editor.edit(experiment.afresh_on(problem))
