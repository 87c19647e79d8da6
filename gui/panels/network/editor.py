"""The network editor: a page each for the layers, the weights and the target."""

from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import QTabBar, QWidget

from core.base.i18n import tr
from gui.controls.layouts import column
from gui.lab.editor import Editor
from gui.panels.network.layers_page import LayersPage
from gui.panels.network.target_page import TargetPage
from gui.panels.network.weights_page import WeightsPage


class NetworkEditor(QWidget):
    def __init__(self, editor: Editor) -> None:
        super().__init__()
        self._editor = editor
        self.layers, self.weights = LayersPage(editor), WeightsPage(editor)
        self.target = TargetPage(editor)
        self._pages = self.layers, self.weights, self.target
        self.bar = QTabBar(drawBase=False)
        self.bar.setAccessibleName(tr("Edit the network"))
        for title in (tr("Layers"), tr("Weights"), tr("Target")):
            self.bar.addTab(title)
        self.bar.currentChanged.connect(self._turn_to)
        self.setLayout(column(self.bar, *self._pages))

    def _turn_to(self, index: int) -> None:
        self._editor.document.network_page = index
        self.refresh()

    def refresh(self) -> None:
        """Only the page in view is kept up. A mistake in the formula keeps that one in view."""
        index = self._editor.document.network_page or 0
        if self._editor.refused_formula is not None:
            index = self._pages.index(self.target)
        with QSignalBlocker(self.bar):
            self.bar.setCurrentIndex(index)
        for page in self._pages:
            if page is not self._pages[index]:
                page.hide()
        self._pages[index].refresh()
        self._pages[index].show()
