"""The canvases that answer the mouse and keyboard."""

from typing import Any

from PySide6.QtCore import QPointF, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QWheelEvent

from core.figures.common.plot import Plot
from core.figures.runs.contour_map import ContourMap
from core.figures.runs.diagram import Diagram
from core.figures.runs.surface_3d import Surface
from core.problems.map_view import View
from gui.plots.canvas import Canvas, RedrawQueue

ZOOM_PER_NOTCH = 0.8
# A press that moves less than this many pixels is a click.
CLICK_SLACK = 4
_ARROWS = {
    Qt.Key.Key_Left: (-1, 0),
    Qt.Key.Key_Right: (1, 0),
    Qt.Key.Key_Up: (0, 1),
    Qt.Key.Key_Down: (0, -1),
}


class ZoomingCanvas(Canvas):
    """A map that zooms with the wheel or + and −, and pans by dragging or with the arrow keys.

    Enter is a click in the middle.
    """

    is_main = True
    view_changed = Signal(object)
    clicked = Signal(float, float, Qt.KeyboardModifier)

    def __init__(self, kind: type[Plot[Any]], redraws: RedrawQueue) -> None:
        super().__init__(kind, redraws)
        # The view last asked for, which the picture may not have caught up with.
        self.view: View | None = None
        self._grab: tuple[QPointF, View] | None = None
        self._panned = False
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setMouseTracking(True)

    def is_over_map(self, event: QMouseEvent | QWheelEvent) -> bool:
        return self.plot is not None and bool(self.plot.contains(*self.pixel_of(event)))

    def place_of(self, event: QMouseEvent | QWheelEvent) -> tuple[float, float]:
        x, y = self.plot.data_at(*self.pixel_of(event))
        return x, y

    def wheelEvent(self, event: QWheelEvent) -> None:
        if self.view and self.is_over_map(event):
            factor = ZOOM_PER_NOTCH ** (event.angleDelta().y() / 120)
            self.view_changed.emit(self.view.zoomed(factor, self.place_of(event)))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self.view and self.is_over_map(event):
            self._grab, self._panned = (event.position(), self.view), False

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._grab is None or self.plot is None:
            return
        origin, view = self._grab
        moved = event.position() - origin
        self._panned = self._panned or moved.manhattanLength() > CLICK_SLACK
        if self._panned:
            self.setCursor(Qt.CursorShape.ClosedHandCursor)
            side = self.plot.axes.bbox.width / self.devicePixelRatioF()
            self.view_changed.emit(view.panned(-moved.x() / side, moved.y() / side))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        is_click = self._grab and self.plot and not self._panned
        if is_click and event.button() == Qt.MouseButton.LeftButton:
            self.click_at(*self.pixel_of(event), event.modifiers())
        self._grab = None
        self.unsetCursor()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        zooms = {"+": ZOOM_PER_NOTCH, "=": ZOOM_PER_NOTCH, "-": 1 / ZOOM_PER_NOTCH}
        if self.view and event.text() in zooms:
            self.view_changed.emit(self.view.zoomed(zooms[event.text()], self.view.centre))
        elif self.view and (arrow := _ARROWS.get(Qt.Key(event.key()))):
            self.view_changed.emit(self.view.panned(0.1 * arrow[0], 0.1 * arrow[1]))
        elif self.view and self.plot and event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            x, y = self.plot.axes.transAxes.transform((0.5, 0.5))
            self.click_at(x, y, event.modifiers())
        else:
            super().keyPressEvent(event)

    def click_at(self, x: float, y: float, keys: Qt.KeyboardModifier) -> None:
        self.clicked.emit(*self.plot.data_at(x, y), keys)


class MapCanvas(ZoomingCanvas):
    """A start can be dragged, and a mark at the edge clicked to fit the paths."""

    # The run whose start was grabbed, and whether it is to move alone.
    start_grabbed = Signal(int, bool)
    start_dragged = Signal(float, float)
    start_dropped = Signal()
    fit_requested = Signal()

    def __init__(self, redraws: RedrawQueue) -> None:
        super().__init__(ContourMap, redraws)
        self._dragging = False

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self.plot is not None and event.button() == Qt.MouseButton.LeftButton:
            if (run := self.plot.start_near(*self.pixel_of(event))) is not None:
                self._dragging = True
                alone = bool(event.modifiers() & Qt.KeyboardModifier.ShiftModifier)
                self.start_grabbed.emit(run, alone)
                return
            if self.plot.exit_near(*self.pixel_of(event)):
                self.fit_requested.emit()
                return
        super().mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._dragging and self.plot is not None:
            self.start_dragged.emit(*self.place_of(event))
        elif event.buttons():
            super().mouseMoveEvent(event)
        elif self.plot is not None:
            self.setCursor(self._pointer_for(event))

    def _pointer_for(self, event: QMouseEvent) -> Qt.CursorShape:
        if self.plot.start_near(*self.pixel_of(event)) is not None:
            return Qt.CursorShape.SizeAllCursor
        if self.plot.exit_near(*self.pixel_of(event)):
            return Qt.CursorShape.PointingHandCursor
        return Qt.CursorShape.CrossCursor if self.is_over_map(event) else Qt.CursorShape.ArrowCursor

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self._dragging:
            self._dragging = False
            self.start_dropped.emit()
        super().mouseReleaseEvent(event)


class SurfaceCanvas(Canvas):
    """Turns by dragging or with the arrow keys."""

    # Degrees of azimuth and elevation.
    turned = Signal(float, float)

    def __init__(self, redraws: RedrawQueue) -> None:
        super().__init__(Surface, redraws)
        self._last = QPointF()
        self.setCursor(Qt.CursorShape.OpenHandCursor)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._last = event.position()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        moved, self._last = event.position() - self._last, event.position()
        self.turned.emit(-0.6 * moved.x(), 0.5 * moved.y())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if arrow := _ARROWS.get(Qt.Key(event.key())):
            self.turned.emit(-6 * arrow[0], -4 * arrow[1])
        else:
            super().keyPressEvent(event)


class DiagramCanvas(Canvas):
    weight_clicked = Signal(str)

    def __init__(self, redraws: RedrawQueue) -> None:
        super().__init__(Diagram, redraws)
        self.setMouseTracking(True)

    def _weight_at(self, event: QMouseEvent) -> str | None:
        return None if self.plot is None else self.plot.weight_near(*self.pixel_of(event))

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        over = self._weight_at(event)
        self.setCursor(Qt.CursorShape.PointingHandCursor if over else Qt.CursorShape.ArrowCursor)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if name := self._weight_at(event):
            self.weight_clicked.emit(name)
