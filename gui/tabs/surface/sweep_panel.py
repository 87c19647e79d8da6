"""The selected run, repeated over a range of its settings."""

from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QCheckBox, QProgressBar, QWidget

from core.base.i18n import N_, tr
from core.figures.common.scene import RunsScene
from core.figures.studies.sweep import SweepCurve, settings_at, sweep_plot, without_limits
from core.lab.model import Experiment, RunSpec, put
from core.lab.sweep_spec import MEASURE, POINTS, Axis, Sweep, measures, sweepable
from core.settings.parameters import Number
from core.studies.sweep.results import PENDING, LiveSweep, SweepRequest, SweepResult
from core.studies.sweep_study import SWEEPS, best_text, write_sweep
from gui.controls.layouts import column, holding, row
from gui.controls.spinner import Spinner
from gui.controls.widgets import ElidedLabel, Picker, label, tool_button
from gui.lab.editor import Editor
from gui.lab.exporter import Exporter
from gui.plots.canvas import Canvas, RedrawQueue
from gui.plots.tools import PlotTools
from gui.tabs.side_panels import SidePanel

REPORT_SECONDS = 0.2
_BOUND_HELP = N_("One end of the range that is swept.")


class SweepCanvas(Canvas):
    clicked = Signal(float, float)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self.plot and self.plot.contains(*self.pixel_of(event)):
            self.clicked.emit(*self.plot.data_at(*self.pixel_of(event)))


class AxisRow(QWidget):
    key_chosen = Signal()
    edited = Signal(str, object)

    def __init__(self, name: str) -> None:
        super().__init__()
        self.picker = Picker(name)
        self.picker.activated.connect(self.key_chosen)
        self.low = Spinner(Number("", N_("From"), 0.0, step=0.05, help=_BOUND_HELP))
        self.high = Spinner(Number("", N_("To"), 1.0, step=0.05, help=_BOUND_HELP))
        self.log = QCheckBox(tr("log"))
        self.low.edited.connect(partial(self.edited.emit, "low"))
        self.high.edited.connect(partial(self.edited.emit, "high"))
        self.log.clicked.connect(lambda: self.edited.emit("log", self.log.isChecked()))
        self._range = holding(row(self.low, label("…"), self.high, self.log))
        line = row(self.picker, self._range)
        line.setStretchFactor(self.picker, 1)
        self.setLayout(line)

    def show_axis(self, options: list[tuple[object, str]], axis: Axis | None) -> None:
        self.picker.set_options(options)
        self.picker.show_value(axis.key if axis else "")
        self._range.setEnabled(axis is not None)
        if axis:
            self.low.show_value(axis.low)
            self.high.show_value(axis.high)
            self.log.setChecked(axis.log)


