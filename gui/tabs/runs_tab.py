"""What the tabs that show runs share: the list of runs, playback and the comparison table."""

import math
from abc import abstractmethod
from collections.abc import Sequence
from functools import partial

from PySide6.QtWidgets import QLayout, QWidget

from core.base.i18n import tr
from core.studies.run_study import RUNS
from core.studies.runs.comparison_table import comparison, spare_headings
from core.studies.runs.results import ExperimentResults, log_share
from core.studies.runs.timeline import Timeline
from core.studies.tasks import Request
from gui.base.turns import Steps
from gui.base.worker import REPORT_INTERVAL, Task
from gui.controls.icons import run_icon
from gui.controls.playback import PlaybackBar
from gui.controls.table import Table
from gui.lab.editor import Editor
from gui.lab.exporter import Exporter
from gui.panels.run_list import RunList
from gui.tabs.tab import Tab


class RunsTab(Tab):
    def __init__(
        self, editor: Editor, exporter: Exporter, task: Task, interval: float = REPORT_INTERVAL
    ) -> None:
        super().__init__(editor, exporter, task, interval)
        self.runs: ExperimentResults | None = None
        self.run_list, self.playback = RunList(editor), PlaybackBar(self)
        self.table = Table(tr("Comparison of the runs"), yielding=(-2, 0))
        self.table.row_chosen.connect(self._choose_row)
        self.playback.moved.connect(self.seek)
        self.playback.started.connect(partial(self.compute, retry=True))
        self.playback.stop_requested.connect(self.worker.halt)

    def lay_out(self, controls: Sequence[QWidget], work: QLayout) -> None:
        super().lay_out(controls, work)
        self.editor.switched.connect(self._rewind)

    def prepare(self) -> Steps:
        self.run_list.refresh()
        yield
        yield from super().prepare()

    @abstractmethod
    def seek(self, position: float) -> None: ...

    @property
    def is_settled(self) -> bool:
        has_ended = self.runs is not None and self.runs.finished
        return super().is_settled and has_ended and self.run_list.turns.is_idle

    def has_reached(self, iteration: float) -> bool:
        return bool(self.runs and self.runs.finished) or self.playback.timeline.last > iteration

    def refresh(self) -> None:
        self.compute()
        self.run_list.refresh()
        self.run_list.setVisible(not self.editor.is_hidden("runs"))
        self.table.setVisible(not self.editor.is_hidden("table"))

    def compute(self, retry: bool = False) -> None:
        editor, experiments = self.editor, self.editor.document.lab.experiments
        if retry:
            # Now, since the first report may be a long step away.
            editor.document.stopped.forget(RUNS, editor.experiment)
        log_bytes = log_share(
            (*experiments, *([editor.experiment] if editor.index is None else []))
        )
        self.worker.submit(Request(editor.experiment, editor.seed, retry, log_bytes))

    def show_runs(self, runs: ExperimentResults, steady: bool = False) -> None:
        self.runs, results, selected = runs, runs.results, self.editor.selected
        self.editor.document.stopped.note(RUNS, runs.experiment, runs.seed, results)
        self.playback.show_progress(Timeline.of(runs), not runs.finished)
        headings, rows = comparison(runs, not self.editor.is_hidden("theory"))
        self.table.spare = spare_headings(runs)
        self.table.show_rows(
            headings, rows, list(map(run_icon, results)),
            [result.failed for result in results.values()], steady or not runs.finished,
        )  # fmt: skip
        self.table.mark_row(list(results).index(selected) if selected in results else None)
        self.run_list.show_runs(runs)

    def _choose_row(self, row: int) -> None:
        if self.runs:
            self.editor.select(list(self.runs.results)[row])

    def _rewind(self) -> None:
        self.playback.go_to(math.inf)
