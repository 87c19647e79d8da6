"""The switch between contours at equal steps of F and contours that follow the surface."""

from functools import partial

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QActionGroup
from PySide6.QtWidgets import QMenu

from core.base.i18n import tr
from core.problems.surface_grid import SurfaceGrid, respaced
from gui.controls.widgets import tool_button


class Spacing(QObject):
    changed = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._even: bool | None = None
        self.button = tool_button("contours", tr("Spacing of the contours"))
        menu = QMenu(self.button)
        group = QActionGroup(menu)
        for even, text in (
            (None, tr("Equal steps of F on a quadratic only")),
            (True, tr("Equal steps of F")),
            (False, tr("Smaller steps in valleys and on plateaus")),
        ):
            action = group.addAction(menu.addAction(text, partial(self._choose, even)))
            action.setCheckable(True)
            action.setChecked(even is None)
        self.button.setMenu(menu)

    def _choose(self, even: bool | None) -> None:
        self._even = even
        self.changed.emit()

    def applied(self, grid: SurfaceGrid) -> SurfaceGrid:
        return grid if self._even is None else respaced(grid, self._even)
