"""The Your data tab: a multilayer perceptron trained on the user's own table."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence, QShortcut

from core.base.i18n import tr
from core.datasets import source
from core.datasets.dataset import Dataset
from core.figures import plots_for_methods
from core.figures.common.scene import RunsScene
from core.figures.studies.diagnosis import InputImportance
from core.figures.studies.fit import Confusion, fit_plots, focuses
from core.figures.studies.training import TrainingCurves
from core.lab.table_edits import answered, on_new_table, renamed, with_choices, with_role
from core.problems import Problem
from core.problems.network.metrics import Assessment
from core.studies.runs.results import ExperimentResults, RunResult
from core.studies.tasks import LiveRuns
from core.studies.training.description import committees, description
from core.studies.training.tasks import Assessor, Moment, assessment_at
from core.tables.notes import Answer, Level
from gui.base.turns import Steps
from gui.base.worker import Worker
from gui.controls.layouts import Wrapping, column, holding, split
from gui.controls.widgets import Card, Picker, tool_button
from gui.lab.editor import Editor
from gui.lab.exporter import Exporter
from gui.panels.table_notes import NoteStrips
from gui.panels.table_opener import TableOpener
from gui.panels.table_preview import TARGET, TablePreview
from gui.panels.table_source import SourcePanel
from gui.plots.canvas import Canvas
from gui.plots.pane import SwitchingPane
from gui.tabs.data.explore import data_offers
from gui.tabs.data.exports import DataExports
from gui.tabs.data.panels import NetworkPanel
from gui.tabs.data.surface import SurfacePane
from gui.tabs.runs_tab import RunsTab
from gui.tabs.side_panels import SidePanels

REPORT_SECONDS = 0.15


class DataTab(RunsTab):
    def __init__(self, editor: Editor, exporter: Exporter) -> None:
        super().__init__(editor, exporter, LiveRuns(), REPORT_SECONDS)
        self.opener = TableOpener(self, exporter.preferences)
        self.assessor = Worker(Assessor(), self)
        self.assessor.reported.connect(self._show_assessment)
        self._moment: Moment | None = None

    def build(self) -> Steps:
        editor, exporter = self.editor, self.exporter
        self.source, self.network = SourcePanel(self.opener, True), NetworkPanel(editor)
        self.source.chosen.connect(self.take_table)
        self.source.reread.connect(self._reread)
        QShortcut(QKeySequence.StandardKey.Paste, self, self.source.paste.click)
        self.preview = TablePreview()
        self.preview.role_changed.connect(self._set_role, Qt.ConnectionType.QueuedConnection)
        self.preview.renamed.connect(self._rename)
        self.notes = NoteStrips()
        self.notes.answered.connect(self.source.take_answer)
        for panel in (self.source, self.network):
            panel.answered.connect(self._answer)
        yield
        self.learning = SwitchingPane((TrainingCurves,), self.redraws, exporter)
        self.curves = self.learning.canvas
        self.fit = SwitchingPane((Confusion,), self.redraws, exporter)
        self.focus = Picker(tr("Show"))
        self.focus.activated.connect(self._show_fit)
        self.fit.header.insertWidget(self.fit.header.count() - 1, self.focus)
        self.fit.picker.activated.connect(self._show_fit)
        self.fit.picker.activated.connect(self._ask_for_assessment)
        self._assessment: Assessment | None = None
        self.surface = SurfacePane(editor, self.playback, self.redraws, exporter)
        self._was_series = False
        self._plots = split(
            Qt.Orientation.Horizontal,
            (self.learning, 11),
            (self.fit, 10),
            (self.surface, 11),
        )
        self.exports = DataExports(self, exporter, self._selection)
        export = tool_button("export", tr("Export and predict"), labelled=True)
        export.setMenu(self.exports)
        self.panels = SidePanels(editor, data_offers(editor, self.redraws, exporter))
        self.panels.changed.connect(self._open_panel)
        self._usual = split(Qt.Orientation.Vertical, (self.preview, 3), (self._plots, 7))
        self._foot = holding(
            column(Wrapping(self.playback, self.panels.buttons, export), self.table)
        )
        work = column(self.notes, holding(column(self._usual, self.panels)), self._foot)
        work.setStretch(1, 1)
        yield
        card = self._source_card = Card()
        card.setLayout(column(self.source, margin=5))
        self.lay_out((card, self.network, self.run_list), work)

    @property
    def problem(self) -> Problem:
        return self.editor.experiment.problem

    @property
    def dataset(self) -> Dataset:
        assert self.problem.dataset
        return self.problem.dataset

    @property
    def canvases(self) -> list[Canvas]:
        shown = self.curves, self.fit.canvas, self.surface.canvas
        return [canvas for canvas in shown if canvas.scene]

    @property
    def is_settled(self) -> bool:
        is_reading = self.opener.is_busy or self.exports.job.is_busy
        return (
            super().is_settled
            and self.assessor.is_current
            and self.surface.planes.is_settled
            and self.panels.is_settled
            and not is_reading
        )

    def refresh(self) -> None:
        super().refresh()
        # A retrained network is shown trained.
        if not self.playback.is_playing and self.panels.key != "inspector":
            self.playback.go_to(math.inf)
        dataset, is_locked = self.dataset, self.editor.is_locked("problem")
        notes = dataset.notes
        remarks = [note for note in notes if note.level == Level.REMARK]
        experiment = self.editor.experiment
        lines = *description(experiment)[:2], *committees(experiment)
        self.source.show_table(self.problem.source, dataset.table, remarks, *lines)

        self.notes.show_data(
            self.problem.table,
            notes[: 0 if self.editor.is_hidden("problem") else None],
            not is_locked,
        )
        self.source.setEnabled(not is_locked)
        self.network.refresh()
        for part in (self._source_card, self.network, self.preview):
            part.setVisible(not self.editor.is_hidden("problem"))
        self.learning.setVisible(not self.editor.is_hidden("curves"))
        if self._was_series != bool(dataset.series):
            # Time needs the width.
            self._was_series = bool(dataset.series)
            self._plots.setSizes([1150, 1750, 1100] if dataset.series else [1000] * 3)
        self.surface.refresh()
        self._arrange()
        self.preview.show_dataset(dataset, not is_locked)

    def _arrange(self) -> None:
        self.panels.refresh()
        self._usual.setVisible(not self.panels.key)
        self._foot.setVisible(not self.panels.is_wide)
        self._update_panel()

    def _open_panel(self) -> None:
        # The inspector begins at the first step, and all else is of the trained network.
        usual, other = (0, math.inf) if self.panels.key == "inspector" else (math.inf, 0)
        if self.playback.position == other:
            self.playback.go_to(usual)
        self._arrange()

    def _update_panel(self) -> None:
        if self.runs:
            self.panels.follow(RunsScene(self.runs, self.editor.selected), self.playback.iteration)

    def take_table(self, keys: dict[str, Any]) -> bool:
        """The same file, read again, keeps its columns and network if they still fit."""
        fresh, old = {"kind": self.problem.kind} | keys, self.problem.source
        is_same = any(key in keys and keys[key] == old.get(key) for key in ("table", "table_text"))
        if self.editor.is_locked("problem"):
            self.editor.refuse(tr("This lab's problem is locked. Start a new lab to use a table."))
        else:
            self.opener.open(fresh, self.editor.seed, self._use, old if is_same else None)
        return True

    def _reread(self, options: dict[str, str]) -> None:
        self.refresh()
        self.take_table(source.source_keys(self.problem.source) | options)

    def _use(self, problem: Problem) -> None:
        self.editor.use_table(on_new_table(self.editor.experiment, problem))

    def _answer(self, answer: Answer) -> None:
        self._change(partial(answered, self.problem, answer))

    def _rename(self, place: int, name: str) -> None:
        self._change(partial(renamed, self.problem, self.dataset.table.columns[place], name))

    def _change(self, change: Callable[[], Problem]) -> None:
        """Off the window's thread, since the table may have to be looked through again."""
        before = self.problem

        def use(problem: Problem) -> None:
            if self.problem is before:
                self.editor.edit(with_choices(self.editor.experiment, problem))

        self.opener.start(change, use, lambda error: self.editor.refuse(str(error)))

    def _set_role(self, place: int, role: int, chosen: bool) -> None:
        columns = self.dataset.table.columns
        if place < len(columns):
            change = partial(with_role, self.problem, columns[place], role == TARGET, chosen)
            self.editor.attempt(lambda old: with_choices(old, change()))

    def show_report(self, runs: ExperimentResults) -> None:
        runs = runs.concealing(self.editor.guide.hidden)
        self.show_runs(runs)
        self.learning.offer([TrainingCurves, *plots_for_methods(runs.experiment)])
        self.curves.show_scene(RunsScene(runs, self.editor.selected))
        self._ask_for_assessment()
        self.surface.follow(runs)
        self._update_panel()

    def seek(self, position: float) -> None:
        self.curves.seek(position)
        self.surface.seek(position)
        self._update_panel()
        self._ask_for_assessment()

    def _featured(self) -> tuple[int, RunResult] | None:
        return RunsScene(self.runs, self.editor.selected).featured if self.runs else None

    def _selection(self) -> tuple[ExperimentResults, RunResult] | None:
        featured = self._featured()
        return (self.runs, featured[1]) if self.runs and featured and featured[1].ending else None

    def _ask_for_assessment(self) -> None:
        if not (self.runs and (featured := self._featured())):
            self.fit.canvas.clear()
            self._moment = None
            self.notes.show_result(())
            return
        result, position, problem = (
            featured[1],
            self.playback.position,
            self.runs.problem_of(featured[0]),
        )
        moment = Moment(
            problem,
            result,
            None if position >= result.iterations else result.trace.row_at(position),
            self.fit.canvas.kind is InputImportance,
        )
        if moment != self._moment:
            self._moment = moment
            self.assessor.submit(moment)

    def _show_assessment(self, assessment: Assessment) -> None:
        if self._moment:
            self._assessment = assessment
            is_final = self._moment.row is None and self._moment.result.ending
            is_current = self.runs and self.runs.experiment.problem is self.problem
            if is_final and is_current and assessment.problem is self._moment.problem:
                own = () if self.editor.is_hidden("table") else assessment.shortfalls
                self.notes.show_result([*assessment.dataset.giveaways, *own])
            self.fit.offer(fit_plots(assessment.problem))
            self._show_fit()

    def _show_fit(self) -> None:
        if self._assessment and self._moment:
            options = focuses(self.fit.canvas.kind, self._assessment.dataset)
            self.focus.set_options(options.items())
            self.focus.setVisible(len(options) > 1)
            self.fit.canvas.show_scene(replace(self._assessment, focus=self.focus.currentData()))
            # Importance takes a pass over the table for each input, which is too slow to film.
            is_quick = self.fit.canvas.kind is not InputImportance
            scenes = partial(assessment_at, self._moment, self.focus.currentData())
            self.fit.canvas.scenes = scenes if is_quick else None

    def shut_down(self) -> None:
        super().shut_down()
        for part in (
            self.opener,
            self.exports.job,
            self.assessor,
            self.surface.planes,
            self.surface.readout.worker,
            self.panels,
        ):
            part.shut_down()
