"""A group of widgets that can be greyed out, plots included."""

from PySide6.QtCore import Qt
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
        self._veil.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self._is_faded = False

    def grey_out(self, is_grey: bool) -> None:
        self.setEnabled(not is_grey)
        self.fade(self._is_faded)

    def fade(self, is_faded: bool) -> None:
        """It only looks greyed out, and can still be used."""
        self._is_faded = is_faded
        self._veil.setVisible(is_faded or not self.isEnabled())

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._veil.resize(self.size())
