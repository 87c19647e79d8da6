"""The map on which a point can be chosen, and a direction from it turned."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QMouseEvent

from core.explain.derivatives import ShownPlane
from gui.plots.canvas import RedrawQueue
from gui.plots.interactive import MapCanvas


class ReadingMap(MapCanvas):
    # While a point is being chosen: its place, and a place that its direction is to face.
    point_moved = Signal(float, float)
    aimed = Signal(float, float)

    def __init__(self, redraws: RedrawQueue) -> None:
        super().__init__(redraws)
        self.chooses_point = False
        # "point" or "direction", while it is dragged.
        self._held = ""

    def _handle_at(self, event: QMouseEvent) -> str:
        if self.chooses_point and self.plot is not None:
            for name in ("direction", "point"):
                if self.plot.marks.has_end_near(name, *self.pixel_of(event)):
                    return name
        return ""

    def mousePressEvent(self, event: QMouseEvent) -> None:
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
        if not event.buttons() and self._handle_at(event):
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
        scene = self.plot.scene
        return ShownPlane(scene.problem, scene.grid).rounded(*self.plot.data_at(x, y))
