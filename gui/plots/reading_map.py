"""The map that reads F and its gradient under the cursor, and on which a point can be chosen.

The reading is painted over the picture, so it costs no redraw and no export holds it.
"""

import math

from PySide6.QtCore import QEvent, QLineF, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QHideEvent, QMouseEvent, QPainter, QPaintEvent, QPen

from core.base.palette import INK, RULE
from core.explain.cursor_reading import CursorReader, CursorReading, CursorRequest
from core.explain.derivatives import ShownPlane
from gui.base.worker import Worker
from gui.plots.canvas import RedrawQueue
from gui.plots.interactive import MapCanvas

# In pixels: the gradient's arrow and its barbs, and the room around the reading's text.
ARROW, BARB, PADDING = 34, 7, 4


class ReadingMap(MapCanvas):
    # While a point is being chosen: its place, and a place that its direction is to face.
    point_moved = Signal(float, float)
    aimed = Signal(float, float)

    def __init__(self, redraws: RedrawQueue) -> None:
        super().__init__(redraws)
        self.reads_cursor, self.chooses_point = True, False
        self.reading: CursorReading | None = None
        self.reader = Worker(CursorReader(), self)
        self.reader.reported.connect(self._show_reading)
        self.drawn.connect(self._read)
        # The cursor's pixel, as Matplotlib counts, and what was last asked about it.
        self._pixel: tuple[float, float] | None = None
        self._request: CursorRequest | None = None
        # "point" or "direction", while it is dragged.
        self._held = ""

    def _handle_at(self, event: QMouseEvent) -> str:
        if self.chooses_point and self.plot is not None:
            for name in ("direction", "point"):
                if self.plot.marks.has_end_near(name, *self.pixel_of(event)):
                    return name
        return ""

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._follow_cursor(None)
        is_left = event.button() == Qt.MouseButton.LeftButton
        if self.chooses_point and is_left and self.is_over_map(event):
            self._held = self._handle_at(event)
            if not self._held and self._pointer_for(event) == Qt.CursorShape.CrossCursor:
                self._held = "point"
                self._drag(event)
        if not self._held:
            super().mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._held:
            self._drag(event)
            return
        super().mouseMoveEvent(event)
        if not event.buttons():
            is_free = not self._handle_at(event)
            self._follow_cursor(self.pixel_of(event) if is_free else None)
            if not is_free:
                self.setCursor(Qt.CursorShape.SizeAllCursor)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._held = ""
        super().mouseReleaseEvent(event)

    def click_at(self, x: float, y: float, keys: Qt.KeyboardModifier) -> None:
        if self.chooses_point:
            self.point_moved.emit(*self._snapped(x, y))
        else:
            super().click_at(x, y, keys)

    def _drag(self, event: QMouseEvent) -> None:
        if self.plot is None:
            return
        if self._held == "point":
            self.point_moved.emit(*self._snapped(*self.pixel_of(event)))
        else:
            self.aimed.emit(*self.place_of(event))

    def _snapped(self, x: float, y: float) -> tuple[float, float]:
        """So that the numbers shown are exactly those of the point that is read."""
        view = self.plot.scene.view
        places = view.snapped(*self.plot.data_at(x, y))
        return places[view.axes[0]], places[view.axes[1]]

    def leaveEvent(self, event: QEvent) -> None:
        self._follow_cursor(None)

    def hideEvent(self, event: QHideEvent) -> None:
        self._follow_cursor(None)

    def _follow_cursor(self, pixel: tuple[float, float] | None) -> None:
        self._pixel = pixel
        self._read()

    def _read(self) -> None:
        request = None
        if self.reads_cursor and self._pixel and self.plot and self.plot.contains(*self._pixel):
            scene = self.plot.scene
            plane = ShownPlane(scene.problem, scene.grid)
            request = CursorRequest(plane, self._snapped(*self._pixel))
        if request != self._request:
            self._request = request
            if request:
                self.reader.submit(request)
            if self.reading:
                self._show_reading(self.reading)

    def _show_reading(self, reading: CursorReading) -> None:
        """It may lag behind the cursor, but is never of another surface."""
        is_due = self._request and self._request.plane == reading.request.plane
        self.reading = reading if is_due else None
        self.update()

    def _spot(self, x: float, y: float) -> QPointF:
        """Of a pixel as Matplotlib counts."""
        ratio = self.devicePixelRatioF()
        return QPointF(x / ratio, self.height() - y / ratio)

    def gradient_arrow(self) -> QLineF | None:
        """Its length says nothing. It is null where the gradient is zero."""
        if not (self.reading and self.plot):
            return None
        to_pixels = self.plot.axes.transData
        x, y = to_pixels.transform(self.reading.tail)
        if not self.plot.contains(x, y):
            return None
        stretch = to_pixels.get_affine().get_matrix()
        across, up = self.reading.heading or (0, 0)
        angle = math.atan2(up * stretch[1, 1], across * stretch[0, 0])
        arrow = QLineF.fromPolar(ARROW if self.reading.heading else 0, math.degrees(angle))
        return arrow.translated(self._spot(x, y))

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if not (self.reading and self.plot):
            return
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            if (arrow := self.gradient_arrow()) is not None:
                _paint_arrow(painter, arrow)
            self._paint_text(painter, self.reading.text)

    def _paint_text(self, painter: QPainter, text: str) -> None:
        """In the map's top left corner, or the bottom left when the cursor is near that."""
        box = self.plot.axes.bbox
        room = QRectF(self._spot(box.x0, box.y1), self._spot(box.x1, box.y0))
        room.adjust(2 * PADDING, 2 * PADDING, -2 * PADDING, -2 * PADDING)
        flags = Qt.AlignmentFlag.AlignLeft | Qt.TextFlag.TextWordWrap
        area = painter.boundingRect(room, flags, text)
        if self._pixel and area.adjusted(-ARROW, -ARROW, ARROW, ARROW).contains(
            self._spot(*self._pixel)
        ):
            area.moveBottom(room.bottom())
        painter.setPen(QColor(RULE))
        painter.setBrush(QColor(255, 255, 255, 235))
        painter.drawRoundedRect(area.adjusted(-PADDING, -2, PADDING, 2), 3, 3)
        painter.setPen(QColor(INK))
        painter.drawText(area, flags, text)


def _paint_arrow(painter: QPainter, arrow: QLineF) -> None:
    barbs = [
        QLineF.fromPolar(BARB, arrow.angle() + turn).translated(arrow.p2()) for turn in (-155, 155)
    ]
    for colour, width in (("white", 3.6), (INK, 1.6)):
        painter.setPen(QPen(QColor(colour), width, c=Qt.PenCapStyle.RoundCap))
        painter.drawEllipse(arrow.p1(), 1.5, 1.5)
        if not arrow.isNull():
            painter.drawLines([arrow, *barbs])
