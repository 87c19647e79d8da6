"""Any declared study: a form of its settings, what it found, and its plots and tables."""

from functools import partial
from html import escape
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMenu, QPushButton

from core.base.blocks import Table
from core.base.i18n import tr
from core.explain import html
from core.figures.runs.learning_curves import LearningCurves
from core.figures.studies.study_plots import StudyPlot, plots_of
from core.lab.sections import declared_sections
from core.studies.study import DeclaredStudy, Finding, StudyResult, studies
from core.studies.tasks import LiveStudy, Request
from gui.controls.forms import Form
from gui.controls.layouts import column, holding, row, split
from gui.controls.widgets import Picker, label, tool_button
from gui.lab.editor import Editor
from gui.lab.exporter import Exporter
from gui.plots.canvas import Canvas, RedrawQueue
from gui.plots.pane import export_button
from gui.tabs.side_panels import Offer, Sheet, SidePanel

REPORT_SECONDS = 0.2


def study_offers(editor: Editor, redraws: RedrawQueue, exporter: Exporter) -> dict[str, Offer]:
    return {
        section.key: Offer(
            tr(section.title),
            partial(StudyPanel, section.key, editor, redraws, exporter),
            section.obstacle,
        )
        for section in declared_sections()
    }


class StudyPanel(SidePanel):
    """Like a sweep, the study joins the lab once a setting is changed here."""

    def __init__(self, key: str, editor: Editor, redraws: RedrawQueue, exporter: Exporter) -> None:
        study = studies()[key]
        assert isinstance(study, DeclaredStudy)
        super().__init__(editor, LiveStudy(study), REPORT_SECONDS)
        self.worker.reported.connect(self._show)
        self._study, self._exporter = study, exporter
        self._request: Request | None = None
        self._plots: list[StudyPlot] = []
        self.result: StudyResult[Any] | None = None
        self.form, self.sheet = Form(study.section.parameters), Sheet(tr(study.section.title))
        self.form.edited.connect(self._set)
        self.picker, self.canvas = Picker(tr("Plot")), Canvas(LearningCurves, redraws)
        self.picker.activated.connect(self._show_plot)
        header = row(self.picker, export_button(self.canvas, exporter))
        header.setStretchFactor(self.picker, 1)
        self._plot_area = holding(column(header, self.canvas, spacing=2))
        self._plot_area.hide()
        self.progress, self.stop = label(role="note"), QPushButton()
        self.stop.clicked.connect(self._stop_or_retry)
        self.stop.hide()
        self.csv = tool_button("export", tr("CSV"), labelled=True)
        menu = QMenu(self.csv)
        menu.aboutToShow.connect(partial(self._fill_table_menu, menu))
        self.csv.setMenu(menu)
        body = split(Qt.Orientation.Vertical, (self.sheet, 1), (self._plot_area, 2))
        layout = column(self.form, body, row(self.progress, None, self.stop, self.csv), margin=4)
        layout.setStretchFactor(body, 1)
        self.setLayout(layout)

    @property
    def _is_running(self) -> bool:
        return self.result is not None and any(part.running for part in self.result.parts.values())

    @property
    def is_settled(self) -> bool:
        return super().is_settled and not self._is_running

    def follow(self, scene: Any, iteration: int) -> None:
        section, experiment = self._study.section, self.editor.experiment
        settings = section.settings(experiment)
        self.form.show_settings(settings, self.editor.document.lab.guide)
        self._ask(Request(section.with_settings(experiment, settings), self.editor.seed))

    def rest(self) -> None:
        self._ask(None)

    def _ask(self, request: Request | None) -> None:
        if request != self._request:
            self._request = request
            self.worker.submit(request)

    def _set(self, key: str, value: object) -> None:
        section, experiment = self._study.section, self.editor.experiment
        settings = {**section.settings(experiment), key: value}
        self.editor.edit(section.with_settings(experiment, settings), (section.key, key))

    def _stop_or_retry(self) -> None:
        if self._is_running:
            self.worker.halt()
        elif request := self._request:
            self.worker.submit(Request(request.experiment, request.seed, retry=True))

    def _show(self, report: tuple[StudyResult[Any], bool] | None) -> None:
        if report is None:
            self.result, self.canvases = None, []
            return
        self.result, is_stopped = report
        experiment, document = self.result.experiment, self.editor.document
        if self.worker.is_current:
            document.stopped.note(self._study, experiment, self.result.seed, self.result.parts)
        hidden = document.lab.guide.hidden
        self.sheet.show_html("".join(map(_html, self._study.report(self.result, hidden))))
        self._plots = plots_of(self._study, experiment, hidden)
        self.picker.set_options(enumerate(plot.title for plot in self._plots))
        self._show_plot()
        is_running = self._is_running
        self.progress.setText(
            tr("Running…") if is_running else tr("Stopped before the end.") * is_stopped
        )
        self.stop.setText(tr("Stop computing") if is_running else tr("Start again"))
        self.stop.setVisible(is_running or is_stopped)

    def _show_plot(self) -> None:
        self._plot_area.setVisible(bool(self._plots))
        self.canvases = [self.canvas] * bool(self._plots)
        if self.result and self._plots:
            plot = self._plots[self.picker.currentIndex()]
            if plot.kind is not self.canvas.kind:
                self.canvas.set_kind(plot.kind)
            self.canvas.show_scene(plot.scene(self.result))

    def _fill_table_menu(self, menu: QMenu) -> None:
        menu.clear()
        for table in self._study.tables(self.result.experiment) if self.result else ():
            save = partial(self._exporter.save_table, table.name, partial(table.write, self.result))
            menu.addAction(table.name.replace("&", "&&") + "…", save)


def _html(finding: Finding) -> str:
    if isinstance(finding, Table):
        return html.table(finding.headings, finding.rows)
    return f"<p>{escape(finding.text)}</p>"
