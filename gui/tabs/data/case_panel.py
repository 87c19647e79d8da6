"""Type a case, and see what the selected run's network predicts for it."""

from html import escape

from PySide6.QtCore import QLocale, Qt
from PySide6.QtWidgets import QLineEdit, QPushButton

from core.base import notation
from core.base.i18n import tr
from core.base.notation import abridged
from core.base.palette import ACCENT, BAR, MUTED, TRACK, WARNING
from core.figures.common.scene import RunsScene
from core.problems import Problem
from core.problems.network.typed_case import Field, Prediction
from core.studies.runs.results import ExperimentResults, RunResult
from core.studies.training.tasks import Case, CaseAnswer, CasePredictor
from gui.controls.layouts import column, holding, row, split
from gui.controls.widgets import ElidedLabel
from gui.lab.editor import Editor
from gui.tabs.data.case_fields import CaseFields
from gui.tabs.side_panels import Sheet, SidePanel

# With more inputs than this, there is a box to search them.
FEW_INPUTS = 12
MOST_CLASSES = 10


class CasePanel(SidePanel):
    """What is typed stays while the network is trained again, until another table is opened."""

    def __init__(self, editor: Editor) -> None:
        super().__init__(editor, CasePredictor())
        self.worker.reported.connect(self._show)
        self._shown: tuple[ExperimentResults, int, RunResult] | None = None
        self._asked: Case | None = None
        self._fields: list[Field] = []
        self._typed: dict[str, str] = {}
        self.prediction: Prediction | None = None
        self.fields, self.sheet = CaseFields(), Sheet(tr("Prediction"))
        self.fields.edited.connect(self._take)
        self.search = QLineEdit(placeholderText=tr("Find an input"), clearButtonEnabled=True)
        self.search.setAccessibleName(tr("Find an input"))
        self.search.textChanged.connect(self._build)
        self.search.hide()
        self.reset = QPushButton(tr("Back to the typical row"))
        self.reset.clicked.connect(self._reset)
        hint = ElidedLabel(tr("Change any value. A blank is a gap."), role="note")
        header = row(hint, self.search, self.reset)
        header.setStretch(0, 1)
        left = holding(column(header, self.fields))
        self.setLayout(
            column(split(Qt.Orientation.Horizontal, (left, 5), (self.sheet, 2)), margin=4)
        )

    def follow(self, scene: RunsScene, iteration: int) -> None:
        self._shown = (scene.runs, *scene.featured) if scene.featured else None
        self._ask()

    def _take(self, name: str, text: str) -> None:
        self._typed[name] = text
        self._ask()

    def _reset(self) -> None:
        self._typed = {}
        self._build()
        self._ask()

    def _ask(self) -> None:
        if self._shown is None:
            self.prediction = None
            self.sheet.show_html(_note(tr("Switch on a run to see its prediction.")))
            return
        runs, index, result = self._shown
        problem = runs.problem_of(index)
        if self._asked and _source(self._asked.problem) != _source(problem):
            self._typed = {}
        case = Case(problem, result, dict(self._typed), QLocale().decimalPoint())
        if case != self._asked or self.prediction is None:
            self._asked = case
            self.worker.submit(case)

    def _build(self) -> None:
        sought = self.search.text() * (len(self._fields) > FEW_INPUTS)
        self.fields.show_fields(self._fields, self._typed, sought)
        self.fields.show_marks(self.prediction.marks if self.prediction else {})

    def _show(self, answer: CaseAnswer) -> None:
        if self._shown is None:
            return
        runs, index, result = self._shown
        self.prediction = answer.prediction
        if answer.fields != self._fields:
            self._fields = answer.fields
            self.search.setVisible(len(self._fields) > FEW_INPUTS)
            self._build()
        self.fields.show_marks(self.prediction.marks)
        notes = [runs.experiment.run_titles()[index]]
        if result.ending is None:
            notes.append(tr("Still training…"))
        elif result.diverged and result.restored is None:
            notes.append(result.ending.describe())
        self.sheet.show_html(_note(" · ".join(notes)) + _html(self.prediction))


def _source(problem: Problem) -> list[object]:
    return [problem.source.get(key) for key in ("table", "table_text", "example")]


def _note(text: str, colour: str = MUTED) -> str:
    return f'<p style="color: {colour}; margin: 4px 0">{escape(text)}</p>'


def _html(prediction: Prediction) -> str:
    if prediction.obstacle:
        return _note(f"{tr('No prediction.')} {prediction.obstacle}", WARNING)
    parts = [
        f'<p style="margin: 6px 0">{escape(abridged(name, 80))}<br>'
        f'<span style="font-size: 17pt; font-weight: 600; color: {ACCENT}">'
        f"{escape(abridged(value, 60))}</span></p>"
        for name, value in prediction.values
    ]
    if outside := prediction.outside:
        names = notation.first_few(map(abridged, outside), 5)
        warning = tr("The prediction is only a guess. Outside the training range: {names}",
                     names=names)  # fmt: skip
        parts.insert(len(parts) == 1, _note(f"⚠ {warning}", WARNING))
    if prediction.scores:
        rows = (_score(*one, prediction.are_chances) for one in prediction.scores[:MOST_CLASSES])
        parts.append(_note(tr("Probability") if prediction.are_chances else tr("Output")))
        parts.append(f'<table width="100%" cellspacing="3">{"".join(rows)}</table>')
        if (rest := len(prediction.scores) - MOST_CLASSES) > 0:
            parts.append(_note(tr("Other classes, each lower: {count}", count=rest)))
    return "".join(parts)


def _score(name: str, score: float, is_chance: bool) -> str:
    text = notation.number(score, 4)
    if is_chance:
        text = "<0.1%" if score < 0.001 else ">99.9%" if score > 0.999 else notation.percent(score)
    filled = round(100 * min(max(score, 0), 1))
    cells = "".join(
        f'<td width="{width}%" bgcolor="{colour}"></td>'
        for width, colour in ((filled, BAR), (100 - filled, TRACK))
        if width
    )
    return (
        f"<tr><td>{escape(abridged(name, 22))}</td>"
        f'<td width="25%"><table width="100%" cellspacing="0"><tr>{cells}</tr></table></td>'
        f'<td align="right">{escape(text.replace(".", QLocale().decimalPoint()))}</td></tr>'
    )
