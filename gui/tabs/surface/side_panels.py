"""The panels that open on request beside the map: the step inspector, theory and sweeps."""

from abc import abstractmethod
from collections.abc import Callable, Collection

from PySide6.QtCore import QSignalBlocker, Signal
from PySide6.QtWidgets import QStackedWidget, QTabBar, QTextBrowser, QWidget

from core.base.i18n import tr
from core.figures.common.scene import Scene
from gui.base.worker import REPORT_INTERVAL, Task, Worker
from gui.controls.layouts import column, row
from gui.controls.widgets import Card, tool_button
from gui.lab.editor import Editor
from gui.plots.canvas import Canvas


class DepthPanel(QWidget):
    """It has its own worker, and computes only while it is in view."""

    def __init__(self, editor: Editor, task: Task, interval: float = REPORT_INTERVAL) -> None:
        super().__init__()
        self.editor = editor
        self.worker = Worker(task, self, interval)
        self.canvases: list[Canvas] = []

    @abstractmethod
    def follow(self, scene: Scene, iteration: int) -> None: ...

    def rest(self) -> None:
        """It has gone out of view."""

    @property
    def is_settled(self) -> bool:
        return self.worker.is_current


class Sheet(QTextBrowser):
    """Typeset working. It keeps its place when the numbers change."""

    def __init__(self, name: str) -> None:
        super().__init__(openLinks=False)
        self.setAccessibleName(name)
        self.setFrameShape(self.Shape.NoFrame)
        self._html = ""

    def show_html(self, html: str) -> None:
        if html != self._html:
            self._html, place = html, self.verticalScrollBar().value()
            self.setHtml(html)
            self.verticalScrollBar().setValue(place)


class SidePanels(Card):
    changed = Signal()

    def __init__(self, panels: dict[str, tuple[str, Callable[[], DepthPanel]]]) -> None:
        """Each panel's key, title and builder."""
        super().__init__()
        self._panels = panels
        self.built: dict[str, DepthPanel] = {}
        self.key = ""
        self.bar = QTabBar(expanding=False, drawBase=False)
        self.bar.setAccessibleName(tr("Explore"))
        for title, _ in panels.values():
            self.bar.addTab(title)
        self.bar.currentChanged.connect(lambda index: self.open(list(panels)[index]))
        self.closer = tool_button("remove", tr("Back to the plots"), lambda: self.open(""))
        self._stack = QStackedWidget()
        self.setLayout(column(row(self.bar, None, self.closer), self._stack, margin=2, spacing=0))

    @property
    def current(self) -> DepthPanel | None:
        return self.built.get(self.key)

    def offer(self, keys: Collection[str]) -> None:
        if self.key and self.key not in keys:
            self.open("")
        with QSignalBlocker(self.bar):
            for index, key in enumerate(self._panels):
                self.bar.setTabVisible(index, key in keys)

    def open(self, key: str) -> None:
        """An empty key closes it."""
        if key == self.key:
            return
        if self.current:
            self.current.rest()
        self.key = key
        if key:
            if key not in self.built:
                self.built[key] = self._panels[key][1]()
                self._stack.addWidget(self.built[key])
            self._stack.setCurrentWidget(self.built[key])
            self.bar.setCurrentIndex(list(self._panels).index(key))
        self.changed.emit()

    def shut_down(self) -> None:
        for panel in self.built.values():
            panel.worker.shut_down()
