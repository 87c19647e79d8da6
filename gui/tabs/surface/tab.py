"""The Single layer and Multilayer tabs: an experiment, its plots and its table."""

import math
from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMenu, QSplitter

from core.base.i18n import tr
from core.explain.map_overlay import Overlay
from core.export.signals import write_signals
from core.figures import plots_for, plots_for_methods
from core.figures.common.plot import Plot
from core.figures.common.scene import Scene
from core.figures.runs.diagram import Diagram
from core.figures.runs.input_plane import InputPlane
from core.figures.runs.learning_curves import QUANTITIES, LearningCurves, quantities_for
from core.figures.runs.response import Response
from core.figures.runs.surface_3d import Surface
from core.lab.model import Experiment
from core.problems.surface_grid import SurfaceGrid
from core.studies.run_study import write_log
from core.studies.runs.results import ExperimentResults
from core.studies.runs.summary import write_summary
from core.studies.tasks import LiveExperiment
from gui.base.turns import Steps
from gui.controls.icons import run_icon
from gui.controls.layouts import MapSplitter, Wrapping, column, holding, row, split
from gui.controls.menus import give_menu, literal
from gui.controls.widgets import Card, Picker, label, tip, tool_button
from gui.lab.document import Drag
from gui.lab.editor import Editor
from gui.lab.exporter import Exporter
from gui.panels.problem_panel import ProblemPanel
from gui.panels.run_settings import StartEditor
from gui.plots.canvas import Canvas
from gui.plots.cursor_readout import CursorReadout
from gui.plots.interactive import SurfaceCanvas
from gui.plots.pane import Pane, SwitchingPane
from gui.plots.planes import Planes
from gui.plots.reading_map import ReadingMap
from gui.plots.spacing import Spacing
from gui.tabs.runs_tab import RunsTab
from gui.tabs.side_panels import Offer, SidePanel, SidePanels
from gui.tabs.study_panel import study_offers
from gui.tabs.surface.boundary_mouse import BoundaryMouse
from gui.tabs.surface.pattern_mouse import PatternMouse
from gui.tabs.surface.picture_panel import PicturePanel, why_no_pictures

HORIZONTAL, VERTICAL = Qt.Orientation.Horizontal, Qt.Orientation.Vertical


def _kinds(experiment: Experiment) -> list[type[Plot[Any]]]:
    return [*plots_for(experiment.problem), *plots_for_methods(experiment)]


def _details(kinds: list[type[Plot[Any]]]) -> list[type[Plot[Any]]]:
    """Those that share the last pane. The map, which is first, and three more have their own."""
    return [kind for kind in kinds[1:] if kind not in (Surface, LearningCurves, Diagram)]


