"""The Multi-start tab: basins of attraction, and what they say about finding the best minimum."""

from dataclasses import replace
from functools import partial

from PySide6.QtCore import QEvent, Qt, Signal
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QHBoxLayout, QMenu, QProgressBar, QPushButton, QWidget

from core.base import notation
from core.base.i18n import tr, tr_count
from core.figures.studies.basins import Basins
from core.figures.studies.outcome_charts import ProfileChart, charts_for
from core.lab.model import MAX_RUNS, Experiment, RunSpec
from core.lab.multistart_spec import MAX_POINTS, Starts
from core.problems.map_view import View
from core.studies.multistart.files import write_outcomes, write_starts
from core.studies.multistart.scene import LiveMultiStarts, MultiStartRequest, MultiStartScene
from core.studies.multistart.text import advice, letters, outcome_table, shown_outcomes
from core.studies.multistart_study import MULTISTARTS
from core.studies.runs.results import ExperimentResults
from core.studies.tasks import LiveRuns, Request
from gui.base.turns import Steps
from gui.base.worker import Worker
from gui.controls.icons import swatch
from gui.controls.layouts import MapSplitter, column, holding, row, split
from gui.controls.menus import give_menu, literal
from gui.controls.table import Table
from gui.controls.widgets import ElidedLabel, YieldingLabel, label, single_shot, tool_button
from gui.lab.editor import Editor
from gui.lab.exporter import Exporter
from gui.panels.problem_panel import ProblemPanel
from gui.plots.canvas import Canvas, RedrawQueue
from gui.plots.interactive import ZoomingCanvas
from gui.plots.pane import Pane, SwitchingPane
from gui.plots.spacing import Spacing
from gui.tabs.data.panels import NetworkPanel
from gui.tabs.multistart.panels import MethodList, StartsPanel
from gui.tabs.tab import OWN_EXAMPLE, Tab

REPORT_SECONDS = 0.2
# Edits that come closer together than this are the turning of one setting.
TURNING_MILLISECONDS = 300


class BasinCanvas(ZoomingCanvas):
    # The start under the pointer, or None.
    hovered = Signal(object)

    def __init__(self, redraws: RedrawQueue) -> None:
        super().__init__(Basins, redraws)
        self.start: int | None = None

    def _hover(self, start: int | None) -> None:
        if start != self.start:
            self.start = start
            self.hovered.emit(start)

    def _start_near(self, x: float, y: float) -> int | None:
        """None while what is drawn still has the starts of an earlier scene."""
        if self.scene is None:
            return None
        drawn, newest = (
            one.comparison.results[one.index].spec.starts for one in (self.plot.scene, self.scene)
        )
        return self.plot.start_near(x, y) if drawn == newest else None

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        super().mouseMoveEvent(event)
        is_free = self.plot is not None and not event.buttons()
        self._hover(self._start_near(*self.pixel_of(event)) if is_free else None)

    def click_at(self, x: float, y: float, keys: Qt.KeyboardModifier) -> None:
        self.start = self._start_near(x, y)
        super().click_at(x, y, keys)

    def leaveEvent(self, event: QEvent) -> None:
        self._hover(None)


