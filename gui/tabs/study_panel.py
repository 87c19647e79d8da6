"""Any declared study: a form of its settings, what it found, and its plots and tables."""

from dataclasses import replace
from functools import partial
from html import escape
from typing import Any

from PySide6.QtCore import QSizeF, Qt
from PySide6.QtWidgets import QCheckBox, QMenu, QPushButton

from core.base import blocks
from core.base.i18n import tr
from core.base.palette import MUTED
from core.figures.runs.learning_curves import LearningCurves
from core.figures.studies.study_plots import StudyPlot, plots_of
from core.lab.model import Experiment
from core.lab.sections import declared_sections
from core.studies.study import Action, DeclaredStudy, Finding, StudyResult, studies
from core.studies.tasks import LiveStudy, Request
from gui.controls.forms import Form
from gui.controls.layouts import column, discard, row, split
from gui.controls.menus import give_menu, literal
from gui.controls.table import Table
from gui.controls.widgets import Picker, label, tip, tool_button
from gui.lab.document import Drag
from gui.lab.editor import Editor
from gui.lab.exporter import Exporter
from gui.plots.canvas import Canvas, RedrawQueue
from gui.plots.pane import Pane
from gui.tabs.side_panels import Offer, Sheet, SidePanel

REPORT_SECONDS = 0.3


def study_offers(editor: Editor, redraws: RedrawQueue, exporter: Exporter) -> dict[str, Offer]:
    return {
        section.key: Offer(
            tr(section.title),
            partial(StudyPanel, section.key, editor, redraws, exporter),
            section.obstacle,
            is_wide=True,
            has_button=section.has_button,
        )
        for section in declared_sections()
    }


class StudyPane(Pane):
    """One of a study's plots, with a list of the others in place of its title."""

    def __init__(self, first: int, redraws: RedrawQueue, exporter: Exporter) -> None:
        super().__init__(Canvas(LearningCurves, redraws), exporter)
        self._first, self._result = first, None
        self._plots: list[StudyPlot] = []
        self.picker = Picker(tr("Plot"), fits=True)
        self.picker.activated.connect(self._draw)
        self.header.insertWidget(0, self.picker)
        self.header.setContentsMargins(2, 1, 0, 0)
        self.title.hide()
        self.hide()

    def show_plots(self, plots: list[StudyPlot], result: Any) -> None:
        if [plot.title for plot in plots] != [plot.title for plot in self._plots]:
            self.picker.set_options(enumerate(plot.title for plot in plots))
            self.picker.show_value(self._first)
        self._plots, self._result = plots, result
        self.setVisible(self._first < len(plots))
        self._draw()

    def _draw(self) -> None:
        if not self.isHidden() and self.picker.currentIndex() >= 0:
            plot = self._plots[self.picker.currentIndex()]
            self.canvas.switch_to(plot.kind)
            self.canvas.show_scene(plot.scene(self._result))


