"""Shows a plot. Its background is drawn once and kept; each frame draws only what moves."""

import math
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, cast

from matplotlib import rcParams
from matplotlib.artist import Artist
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from PySide6.QtCore import QEvent, QObject, QSize, Qt, Signal
from PySide6.QtGui import QImage, QPainter, QPaintEvent, QResizeEvent, QShowEvent, QSinglePointEvent
from PySide6.QtWidgets import QSizePolicy, QWidget
from shiboken6 import isValid

from core.base.i18n import tr
from core.figures.common.plot import STYLE, Plot
from gui.base.garbage_collection import take_apart
from gui.base.theme import interface_zoom, wanted_zoom
from gui.base.turns import Steps, Turns
from gui.plots.fonts import QuickAgg
from gui.plots.layers import layers

rcParams.update(STYLE)

# Zooming leaves a plot at least this room, in pixels at normal size: in a tab, and in the window
# that it fills.
LEAST_ROOM, LEAST_STAGE = (270, 170), (400, 300)


class RedrawQueue(Turns):
    """Draws the canvases that are out of date, a piece at a time, the main one first."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._waiting: list[Canvas] = []
        self._went_first = False
        self._latest: Canvas | None = None
        self._in_progress: list[Canvas] = []

    def has(self, canvas: "Canvas") -> bool:
        return canvas in self._in_progress or canvas in self._waiting

    def queue(self, canvas: "Canvas", urgent: bool = True) -> None:
        if canvas.scene is None:
            return
        if canvas not in self._waiting:
            self.add(self._draw_next())
            is_first = False
            if canvas.is_main and urgent:
                # Not twice running, or a map that changes at every frame would starve the rest.
                is_first = self._went_first = bool(self._waiting) and not self._went_first
            self._waiting.insert(0 if is_first else len(self._waiting), canvas)
        # What is being dragged must keep up with the hand. The others get every second turn.
        if canvas.is_in_hand and canvas is not self._latest:
            self._waiting.remove(canvas)
            self._waiting.insert(0, canvas)

    def _draw_next(self) -> Steps:
        if not self._waiting:
            return
        canvas = self._latest = self._waiting.pop(0)
        # The queue may have been taken apart by the time that this is closed.
        in_progress = self._in_progress
        in_progress.append(canvas)
        steps = canvas.draw()
        try:
            while isValid(canvas) and canvas.isVisible() and not canvas.is_covered:
                if next(steps, "done"):
                    break
                yield
                # A new tab's map does not wait for a lesser plot.
                first = self._waiting[0] if self._waiting else canvas
                if first.is_main and not (first.plot or canvas.is_main):
                    yield from self._draw_next()
        finally:
            in_progress.pop()
        if not self._waiting:
            self._went_first, self._latest = False, None


def _drop(plots: list[Plot[Any]], *_: object) -> None:
    while plots:
        plot = plots.pop()
        take_apart([plot, plot.figure.canvas, *_parts(plot.figure)])


def _parts(artist: Artist) -> Iterator[Artist]:
    yield artist
    # Asked for its ticks, an axis would make them.
    for child in () if isinstance(artist, Axis) else artist.get_children():
        yield from _parts(child)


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
        # Its plot, if it has one, in a list that outlives the widget.
        self._built: list[Plot[Any]] = []
        self.destroyed.connect(partial(_drop, self._built))
        self._drawing: object = None
        self.set_kind(kind)

    def set_kind(self, kind: type[Plot[Any]]) -> None:
        self.kind, self.scene, self._drawing = kind, None, None
        _drop(self._built)
        # Building axes takes a while, so it waits for the first drawing. Others get the plot once
        # it has been shown a scene.
        self.plot: Any = None
        self.setAccessibleName(tr(kind.title))

    def switch_to(self, kind: type[Plot[Any]]) -> None:
        if kind is not self.kind:
            self.set_kind(kind)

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

    def show_scene(self, scene: Any, urgent: bool = True) -> None:
        self.scene, self._shown = scene, False
        self.redraws.queue(self, urgent)

    def clear(self) -> None:
        self.scene = self._image = self._drawing = None
        self.update()

    def seek(self, position: float) -> None:
        if position != self.position:
            self.position = position
            self.redraws.queue(self, urgent=False)

    def draw(self) -> Steps:
        """A scene that comes meanwhile waits for the next drawing. Until this one is whole, the
        last picture stays in view."""
        self._drawing = steps = self._draw_scene()
        while self.scene is not None and self._drawing is steps and not next(steps, "done"):
            yield

    def _draw_scene(self) -> Steps:
        if not self._built:
            self._built.append(self.kind(QuickAgg(Figure()).figure))
            self._size, self._background = ((0, 0), 0.0), None
            yield
        plot, figure, ratio = self._built[0], self._built[0].figure, self.devicePixelRatioF()
        pixels = max(1, round(self.width() * ratio)), max(1, round(self.height() * ratio))
        dpi = 96 * ratio * self.lettering
        if (pixels, dpi) != self._size:
            figure.set_dpi(dpi)
            figure.set_size_inches((pixels[0] + 0.01) / dpi, (pixels[1] + 0.01) / dpi)
            self._size, self._shown, self._background = (pixels, dpi), False, None
        if not self._shown and plot.show(self.scene):
            self._background = None
        plot.seek(self.position)
        self.plot, self._shown = plot, not plot.is_behind
        renderer = cast(Any, figure.canvas).get_renderer()
        if self._background is None:
            renderer.clear()
            for layer in layers(figure):
                yield
                layer.draw(renderer)
            self._background = renderer.copy_from_bbox(figure.bbox)
        else:
            renderer.restore_region(self._background)
        if plot.is_behind:
            self.redraws.queue(self, urgent=False)
        for artist in plot.moving():
            yield
            artist.draw(renderer)
        # A copy, since the next drawing goes over these pixels while this one is in view.
        self._image = QImage(renderer.buffer_rgba(), *pixels, QImage.Format.Format_RGBX8888).copy()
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
        # The zoom may have changed while its tab was being built.
        self.follow_zoom()

    def minimumSizeHint(self) -> QSize:
        return QSize(150, 90)
