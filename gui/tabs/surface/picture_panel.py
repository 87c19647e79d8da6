"""Patterns as pictures to draw on, beside one that the network was not trained on."""

from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QGridLayout, QScrollArea, QToolButton

from core.base import notation
from core.base.i18n import tr
from core.base.palette import ACCENT, INK, RULE
from core.explain.pictures import Answers, Picture, Pictures, pictures_of
from core.figures.common.scene import Scene
from core.problems import Problem
from gui.controls.layouts import column, holding, row
from gui.controls.widgets import Card, label, set_property, tool_button
from gui.lab.editor import Editor
from gui.tabs.side_panels import SidePanel

# A picture's side in pixels of the screen, and how many go in a row.
WIDTH, ACROSS = 84, 4
_STYLE = f"""
QToolButton[pixel="true"] {{ background: white; border: 1px solid {RULE}; }}
QToolButton[pixel="true"]:checked {{ background: {INK}; }}
QToolButton[pixel="true"]:focus {{ border: 2px solid {ACCENT}; }}
"""


def why_no_pictures(problem: Problem) -> str:
    return "" if pictures_of(problem) else tr("Its patterns are not small pictures.")


def _listed(numbers: list[float]) -> str:
    return "; ".join(notation.number(round(number, 3) + 0.0, 3) for number in numbers)


class PictureCard(Card):
    drawn = Signal(object)

    def __init__(self, title: str, side: int) -> None:
        super().__init__()
        self.pixels = [QToolButton() for _ in range(side**2)]
        grid = QGridLayout()
        grid.setSpacing(0)
        grid.setAlignment(Qt.AlignmentFlag.AlignCenter)
        for place, pixel in enumerate(self.pixels):
            pixel.setCheckable(True)
            pixel.setProperty("pixel", True)
            pixel.setFixedSize(WIDTH // side, WIDTH // side)
            pixel.setAccessibleName(f"{title}, {notation.symbol(f'p{place + 1}')}")
            pixel.clicked.connect(lambda: self.drawn.emit(self.picture))
            grid.addWidget(pixel, *divmod(place, side))
        self.header = row(label(title, "heading"), None, spacing=0)
        self.header.addStrut(22)
        self.target, self.output = label(role="note"), label()
        self.setLayout(column(self.header, grid, self.target, self.output, margin=5, spacing=1))

    @property
    def picture(self) -> Picture:
        return tuple(pixel.isChecked() for pixel in self.pixels)

    def show_picture(self, picture: Picture) -> None:
        for pixel, is_dark in zip(self.pixels, picture, strict=True):
            pixel.setChecked(is_dark)


class PicturePanel(SidePanel):
    def __init__(self, editor: Editor) -> None:
        super().__init__(editor, Answers())
        self.worker.reported.connect(self._show_outputs)
        self.setStyleSheet(_STYLE)
        # The patterns', and last the one to try.
        self.cards: list[PictureCard] = []
        self._pictures: Pictures | None = None
        self._weights: list[float] | None = None
        self._area = QScrollArea(widgetResizable=True)
        self._area.setFrameShape(QScrollArea.Shape.NoFrame)
        hint = tr("Click a pattern's squares, and the network is trained again. The last picture "
                  "is not trained on: it only shows the output a.")  # fmt: skip
        self.setLayout(column(label(hint, "note", wrap=True), self._area, margin=4))

    def follow(self, scene: Scene, iteration: int) -> None:
        before, pictures = self._pictures, pictures_of(self.editor.experiment.problem)
        if pictures is None:
            return
        self._pictures, self._weights = pictures, None
        if not before or (before.side, len(before.patterns)) != (
            pictures.side,
            len(pictures.patterns),
        ):
            self._build(pictures)
        for card, picture, target in zip(
            self.cards, pictures.patterns, pictures.targets, strict=False
        ):
            card.show_picture(picture)
            card.target.setText(f"t = {_listed(target)}")
            for pixel in card.pixels:
                pixel.setEnabled(not self.editor.is_locked("problem"))
        if scene.problem is pictures.problem and scene.featured:
            trace = scene.featured[1].trace
            self._weights = trace.points[trace.row_at(iteration)].tolist()
        self._ask()

    def _build(self, pictures: Pictures) -> None:
        self.cards, grid = [], QGridLayout()
        grid.setSpacing(4)
        for index in range(len(pictures.patterns)):
            card = PictureCard(tr("Pattern {number}", number=index + 1), pictures.side)
            card.drawn.connect(partial(self._redraw, index))
            card.header.addWidget(
                tool_button("copy", tr("Copy it to the last picture"), partial(self._try, card))
            )
            self.cards.append(card)
        self.cards.append(trial := PictureCard(tr("Try one"), pictures.side))
        set_property(trial, "selected", True)
        trial.show_picture(pictures.patterns[0])
        trial.drawn.connect(self._ask)
        for place, card in enumerate(self.cards):
            grid.addWidget(card, *divmod(place, ACROSS))
        self._area.setWidget(holding(column(grid, None)))

    def _try(self, card: PictureCard) -> None:
        self.cards[-1].show_picture(card.picture)
        self._ask()

    def _redraw(self, index: int, picture: Picture) -> None:
        pictures = pictures_of(self.editor.experiment.problem)
        if pictures and len(picture) == pictures.side**2 and index < len(pictures.patterns):
            self.editor.attempt(lambda old: old.with_problem(pictures.redrawn(index, picture)))

    def _ask(self) -> None:
        if self._weights is None:
            for card in self.cards:
                card.output.setText("a = –")
        else:
            self.worker.submit((self._pictures, self._weights, self.cards[-1].picture))

    def _show_outputs(self, outputs: list[list[float]]) -> None:
        if self._weights is not None and len(outputs) == len(self.cards):
            for card, output in zip(self.cards, outputs, strict=True):
                card.output.setText(f"a = {_listed(output)}")
