"""One slow job that may be refused, such as reading a file, done off the window's thread."""

from collections.abc import Callable
from typing import Any

from PySide6.QtCore import QObject, Qt, Signal

from core.base.errors import InputError
from core.studies.tasks import OneShot
from gui.base.worker import Worker


class _Call(OneShot):
    def answer(self, job: Callable[[], Any]) -> Any:
        try:
            return job, job()
        except InputError as error:
            return job, error


class BackgroundJob(QObject):
    """A new job replaces one that has not ended."""

    busy_changed = Signal(bool)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._worker = Worker(_Call(), self)
        # Queued, so that a dialog opened in answer does not hold up the worker's next report.
        self._worker.reported.connect(self._finish, Qt.ConnectionType.QueuedConnection)
        self._worker.failed.connect(self._give_up)
        self._pending: (
            tuple[object, Callable[[Any], object], Callable[[InputError], object]] | None
        ) = None

    @property
    def is_busy(self) -> bool:
        return self._pending is not None

    def start(
        self,
        job: Callable[[], Any],
        then: Callable[[Any], object],
        refuse: Callable[[InputError], object],
    ) -> None:
        self._pending = job, then, refuse
        self.busy_changed.emit(True)
        self._worker.submit(job)

    def _finish(self, report: tuple[object, Any]) -> None:
        job, outcome = report
        if self._pending and self._pending[0] is job:
            _, then, refuse = self._pending
            self._give_up()
            (refuse if isinstance(outcome, InputError) else then)(outcome)

    def _give_up(self) -> None:
        self._pending = None
        self.busy_changed.emit(False)

    def shut_down(self) -> None:
        self._pending = None
        self._worker.shut_down()
