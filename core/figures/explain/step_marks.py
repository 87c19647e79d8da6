"""The marks that the panels under Explore put on the map."""

from functools import cache
from typing import Any, NamedTuple

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.path import Path
from matplotlib.textpath import TextPath

from core.base.i18n import N_, tr
from core.base.palette import ACCENT, DOWNHILL, EIGENVECTORS, INK, MODEL, MUTED, ORDERS
from core.compiled import Matrix, Vector
from core.explain.map_overlay import Overlay
from core.figures.common.map_coordinates import MapCoordinates
from core.figures.common.plot import framed, in_frame, moving_line
from core.figures.common.scene import Scene


class Mark(NamedTuple):
    # For a legend.
    name: str
    # "line", "arrow" or "dots".
    shape: str
    style: dict[str, Any]


def _line(name: str, colour: str, width: float, *dashes: float) -> Mark:
    style = {"color": colour, "linewidth": width, "linestyle": (0, dashes) if dashes else "-"}
    return Mark(name, "line", style)


def _pointer(name: str, colour: str, width: float = 2.2) -> Mark:
    return Mark(name, "arrow", {"color": colour, "linewidth": width})


def _dots(name: str, colour: str, size: float, rim: float, **others: Any) -> Mark:
    style = {"color": colour, "linestyle": "", "marker": "o", "markersize": size}
    return Mark(name, "dots", style | {"markeredgecolor": "white", "markeredgewidth": rim} | others)


# By the overlay's field, in drawing order.
MARKS = {
    "section": _line("", ACCENT, 0.8),
    "interval": _line(N_("Interval located"), MODEL + "55", 7),
    "eigenvectors": _line(N_("Eigenvectors"), EIGENVECTORS, 1.2),
    "constant": _line(N_("Order 0"), ORDERS[0], 1.3, 1, 1.6),
    "linear": _line(N_("Linear model"), ORDERS[1], 1.1, 6, 1.5, 1, 1.5),
    "model": _line(N_("Quadratic model"), ORDERS[2], 1.2, 4, 2),
    "cubic": _line(N_("Order 3"), ORDERS[3], 1.3, 2, 1.5),
    "quartic": _line(N_("Order 4"), ORDERS[4], 1.3, 8, 2),
    "damped": _line(N_("Steps as μ varies"), MODEL, 1.3, 4, 2),
    "simplex": _line(N_("Next simplex"), INK, 1.1, 4, 2),
    "move": _line(N_("Line of the move"), MODEL, 1.1, 1, 1.6),
    "gauss_newton": _pointer(N_("Gauss-Newton step"), MUTED, 1.3),
    "downhill": _pointer(N_("Direction of −g"), DOWNHILL),
    "step": _pointer(N_("Step taken"), INK),
    "direction": _pointer(N_("Direction p"), ACCENT),
    "trials": _dots(N_("Points tried"), MODEL, 4, 0.5),
    "point": _dots(N_("Chosen point"), "#ffd23f", 7.5, 1.3, markeredgecolor=INK),
}
# How near, in points, a press must be to take hold of a mark.
GRIP = 8
# Letters beside the tips: the overlay's field, and the row of it that is the tip.
_LETTERS = {"z₁": ("eigenvectors", 1), "z₂": ("eigenvectors", 4), "p": ("direction", 1)}
_LETTERS |= {text: ("move", row) for row, text in enumerate("wcrt")}


def marks_in(overlay: Overlay, eigenvectors: bool) -> list[str]:
    """Those that it has, and that are wanted."""
    wanted = (name for name in MARKS if eigenvectors or name != "eigenvectors")
    return [name for name in wanted if len(getattr(overlay, name))]


def key_to(overlay: Overlay) -> str:
    """A legend for the window, as HTML."""
    samples = {"line": "╌╌", "arrow": "→", "dots": "••"}
    entries = []
    for mark in (MARKS[name] for name in marks_in(overlay, eigenvectors=False)):
        sample = "▬" if mark.style.get("linewidth", 0) > 4 else samples[mark.shape]
        text = f"{sample} {tr(mark.name)}".replace(" ", "&nbsp;")
        entries.append(f'<font color="{mark.style["color"][:7]}">{text}</font>')
    return " &nbsp; ".join(entries)