class ExperimentTab(RunsTab):
    def __init__(self, editor: Editor, exporter: Exporter, kinds: list[str]) -> None:
        super().__init__(editor, exporter, LiveExperiment())
        self.scene: Scene | None = None
        self._reported_grid: SurfaceGrid | None = None
        # The runs whose start is being dragged.
        self._dragged: list[int] = []
        self._shape = False, False
        self._problem_kinds = kinds

    def build(self) -> Steps:
        editor = self.editor
        self.problem = ProblemPanel(editor, self._problem_kinds, self.redraws, self.exporter)
        yield
        self.start = StartEditor(editor, alone=False)
        self.logs = tool_button("export", tr("CSV"), labelled=True)
        give_menu(self.logs, self._fill_log_menu)
        start = self._start_card = Card()
        start.setLayout(row(label(tr("Start"), "heading"), self.start, margin=5, spacing=8))
        start.setToolTip(tip(tr("Moves every run that starts with the selected one.")))
        plots = self._build_plots()
        yield
        self._foot = holding(
            column(Wrapping(self.playback, self.panels.buttons, self.logs), self.table)
        )
        work = column(plots, self._foot)
        work.setStretch(0, 1)
        self.lay_out((self.problem, start, self.run_list), work)

        self.map.view_changed.connect(editor.look)
        self.map.clicked.connect(self._place_start)
        self.map.start_grabbed.connect(self._grab_start)
        self.map.start_dragged.connect(self._drag_start)
        self.map.start_dropped.connect(self._drop_start)
        self.map.fit_requested.connect(self._fit)
        self._plots.reshaped.connect(self._arrange)
        self.surface.turned.connect(self._turn)
        editor.switched.connect(self._leave_the_end)
        self.problem.start_wanted.connect(self._show_start)
        boundary = BoundaryMouse(editor, self.detail)
        boundary.grabbed.connect(self._grab_start)
        boundary.dragged.connect(self._drag_boundary)
        boundary.dropped.connect(self._drop_start)

    def prepare(self) -> Steps:
        self.problem.refresh()
        yield
        yield from super().prepare()

    def _build_plots(self) -> QSplitter:
        self.map, self.surface = ReadingMap(self.redraws), SurfaceCanvas(self.redraws)
        self.readout = CursorReadout(self.map, self.editor)
        self.curves = Canvas(LearningCurves, self.redraws)
        self.details = SwitchingPane((Response,), self.redraws, self.exporter)
        self.detail = self.details.canvas
        self.patterns = PatternMouse(self.editor, self.detail)
        self.patterns.let_go.connect(self._unsteady)
        self.details.header.insertWidget(self.details.header.count() - 1, self.patterns.targets)
        self.fit = tool_button("fit", tr("Fit paths"), self._fit, labelled=True)
        self.home = tool_button("home", tr("Back to the whole surface"), self._go_home)
        self.spacing = Spacing(self)
        self.spacing.changed.connect(self._respace)
        self.planes = Planes(self.editor, self.playback, self)
        self.planes.sampled.connect(self._take_grid)
        self.quantity = Picker(tr("Quantity"), fits=True)
        self.quantity.setToolTip(tip(tr("F* is the least F of the surface; ∇F is the gradient.")))
        self.quantity.activated.connect(self._choose_quantity)
        self._panes = {
            "surface": Pane(self.surface, self.exporter, hint=tr("Drag to turn")),
            "curves": Pane(self.curves, self.exporter, self.quantity),
            "detail": self.details,
        }
        self._upper = split(HORIZONTAL, (self._panes["surface"], 1), (self._panes["curves"], 1))
        self._others = split(VERTICAL, (self._upper, 6), (self._panes["detail"], 5))
        parts = self.editor, self.redraws, self.exporter
        offers = {
            "inspector": Offer(tr("Step inspector"), self._step_panel),
            "point": Offer(tr("At a point"), self._point_panel),
            "pictures": Offer(tr("Pictures"), partial(PicturePanel, self.editor), why_no_pictures),
            "theory": Offer(tr("Theory"), self._theory_panel),
            "sweep": Offer(tr("Parameter sweep"), self._sweep_panel),
        }
        self.panels = SidePanels(self.editor, offers | study_offers(*parts))
        self.panels.changed.connect(self._follow_panels)
        main = self._main = Pane(self.map, self.exporter, self.fit, self.home, self.spacing.button)
        main.header.insertWidget(0, self.planes.picker)
        self._plots = MapSplitter(main, holding(column(self._others, self.panels)))
        return self._plots

    # Each panel is imported when it is wanted, which keeps it out of the launch.

    def _theory_panel(self) -> SidePanel:
        from gui.tabs.surface.theory_panel import TheoryPanel

        return TheoryPanel(self.editor, self.redraws, self.exporter)

    def _sweep_panel(self) -> SidePanel:
        from gui.tabs.surface.sweep_panel import SweepPanel

        return SweepPanel(self.editor, self.redraws, self.exporter)

    def _step_panel(self) -> SidePanel:
        from gui.tabs.surface.step_panel import StepPanel

        panel = StepPanel(self.editor, self.redraws, self.exporter)
        panel.marked.connect(self._mark_step)
        return panel

    def _point_panel(self) -> SidePanel:
        from gui.tabs.surface.point_panel import PointPanel

        panel = PointPanel(self.editor, self.redraws, self.exporter)
        panel.marked.connect(self._mark_step)
        self.map.point_moved.connect(panel.move_point)
        self.map.aimed.connect(panel.aim_at)
        return panel

    def _leave_the_end(self) -> None:
        # At the end of a run there is little to see of a step; the first is where to begin.
        if self.panels.key in ("inspector", "point") and self.playback.position == math.inf:
            self.playback.go_to(0)

    def _follow_panels(self) -> None:
        self._leave_the_end()
        self._arrange()
        self._update_panel()

    def _update_panel(self) -> None:
        self.panels.follow(self.scene, self.playback.iteration)
        if self.scene:
            self.problem.follow(self.scene, self.playback.iteration)

    def _show_start(self, is_wanted: bool) -> None:
        if is_wanted or self.playback.position == 0:
            self.playback.go_to(0 if is_wanted else math.inf)

    def _unsteady(self) -> None:
        if self.scene:
            self._show(replace(self.scene, steady=False))

    def _mark_step(self, overlay: Overlay | None, eigenvectors: bool) -> None:
        if self.scene:
            self.scene = replace(self.scene, overlay=overlay, eigenvectors=eigenvectors)
            self.map.show_scene(self.scene)

    def _arrange(self) -> None:
        """Show what the problem has, and what the lab's author has not hidden."""
        is_hidden, kinds = self.editor.is_hidden, _kinds(self.editor.experiment)
        has_detail = bool(_details(kinds)) and not is_hidden("detail")
        # Beside the editor of a lab there is room for only two small plots.
        is_full = has_detail and self._plots.is_narrow and self.editor.document.is_setting
        offers = {"surface": Surface in kinds and not is_full, "curves": True, "detail": has_detail}
        for key, pane in self._panes.items():
            pane.setVisible(offers[key] and not is_hidden(key))
        self.planes.refresh()
        self._main.title.setVisible(self.planes.picker.isHidden())
        self.spacing.button.setVisible(Surface in kinds)
        # The input plane is square, so it takes the whole height, or else the whole width.
        is_tall = has_detail and InputPlane in kinds
        is_narrow = self._plots.is_narrow
        is_beside, is_row = is_tall and not is_narrow, has_detail and is_tall == is_narrow
        self._upper.setOrientation(HORIZONTAL if is_row else VERTICAL)
        self._plots.set_roomy(is_tall or (is_narrow and bool(self.panels.key)))
        if (is_tall, is_narrow) != self._shape:
            self._shape = is_tall, is_narrow
            self._others.setOrientation(HORIZONTAL if is_beside else VERTICAL)
            self._others.setSizes([4000, 6500] if is_tall else [6000, 3400 if is_narrow else 5000])
        self.panels.refresh()
        self._others.setVisible(not self.panels.key)
        for part in (self._main, self._foot):
            part.setVisible(not self.panels.is_wide)
        self._start_card.setVisible(not is_hidden("start"))
        self.map.chooses_point = self.panels.key == "point"
        hint = "" if self.editor.is_locked("start") else tr("Click or drag the start")
        self._main.set_hint(tr("Click or drag the point") if self.map.chooses_point else hint)

    def shut_down(self) -> None:
        super().shut_down()
        self.planes.shut_down()
        self.panels.shut_down()
        self.readout.worker.shut_down()
        self.problem.shut_down()

    @property
    def canvases(self) -> list[Canvas]:
        shown = [self.map, self.curves, self.surface, self.detail]
        kinds = _kinds(self.scene.runs.experiment) if self.scene else []
        return [canvas for canvas in shown if canvas.kind in kinds]

    @property
    def is_settled(self) -> bool:
        parts = self.planes.is_settled and self.panels.is_settled
        return super().is_settled and parts and not self.problem.is_reading

    def take_table(self, keys: dict[str, Any]) -> bool:
        return bool(self.editor.experiment.problem.table) and self.problem.take_table(keys)

    def refresh(self) -> None:
        super().refresh()
        self._aim_map()
        self.start.refresh()
        if not self._dragged:
            self.problem.refresh()
            self._arrange()

    def _aim_map(self) -> None:
        """At the view that panning and zooming go on from."""
        experiment = self.editor.experiment
        if experiment.follows_runs:
            self.map.view = experiment.zoom or (self.scene.view if self.scene else None)
        else:
            self.map.view = self.editor.view

    @property
    def _followed(self) -> ExperimentResults | None:
        # Under a dragged start the plane holds still.
        return self.scene.runs if self.scene and not self._dragged else None

    def _follow_plane(self) -> None:
        self.planes.follow(self._followed)

    def _take_grid(self, grid: SurfaceGrid) -> None:
        if self.scene:
            self._grid = grid
            self.scene = replace(self.scene, grid=self.spacing.applied(grid))
            for canvas in (self.map, self.surface):
                canvas.show_scene(self.scene, urgent=not self.playback.is_playing)
                canvas.seek(self.playback.position)
            self._aim_map()
            self._update_panel()

    def show_report(self, report: tuple[ExperimentResults, SurfaceGrid]) -> None:
        runs, grid = report[0].concealing(self.editor.guide.hidden), report[1]
        if grid is not self._reported_grid:
            self._grid = self._reported_grid = grid
            # It takes the place of any that was asked for before.
            self.planes.follow(None)
        grid = self.spacing.applied(self._grid)
        scene = self.scene or Scene(runs, 0, grid=grid)
        selected, steady = self.editor.selected, bool(self._dragged) or self.patterns.is_dragging
        self._show(replace(scene, runs=runs, grid=grid, selected=selected, steady=steady))
        self._follow_plane()
        self.show_runs(runs, steady)
        self._update_panel()
        quantities = quantities_for(runs.experiment.problem)
        self.quantity.set_options((key, QUANTITIES[key]) for key in quantities)
        self.quantity.show_value(scene.quantity if scene.quantity in quantities else quantities[0])

    def _show(self, scene: Scene) -> None:
        self.scene = scene
        kinds = _kinds(scene.runs.experiment)
        self.map.switch_to(kinds[0])
        if Surface not in kinds:
            self.surface.clear()
        if details := _details(kinds):
            self.details.offer(details)
        for canvas in self.canvases:
            canvas.show_scene(self.patterns.steadied(scene) if canvas is self.detail else scene)

    def seek(self, position: float) -> None:
        self.planes.seek(self._followed, (self.map, self.surface))
        for canvas in (self.curves, self.detail):
            canvas.seek(position)
        self._update_panel()

    def _turn(self, azimuth: float, elevation: float) -> None:
        if self.scene:
            self.scene = self.scene.turned(azimuth, elevation)
            self.surface.show_scene(self.scene)

    def _respace(self) -> None:
        if self.scene:
            self._show(replace(self.scene, grid=self.spacing.applied(self._grid)))

    def _choose_quantity(self) -> None:
        if self.scene:
            self._show(replace(self.scene, quantity=self.quantity.currentData()))

    def _fit(self) -> None:
        if self.map.plot:
            self.editor.look(self.map.plot.fitted_view())

    def _go_home(self) -> None:
        experiment = self.editor.experiment
        self.editor.look(
            None if experiment.follows_runs else experiment.home_view(self.editor.seed)
        )

    def _place_start(self, x: float, y: float, keys: Qt.KeyboardModifier) -> None:
        self._grab_start(self.editor.selected, bool(keys & Qt.KeyboardModifier.ShiftModifier))
        self._drag_start(x, y)
        self._drop_start()

    def _grab_start(self, run: int, alone: bool) -> None:
        if run < len(self.editor.experiment.runs) and not self.editor.is_locked("start"):
            self.editor.select(run)
            self._gesture = Drag()
            self._dragged = (
                [run] if alone else self.editor.experiment.sharing_start(run, self.editor.seed)
            )
            self._follow_plane()

    def _drag_start(self, x: float, y: float) -> None:
        editor, experiment = self.editor, self.editor.experiment
        # Until its results arrive, a map still shows the problem before this one.
        if not (self.scene and self.scene.problem.names == experiment.problem.names):
            return
        view = self.scene.view if experiment.follows_runs else editor.view
        if self._dragged and max(self._dragged) < len(experiment.runs):
            point = experiment.start_of(experiment.runs[editor.selected], editor.seed)
            moved = experiment.with_start(self._dragged, view.dragged(point, x, y))
            # The view is pinned, or it would widen under the pointer at the edge.
            editor.edit(
                moved if experiment.follows_runs else replace(moved, view=view), self._gesture
            )

    def _drag_boundary(self, start: tuple[float, ...]) -> None:
        experiment = self.editor.experiment
        if self._dragged and max(self._dragged) < len(experiment.runs):
            self.editor.edit(experiment.with_start(self._dragged, start), self._gesture)
            # The start is what the hand is placing, so that is what the plots show.
            self.playback.go_to(0)

    def _drop_start(self) -> None:
        self._dragged = []
        self.refresh()

    def _fill_log_menu(self, menu: QMenu) -> None:
        if self.scene is None:
            return
        runs, save = self.scene.runs, self.exporter.save_table
        titles = runs.experiment.run_titles()
        for index, result in runs.results.items():
            text = tr("Log of {run}…", run=literal(titles[index]))
            write = partial(write_log, result.trace, hidden=runs.hidden)
            menu.addAction(run_icon(index), text, partial(save, titles[index], write))
        menu.addSeparator()
        has_signals = self.scene.problem.signals and not {"problem", "detail"} & {*runs.hidden}
        if has_signals and (featured := self.scene.featured):
            name = tr("Signals of {run}", run=titles[featured[0]])
            signals = partial(write_signals, runs, featured[0])
            menu.addAction(literal(name) + "…", partial(save, name, signals))
        if "table" not in runs.hidden:
            write = partial(write_summary, [runs])
            menu.addAction(tr("Comparison table…"), partial(save, tr("summary"), write))