class StudyPanel(SidePanel):
    """Like a sweep, the study joins the lab once anything is changed here."""

    def __init__(self, key: str, editor: Editor, redraws: RedrawQueue, exporter: Exporter) -> None:
        study = studies()[key]
        assert isinstance(study, DeclaredStudy)
        super().__init__(editor, LiveStudy(study), REPORT_SECONDS)
        self.worker.reported.connect(self._show)
        self._study, self._exporter = study, exporter
        self._request: Request | None = None
        self.result: StudyResult[Any] | None = None
        self.form = Form(study.section.parameters, across=True)
        self.form.edited.connect(self._set)
        self.form.refused.connect(editor.refuse)
        self.tables: list[Table] = []
        self._actions: dict[tuple[str, str], Action] = {}
        self.buttons: dict[str, QPushButton] = {}
        self._table_column, self._button_row, self._menu_row = column(), row(), row()
        self.sheet = Sheet(tr(study.section.title))
        self.sheet.document().setDocumentMargin(2)
        self.sheet.document().documentLayout().documentSizeChanged.connect(self._fit_sheet)
        self.panes = StudyPane(0, redraws, exporter), StudyPane(1, redraws, exporter)
        self.progress, self.stop = label(role="note"), QPushButton()
        self.stop.clicked.connect(self._stop_or_retry)
        self.stop.hide()
        self.kept = QCheckBox(tr("Keep in the lab"))
        self.kept.setToolTip(tip(tr("It is then saved, exported and handed in with the lab.")))
        self.kept.clicked.connect(self._keep)
        self.csv = tool_button("export", tr("CSV"), labelled=True)
        give_menu(self.csv, self._fill_table_menu)
        plots = split(Qt.Orientation.Horizontal, *((pane, 1) for pane in self.panes))
        layout = column(
            row(self.form, None, self._button_row),
            self._table_column,
            self.sheet,
            plots,
            row(self.kept, None, self.progress, self.stop, self._menu_row, self.csv, spacing=8),
            margin=4,
            spacing=3,
        )
        layout.setStretchFactor(plots, 1)
        self.setLayout(layout)

    @property
    def _is_running(self) -> bool:
        return self.result is not None and any(part.running for part in self.result.parts.values())

    @property
    def is_settled(self) -> bool:
        return super().is_settled and not self._is_running

    def _with_study(self, experiment: Experiment) -> Experiment:
        section = self._study.section
        return section.with_settings(experiment, section.settings(experiment))

    def follow(self, scene: Any, iteration: int) -> None:
        section, experiment = self._study.section, self.editor.experiment
        offered = section.parameters_for(experiment.problem)
        self.form.show_settings(section.settings(experiment), self.editor.guide, offered)
        self.kept.setChecked(section.is_in(experiment))
        self._submit(Request(self._with_study(experiment), self.editor.seed))

    def rest(self) -> None:
        self._submit(None)

    def _set(self, key: str, value: object) -> None:
        section = self._study.section
        self.editor.attempt(lambda old: section.edited(old, key, value), (section.key, key))
        # The form shows what holds, even if that has not changed.
        self.follow(None, 0)

    def _keep(self, is_kept: bool) -> None:
        self.editor.attempt(self._with_study if is_kept else self._study.section.without)

    def _stop_or_retry(self) -> None:
        if self._is_running:
            self.worker.halt()
        elif request := self._request:
            self.worker.submit(replace(request, retry=True))

    def _show(self, report: tuple[StudyResult[Any], bool] | None) -> None:
        if report is None:
            self.result, self.canvases = None, []
            return
        self.result, is_stopped = report
        experiment, document = self.result.experiment, self.editor.document
        if self.worker.is_current:
            document.stopped.note(self._study, experiment, self.result.seed, self.result.parts)
        hidden, is_running = self.editor.guide.hidden, self._is_running
        self._show_findings(list(self._study.report(self.result, hidden)))
        self._show_actions(list(self._study.actions(self.result)))
        plots = plots_of(self._study, experiment, hidden)
        for pane in self.panes:
            pane.show_plots(plots, self.result)
        self.canvases = [pane.canvas for pane in self.panes[: len(plots)]]
        self.progress.setText(
            self._study.progress(self.result)
            if is_running
            else tr("Stopped before the end.") * is_stopped
        )
        self.stop.setText(tr("Stop computing") if is_running else tr("Start again"))
        self.stop.setVisible(is_running or is_stopped)

    def _show_findings(self, findings: list[Finding]) -> None:
        tables = [one for one in findings if isinstance(one, blocks.Table)]
        while len(self.tables) > len(tables):
            discard(self.tables.pop())
        while len(self.tables) < len(tables):
            self.tables.append(Table(tr(self._study.section.title), yielding=(0,)))
            self._table_column.addWidget(self.tables[-1])
        for widget, table in zip(self.tables, tables, strict=True):
            widget.show_rows(table.headings, table.rows, steady=self._is_running)
        texts = [escape(one.text) for one in findings if isinstance(one, blocks.Paragraph)]
        # The first paragraph is what it found, and the others say how.
        self.sheet.show_html(f'{"".join(texts[:1])} <font color="{MUTED}">{" ".join(texts[1:])}')
        self.sheet.setVisible(bool(texts))

    def _fit_sheet(self, size: QSizeF) -> None:
        line = self.fontMetrics().lineSpacing()
        self.sheet.setFixedHeight(min(max(round(size.height()), 2 * line + 4), 5 * line + 4) + 4)

    def _show_actions(self, actions: list[Action]) -> None:
        before = list(self._actions)
        self._actions = {
            (action.menu, action.title): action
            for action in actions
            if not any(map(self.editor.is_locked, action.changes))
            # Another seed would give the student other numbers.
            and (action.seed is None or not self.editor.document.lab.variables)
        }
        if list(self._actions) == before:
            return
        while self.buttons:
            discard(self.buttons.popitem()[1])
        for key in self._actions:
            menu, title = key
            if not menu:
                button = self.buttons[title] = QPushButton(title)
                button.clicked.connect(partial(self._act, key))
                self._button_row.addWidget(button)
                continue
            if menu not in self.buttons:
                button = self.buttons[menu] = QPushButton(menu, flat=True)
                button.setMenu(QMenu(button))
                self._menu_row.addWidget(button)
            self.buttons[menu].menu().addAction(title, partial(self._act, key))

    def _act(self, key: tuple[str, str], *_: object) -> None:
        editor, action = self.editor, self._actions.get(key)
        # Until its results arrive, the actions are those of the experiment before this one.
        if not (action and self.worker.is_current):
            return
        if action.seed is None:
            editor.extend(lambda old: self._with_study(action.edit(old)))
            return
        self.closed.emit()
        # One step, for undo.
        gesture = Drag()
        editor.attempt(action.edit, gesture)
        editor.document.edit(editor.document.lab.with_seed(action.seed), gesture)

    def _fill_table_menu(self, menu: QMenu) -> None:
        for table in self._study.tables(self.result.experiment) if self.result else ():
            save = partial(self._exporter.save_table, table.name, partial(table.write, self.result))
            menu.addAction(literal(table.name) + "…", save)
