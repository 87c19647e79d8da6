"""What every plot is: a background that seldom changes, and artists that move over it."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, ClassVar, Generic, TypeVar

import matplotlib
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import FixedFormatter, FixedLocator, MaxNLocator

from core import notation
from core.i18n import tr
from core.palette import INK, MUTED, RULE, TERRAIN, Style

S = TypeVar("S")

matplotlib.rcParams.update(
    {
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
    }
)
matplotlib.rc("xtick", color=RULE, labelcolor=MUTED, labelsize=7.5)
matplotlib.rc("ytick", color=RULE, labelcolor=MUTED, labelsize=7.5)
matplotlib.rc("xtick.major", size=2.5, pad=2)
matplotlib.rc("ytick.major", size=2.5, pad=2)

TERRAIN_MAP = LinearSegmentedColormap.from_list("terrain", TERRAIN)
# The width of a digit in a tick label, in points.
DIGIT = 4.8


class Plot(ABC, Generic[S]):
    key: ClassVar[str]
    title: ClassVar[str]
    page_size: ClassVar[tuple[float, float]] = (6.0, 3.8)

    def __init__(self, figure: Figure, for_page: bool = False) -> None:
        self.figure, self.for_page = figure, for_page
        self.axes = self.new_axes()
        self._background: object = None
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
            # Passed as they are, names that begin with an underscore would be left out.
            labels = tuple(f"\u200b{label}" for label in labels)
            self.figure.legend(
                handles, labels, loc="upper center", bbox_to_anchor=(0.5, 0), ncols=2,
                handlelength=4,
            )  # fmt: skip

    @property
    def size(self) -> tuple[float, float]:
        """Of the figure, in points."""
        width, height = self.figure.get_size_inches() * 72
        return width, height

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
        return {value: notation.count(round(value)).replace("-", "−") for value in values}
    for digits in range(4, 17):
        labels = [notation.number(value, digits) for value in values]
        if all(abs(float(text) - v) < 1e3 * slack for text, v in zip(labels, values, strict=True)):
            break
    return {value: text.replace("-", "−") for value, text in zip(values, labels, strict=True)}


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
