"""The runs: a colour-keyed panel for each, of which the selected one is open."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import QSize
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QCheckBox, QLineEdit, QMenu, QWidget

from core.i18n import tr, tr_lab
from core.lab import MAX_RUNS, RESTARTS, RunSpec
from core.methods import FAMILIES, METHODS
from core.methods.method import STOP_PARAMETERS
from core.problems import TableNetwork
from core.results import Solution
from core.section import MAX_TEXT
from gui.editor import Editor
from gui.forms import START_HELP, Form, NumberGrid, start_symbols
from gui.icons import run_icon
from gui.spinner import Spinner
from gui.widgets import (
    Card,
    ElidedLabel,
    Fold,
    column,
    discard,
    holding,
    label,
    replace_widget,
    row,
    set_property,
    tip,
    tool_button,
)


def fill_method_menu(menu: QMenu, editor: Editor, choose: Callable[[str], None]) -> None:
    """Every method, by family. One that cannot run on the problem is disabled and says why."""
    menu.clear()
    for family, methods in FAMILIES.items():
        menu.addSection(tr(family))
        for method in methods:
            obstacle = method.obstacle(editor.experiment.problem)
            text = f"{tr(method.title)} — {obstacle}" if obstacle else tr(method.title)
            menu.addAction(text, partial(choose, method.key)).setEnabled(not obstacle)


class StartEditor(QWidget):
    """The selected run's start: alone, or with every run that starts at the same point."""

    def __init__(self, editor: Editor, alone: bool) -> None:
        super().__init__()
        self._editor, self._alone = editor, alone
        self.grid = NumberGrid({}, START_HELP)
        self.setLayout(column(self.grid))

    def refresh(self) -> None:
        editor, experiment = self._editor, self._editor.experiment
        symbols = start_symbols(experiment.problem.names, editor.view.axes)
        if symbols != self.grid.symbols:
            old, self.grid = self.grid, NumberGrid(symbols, START_HELP)
            self.grid.edited.connect(self._set)
            replace_widget(old, self.grid)
        self.setEnabled(bool(experiment.runs) and not editor.is_locked("start"))
        if experiment.runs:
            self.grid.show_values(
                experiment.start_of(experiment.runs[editor.selected], editor.seed)
            )

    def _set(self, axis: int, value: float) -> None:
        experiment, selected, seed = (
            self._editor.experiment,
            self._editor.selected,
            self._editor.seed,
        )
        runs = [selected] if self._alone else experiment.sharing_start(selected, seed)
        moved = experiment.with_start(runs, experiment.moved_start(selected, seed, {axis: value}))
        self._editor.edit(moved.showing_starts(seed), ("start", selected, axis))


class RunSettings(QWidget):
    """The selected run's parameters; and on request its stop tests, name and own start."""

    def __init__(self, editor: Editor, unfolded: bool) -> None:
        super().__init__()
        self._editor = editor
        self.method = self._run.method
        self._is_training = isinstance(editor.experiment.problem, TableNetwork)
        self.form = Form((*self.method.parameters, *[RESTARTS] * self._is_training))
        self.form.edited.connect(self._set)
        self.stops: Form | None = None
        self.more = Fold(
            tr("Stopping and name") if self._is_training else tr("Stopping, name and start"),
            self._build_more,
        )
        self.setLayout(column(self.form, self.more, spacing=0))
        if unfolded:
            self.more.toggle()

    @property
    def _run(self) -> RunSpec:
        return self._editor.experiment.runs[self._editor.selected]

    def _build_more(self) -> QWidget:
        self.stops = Form(STOP_PARAMETERS)
        self.stops.edited.connect(self._set)
        self.name = QLineEdit(maxLength=MAX_TEXT, placeholderText=tr(self.method.title))
        self.name.setAccessibleName(tr("Name"))
        self.name.textEdited.connect(self._rename)
        self.start = StartEditor(self._editor, alone=True)
        self.refresh()
        heading = label(tr("Start of this run alone"), "note")
        named = row(label(tr("Name")), self.name)
        content = holding(column(self.stops, named, heading, self.start, spacing=2))
        for widget in (heading, self.start):
            widget.setVisible(not self._is_training)
        return content

    def refresh(self) -> None:
        self.form.show_settings(
            {**self._run.settings, "restarts": self._run.restarts}, self._editor.document.lab.guide
        )
        if self.stops:
            self.stops.show_settings(self._run.settings, self._editor.document.lab.guide)
            if not self._is_training:
                self.start.refresh()
            if self.name.text() not in (self._run.name, tr_lab(self._run.name)):
                self.name.setText(tr_lab(self._run.name))
                self.name.setCursorPosition(0)

    def _set(self, key: str, value: Any) -> None:
        changes = (
            {key: value}
            if key == RESTARTS.key
            else {"settings": {**self._run.settings, key: value}}
        )
        self._put(self._run.changed(**changes), key)

    def _rename(self, name: str) -> None:
        self._put(replace(self._run, name=name), "name")

    def _put(self, run: RunSpec, key: str) -> None:
        index = self._editor.selected
        self._editor.edit(self._editor.experiment.with_run(index, run), (index, key))


