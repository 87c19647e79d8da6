"""A legend whose size is known before it is drawn, so that room can be left for it."""

from dataclasses import dataclass
from typing import Any, Self

from matplotlib.artist import Artist
from matplotlib.figure import Figure
from matplotlib.transforms import Transform

from core.figures.common.plot import Plot, column_widths, fitting_columns, text_width

# In points: the lettering, a row, and what a name has beside it: its sample and two gaps.
FONT, ROW, SAMPLE, PAD, GAP = 8.0, 11.5, 26.0, 4.0, 8.0
BESIDE = SAMPLE + PAD + GAP


@dataclass(frozen=True)
class Legend:
    samples: tuple[Artist, ...]
    names: tuple[str, ...]
    columns: int

    @classmethod
    def within(cls, entries: list[tuple[Artist, str]], room: float, upright: bool = False) -> Self:
        """In the fewest rows that `room` points of width allow, or else in one column."""
        names = tuple(_shortened(name, room - SAMPLE - PAD) for _, name in entries)
        columns = 1 if upright else fitting_columns(_widths(names), room + GAP)
        return cls(tuple(sample for sample, _ in entries), names, columns)

    @property
    def width(self) -> float:
        return column_widths(_widths(self.names), self.columns) if self.names else 0

    @property
    def height(self) -> float:
        return ROW * -(-len(self.names) // self.columns) + 2 * bool(self.names)

    def put_on(self, figure: Figure, side: Any, at: tuple[float, float], units: Transform) -> None:
        if self.names:
            legend = figure.legend(
                self.samples, self.names, loc=side, bbox_to_anchor=at, bbox_transform=units,
                ncols=self.columns, fontsize=FONT, borderpad=0, borderaxespad=0, labelspacing=0.3,
                handlelength=SAMPLE / FONT, handletextpad=PAD / FONT, columnspacing=GAP / FONT,
            )  # fmt: skip
            # A copy of a moving artist would be left out of the background.
            for artist in legend.findobj():
                artist.set_animated(False)


class LegendAlone(Plot[Legend]):
    """For beside a plot that fills the window."""

    key = title = ""

    def show(self, scene: Legend) -> bool:
        self.axes.set_axis_off()
        self.figure.legends.clear()
        scene.put_on(self.figure, "center", (0.5, 0.5), self.figure.transFigure)
        return True


def _widths(names: tuple[str, ...]) -> list[float]:
    return [text_width(name, FONT) + BESIDE for name in names]


def _shortened(name: str, room: float) -> str:
    """In the middle, since names that begin alike differ at their ends."""
    text, kept = name, min(len(name), 120)
    while kept > 4 and text_width(text, FONT) > room:
        kept -= 2
        text = f"{name[: kept - kept // 3]}…{name[len(name) - kept // 3 :]}"
    return text
