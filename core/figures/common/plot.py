"""What every plot is: a background that seldom changes, and artists that move over it."""

import re
import threading
from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import lru_cache
from typing import Any, ClassVar, Generic, TypeVar

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties, findfont
from matplotlib.ft2font import LoadFlags
from matplotlib.legend_handler import HandlerTuple
from matplotlib.lines import Line2D
from matplotlib.ticker import FixedFormatter, FixedLocator, MaxNLocator
from matplotlib.transforms import blended_transform_factory, offset_copy
from numpy.typing import NDArray

from core.base import notation
from core.base.i18n import tr
from core.base.palette import INK, MUTED, RULE, SURFACE_SHADES, Style
from core.compiled import Vector
from core.compiled.path_thinning import clipped
from core.figures.common.font_files import font_in_memory
from core.figures.common.moving_text import MovingText
from core.problems import Problem

S = TypeVar("S")
# Samples with their names. Several samples may share a name.
Entries = Sequence[tuple[Artist | tuple[Artist, ...], str]]

_TICKS = {"color": RULE, "labelcolor": MUTED, "labelsize": 7.5, "major.size": 2.5, "major.pad": 2}
# Whoever draws a plot puts these in force: the window for good, and a PageFigure while it draws.
STYLE: dict[Any, Any] = {
    "font.family": "DejaVu Sans",
    "font.size": 8,
    # Users' names stay text, whatever dollar signs they hold.
    "text.parse_math": False,
    "text.color": INK,
    "axes.edgecolor": "#aab4bd",
    "axes.labelcolor": INK,
    "axes.labelpad": 2,
    "axes.linewidth": 0.7,
    "axes.titley": 1.0,
    "grid.color": "#e8ecef",
    "grid.linewidth": 0.7,
    "legend.frameon": False,
    "pdf.fonttype": 42,
    **{f"{axis}tick.{key}": value for axis in "xy" for key, value in _TICKS.items()},
}

SURFACE_MAP = LinearSegmentedColormap.from_list("surface", SURFACE_SHADES)
# The width of a digit in a tick label, in points.
DIGIT = 4.8
# The size of a legend's or a note's lettering, and the height of a line of it.
SMALL, SMALL_LINE = 7.5, 10.0