class RunCard(Card):
    def __init__(self, editor: Editor, index: int) -> None:
        super().__init__()
        self._editor, self._index = editor, index
        self.check = QCheckBox()
        self.check.setIcon(run_icon(index))
        self.check.setIconSize(QSize(28, 12))
        self.check.clicked.connect(self._enable)
        self.title = ElidedLabel()
        self.opener = tool_button("closed", tr("Show its settings"), partial(editor.select, index))
        self.duplicate = tool_button("copy", tr("Duplicate this run"), self._duplicate)
        self.remove = tool_button("remove", tr("Remove this run"), self._remove)
        self.note = label(role="note", wrap=True)
        header = row(self.check, self.title, self.opener, self.duplicate, self.remove, spacing=0)
        header.setStretchFactor(self.title, 1)
        self.body = column(header, self.note, spacing=1)
        self.body.setContentsMargins(5, 0, 3, 0)
        self.setLayout(self.body)

    def refresh(self, title: str) -> None:
        experiment = self._editor.experiment
        run, is_selected = experiment.runs[self._index], self._index == self._editor.selected
        self.obstacle = run.method.obstacle(experiment.problem)
        self.title.setText(title)
        self.title.setToolTip(tip(f"{title} · {tr(run.method.title)}"))
        self.check.setAccessibleName(title)
        self.check.setChecked(run.enabled and not self.obstacle)
        self.check.setEnabled(not self.obstacle)
        self.title.setEnabled(not self.obstacle)
        self.opener.setVisible(not is_selected)
        is_editable = is_selected and not self._editor.is_locked("runs")
        self.duplicate.setVisible(is_editable and len(experiment.runs) < MAX_RUNS)
        self.remove.setVisible(is_editable)
        set_property(self, "selected", is_selected)
        if self.obstacle or not run.enabled or not is_selected:
            self.say(self.obstacle or "", "note")

    def say(self, text: str, role: str) -> None:
        self.note.setText(text)
        self.note.setVisible(bool(text))
        set_property(self.note, "role", role)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._editor.select(self._index)

    def _enable(self, enabled: bool) -> None:
        experiment = self._editor.experiment
        run = replace(experiment.runs[self._index], enabled=enabled)
        self._editor.edit(experiment.with_run(self._index, run))

    def _duplicate(self) -> None:
        self._editor.add_run(self._editor.experiment.runs[self._index])

    def _remove(self) -> None:
        self._editor.edit(self._editor.experiment.without_run(self._index))


class RunList(QWidget):
    def __init__(self, editor: Editor) -> None:
        super().__init__()
        self._editor = editor
        self.cards: list[RunCard] = []
        self.settings: RunSettings | None = None
        self._open: object = None
        self.add = tool_button("add", tr("Add a run"), labelled=True)
        self.menu = QMenu(self.add, toolTipsVisible=True)
        self.menu.aboutToShow.connect(partial(fill_method_menu, self.menu, editor, self._add))
        self.add.setMenu(self.menu)
        self._stack = column(spacing=2)
        header = row(label(tr("Runs"), "heading"), None, self.add)
        header.setContentsMargins(6, 0, 0, 0)
        self.setLayout(column(header, self._stack, spacing=1))

    def refresh(self) -> None:
        editor, runs = self._editor, self._editor.experiment.runs
        is_open = editor.selected, runs[editor.selected].method_key if runs else None
        unfolded = self.settings is not None and self.settings.more.is_open
        if self.settings and is_open != self._open:
            discard(self.settings)
            self.settings = None
        while len(self.cards) > len(runs):
            discard(self.cards.pop())
        while len(self.cards) < len(runs):
            self.cards.append(RunCard(editor, len(self.cards)))
            self._stack.addWidget(self.cards[-1])
        for card, title in zip(self.cards, editor.experiment.run_titles(), strict=True):
            card.refresh(title)
        if runs:
            card = self.cards[editor.selected]
            if self.settings is None:
                self.settings, self._open = RunSettings(editor, unfolded), is_open
                card.body.insertWidget(1, self.settings)
            self.settings.refresh()
            self.settings.setEnabled(not card.obstacle)
        self.add.setEnabled(len(runs) < MAX_RUNS and not editor.is_locked("runs"))

    def show_solution(self, solution: Solution) -> None:
        """A run that went wrong says so where its settings are."""
        result = solution.results.get(self._editor.selected)
        has_theory = not self._editor.is_hidden("theory")
        if self.settings and isinstance(rate := self.settings.form.editors.get("rate"), Spinner):
            rate.mark_limit(result.rate_limit if result and has_theory else None)
        if result and result.ending and solution.experiment.runs == self._editor.experiment.runs:
            text = result.ending.describe(has_theory) if result.failed else ""
            self.cards[self._editor.selected].say(text, "warning")

    def _add(self, key: str) -> None:
        runs = self._editor.experiment.runs
        start = runs[self._editor.selected].start if runs else None
        self._editor.add_run(RunSpec(key, METHODS[key].defaults(), start=start))
