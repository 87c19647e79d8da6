"""A plot in its frame, with its title and its tools."""

from collections.abc import Sequence
from typing import Any

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QToolButton, QWidget

from core.base.i18n import tr
from core.figures.common.plot import Plot
from gui.controls.layouts import column, row
from gui.controls.widgets import Card, ElidedLabel, Picker, YieldingLabel
from gui.lab.exporter import Exporter
from gui.plots.canvas import Canvas, RedrawQueue
from gui.plots.tools import PlotTools

LABELLED, BARE = Qt.ToolButtonStyle.ToolButtonTextBesideIcon, Qt.ToolButtonStyle.ToolButtonIconOnly
# A header's width, in heights of its text.
NARROW_LINES = 23


class Pane(Card):
    def __init__(self, canvas: Canvas, exporter: Exporter, *tools: QWidget, hint: str = "") -> None:
        super().__init__()
        self.canvas = canvas
        self.title, self.note = YieldingLabel("heading"), ElidedLabel(role="note")
        top = QWidget()
        self.tools = PlotTools(canvas, exporter, top)
        self.export = self.tools.export
        self.note.setAlignment(Qt.AlignmentFlag.AlignCenter)
        header = self.header = row(self.title, self.note, *tools, self.tools, spacing=2)
        header.setContentsMargins(6, 0, 0, 0)
        header.setStretchFactor(self.note, 1)
        top.setLayout(header)
        self.setLayout(column(top, canvas, margin=1, spacing=0))
        self._labelled = [
            tool
            for tool in tools
            if isinstance(tool, QToolButton) and tool.toolButtonStyle() == LABELLED
        ]
        for button in self._labelled:
            button.setToolTip(button.text())
            button.setMinimumWidth(self.export.sizeHint().width())
        top.installEventFilter(self)
        canvas.drawn.connect(self._describe)
        self.set_hint(hint)

    def eventFilter(self, top: QObject, event: QEvent) -> bool:
        """In a narrow header the buttons give up their words, before the title does."""
        if isinstance(event, QResizeEvent):
            is_narrow = event.size().width() < NARROW_LINES * self.title.fontMetrics().height()
            for button in self._labelled:
                button.setToolButtonStyle(BARE if is_narrow else LABELLED)
        return False

    def set_hint(self, hint: str) -> None:
        self._hint = hint
        self._describe()

    def _describe(self) -> None:
        self.title.setText(self.canvas.heading)
        subject = self.canvas.plot and self.canvas.plot.subject()
        # Part of a name still tells runs apart, but part of a hint says nothing.
        self.note.is_whole = not subject
        self.note.setText(subject or self._hint)


class SwitchingPane(Pane):
    """Several plots of one scene, with a list in place of the title."""

    def __init__(
        self, kinds: Sequence[type[Plot[Any]]], redraws: RedrawQueue, exporter: Exporter
    ) -> None:
        super().__init__(Canvas(kinds[0], redraws), exporter)
        self.picker = Picker(tr("Plot"), fits=True)
        self.picker.setMinimumWidth(70)
        self.picker.activated.connect(lambda index: self.switch_to(self._kinds[index]))
        self.header.insertWidget(0, self.picker)
        self._kinds: list[type[Plot[Any]]] = []
        self.offer(kinds)

    def offer(self, kinds: Sequence[type[Plot[Any]]]) -> None:
        """If they are not the ones on offer already, the first is shown."""
        if list(kinds) == self._kinds:
            return
        self._kinds = list(kinds)
        self.picker.set_options((kind.key, tr(kind.title)) for kind in kinds)
        self.picker.setVisible(len(kinds) > 1)
        self.title.setVisible(len(kinds) == 1)
        self.header.setContentsMargins(*((2, 1, 0, 0) if len(kinds) > 1 else (6, 0, 0, 0)))
        self.canvas.set_kind(kinds[0])
        self.picker.show_value(kinds[0].key)

    def switch_to(self, kind: type[Plot[Any]]) -> None:
        scene = self.canvas.scene
        self.picker.show_value(kind.key)
        if kind is not self.canvas.kind:
            self.canvas.set_kind(kind)
            self.canvas.show_scene(scene)
