"""Shows a plot. Its background is drawn once and kept; each frame draws only what moves."""

import math
import time
from typing import Any

from matplotlib import rcParams
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PySide6.QtCore import QEvent, QObject, QSize, Qt, Signal
from PySide6.QtGui import QImage, QPainter, QPaintEvent, QResizeEvent, QShowEvent, QSinglePointEvent
from PySide6.QtWidgets import QSizePolicy, QWidget
from shiboken6 import isValid

from core.base.i18n import tr
from core.figures.common.plot import STYLE, Plot
from gui.controls.widgets import single_shot

rcParams.update(STYLE)

# After this long, drawing gives way to the user's input and goes on in the next turn.
TURN_SECONDS = 0.012


class RedrawQueue(QObject):
    """Draws the canvases that are out of date, a few at a time, the main one first."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._waiting: list[Canvas] = []
        self._went_first = False
        self._latest: Canvas | None = None
        self._timer = single_shot(self, 0, self._draw_some)

    @property
    def is_idle(self) -> bool:
        return not self._waiting

    def has(self, canvas: "Canvas") -> bool:
        return canvas in self._waiting

    def queue(self, canvas: "Canvas", urgent: bool = True) -> None:
        if canvas not in self._waiting:
            is_first = False
            if canvas.is_main and urgent:
                # Not twice running, or a map that changes at every frame would starve the rest.
                is_first = self._went_first = bool(self._waiting) and not self._went_first
            self._waiting.insert(0 if is_first else len(self._waiting), canvas)
        # What is being dragged must keep up with the hand. The others get every second turn.
        if canvas.is_in_hand and canvas is not self._latest:
            self._waiting.remove(canvas)
            self._waiting.insert(0, canvas)
        self._timer.start()

    def _draw_some(self) -> None:
        began = time.perf_counter()
        while self._waiting and time.perf_counter() - began < TURN_SECONDS:
            canvas = self._latest = self._waiting.pop(0)
            if isValid(canvas) and canvas.isVisible():
                canvas.draw()
        if self._waiting:
            self._timer.start()
        else:
            self._went_first, self._latest = False, None


class Canvas(QWidget):
    drawn = Signal()
    is_main = is_in_hand = False
    most_growth = 1.2

    def __init__(self, kind: type[Plot[Any]], redraws: RedrawQueue) -> None:
        super().__init__()
        self._redraws = redraws
        self.scene: Any = None
        self.position = math.inf
        self._image: QImage | None = None
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.set_kind(kind)

    def set_kind(self, kind: type[Plot[Any]]) -> None:
        self.kind, self.scene = kind, None
        # Building axes takes a while, so it waits for the first drawing.
        self.plot: Any = None
        self.setAccessibleName(tr(kind.title))

    @property
    def is_up_to_date(self) -> bool:
        return not self._redraws.has(self)

    def show_scene(self, scene: Any) -> None:
        self.scene, self._shown = scene, False
        self._redraws.queue(self)

    def clear(self) -> None:
        self.scene = self._image = None
        self.update()

    def seek(self, position: float) -> None:
        if position != self.position:
            self.position = position
            self._redraws.queue(self)

    def draw(self) -> None:
        if self.scene is None:
            return
        if self.plot is None:
            self._agg: Any = FigureCanvasAgg(Figure())
            self.plot, self._size = self.kind(self._agg.figure), ((0, 0), 0.0)
        figure, ratio = self._agg.figure, self.devicePixelRatioF()
        pixels = max(1, round(self.width() * ratio)), max(1, round(self.height() * ratio))
        if (pixels, ratio) != self._size:
            # Lettering grows a little with the window.
            dpi = 96 * ratio * min(self.most_growth, max(1.0, self.window().height() / 820))
            figure.set_dpi(dpi)
            figure.set_size_inches((pixels[0] + 0.01) / dpi, (pixels[1] + 0.01) / dpi)
            self._size, self._shown = (pixels, ratio), False
        if not self._shown and self.plot.show(self.scene):
            self._agg.draw()
            self._background = self._agg.copy_from_bbox(figure.bbox)
        else:
            self._agg.restore_region(self._background)
        self._shown = not self.plot.is_behind
        if not self._shown:
            self._redraws.queue(self, urgent=False)
        self.plot.seek(self.position)
        renderer = self._agg.get_renderer()
        for artist in self.plot.moving():
            artist.draw(renderer)
        self._buffer = renderer.buffer_rgba()
        self._image = QImage(self._buffer, *pixels, QImage.Format.Format_RGBX8888)
        self.repaint()
        self.drawn.emit()

    def pixel_of(self, event: QSinglePointEvent) -> tuple[float, float]:
        """Where an event is, as Matplotlib counts: device pixels from the bottom left."""
        ratio = self.devicePixelRatioF()
        return event.position().x() * ratio, (self.height() - event.position().y()) * ratio

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            if self._image is None:
                painter.fillRect(self.rect(), Qt.GlobalColor.white)
            else:
                # While the window is resized, the last picture is stretched until the next.
                painter.drawImage(self.rect(), self._image)

    def event(self, event: QEvent) -> bool:
        # On a screen of another scale it has the same size, but other pixels.
        if event.type() == QEvent.Type.DevicePixelRatioChange:
            self._redraws.queue(self)
        return super().event(event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._redraws.queue(self)

    def showEvent(self, event: QShowEvent) -> None:
        self._redraws.queue(self)

    def minimumSizeHint(self) -> QSize:
        return QSize(150, 90)
