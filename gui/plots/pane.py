"""A plot in its frame, with its title and its export menu."""

from collections.abc import Sequence
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMenu, QToolButton, QWidget

from core.base.i18n import tr
from core.figures.common.plot import Plot
from gui.controls.layouts import column, row
from gui.controls.widgets import Card, ElidedLabel, Picker, label, tool_button
from gui.lab.exporter import Exporter
from gui.plots.canvas import Canvas, RedrawQueue


def export_button(canvas: Canvas, exporter: Exporter) -> QToolButton:
    button = tool_button("export", tr("Export this plot"))
    menu = QMenu(button)
    menu.addAction(
        tr("Save as PNG, SVG or PDF…"),
        lambda: exporter.save_plot(canvas.kind, canvas.scene, canvas.position),
    )
    menu.addAction(
        tr("Copy"), lambda: exporter.copy_plot(canvas.kind, canvas.scene, canvas.position)
    )
    button.setMenu(menu)
    return button


class Pane(Card):
    def __init__(self, canvas: Canvas, exporter: Exporter, *tools: QWidget, hint: str = "") -> None:
        super().__init__()
        self.canvas, self._hint = canvas, hint
        self.title, self.note = label(role="heading"), ElidedLabel(hint, role="note")
        self.export = export_button(canvas, exporter)
        self.note.setAlignment(Qt.AlignmentFlag.AlignCenter)
        header = self.header = row(self.title, self.note, *tools, self.export, spacing=2)
        header.setContentsMargins(6, 0, 0, 0)
        header.setStretchFactor(self.note, 1)
        self.body = column(header, canvas, margin=1, spacing=0)
        self.setLayout(self.body)
        canvas.drawn.connect(self._describe)
        self._describe()

    def set_hint(self, hint: str) -> None:
        self._hint = hint
        self._describe()

    def _describe(self) -> None:
        self.title.setText(
            self.canvas.plot.heading if self.canvas.plot else tr(self.canvas.kind.title)
        )
        self.note.setText((self.canvas.plot and self.canvas.plot.subject()) or self._hint)


class SwitchingPane(Pane):
    """Several plots of one scene, with a list in place of the title."""

    def __init__(
        self, kinds: Sequence[type[Plot[Any]]], redraws: RedrawQueue, exporter: Exporter
    ) -> None:
        super().__init__(Canvas(kinds[0], redraws), exporter)
        self.picker = Picker(tr("Plot"))
        self.picker.setSizeAdjustPolicy(Picker.SizeAdjustPolicy.AdjustToContents)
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
