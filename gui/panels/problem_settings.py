"""A problem's settings: its declared parameters and its own numbers."""

from typing import Any

from PySide6.QtWidgets import QWidget

from core.base.i18n import N_, tr
from core.problems import Problem
from gui.controls.forms import Form, NumberGrid
from gui.controls.layouts import column
from gui.controls.widgets import label
from gui.lab.editor import Editor

# More numbers than this are edited in the lab file.
MOST_SPINNERS = 24


class ProblemSettings(QWidget):
    """A problem's declared parameters, after the numbers that are particular to its kind."""

    def __init__(self, editor: Editor) -> None:
        super().__init__()
        self._editor, problem = editor, editor.experiment.problem
        self._shape = _shape(problem)
        self.form = Form(problem.parameters)
        self.form.edited.connect(self._set)
        self.numbers: NumberGrid | None = None
        layout = column(spacing=2)
        if problem.coefficients and (symbols := _symbols(problem)):
            help_text = N_("One of the numbers that define the surface.")
            self.numbers = NumberGrid(dict(enumerate(symbols)), help_text, 0.5)
            self.numbers.edited.connect(self._set_coefficient)
            layout.addWidget(label(tr(problem.coefficients.title), "note", wrap=True))
            layout.addWidget(self.numbers)
        layout.addWidget(self.form)
        self.setLayout(layout)
        self.show_problem(problem)

    def fits(self, problem: Problem) -> bool:
        return self._shape == _shape(problem)

    def show_problem(self, problem: Problem) -> None:
        self.form.show_settings(problem.settings)
        if self.numbers and problem.coefficients:
            self.numbers.show_values(problem.coefficients.values)

    def _set(self, key: str, value: Any) -> None:
        # Fewer taps could leave a free one that no longer exists.
        changes = {key: value} | ({"free": None} if key == "taps" else {})
        self._editor.attempt(lambda old: old.with_problem(old.problem.edited(**changes)), key)

    def _set_coefficient(self, index: int, value: float) -> None:
        if numbers := self._editor.experiment.problem.coefficients:
            self._editor.attempt(
                lambda old: old.with_problem(numbers.edited(index, value)), ("coefficient", index)
            )


def _symbols(problem: Problem) -> list[str]:
    """Of the coefficients that get a spinner."""
    numbers = problem.coefficients
    if not numbers or len(numbers.values) > MOST_SPINNERS:
        return []
    return [numbers.symbol(index) for index in range(len(numbers.values))]


def _shape(problem: Problem) -> tuple[object, ...]:
    return problem.kind, problem.parameters, _symbols(problem)
