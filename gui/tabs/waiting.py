"""What a tab shows over its old results while the new ones are slow to begin."""

import time

from PySide6.QtCore import QEvent, QObject, QTimer, Signal
from PySide6.QtWidgets import QProgressBar, QPushButton

from core.base.i18n import tr
from gui.base.worker import Worker
from gui.controls.layouts import column, row
from gui.controls.veiled import Veiled
from gui.controls.widgets import Card, label

# Most answers come in a blink, and nothing should flash for those.
PATIENCE_SECONDS = 0.8


class Waiting(Card):
    restarted = Signal()

    def __init__(self, results: Veiled, worker: Worker) -> None:
        super().__init__()
        self.setParent(results)
        self._results, self._worker = results, worker
        self._since, self._is_stopping = 0.0, False
        self.message, self.bar = label(), QProgressBar(textVisible=False, maximum=0)
        self.bar.setFixedSize(180, 10)
        self.stop, self.again = QPushButton(tr("Stop computing")), QPushButton(tr("Start again"))
        self.stop.clicked.connect(self._stop)
        self.again.clicked.connect(self.restarted)
        controls = row(self.bar, self.stop, self.again, spacing=12)
        self.setLayout(column(self.message, controls, margin=14, spacing=10))
        self._clock = QTimer(self, interval=200)
        self._clock.timeout.connect(self._tick)
        worker.submitted.connect(self._expect)
        worker.reported.connect(self._follow_report)
        worker.dropped.connect(self._show_stopped)
        worker.failed.connect(self._dismiss)
        results.installEventFilter(self)
        self.hide()

    def _expect(self) -> None:
        self._is_stopping = False
        if not self._clock.isActive():
            self._since = time.monotonic()
            self._clock.start()
            if not self.isHidden():
                self._tick()

    def _follow_report(self) -> None:
        if self._worker.is_current:
            self._dismiss()
        elif self.isHidden():
            # Requests keep coming, as in a drag, and so do answers.
            self._since = time.monotonic()

    def _stop(self) -> None:
        self._is_stopping = True
        self._tick()

    def _tick(self) -> None:
        seconds = time.monotonic() - self._since
        if self._is_stopping:
            # Each time, since a later request may have been waiting behind the one just halted.
            self._worker.halt()
            self._show(tr("Stopping…"))
        elif seconds > PATIENCE_SECONDS or not self.isHidden():
            self._show(tr("Computing the first step… {seconds} s", seconds=round(seconds)))

    def _show_stopped(self) -> None:
        self._clock.stop()
        self._show(tr("Stopped before the first step."))

    def _show(self, text: str) -> None:
        is_working = self._clock.isActive()
        self.message.setText(text)
        self.bar.setVisible(is_working)
        self.stop.setVisible(is_working)
        self.again.setVisible(not is_working)
        self._results.fade(True)
        self.show()
        self._centre()

    def _dismiss(self) -> None:
        self._clock.stop()
        self._results.fade(False)
        self.hide()

    def _centre(self) -> None:
        self.adjustSize()
        self.move(self._results.rect().center() - self.rect().center())

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize:
            self._centre()
        return False