class Plot(ABC, Generic[S]):
    key: ClassVar[str]
    title: ClassVar[str]
    # The word by which a guided lab hides it.
    part: ClassVar[str] = ""
    page_size: ClassVar[tuple[float, float]] = (6.0, 3.8)

    @staticmethod
    def suits(problem: Problem) -> bool:
        """Whether the problem offers what it draws."""
        return True

    def __init__(self, figure: Figure, for_page: bool = False) -> None:
        self.figure, self.for_page = figure, for_page
        # It is to be turned grey, so a hue alone must not be what tells things apart.
        self.in_grey = False
        self.axes = self.new_axes()
        self._background: object = None
        self._above: list[Artist] = []
        # Parts that may need showing again to catch up with a long run.
        self.layers: list[Any] = []

    def new_axes(self) -> Axes:
        return self.figure.add_axes((0, 0, 1, 1))

    @abstractmethod
    def show(self, scene: S) -> bool:
        """Take a new scene. True if the background must be drawn again."""

    @property
    def is_behind(self) -> bool:
        return any(layer.is_behind for layer in self.layers)

    def seek(self, cursor: float) -> None:
        """Put the moving artists at an iteration."""

    def moving(self) -> Sequence[Artist]:
        """In drawing order. They are `animated`, so drawing the figure leaves them out."""
        return ()

    @property
    def heading(self) -> str:
        return tr(self.title)

    def subject(self) -> str:
        """Which run it shows, where it shows only one."""
        return ""

    def legend_entries(self) -> list[tuple[Artist, str]]:
        return []

    def add_legend(self) -> None:
        """For the page. In the window, the list of runs is the legend."""
        if self.subject():
            self.figure.text(0.5, 1.02, self.subject(), ha="center", fontsize=9)
        if entries := self.legend_entries():
            handles, labels = zip(*entries, strict=True)
            self.figure.legend(
                handles, labels, loc="upper center", bbox_to_anchor=(0.5, 0), ncols=2,
                handlelength=4,
            )  # fmt: skip

    def put_above(self, entries: Entries = (), notes: Sequence[str] = ()) -> float:
        """A legend and notes over the axes, where they cover no data, in place of any before.
        Returns the points of height that they need."""
        for artist in self._above:
            artist.remove()
        self._above, room, height = [], self.size[0] - 8, 0.0
        middle = blended_transform_factory(self.figure.transFigure, self.axes.transAxes)
        if entries:
            samples, names = zip(*entries, strict=True)
            length = 2.1 if any(isinstance(sample, tuple) for sample in samples) else 1.5
            widths = [text_width(name, SMALL) + (length + 1.3) * SMALL for name in names]
            columns = fitting_columns(widths, room + 0.9 * SMALL)
            height = SMALL_LINE * -(-len(names) // columns) + 2
            legend = self.figure.legend(
                samples, names, loc="lower center", ncols=columns,
                bbox_to_anchor=(0.5, 1), bbox_transform=middle, fontsize=SMALL, borderpad=0,
                borderaxespad=0.4, columnspacing=0.9, handlelength=length, handletextpad=0.4,
                labelspacing=0.25, handler_map={tuple: HandlerTuple(None, 0.1)},
            )  # fmt: skip
            # A copy of a moving line would be left out of the background.
            for line in legend.get_lines():
                line.set_animated(False)
            self._above.append(legend)
        if notes:
            lines = self.note_lines(notes)
            self.note = MovingText(
                0.5, 1, "\n".join(lines), ha="center", va="bottom", color=MUTED, fontsize=SMALL,
                transform=offset_copy(middle, self.figure, y=height + 3, units="points"),
                clip_on=False,
            )  # fmt: skip
            self._above.append(self.axes.add_artist(self.note))
            height += SMALL_LINE * len(lines)
        return height

    def note_lines(self, notes: Sequence[str]) -> Sequence[str]:
        """One, if they fit on it."""
        line = " · ".join(notes)
        return [line] if text_width(line, SMALL) < self.size[0] - 8 else notes

    @property
    def size(self) -> tuple[float, float]:
        """Of the figure, in points."""
        box = self.figure.bbox_inches
        return 72 * box.width, 72 * box.height

    def background_is(self, *key: object) -> bool:
        """Whether the background was made from exactly this; if not, it is taken to be now."""
        key = (*key, self.size)
        same, self._background = key == self._background, key
        return same

    def place(self, axes: Axes, left: float, bottom: float, right: float, top: float) -> None:
        """Set margins in points. A layout engine would double the time of every redraw."""
        width, height = self.size
        inner = max(width - left - right, 10), max(height - bottom - top, 10)
        axes.set_position((left / width, bottom / height, inner[0] / width, inner[1] / height))
        # Fixed label positions spare Matplotlib from measuring every tick label twice.
        axes.xaxis.set_label_coords(0.5, -15 / inner[1])
        axes.yaxis.set_label_coords((12 - left) / inner[0], 0.5)

    def data_at(self, x: float, y: float) -> tuple[float, float]:
        """The main axes' coordinates of a pixel, counted from the bottom left."""
        u, v = self.axes.transData.inverted().transform((x, y))
        return float(u), float(v)

    def contains(self, x: float, y: float) -> bool:
        return bool(self.axes.bbox.contains(x, y))


def column_widths(widths: list[float], count: int) -> float:
    """Their sum. A legend fills its columns one after another."""
    return float(sum(column.max() for column in np.array_split(np.array(widths), count)))


def fitting_columns(widths: list[float], room: float) -> int:
    """For the fewest rows."""
    for rows in range(1, len(widths)):
        count = -(-len(widths) // rows)
        if column_widths(widths, count) <= room:
            return count
    return 1


def text_width(text: str, size: float) -> float:
    """Of one line, in points, with some to spare for hinting."""
    # Digits are equally wide, so a count that runs on need not be measured again.
    return _text_width(re.sub("[1-9]", "0", text), size)


@lru_cache(maxsize=512)
def _text_width(text: str, size: float) -> float:
    font = font_in_memory(findfont(FontProperties()), threading.get_ident())
    font.set_size(100, 72)
    font.set_text(text, flags=LoadFlags.NO_HINTING)
    # In 64ths of a point.
    return 1.05 * size / 100 * font.get_width_height()[0] / 64


def in_frame(fractions: Any) -> NDArray[np.bool]:
    """Which are from 0 to 1. NaN is not."""
    return np.asarray(np.abs(fractions - 0.5) <= 0.5)


@np.errstate(all="ignore")
def framed(
    x: Vector, y: Vector, across: Sequence[float] = (0, 1), up: Sequence[float] = (0, 1)
) -> tuple[Vector, Vector]:
    """A line cut at the frame. A renderer would misplace a segment that has a far end."""
    width, height = across[1] - across[0], up[1] - up[0]
    u, v = (x - across[0]) / width, (y - up[0]) / height
    if not ((np.abs(u - 0.5) > 0.5) | (np.abs(v - 0.5) > 0.5)).any():
        return x, y
    u, v, _ = clipped(u, v).T
    return across[0] + u * width, up[0] + v * height


def broken_at_poles(x: Vector, y: Vector) -> tuple[Vector, Vector]:
    """A curve whose frame is 1 high, with a gap where it leaps against its slope on both sides."""
    rise = np.diff(y)
    leaps = (np.abs(rise[1:-1]) > 1) & (rise[1:-1] * rise[:-2] < 0) & (rise[1:-1] * rise[2:] < 0)
    gaps = np.flatnonzero(leaps) + 2
    return np.insert(x, gaps, np.nan), np.insert(y, gaps, np.nan)


def moving_line(axes: Axes, **properties: Any) -> Line2D:
    return axes.add_line(Line2D([], [], animated=True, **properties))


def line_properties(style: Style) -> dict[str, Any]:
    dashes = (0, style.dashes) if style.dashes else "-"
    return {"color": style.colour, "linestyle": dashes, "solid_capstyle": "round"}


def legend_sample(style: Style) -> Line2D:
    return Line2D([], [], marker=style.marker, markersize=5, **line_properties(style))


def round_ticks(low: float, high: float, most: float, whole: bool = False) -> dict[float, str]:
    """Round values within a range, labelled with just enough digits to differ."""
    locator = MaxNLocator(max(2, int(most)), steps=[1, 2, 5, 10], integer=whole)
    slack = 1e-9 * (high - low)
    values = [
        v for v in map(float, locator.tick_values(low, high)) if low - slack <= v <= high + slack
    ]
    values = [0.0 if abs(value) < slack else value for value in values]
    if whole:
        return {value: notation.true_minus(notation.count(round(value))) for value in values}
    return {value: notation.label(value, 1e3 * slack) for value in values}


def fitting_ticks(low: float, high: float, width: float, whole: bool = False) -> dict[float, str]:
    """As many round ticks as fit side by side along `width` points."""
    ticks = round_ticks(low, high, min(width / 28, 8), whole)
    return round_ticks(low, high, min(width / (label_width(ticks) + 14), 8), whole)


def label_width(ticks: dict[float, str]) -> float:
    return DIGIT * max((len(text) - 0.5 * text.count(".") for text in ticks.values()), default=0)


def set_ticks(axis: Any, ticks: dict[float, str]) -> None:
    axis.set_major_locator(FixedLocator(list(ticks)))
    axis.set_major_formatter(FixedFormatter(list(ticks.values())))


def open_frame(axes: Axes) -> None:
    """The look of a line chart."""
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(True)
    axes.set_axisbelow(True)
