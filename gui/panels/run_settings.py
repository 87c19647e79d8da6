"""The selected run's settings and start."""

from dataclasses import replace
from typing import Any

from PySide6.QtWidgets import QLineEdit, QWidget

from core.base.i18n import tr, tr_lab
from core.lab.model import RESTARTS, RunSpec
from core.lab.rule_edits import run_as_rule
from core.methods.rule.method import RULE
from core.settings.parameters import Settings
from core.settings.toml_section import MAX_TEXT
from gui.controls.forms import START_HELP, Form, NumberGrid, start_symbols
from gui.controls.layouts import column, holding, replace_widget, row
from gui.controls.widgets import Fold, label
from gui.lab.editor import Editor
from gui.panels.rule_editor import RuleEditor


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
        self.grid.setVisible(not editor.is_hidden("start"))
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
        self._is_training = bool(editor.experiment.problem.dataset)
        is_typed = self._run.method_key == RULE
        self.rule = RuleEditor(editor, lambda: self._run, self._change) if is_typed else None
        own = () if is_typed else self.method.parameters
        self.form = Form((*own, *([RESTARTS] if self._is_training else [])))
        self.form.edited.connect(self._set)
        self.stops: Form | None = None
        self._chosen: Settings = {}
        self.more = Fold(
            tr("Stopping and name") if self._is_training else tr("Stopping, name and start"),
            self._build_more,
        )
        self.setLayout(column(*filter(None, [self.rule]), self.form, self.more, spacing=0))
        if unfolded:
            self.more.toggle()

    @property
    def _run(self) -> RunSpec:
        return self._editor.experiment.runs[self._editor.selected]

    def _build_more(self) -> QWidget:
        self.stops = Form(self.method.stop_parameters)
        self.stops.edited.connect(self._set)
        self.stops.show_automatic(self._chosen)
        self.name = QLineEdit(maxLength=MAX_TEXT, placeholderText=tr(self.method.title))
        self.name.setAccessibleName(tr("Name"))
        self.name.textEdited.connect(self._rename)
        self.start = StartEditor(self._editor, alone=True)
        self.refresh()
        heading = label(tr("Start of this run alone"), "note")
        named = row(label(tr("Name")), self.name)
        content = holding(column(self.stops, named, heading, self.start, spacing=2))
        for widget in (heading, self.start):
            widget.setHidden(self._is_training or self._editor.is_hidden("start"))
        return content

    def show_automatic(self, chosen: Settings) -> None:
        self._chosen = chosen
        for form in filter(None, (self.form, self.stops)):
            form.show_automatic(chosen)

    def refresh(self) -> None:
        if self.rule:
            self.rule.refresh()
        self.form.show_settings(
            {**self._run.settings, "restarts": self._run.restarts}, self._editor.guide
        )
        if self.stops:
            self.stops.show_settings(self._run.settings, self._editor.guide)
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
        self._change(key, **changes)

    def _change(self, gesture: str, **changes: Any) -> None:
        self._put(self._run.changed(**changes), gesture)

    def edit_as_rule(self) -> None:
        self._put(run_as_rule(self._run, self._editor.experiment.problem, self._chosen), "method")

    def _rename(self, name: str) -> None:
        self._put(replace(self._run, name=name), "name")

    def _put(self, run: RunSpec, key: str) -> None:
        index = self._editor.selected
        self._editor.edit(self._editor.experiment.with_run(index, run), (index, key))