class SweepPanel(SidePanel):
    """A run has no sweep in the lab until one is set up here; the usual one is shown meanwhile."""

    def __init__(self, editor: Editor, redraws: RedrawQueue, exporter: Exporter) -> None:
        super().__init__(editor, LiveSweep(), REPORT_SECONDS)
        self.worker.reported.connect(self._show)
        self._exporter = exporter
        self.result: SweepResult | None = None
        # The settings that were chosen for the run, around which a sweep is centred.
        self._chosen: dict[str, Any] = {}
        self._request: SweepRequest = SweepRequest(editor.experiment, editor.seed, None, None)
        self.rows = AxisRow(tr("Horizontal axis")), AxisRow(tr("Vertical axis"))
        for place, line in enumerate(self.rows):
            line.key_chosen.connect(self._choose_keys)
            line.edited.connect(partial(self._set_range, place))
        self.measure = Picker(tr(MEASURE.label))
        self.measure.activated.connect(lambda: self._change(measure=self.measure.currentData()))
        self.points = Spinner(POINTS)
        self.points.edited.connect(lambda count: self._change(points=count))
        self.canvas = SweepCanvas(SweepCurve, redraws)
        self.canvas.setToolTip(tr("Click to use these settings in the run."))
        self.canvas.clicked.connect(self._adopt)
        self.note, self.best = label(role="note", wrap=True), ElidedLabel()
        self.bar = QProgressBar(textVisible=False)
        self.bar.setAccessibleName(tr("Starts finished"))
        self.bar.setFixedSize(80, 10)
        self.stop = tool_button("remove", tr("Stop computing"), self.worker.halt)
        self.csv = tool_button("export", tr("CSV"), self._export, labelled=True)
        options = row(self.measure, label(tr(POINTS.label)), self.points)
        options.setStretchFactor(self.measure, 1)
        foot = row(self.best, self.bar, self.stop, self.csv, PlotTools(self.canvas, exporter))
        foot.setStretchFactor(self.best, 1)
        self._body = holding(column(*self.rows, options, self.canvas, foot, spacing=2))
        self.setLayout(column(self.note, self._body, margin=4))

    @property
    def is_settled(self) -> bool:
        return super().is_settled and not (self.result and self.result.running)

    def follow(self, scene: RunsScene, iteration: int) -> None:
        experiment = self.editor.experiment
        run = experiment.active_runs().get(self.editor.selected)
        every = sweepable(run.method, run.settings) if run else {}
        known = {key: one for key, one in every.items() if not self.editor.is_hidden(key)}
        result = scene.runs.results.get(self.editor.selected)
        is_current = result and scene.runs.experiment.runs == experiment.runs
        self._chosen = {**result.settings} if result and is_current else {}
        self._chosen.pop("max_iterations", None)
        sweep = run.sweep if run else None
        if run and known and not (sweep and sweep.suits(run.method, run.settings)):
            sweep = self._usual(experiment, run, list(known)[:1])
        sweep = sweep if known else None
        self.note.setText(tr("Select a run that has a rate, or another number to vary."))
        self.note.setVisible(sweep is None)
        self._body.setVisible(sweep is not None)
        self._submit(SweepRequest(experiment, self.editor.seed, run, sweep))
        if run and sweep:
            options: list[tuple[object, str]] = [(key, one.caption) for key, one in known.items()]
            others = [
                ("", tr("No second setting")),
                *(o for o in options if o[0] != sweep.axes[0].key),
            ]
            self.rows[0].show_axis(options, sweep.axes[0])
            self.rows[1].show_axis(others, sweep.axes[1] if len(sweep.axes) > 1 else None)
            self.rows[1].setVisible(len(known) > 1)
            offered = measures(experiment.problem, run.method)
            self.measure.set_options((key, tr(MEASURE.options[key])) for key in offered)
            sweep = sweep.on(experiment.problem, run.method, run.restarts)
            self.measure.show_value(sweep.measure)
            self.points.show_value(sweep.points)

    def _usual(self, experiment: Experiment, run: RunSpec, keys: list[str]) -> Sweep:
        """Its range stays put while the run's own setting is changed by clicking on the plot."""
        shown, before = self._request.sweep, self._request.run
        is_same = (
            before
            and before.method is run.method
            and self._request.experiment.problem is experiment.problem
        )
        if is_same and shown and [axis.key for axis in shown.axes] == keys:
            return shown
        return self._default(run, keys)

    def _default(self, run: RunSpec, keys: list[str]) -> Sweep:
        problem, with_limit = self.editor.experiment.problem, not self.editor.is_hidden("theory")
        return Sweep.default(
            problem, run.method, {**run.settings, **self._chosen}, keys, with_limit
        )

    def rest(self) -> None:
        self._submit(replace(self._request, run=None, sweep=None))

    def _show(self, result: SweepResult | None) -> None:
        self.result, self.canvases = result, [self.canvas] if result is not None else []
        if result is None:
            return
        if self.worker.is_current:
            experiment, seed = self._request.experiment, self._request.seed
            parts = {i: result for i, run in enumerate(experiment.runs) if run == result.run}
            self.editor.document.stopped.note(SWEEPS, experiment, seed, parts)
        self.canvas.switch_to(sweep_plot(len(result.sweep.axes)))
        self.canvas.show_scene(
            without_limits(result) if self.editor.is_hidden("theory") else result
        )
        self.best.setText(best_text(result))
        self.bar.setRange(0, len(result.status))
        self.bar.setValue(int((result.status != PENDING).sum()))
        self.bar.setVisible(result.running)
        self.stop.setVisible(result.running)

    def _change(self, **changes: Any) -> None:
        run, sweep, index = self._request.run, self._request.sweep, self.editor.selected
        if run and sweep:
            changed = replace(run, sweep=replace(sweep, **changes))
            self.editor.attempt(
                lambda old: old.with_run(index, changed.checked(old.problem)), "sweep"
            )

    def _choose_keys(self) -> None:
        keys = list(dict.fromkeys(filter(None, (line.picker.currentData() for line in self.rows))))
        if run := self._request.run:
            usual = self._default(run, keys)
            self._change(axes=usual.axes, points=usual.points)

    def _set_range(self, place: int, name: str, value: Any) -> None:
        if sweep := self._request.sweep:
            self._change(axes=put(sweep.axes, place, replace(sweep.axes[place], **{name: value})))

    def _adopt(self, x: float, y: float) -> None:
        run = self._request.run
        if run and self.result and self.worker.is_current:
            settings = settings_at(self.result, x, y)
            if not any(map(self.editor.is_locked, settings)):
                changed = run.changed(settings={**run.settings, **settings})
                self.editor.edit(self.editor.experiment.with_run(self.editor.selected, changed))

    def _export(self) -> None:
        if self.result:
            self._exporter.save_table(tr("Parameter sweep"), partial(write_sweep, self.result))
