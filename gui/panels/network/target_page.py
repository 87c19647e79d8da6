"""What a network learns: its own response, a formula, or typed patterns."""

from collections.abc import Callable
from dataclasses import replace

from PySide6.QtWidgets import QApplication, QPushButton

from core.base import notation
from core.base.i18n import N_, tr, tr_count
from core.lab import pattern_edits
from core.lab.model import Experiment
from core.lab.network_edits import network_of
from core.problems import Problem
from core.problems.network import typed
from core.problems.network.typed import NOISE, POINTS, TargetKind
from core.settings.parameters import Number
from gui.controls.forms import Form
from gui.controls.layouts import column, holding, row
from gui.controls.widgets import Picker, label, tip
from gui.lab.editor import Editor
from gui.panels.formula_entry import FormulaEntry
from gui.panels.network.page import Page
from gui.panels.network.pattern_grid import PatternGrid

KINDS = {
    TargetKind.OWN: N_("Its own response, as a teacher"),
    TargetKind.FORMULA: N_("A formula"),
    TargetKind.TYPED: N_("Patterns, typed or clicked"),
}
LOW = Number("low", N_("From"), -2.0, step=0.5, help=N_("The range of each input."))
HIGH = replace(LOW, key="high", label=N_("To"), default=2.0)


class TargetEntry(FormulaEntry):
    def __init__(self, editor: Editor) -> None:
        super().__init__(editor)
        self.line.setToolTip(tip(tr("In p, or in p1 and p2 for two inputs.")))
        self.setLayout(column(row(label("t ="), self.line), self.mistake, spacing=2))

    def read(self, text: str) -> Problem:
        return self.editor.experiment.problem.edited(target=text)

    def take(self, problem: Problem) -> None:
        self.editor.edit(self.editor.experiment.with_problem(problem), "target")


class TargetPage(Page):
    def __init__(self, editor: Editor) -> None:
        super().__init__(editor)
        self.kind = Picker(tr("Target"))
        self.kind.activated.connect(self._choose_kind)
        self.formula = TargetEntry(editor)
        # Going back to a formula finds it as it was left.
        self._last_formula = ""
        self.sampling = Form((LOW, HIGH, POINTS, NOISE))
        self.sampling.edited.connect(self._set_sampling)
        self.grid = PatternGrid()
        self.grid.patterns.typed.connect(self._type)
        self.grid.pasted.connect(self._paste_at)
        self.grid.removal_requested.connect(self._remove)
        self.paste, self.remove = QPushButton(tr("Paste")), QPushButton(tr("Remove rows"))
        self.paste.setToolTip(
            tip(tr("Replace all the patterns with the rows that you have copied: the inputs, and "
                   "then the targets."))
        )  # fmt: skip
        self.paste.clicked.connect(self._paste_all)
        self.remove.clicked.connect(self._remove)
        self._typed = holding(column(self.grid, row(self.paste, self.remove), spacing=3))
        self.note = label(role="note", wrap=True)
        parts = self.kind, self.formula, self.sampling, self._typed, self.note
        self.setLayout(column(*parts, spacing=3))

    def refresh(self) -> None:
        problem = self.editor.experiment.problem
        kind, sizes = typed.target_kind(problem.source), network_of(problem).layers
        # A student may still read and scroll the patterns of a locked problem.
        is_open = not self.editor.is_locked("problem")
        for control in (self.kind, self.formula, self.sampling, self.paste, self.remove):
            control.setEnabled(is_open)
        self.grid.patterns.is_editable = is_open
        offered = (one for one in KINDS if one != TargetKind.FORMULA or sizes[-1] == 1)
        self.kind.set_options((one.value, tr(KINDS[one])) for one in offered)
        self.kind.show_value(kind.value)
        self.formula.setVisible(kind == TargetKind.FORMULA)
        self.sampling.setVisible(kind != TargetKind.TYPED)
        self._typed.setVisible(kind == TargetKind.TYPED)
        if kind == TargetKind.FORMULA:
            self._last_formula = problem.source["target"]
            self.formula.show_text(self._last_formula)
        count = problem.pattern_count
        notes = [
            tr_count("{count} pattern.", "{count} patterns.", count, count=notation.count(count))
        ]
        if kind == TargetKind.TYPED:
            self.grid.show_rows(pattern_edits.pattern_rows(problem), sizes[0])
            if sizes[0] <= 2 and is_open:
                notes.append(
                    tr("On their plot, click to add, drag to move, right-click to remove.")
                )
        else:
            noise = {"noise": problem.source.get("noise", 0.0)}
            self.sampling.show_settings(typed.sampling_of(problem)._asdict() | noise)
            if not typed.is_evenly_spaced(problem):
                notes.append(tr("Changing the range or the points will space them evenly."))
        self.note.setText(" ".join(notes))

    def _choose_kind(self) -> None:
        kind, seed = TargetKind(self.kind.currentData()), self.editor.seed
        if kind != typed.target_kind(self.editor.experiment.problem.source):
            self.editor.reshape(
                lambda old: pattern_edits.with_target_kind(old, kind, seed, self._last_formula)
            )

    def _set_sampling(self, key: str, value: float) -> None:
        if key == "noise":
            self.set_key(key, value or None)
        else:
            self.editor.attempt(lambda old: pattern_edits.with_sampling(old, **{key: value}), key)

    def _type(self, at_row: int, at_column: int, text: str) -> None:
        if (value := notation.parse_number(text)) is None:
            self.editor.refuse(f"“{text}”: {LOW.expectation()}")
        else:
            self._change(lambda old: pattern_edits.with_cells(old, at_row, at_column, [[value]]))

    def _paste_at(self, at_row: int, at_column: int, text: str) -> None:
        self._change(lambda old: pattern_edits.with_pasted_cells(old, at_row, at_column, text))

    def _paste_all(self) -> None:
        text = QApplication.clipboard().text()
        self.editor.reshape(lambda old: pattern_edits.with_pasted(old, text, self.editor.seed))

    def _remove(self) -> None:
        if rows := self.grid.chosen_rows:
            self.grid.clearSelection()
            self._change(lambda old: pattern_edits.without_patterns(old, rows))
        else:
            self.editor.refuse(tr("Select the rows to remove first."))

    def _change(self, change: Callable[[Experiment], Experiment]) -> None:
        # A cell that is being hidden commits its text, and the patterns may be typed no more.
        if (
            pattern_edits.are_typed(self.editor.experiment.problem)
            and self.grid.patterns.is_editable
        ):
            self.editor.attempt(change)