def _arrow(ends: Matrix) -> Matrix:
    tail, tip = ends
    length = float(np.hypot(*(tip - tail)))
    if not 1e-3 < length < np.inf:
        return ends[:0]
    back = (tip - tail) / length * min(0.03, 0.5 * length)
    side = 0.45 * back[::-1] * (1, -1)
    return np.array([tail, tip, (np.nan, np.nan), tip - back + side, tip, tip - back - side])


def _inside(points: Matrix) -> Matrix:
    return np.asarray(points[in_frame(points).all(axis=1)])


def _beside(points: Matrix, row: int) -> Matrix:
    """To one side of a point on a line; nowhere, if the points are too close to be told apart."""
    way = points[1] - points[0]
    length = float(np.hypot(*way))
    # The last may be near its neighbours, so it takes the other side.
    side = 0.03 if row < len(points) - 1 else -0.03
    return points[[row]] + side * way[::-1] * (-1, 1) / length if length > 0.035 else points[:0]


@cache
def _letter(text: str) -> Path:
    """As a marker, which is far quicker to draw than text."""
    outline = TextPath((0, 0), text, size=11)
    # Of its control points, which lie on the curves' own box in a TrueType font.
    points = np.asarray(outline.vertices)
    inked = points[outline.codes != Path.CLOSEPOLY]
    return Path(points - (inked.min(axis=0) + inked.max(axis=0)) / 2, outline.codes)


class StepMarks:
    def __init__(self, axes: Axes) -> None:
        self._axes, self._ends = axes, dict[str, Vector]()
        # None until a panel first marks the map, since a launch would wait for them.
        self.lines: dict[str, Line2D] = {}

    def _make_lines(self, axes: Axes) -> None:
        common = {"transform": axes.transAxes, "solid_capstyle": "round", "zorder": 7}
        self.lines = {
            name: moving_line(axes, **mark.style, **common) for name, mark in MARKS.items()
        }
        for text, (name, _) in _LETTERS.items():
            # A marker is scaled to its size, which would make an r as large as a w.
            letter = _letter(text)
            size = 2 * np.abs(letter.vertices).max()
            style = _dots("", MARKS[name].style["color"], size, 0, marker=letter).style
            self.lines[text] = moving_line(axes, **style, **common)

    @np.errstate(all="ignore")
    def show(self, scene: Scene, coordinates: MapCoordinates) -> None:
        # A moving slice arrives before the marks for it. The last ones stay until then.
        is_placed = scene.overlay and scene.overlay.view.projection == scene.view.projection
        overlay = scene.overlay if is_placed else None
        shown = marks_in(overlay, scene.eigenvectors) if overlay else []
        if shown and not self.lines:
            self._make_lines(self._axes)
        for name, line in self.lines.items():
            line.set_visible(_LETTERS.get(name, (name,))[0] in shown)
        placed = {}
        for name in shown:
            points, shape = getattr(overlay, name), MARKS[name].shape
            if coordinates.heights:
                points = np.column_stack([points[:, 0], coordinates.heights.fraction(points[:, 1])])
            self._ends[name], placed[name] = points[-1], points
            if shape == "dots":
                self.lines[name].set_data(*_inside(points).T)
            else:
                points = _arrow(points) if shape == "arrow" else points
                self.lines[name].set_data(*framed(*points.T))
        for text, (name, row) in _LETTERS.items():
            if name in shown and name == "move":
                self.lines[text].set_data(*_inside(_beside(placed[name], row)).T)
            elif name in shown:
                tail, tip = getattr(overlay, name)[row - 1 : row + 1]
                way = (tip - tail) / np.hypot(*(tip - tail))
                # The section's line runs on past p, and an eigenvector may lie along it.
                aside = 0.03 * way[::-1] * (-1, 1)
                beyond = tip + (aside if name == "direction" else 0.03 * way)
                self.lines[text].set_data(*_inside(beyond[None]).T)

    def has_end_near(self, name: str, x: float, y: float) -> bool:
        """Whether a pixel is on a lone dot, or on an arrow's tip."""
        if name not in self._ends or not (line := self.lines[name]).get_visible():
            return False
        gap = line.get_transform().transform(self._ends[name]) - (x, y)
        return bool(np.hypot(*gap) <= GRIP * self._axes.figure.dpi / 72)

    def legend_entries(self) -> list[tuple[Artist, str]]:
        named = ((line, MARKS[key].name) for key, line in self.lines.items() if key in MARKS)
        return [(line, tr(name)) for line, name in named if name and line.get_visible()]
