"""F and its gradient under the cursor, on a clear sheet over a map.

So it costs the map no redraw, and no export holds it.
"""

import math

from PySide6.QtCore import QEvent, QLineF, QObject, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from core.base.palette import INK, RULE
from core.explain.cursor_reading import CursorReader, CursorReading, CursorRequest
from core.explain.derivatives import ShownPlane
from gui.base.worker import Worker
from gui.controls.layouts import column
from gui.lab.editor import Editor
from gui.plots.canvas import Canvas

# In pixels: the gradient's arrow and its barbs, and the room around the text.
ARROW, BARB, PADDING = 34, 7, 4
# On a narrower map the text would hide too much, and goes in the margin.
SMALLEST_ROOM = 260
_GONE = (QEvent.Type.Leave, QEvent.Type.Hide, QEvent.Type.MouseButtonPress)


class CursorReadout(QWidget):
    def __init__(self, canvas: Canvas, editor: Editor) -> None:
        super().__init__()
        self._map, self._editor = canvas, editor
        self.reading: CursorReading | None = None
        # The cursor's pixel, as Matplotlib counts, and what was last asked about it.
        self._pixel: tuple[float, float] | None = None
        self._request: CursorRequest | None = None
        self.worker = Worker(CursorReader(), self)
        self.worker.reported.connect(self._show_reading)
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        layout = column(self)
        layout.setSizeConstraint(layout.SizeConstraint.SetNoConstraint)
        canvas.setLayout(layout)
        canvas.installEventFilter(self)
        canvas.drawn.connect(self._read)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() in _GONE:
            self._pixel = None
            self._read()
        elif isinstance(event, QMouseEvent) and not event.buttons():
            self._pixel = self._map.pixel_of(event)
            self._read()
        return False

    def _read(self) -> None:
        request, plot = None, self._map.plot if self._map.scene else None
        is_wanted = not self._editor.is_hidden("point")
        if is_wanted and plot and self._pixel and plot.contains(*self._pixel):
            plane = ShownPlane(plot.scene.problem, plot.scene.grid)
            request = CursorRequest(plane, plane.rounded(*plot.data_at(*self._pixel)))
        if request != self._request:
            self._request = request
            if request:
                self.worker.submit(request)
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
        if not (self.reading and self._map.plot and self._map.scene):
            return None
        to_pixels = self._map.plot.axes.transData
        x, y = to_pixels.transform(self.reading.tail)
        if not self._map.plot.contains(x, y):
            return None
        stretch = to_pixels.get_affine().get_matrix()
        across, up = self.reading.heading or (0, 0)
        angle = math.atan2(up * stretch[1, 1], across * stretch[0, 0])
        arrow = QLineF.fromPolar(ARROW if self.reading.heading else 0, math.degrees(angle))
        return arrow.translated(self._spot(x, y))

    def paintEvent(self, event: QPaintEvent) -> None:
        if not (self.reading and self._map.plot and self._map.scene):
            return
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            if (arrow := self.gradient_arrow()) is not None:
                _paint_arrow(painter, arrow)
            self._paint_text(painter, self.reading.text)

    def _paint_text(self, painter: QPainter, text: str) -> None:
        """In the map's top left corner, or the bottom left when the cursor is near that."""
        box = self._map.plot.axes.bbox
        room = QRectF(self._spot(box.x0, box.y1), self._spot(box.x1, box.y0))
        if room.width() < SMALLEST_ROOM:
            room = QRectF(self.rect())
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
