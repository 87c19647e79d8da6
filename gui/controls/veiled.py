"""A group of widgets that can be greyed out, plots included."""

from PySide6.QtGui import QPalette, QResizeEvent
from PySide6.QtWidgets import QLayout, QWidget

OPACITY = 0.75


class Veiled(QWidget):
    def __init__(self, layout: QLayout) -> None:
        super().__init__()
        self.setLayout(layout)
        self._veil = QWidget(self, autoFillBackground=True, visible=False)
        palette = self.palette()
        colour = palette.color(QPalette.ColorRole.Window)
        colour.setAlphaF(OPACITY)
        palette.setColor(QPalette.ColorRole.Window, colour)
        self._veil.setPalette(palette)

    def grey_out(self, is_grey: bool) -> None:
        self.setEnabled(not is_grey)
        self._veil.setVisible(is_grey)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._veil.resize(self.size())
