"""The panels that open on request in place of some plots: the step inspector, theory, studies."""

from abc import abstractmethod
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

from PySide6.QtCore import QPoint, QSignalBlocker, Qt, Signal
from PySide6.QtGui import QContextMenuEvent
from PySide6.QtWidgets import QMenu, QStackedWidget, QTabBar, QTextBrowser, QWidget

from core.base.i18n import tr
from core.lab.guide import hides_panel
from core.problems import Problem
from gui.base.worker import REPORT_INTERVAL, Task, Worker
from gui.controls.copying import add_copy_actions, rows_of
from gui.controls.layouts import column, row
from gui.controls.widgets import Card, tool_button
from gui.lab.editor import Editor
from gui.plots.canvas import Canvas


class SidePanel(QWidget):
    """It has its own worker, and computes only while it is in view."""

    # It has something to show on the usual plots.
    closed = Signal()
    # What its worker was last asked for.
    _request: Any = None

    def __init__(self, editor: Editor, task: Task, interval: float = REPORT_INTERVAL) -> None:
        super().__init__()
        self.editor = editor
        self.worker = Worker(task, self, interval)
        self.canvases: list[Canvas] = []

    @abstractmethod
    def follow(self, scene: Any, iteration: int) -> None: ...

    def _submit(self, request: object) -> None:
        if request != self._request:
            self._request = request
            self.worker.submit(request)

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

    def menu_at(self, place: QPoint) -> QMenu:
        menu, table = self.createStandardContextMenu(), self.cursorForPosition(place).currentTable()
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        # An equation is set as a table of one row.
        if table and table.rows() > 1:
            rows = rows_of(table)
            menu.addSeparator()
            add_copy_actions(menu, lambda: rows)
        return menu

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        self.menu_at(event.pos()).popup(event.globalPos())

    def show_html(self, html: str) -> None:
        if html != self._html:
            self._html, place = html, self.verticalScrollBar().value()
            self.setHtml(html)
            self.verticalScrollBar().setValue(place)


class Offer(NamedTuple):
    title: str
    build: Callable[[], SidePanel]
    # Why it is not offered on a problem, if it is not.
    obstacle: Callable[[Problem], str] = lambda problem: ""
    # Whether it takes the room of the map, playback and the runs' table too.
    is_wide: bool = False
    # Whether it has a button of its own beside the menu.
    has_button: bool = False


class SidePanels(Card):
    changed = Signal()

    def __init__(self, editor: Editor, offers: dict[str, Offer]) -> None:
        """A lab hides a panel by its key. The tab places `buttons`, which open them."""
        super().__init__()
        self._editor, self.offers = editor, offers
        self.button = tool_button("open", tr("Explore"), labelled=True)
        self.button.setMenu(QMenu(self.button))
        self.shortcuts = {
            key: tool_button("compare", offer.title, partial(self.open, key), labelled=True)
            for key, offer in offers.items()
            if offer.has_button
        }
        self.buttons = row(*self.shortcuts.values(), self.button)
        self.built: dict[str, SidePanel] = {}
        self.key = ""
        self.bar = QTabBar(expanding=False, drawBase=False)
        self.bar.setAccessibleName(tr("Explore"))
        for key, offer in offers.items():
            self.bar.addTab(offer.title)
            self.button.menu().addAction(offer.title, partial(self.open, key))
        self.bar.currentChanged.connect(lambda index: self.open(list(offers)[index]))
        self.closer = tool_button("remove", tr("Back to the plots"), lambda: self.open(""))
        self._stack = QStackedWidget()
        self.setLayout(column(row(self.bar, None, self.closer), self._stack, margin=2, spacing=0))
        self.hide()

    @property
    def current(self) -> SidePanel | None:
        return self.built.get(self.key)

    @property
    def is_wide(self) -> bool:
        return bool(self.key) and self.offers[self.key].is_wide

    @property
    def is_settled(self) -> bool:
        return self.current is None or self.current.is_settled

    def refresh(self) -> None:
        """Offer those that suit the problem, and that the lab's author has not hidden."""
        hidden, problem = self._editor.guide.hidden, self._editor.experiment.problem
        offered = {
            key: not (hides_panel(hidden, key) or offer.obstacle(problem))
            for key, offer in self.offers.items()
        }
        if self.key and not offered[self.key]:
            self.open("")
        with QSignalBlocker(self.bar):
            for index, is_offered in enumerate(offered.values()):
                self.bar.setTabVisible(index, is_offered)
                self.button.menu().actions()[index].setVisible(is_offered)
        for key, button in self.shortcuts.items():
            button.setVisible(offered[key])
        self.button.setVisible(any(offered.values()))
        self.setVisible(bool(self.key))

    def follow(self, scene: Any, iteration: int) -> None:
        if scene and self.current:
            self.current.follow(scene, iteration)

    def open(self, key: str) -> None:
        """An empty key closes it."""
        if key == self.key:
            return
        if self.current:
            self.current.rest()
        self.key = key
        if key:
            if key not in self.built:
                self.built[key] = self.offers[key].build()
                self.built[key].closed.connect(partial(self.open, ""))
                self._stack.addWidget(self.built[key])
            self._stack.setCurrentWidget(self.built[key])
            self.bar.setCurrentIndex(list(self.offers).index(key))
        self.changed.emit()

    def shut_down(self) -> None:
        for panel in self.built.values():
            panel.worker.shut_down()