class MultiStartTab(Tab):
    def __init__(self, editor: Editor, exporter: Exporter) -> None:
        super().__init__(editor, exporter, LiveMultiStarts(), REPORT_SECONDS)
        self.scene: MultiStartScene | None = None
        self._chosen = 1
        self._is_turning = False
        self._since_edit = single_shot(self, TURNING_MILLISECONDS, self._stop_turning)
        # The path under the pointer is run again on a thread of its own.
        self.previewer = Worker(LiveRuns(), self)
        self.previewer.reported.connect(self._show_preview)

    def build(self) -> Steps:
        editor, exporter = self.editor, self.exporter
        self.problem = ProblemPanel(editor, [], self.redraws, exporter)
        yield
        self.network = NetworkPanel(editor)
        self.starts, self.methods = StartsPanel(editor), MethodList(editor)
        self.methods.selected_changed.connect(self.refresh)
        yield
        self.maps = [BasinCanvas(self.redraws) for _ in range(2)]
        self.spacing = Spacing(self)
        self.spacing.changed.connect(self._show_maps)
        self._panes = [
            self._map_pane(self.maps[0], self.spacing.button),
            self._map_pane(self.maps[1]),
        ]
        self._panes[1].hide()
        values, *shared = charts_for(editor.experiment.multistart_surface)
        self.values = Canvas(values, self.redraws)
        self.chart = SwitchingPane(shared, self.redraws, exporter)
        charts = split(Qt.Orientation.Vertical, (Pane(self.values, exporter), 1), (self.chart, 1))
        maps = row(*self._panes, spacing=5)
        for pane in self._panes:
            maps.setStretchFactor(pane, 1)
        self.plots = MapSplitter(holding(maps), charts)
        self.table = Table(tr("Outcomes"), 6)
        self.table.setToolTip(tr("Iterations and evaluations are medians."))
        self.table.row_chosen.connect(self._choose_outcome)
        self.advice = label(wrap=True)
        self.advice.setContentsMargins(4, 0, 0, 0)
        work = column(self.plots, self._progress_row(), self.advice, self.table)
        work.setStretch(0, 1)
        problem = holding(column(self.problem, self.network))
        yield
        self.lay_out((problem, self.starts, self.methods), work)

    def _map_pane(self, canvas: BasinCanvas, *tools: QWidget) -> Pane:
        canvas.view_changed.connect(self._zoom)
        canvas.hovered.connect(self._preview)
        canvas.clicked.connect(partial(self._click, canvas))
        home = tool_button("home", tr("Back to the whole surface"), self._go_home)
        return Pane(canvas, self.exporter, home, *tools)

    def _progress_row(self) -> QHBoxLayout:
        self.bar = QProgressBar(textVisible=False)
        self.bar.setAccessibleName(tr("Starts finished"))
        self.bar.setMinimumSize(40, 10)
        self.bar.setMaximumSize(150, 10)
        self.progress, self.pointed = YieldingLabel("note"), ElidedLabel(self._hint(), "note")
        self.pointed.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self.stop = QPushButton(tr("Stop computing"))
        self.stop.clicked.connect(self._stop_or_retry)
        self.best = QPushButton(tr("Open the best start"))
        self.best.clicked.connect(self._open_best)
        self.files = tool_button("export", tr("CSV"), labelled=True)
        give_menu(self.files, self._fill_file_menu)
        line = row(
            self.bar, self.progress, self.stop, self.pointed, self.best, self.files, spacing=8
        )
        line.setContentsMargins(4, 0, 0, 0)
        line.setStretchFactor(self.pointed, 1)
        line.addStrut(self.stop.sizeHint().height())
        return line

    @property
    def canvases(self) -> list[Canvas]:
        return [*self.maps[: len(self.methods.shown)], self.values, self.chart.canvas]

    @property
    def mistaken_rule(self) -> int | None:
        drafts = [one.draft is not None for one in self.editor.experiment.multistarts]
        return drafts.index(True) if any(drafts) else None

    @property
    def is_settled(self) -> bool:
        has_ended = self.scene is not None and not self.scene.comparison.running
        return super().is_settled and has_ended and not self._is_turning

    def _experiments(self) -> dict[int, str]:
        editor, options = self.editor, super()._experiments()
        is_in_view = editor.index is None and editor.experiment.problem is editor.example.problem
        if is_in_view or editor.document.lab.guide.text or editor.document.lab.questions:
            return options
        return options | {OWN_EXAMPLE: tr("The paper's network (example)")}

    def refresh(self) -> None:
        self._is_turning = self._since_edit.isActive()
        self._since_edit.start()
        self.methods.refresh()
        self.compute()
        self.starts.shown = self.methods.selected
        self.starts.refresh()
        self._show_problem()
        experiment = self.editor.experiment
        for canvas, index in zip(self.maps, self.methods.shown, strict=False):
            canvas.view = experiment.multistarts[index].starts.view

    def _show_problem(self) -> None:
        """A table's columns are chosen in Your data, so only its network is set here."""
        problem = self.editor.experiment.problem
        self.network.setVisible(bool(problem.dataset) and not self.editor.is_hidden("problem"))
        if problem.dataset:
            self.problem.hide()
            self.network.refresh()
        else:
            self.problem.refresh()

    def compute(self, retry: bool = False) -> None:
        editor, shown = self.editor, self.methods.shown
        self.worker.submit(
            MultiStartRequest(editor.experiment, editor.seed, shown, self._chosen, retry)
        )

    def show_report(self, scene: MultiStartScene) -> None:
        self.scene, comparison = scene, scene.comparison
        stopped = self.editor.document.stopped
        stopped.note(MULTISTARTS, comparison.experiment, comparison.seed, comparison.results)
        shown = list(comparison.results)
        values, by_starts, by_cost, *others = charts_for(
            scene.comparison.experiment.multistart_surface
        )
        self.values.switch_to(values)
        self.chart.offer((by_starts, by_cost, *others))
        if self._panes[1].isHidden() and len(shown) > 1:
            self.chart.switch_to(by_cost)
        self._panes[1].setVisible(len(shown) > 1)
        self.plots.set_squares(len(shown))
        self._show_findings()
        # Out of sight, the cards may be for methods that have gone.
        for index, card in enumerate(self.methods.cards[: len(self.editor.experiment.multistarts)]):
            if (result := comparison.results.get(index)) and result.spec.method is card.method:
                card.show_automatic(card.method.filled(result.surface, result.spec.settings))
        self._show_progress(scene)

    def _selected_in(self, scene: MultiStartScene) -> int:
        shown = scene.comparison.results
        return self.methods.selected if self.methods.selected in shown else next(iter(shown))

    def _stop_turning(self) -> None:
        if self._is_turning:
            self._is_turning = False
            self._show_findings()

    def _show_findings(self) -> None:
        """All but the maps wait while a setting is turned, so that the maps can keep up with it."""
        self._show_maps()
        if (scene := self.scene) is None or self._is_turning:
            return
        comparison = scene.comparison
        for other in (self.values, self.chart.canvas):
            other.show_scene(replace(scene, index=self._selected_in(scene)))
        outcomes = shown_outcomes(comparison)
        icons = [
            swatch(compared.colour, compared.end_point.kind == "unfinished")
            for compared in outcomes
        ]
        self.table.show_rows(*outcome_table(comparison), icons, steady=comparison.running)
        lines = (
            f"{letter}  {advice(comparison, i)}".strip()
            for i, letter in letters(comparison).items()
        )
        self.advice.setText("\n".join(lines))

    def _show_maps(self) -> None:
        if (scene := self.scene) is None:
            return
        self.spacing.button.setVisible(scene.problem.size == 2)
        grids = {index: self.spacing.applied(one) for index, one in scene.grids.items()}
        for canvas, index in zip(self.maps, scene.comparison.results, strict=False):
            preview = canvas.scene.preview if canvas.scene and canvas.start is not None else None
            canvas.show_scene(
                replace(scene, grids=grids, index=index, preview=preview, steady=self._is_turning)
            )

    def _show_progress(self, scene: MultiStartScene) -> None:
        comparison, results = scene.comparison, scene.comparison.results.values()
        done, total = sum(s.finished for s in results), sum(len(s.starts) for s in results)
        self.bar.setRange(0, max(total, 1))
        self.bar.setValue(done)
        self.bar.setVisible(done < total)
        self.stop.setText(tr("Stop computing") if comparison.running else tr("Continue"))
        self.stop.setVisible(done < total)
        # With no basin map, the best start has no place where it could be clicked.
        self.best.setVisible(scene.problem.size > 2 and not self.editor.is_locked("start"))
        self.best.setEnabled(comparison.best_start(self._selected_in(scene)) is not None)
        counts = {"done": notation.count(done), "total": notation.count(total)}
        if comparison.running:
            left = notation.duration(max(1, round(comparison.seconds_left())))
            text = tr_count(
                "{done} of {total} start, about {time} left",
                "{done} of {total} starts, about {time} left",
                total,
                **counts,
                time=left,
            )
        else:
            spent = notation.duration(max(result.seconds for result in results))
            text = tr_count(
                "{done} of {total} start in {time}",
                "{done} of {total} starts in {time}",
                total,
                **counts,
                time=spent,
            )
        self.progress.setText(text)

    def _stop_or_retry(self) -> None:
        if self.scene and self.scene.comparison.running:
            self.worker.halt()
        else:
            self.compute(retry=True)

    def _zoom(self, view: View) -> None:
        if self.editor.experiment.problem.size <= 2:
            moved = self.starts.starts.within(view)
            self.starts.change("zoom", low=moved.low, high=moved.high)

    def _go_home(self) -> None:
        usual = Starts.default(self.editor.experiment.problem)
        self.starts.change(low=usual.low, high=usual.high)

    def _choose_outcome(self, row: int) -> None:
        if self.scene and ProfileChart in charts_for(
            self.scene.comparison.experiment.multistart_surface
        ):
            self._chosen = row
            self.chart.switch_to(ProfileChart)
            self.compute()

    def _run_from(self, scene: MultiStartScene, start: int) -> RunSpec:
        result = scene.comparison.results[scene.index]
        point = tuple(result.starts[start].tolist())
        return RunSpec(result.spec.method_key, result.spec.settings, start=point)

    def _preview(self, start: int | None) -> None:
        """The same start on every map in view."""
        scenes = [canvas.scene for canvas in self.canvases[:-2] if canvas.scene]
        runs = tuple(
            self._run_from(scene, start)
            for scene in scenes
            if start is not None and start < len(scene.comparison.results[scene.index].starts)
        )
        if scenes:
            comparison = scenes[0].comparison
            trial = Experiment("", comparison.experiment.problem, runs)
            self.previewer.submit(Request(trial, comparison.seed))

    def _show_preview(self, runs: ExperimentResults) -> None:
        results = runs.results
        for place, canvas in enumerate(self.maps):
            if canvas.scene and canvas.scene.problem is runs.experiment.problem:
                canvas.show_scene(replace(canvas.scene, preview=results.get(place)))
        ends = (
            tr_count("{count} iteration to F = {value}", "{count} iterations to F = {value}",
                     result.iterations, count=notation.count(result.iterations),
                     value=notation.number(result.value, 3))
            for result in results.values()
        )  # fmt: skip
        has_place = results and not runs.experiment.problem.dataset
        start = notation.point(results[0].trace.points[0], 4, 3) + ": " if has_place else ""
        self.pointed.setText(start + " | ".join(ends) or self._hint())

    @staticmethod
    def _hint() -> str:
        return tr("Point at a start to see its path; click to open it.")

    def _click(self, canvas: BasinCanvas, x: float, y: float, keys: Qt.KeyboardModifier) -> None:
        experiment, starts = self.editor.experiment, self.starts.starts
        if canvas.scene.problem is not experiment.problem or self.editor.is_locked("start"):
            return
        if canvas.start is not None:
            self._open(canvas.scene, canvas.start)
        elif (
            starts.sampling == "points"
            and experiment.problem.size <= 2
            and len(starts) < MAX_POINTS
        ):
            place = starts.view.snapped(x, y)
            self.starts.change(points=(*starts.points, tuple(place[i] for i in sorted(place))))

    def _open_best(self) -> None:
        if self.scene and self.scene.problem is self.editor.experiment.problem:
            scene = replace(self.scene, index=self._selected_in(self.scene))
            if (start := scene.comparison.best_start(scene.index)) is not None:
                self._open(scene, start)

    def _open(self, scene: MultiStartScene, start: int) -> None:
        """As a run, in the experiment's own tab."""
        editor, run = self.editor, self._run_from(scene, start)
        runs = editor.experiment.runs
        place = runs.index(run) if run in runs else len(runs)
        if place < MAX_RUNS:
            editor.edit(editor.experiment.with_run(place, run).showing_starts(editor.seed))
            if editor.index is not None:
                self.run_opened.emit(editor.index, place)

    def _fill_file_menu(self, menu: QMenu) -> None:
        if self.scene is None:
            return
        comparison = self.scene.comparison
        for index in comparison.results:
            title = comparison.experiment.multistart_titles()[index]
            for text, write in (
                (tr("{name}, every start", name=title), write_starts),
                (tr("{name}, outcomes", name=title), write_outcomes),
            ):
                save = partial(self.exporter.save_table, text, partial(write, comparison, index))
                menu.addAction(literal(text) + "…", save)

    def shut_down(self) -> None:
        super().shut_down()
        self.previewer.shut_down()
        self.problem.shut_down()
