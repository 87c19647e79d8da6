"""What every tab has: an experiment to edit, a worker that computes it, and plots."""

from abc import abstractmethod
from collections.abc import Sequence
from functools import partial
from typing import Any

from PySide6.QtCore import QPoint, Qt, Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QLayout, QWidget

from core.base.i18n import tr
from core.lab.answers import Pin
from core.lab.experiment_list import title_of
from gui.base.theme import follow_font, interface_zoom
from gui.base.turns import Steps
from gui.base.worker import REPORT_INTERVAL, Task, Worker
from gui.controls.layouts import column, row, sidebar, split
from gui.controls.veiled import Veiled
from gui.controls.widgets import Picker
from gui.lab.answering import Answering
from gui.lab.editor import Editor
from gui.lab.exporter import Exporter
from gui.panels.worksheet.worksheet import Worksheet
from gui.plots.canvas import Canvas, RedrawQueue
from gui.tabs.pinning import bring_into_view, pins_of
from gui.tabs.waiting import Waiting

# In the chooser, beside the lab's experiments: the example in view, and the tab's own.
IN_VIEW, OWN_EXAMPLE = -1, -2


def _set_width(side: QWidget) -> None:
    side.setFixedWidth(max(round(292 * interface_zoom()), 18 * side.fontMetrics().height()))


class Tab(QWidget):
    # An experiment and one of its runs, by position, to be shown in the tab that suits it.
    run_opened = Signal(int, int)

    def __init__(
        self, editor: Editor, exporter: Exporter, task: Task, interval: float = REPORT_INTERVAL
    ) -> None:
        super().__init__()
        self.editor, self.exporter = editor, exporter
        self.redraws = RedrawQueue(self)
        self.worker = Worker(task, self, interval)
        self.worker.reported.connect(self.show_report)
        self.chooser = Picker(tr("Experiment"))
        self.chooser.setToolTip(tr("Experiment"))
        self.chooser.activated.connect(self._choose_experiment)
        # One that the student is going back to, until its results have come.
        self.wanted_pin: Pin | None = None
        self.worker.reported.connect(self._reach_pin)
        editor.switched.connect(self._forget_pin)
        self._behind = True
        self._results: list[Veiled] = []
        editor.changed.connect(self._follow)

    @abstractmethod
    def build(self) -> Steps:
        """Its widgets. Nothing else may be asked of the tab until the last step."""

    def lay_out(self, controls: Sequence[QWidget], work: QLayout) -> None:
        """At the left the controls, of which the first is the problem's."""
        self._results = [Veiled(work), Veiled(column(*controls[1:]))]
        self.waiting = Waiting(self._results[0], self.worker)
        self.waiting.restarted.connect(lambda: self.compute(retry=True))
        self._methods = controls[-1]
        bar = self._controls = sidebar(self.chooser, controls[0], self._results[1])
        side = self._side = split(Qt.Orientation.Vertical, (bar, 10))
        follow_font(side, partial(_set_width, side))
        self.setLayout(row(side, self._results[0], margin=5))

    def add_worksheet(self, answering: Answering) -> None:
        """Above the controls, for as long as the lab has anything for it."""
        self.worksheet = Worksheet(answering, self.editor, partial(pins_of, self))
        self._side.insertWidget(0, self.worksheet)
        self._side.setStretchFactor(0, 11)
        self._side.setSizes([11_000, 10_000])
        self.worksheet.refresh()
        self.worksheet.turned.connect(self._show_methods)

    def prepare(self) -> Steps:
        """Whatever would make showing it for the first time slow."""
        yield from self.worksheet.prepare()
        self.ensurePolished()
        yield

    def _show_methods(self) -> None:
        """Under a question there is little room, and a locked problem is the least use."""
        if self.editor.is_locked("problem") and self._methods.isVisible():
            enough = min(self._methods.height(), 12 * self.fontMetrics().height())
            foot = self._methods.mapTo(self._controls.widget(), QPoint(0, enough))
            self._controls.ensureVisible(0, foot.y(), 0, 0)

    def _forget_pin(self) -> None:
        self.wanted_pin = None

    def _reach_pin(self) -> None:
        if self.wanted_pin and self.worker.is_current:
            bring_into_view(self, self.wanted_pin)
            if self.has_reached(self.wanted_pin.iteration or 0):
                self._forget_pin()

    def has_reached(self, iteration: float) -> bool:
        """Or never will."""
        return True

    def take_table(self, keys: dict[str, Any]) -> bool:
        """Use the table that these lab-file keys name, if this tab has a use for one."""
        return False

    @abstractmethod
    def refresh(self) -> None:
        """Show the editor's experiment, and ask the worker for its results."""

    @abstractmethod
    def compute(self, retry: bool = False) -> None:
        """Only ask the worker. With `retry`, what was stopped starts again."""

    @abstractmethod
    def show_report(self, report: Any) -> None: ...

    @property
    @abstractmethod
    def canvases(self) -> list[Canvas]:
        """Those that have something to show."""

    @property
    def mistaken_rule(self) -> int | None:
        """The place of a rule whose results are not those of the text on show."""
        runs = self.editor.experiment.active_runs()
        return next((index for index, run in runs.items() if run.draft is not None), None)

    @property
    def is_settled(self) -> bool:
        """Everything has been computed and drawn."""
        return not self._behind and self.worker.is_current and self.redraws.is_idle

    def _follow(self) -> None:
        # A tab out of sight catches up when it is shown.
        self._behind = not self.isVisible()
        if not self._behind:
            self.refresh()
            is_refused = self.editor.refused_formula is not None
            self._results[0].grey_out(is_refused or self.mistaken_rule is not None)
            self._results[1].grey_out(is_refused)
            options = self._experiments()
            self.chooser.set_options(options.items())
            self.chooser.show_value(IN_VIEW if self.editor.index is None else self.editor.index)
            self.chooser.setVisible(len(options) > 1)

    def _experiments(self) -> dict[int, str]:
        """What the chooser lists, by position in the lab."""
        editor, experiments = self.editor, self.editor.document.lab.experiments
        example = {IN_VIEW: editor.title} if editor.index is None else {}
        return {index: title_of(experiments[index]) for index in editor.choices} | example

    def _choose_experiment(self) -> None:
        if (key := self.chooser.currentData()) != IN_VIEW:
            self.editor.show_experiment(None if key == OWN_EXAMPLE else key)

    def showEvent(self, event: QShowEvent) -> None:
        if self._behind:
            self._follow()

    def shut_down(self) -> None:
        self.editor.changed.disconnect(self._follow)
        self.editor.switched.disconnect(self._forget_pin)
        self.worksheet.shut_down()
        self.worker.shut_down()
