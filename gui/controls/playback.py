"""Playback: a cursor that moves along the timeline."""

import math
import time

from PySide6.QtCore import QSignalBlocker, Qt, QTimer, Signal
from PySide6.QtGui import QHideEvent, QKeyEvent, QKeySequence, QMouseEvent, QShortcut
from PySide6.QtWidgets import QPushButton, QSlider, QWidget

from core.base.i18n import tr
from core.studies.runs.timeline import Timeline
from gui.base.theme import follow_font, size_icon
from gui.controls.icons import icon
from gui.controls.layouts import row
from gui.controls.widgets import Picker, label, single_shot, tool_button

SPEEDS = (0.1, 0.25, 0.5, 1.0, 2.0, 4.0)
SLIDER_STEPS = 2000


class Scrubber(QSlider):
    """A click jumps straight there, and the arrow keys take one iteration at a time."""

    stepped = Signal(int)

    def __init__(self) -> None:
        super().__init__(Qt.Orientation.Horizontal)
        self.setMaximum(SLIDER_STEPS)
        self.setPageStep(SLIDER_STEPS // 10)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self.setValue(round((event.position().x() - 7) / (self.width() - 14) * SLIDER_STEPS))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Left, Qt.Key.Key_Right):
            self.stepped.emit(1 if event.key() == Qt.Key.Key_Right else -1)
        else:
            super().keyPressEvent(event)


class PlaybackBar(QWidget):
    # The iteration to show. Infinity is the end, wherever that turns out to be.
    moved = Signal(float)
    started = Signal()
    stop_requested = Signal()

    def __init__(self, scope: QWidget) -> None:
        super().__init__()
        self.timeline, self.position = Timeline(), math.inf
        self._clock = QTimer(self, interval=15, timerType=Qt.TimerType.PreciseTimer)
        self._clock.timeout.connect(self._tick)
        self._ticked_at = 0.0
        self.play = QPushButton(icon("run"), tr("Run"))
        size_icon(self.play)
        self.play.clicked.connect(self.toggle)
        self.reset = tool_button("reset", tr("Reset to the start"), lambda: self.go_to(0))
        self.back = tool_button("back", tr("Step back"), lambda: self.step(-1))
        self.forward = tool_button("step", tr("Step forward"), lambda: self.step(1))
        for button, keys in (
            (self.play, "F5"), (self.reset, "F6"), (self.back, "F7"), (self.forward, "F8"),
        ):  # fmt: skip
            button.setToolTip(f"{button.text()} ({keys})")
            QShortcut(QKeySequence(keys), scope, button.click)
        for button in (self.back, self.forward):
            button.setAutoRepeat(True)
        self.slider = Scrubber()
        self.slider.setAccessibleName(tr("Timeline"))
        self.slider.valueChanged.connect(self._scrub)
        self.slider.stepped.connect(self.step)
        self.counter = label()
        self.speed = Picker(tr("Speed"), ((speed, f"× {speed:g}") for speed in SPEEDS), fits=True)
        self.speed.setToolTip(tr("Speed"))
        self.speed.show_value(1.0)
        self.stop = QPushButton(tr("Stop computing"))
        self.stop.hide()
        self.stop.clicked.connect(self.stop_requested)
        # Most runs end in a blink, and the button should not flash for those.
        self._stop_delay = single_shot(self, 600, self.stop.show)
        parts = self.play, self.reset, self.back, self.forward, self.slider, self.counter
        self.setLayout(row(*parts, self.stop, self.speed))
        follow_font(self.counter, self._keep_room)

    def _keep_room(self) -> None:
        """For the longest of their texts, so that the slider holds still."""
        measure, last = self.counter.fontMetrics().horizontalAdvance, max(self.timeline.last, 100)
        self.play.setMinimumWidth(max(map(measure, (tr("Run"), tr("Pause")))) + measure("0" * 5))
        self.counter.setMinimumWidth(measure(Timeline(last).caption(last)) + 2)

    @property
    def is_playing(self) -> bool:
        return self._clock.isActive()

    @property
    def iteration(self) -> int:
        return int(min(self.position, self.timeline.last))

    def show_progress(self, timeline: Timeline, computing: bool) -> None:
        self.timeline = timeline
        self._keep_room()
        if not computing:
            self._stop_delay.stop()
            self.stop.hide()
        elif self.stop.isHidden() and not self._stop_delay.isActive():
            self._stop_delay.start()
        self._describe()

    def toggle(self) -> None:
        if self.is_playing:
            self.go_to(self.iteration)
            return
        self._move(0.0 if self.position >= self.timeline.last else self.position)
        self._ticked_at = time.perf_counter()
        self._clock.start()
        self._label_button()
        self.started.emit()

    def step(self, count: int) -> None:
        self.go_to(max(0, self.iteration + count))

    def go_to(self, iteration: float) -> None:
        self._clock.stop()
        self._label_button()
        self._move(iteration if iteration < max(self.timeline.last, 1) else math.inf)

    def _scrub(self, value: int) -> None:
        self.go_to(round(self.timeline.iteration(value / SLIDER_STEPS)))

    def _tick(self) -> None:
        timeline, now = self.timeline, time.perf_counter()
        passed = (now - self._ticked_at) * self.speed.currentData() / timeline.seconds
        self._ticked_at, fraction = now, timeline.fraction(self.position) + passed
        if fraction >= 1:
            self.go_to(math.inf)
        else:
            self._move(timeline.iteration(fraction))

    def _move(self, position: float) -> None:
        self.position = position
        self._describe()
        self.moved.emit(position)

    def _label_button(self) -> None:
        self.play.setIcon(icon("pause" if self.is_playing else "run"))
        self.play.setText(tr("Pause") if self.is_playing else tr("Run"))

    def _describe(self) -> None:
        with QSignalBlocker(self.slider):
            reached = self.timeline.fraction(min(self.position, self.timeline.last))
            self.slider.setValue(round(reached * SLIDER_STEPS))
        self.counter.setText(self.timeline.caption(self.position))

    def hideEvent(self, event: QHideEvent) -> None:
        if self.is_playing:
            self.toggle()
