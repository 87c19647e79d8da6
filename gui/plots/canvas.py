"""Shows a plot. Its background is drawn once and kept; each frame draws only what moves."""

import math
import time
from collections.abc import Callable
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
from gui.base.theme import interface_zoom, wanted_zoom
from gui.controls.widgets import single_shot

rcParams.update(STYLE)

# After this long, drawing gives way to the user's input and goes on in the next turn.
TURN_SECONDS = 0.012
# Zooming leaves a plot at least this room, in pixels at normal size: in a tab, and in the window
# that it fills.
LEAST_ROOM, LEAST_STAGE = (270, 170), (400, 300)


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
            if isValid(canvas) and canvas.isVisible() and not canvas.is_covered:
                canvas.draw()
        if self._waiting:
            self._timer.start()
        else:
            self._went_first, self._latest = False, None


class Canvas(QWidget):
    drawn = Signal()
    is_main = is_in_hand = is_filling = is_covered = False

    def __init__(self, kind: type[Plot[Any]], redraws: RedrawQueue) -> None:
        super().__init__()
        self.redraws = redraws
        self.scene: Any = None
        self.position = math.inf
        # The scene at any iteration, if playback moves the plot by giving it one after another.
        # A helper process calls it, for a GIF.
        self.scenes: Callable[[float], Any] | None = None
        # The canvas whose lettering this one matches.
        self.leader: Canvas | None = None
        self._held_height = 0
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
    def heading(self) -> str:
        return str(self.plot.heading) if self.plot else tr(self.kind.title)

    @property
    def lettering(self) -> float:
        """How much its text, lines and markers are enlarged."""
        if self.leader:
            return self.leader.lettering
        window = self.window()
        if self.is_filling:
            # By the window, since the room that its legend leaves depends on the answer.
            size, least = (window.width(), window.height()), LEAST_STAGE
            pages = (
                side / inches / 96 for side, inches in zip(size, self.kind.page_size, strict=True)
            )
            usual = max(1.0, 0.7 * min(pages))
        elif self._held_height:
            return interface_zoom()
        else:
            # Lettering grows a little with the window.
            size, least = (self.width(), self.height()), LEAST_ROOM
            usual = min(1.2, max(1.0, window.height() / 820))
        return min(usual * wanted_zoom(), max(usual, min(size[0] / least[0], size[1] / least[1])))

    def hold_height(self, pixels: int) -> None:
        """For a diagram among controls, which grows with them and not with the window."""
        self._held_height = pixels
        self.follow_zoom()

    def follow_zoom(self) -> None:
        if self._held_height:
            height = round(self._held_height * self.lettering)
            self.setMinimumHeight(0 if self.is_filling else height)
            self.setMaximumHeight(round(1.4 * height) if self.is_filling else height)
        self.redraws.queue(self)

    def set_filling(self, is_filling: bool) -> None:
        self.is_filling = is_filling
        self.follow_zoom()

    def set_covered(self, is_covered: bool) -> None:
        """It is not drawn while another plot fills the window."""
        self.is_covered = is_covered
        self.redraws.queue(self)

    @property
    def is_up_to_date(self) -> bool:
        return not self.redraws.has(self)

    def show_scene(self, scene: Any) -> None:
        self.scene, self._shown = scene, False
        self.redraws.queue(self)

    def clear(self) -> None:
        self.scene = self._image = None
        self.update()

    def seek(self, position: float) -> None:
        if position != self.position:
            self.position = position
            self.redraws.queue(self)

    def draw(self) -> None:
        if self.scene is None:
            return
        if self.plot is None:
            self._agg: Any = FigureCanvasAgg(Figure())
            self.plot, self._size = self.kind(self._agg.figure), ((0, 0), 0.0)
        figure, ratio = self._agg.figure, self.devicePixelRatioF()
        pixels = max(1, round(self.width() * ratio)), max(1, round(self.height() * ratio))
        dpi = 96 * ratio * self.lettering
        if (pixels, dpi) != self._size:
            figure.set_dpi(dpi)
            figure.set_size_inches((pixels[0] + 0.01) / dpi, (pixels[1] + 0.01) / dpi)
            self._size, self._shown = (pixels, dpi), False
        if not self._shown and self.plot.show(self.scene):
            self._agg.draw()
            self._background = self._agg.copy_from_bbox(figure.bbox)
        else:
            self._agg.restore_region(self._background)
        self.plot.seek(self.position)
        self._shown = not self.plot.is_behind
        if not self._shown:
            self.redraws.queue(self, urgent=False)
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
            self.redraws.queue(self)
        return super().event(event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.redraws.queue(self)

    def showEvent(self, event: QShowEvent) -> None:
        self.redraws.queue(self)

    def minimumSizeHint(self) -> QSize:
        return QSize(150, 90)
