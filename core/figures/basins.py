"""Basins of attraction: each start coloured by where it ends, and shaded by how long that took.

Beyond two parameters there is no map, so some paths are shown on their principal plane instead.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.collections import LineCollection
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.patheffects import withStroke

from core import notation
from core.compiled import Indices, Matrix
from core.figures.paths import onto_map
from core.figures.plot import moving_line
from core.figures.terrain import MapPlot, component_labels
from core.i18n import later, tr
from core.multistart.paths import Bundle
from core.multistart.picture import Picture
from core.multistart.spec import stand_ins
from core.multistart.tables import letters, shown_entries
from core.palette import INK, MUTED
from core.stroke import Stroke

# More scattered starts than this are painted as pixels, not as dots.
MOST_DOTS = 6000
MOST_MARKED = 12
SHADES = 32
_LEVELS = np.linspace(0, 1, SHADES)[:, None]


def shades_of(colour: Any) -> Matrix:
    """From a tint, for the quickest starts, to a dark tone for the slowest."""
    tint = np.clip(0.62 - 1.05 * _LEVELS, 0, 1)
    tone = np.clip(1.05 * _LEVELS - 0.62, 0, 1)
    return np.asarray((np.array(to_rgb(colour)) * (1 - tint) + tint) * (1 - tone))


class Basins(MapPlot[Picture]):
    key = "basins"
    title = later("Basins of attraction")

    def __init__(self, figure: Figure, for_page: bool = False) -> None:
        super().__init__(figure, for_page)
        # It shows through wherever a start is unfinished.
        self.axes.patch.set(hatch="/////", hatchcolor="#b9c1c9", hatch_linewidth=0.6)
        unit: dict[str, Any] = {"transform": self.axes.transAxes}
        self.halo = moving_line(self.axes, color="white", linewidth=3.6, **unit)
        self.path = moving_line(self.axes, color=INK, linewidth=1.6, markersize=3.5, **unit)
        self.start = moving_line(
            self.axes, marker="o", markersize=8, markerfacecolor="white", markeredgecolor=INK,
            markeredgewidth=1.5, **unit,
        )  # fmt: skip

    def show(self, scene: Picture) -> bool:
        self.scene, self.survey = scene, scene.findings.surveys[scene.index]
        self._show_preview()
        bundle, problem = scene.bundles.get(scene.index), scene.problem
        colours = tuple(entry.colour for entry in scene.findings.entries)
        if self.background_is(self.survey, bundle, colours):
            return False
        self._entry_of = scene.findings.entry_of[scene.index]
        sample = np.flatnonzero(self.survey.outcome_of[:: 1 + len(self.survey.starts) // 8000] >= 0)
        sample *= 1 + len(self.survey.starts) // 8000
        taken = self.survey.iterations[sample] if len(sample) else np.zeros(1)
        self._steps = np.quantile(taken, _LEVELS[:, 0] * 0.998, method="nearest")
        is_map = problem.size <= 2
        self.axes.patch.set_visible(is_map and self.survey.spec.starts.sampling == "grid")
        self.view = bundle.view if bundle else self.survey.spec.starts.view
        labels = (
            self.parameter_labels(problem, self.view)
            if is_map
            else component_labels(bundle.plane if bundle else None)
        )
        # Padded alike, so that maps side by side are the same size.
        levels = {
            notation.count(int(self._steps[i])).ljust(6): i for i in (24, 16, 8, 0, SHADES - 1)
        }
        marks = {float(i): text for text, i in levels.items()}
        shaded = is_map and bundle is None
        self.frame(self.view, labels, shades_of(MUTED) if shaded else None, marks, tr("Iter."))
        if is_map:
            self.draw_contours(scene.reliefs[scene.index], INK, 0.3)
        if bundle:
            self._draw_bundle(bundle)
        elif is_map:
            self._draw_starts()
        self._mark_outcomes(bundle)
        return True

    def _paint(self, starts: Indices) -> Any:
        """RGBA bytes for these starts: white while pending, clear where unfinished."""
        entries = self.scene.findings.entries
        colours = list(dict.fromkeys(entry.colour for entry in entries))
        palette = np.full((len(colours) + 1, SHADES, 4), 255, np.uint8)
        for row, colour in enumerate(colours):
            palette[row, :, :3] = 255 * shades_of(colour)
        rows = np.array([colours.index(entry.colour) for entry in entries] + [len(colours)])
        for row, entry in zip(rows, entries, strict=False):
            palette[row, :, 3] = 255 * (entry.landing.kind != "unfinished")
        iterations = self.survey.iterations[starts]
        # Equal counts share the middle of their run of shades.
        shade = (
            sum(np.searchsorted(self._steps, iterations, side) for side in ("left", "right")) // 2
        )
        row = rows[self._entry_of[self.survey.outcome_of[starts]]]
        return palette[row, np.minimum(shade, SHADES - 1)]

    def _draw_starts(self) -> None:
        survey, starts = self.survey, self.survey.spec.starts
        done = survey.outcome_of >= 0
        if starts.sampling == "grid" and starts.side > 1:
            # Coarser while it runs, when drawing has to share the cores.
            every = 1 if self.for_page else -(-starts.side // (320 if survey.running else 640))
            cells = np.arange(len(done)).reshape(-1, starts.side)[::every, ::every]
            # While it runs, a coarser neighbour stands in for each pending cell.
            chosen = cells.ravel()[stand_ins(done[cells])] if survey.running else cells
            self.draw_pixels(self._paint(chosen), 0.5 / (starts.side - 1))
            return
        finished = np.flatnonzero(done)
        x, y = self.view.fractions(survey.starts[finished])
        if len(done) > MOST_DOTS:
            side = int(np.clip(np.sqrt(len(done) / 12), 32, 512))
            rows, columns = (np.clip(along * side, 0, side - 1).astype(int) for along in (y, x))
            cells = np.full((side, side), -1)
            cells[rows, columns] = finished
            self.axes.patch.set_visible(True)
            self.draw_pixels(
                np.where(cells[..., None] < 0, 255, self._paint(cells)).astype(np.uint8), 0
            )
            return
        colours = self._paint(finished) / 255
        ended, size = colours[:, 3] > 0, min(50, 0.45 * min(self.size) ** 2 / len(done))
        dots: dict[str, Any] = {"transform": self.axes.transAxes, "linewidths": 0.6}
        self._ground += [
            self.axes.scatter(x[ended], y[ended], size, colours[ended], edgecolors="none", **dots),
            self.axes.scatter(x[~ended], y[~ended], size / 2, MUTED, marker="x", **dots),
        ]

    def _draw_bundle(self, bundle: Bundle) -> None:
        if not bundle.lines:
            return
        entries = self.scene.findings.entries
        own = [entries[self._entry_of[self.survey.outcome_of[start]]] for start in bundle.lines]
        colours, (x, y) = [entry.colour for entry in own], np.array(list(bundle.tips.values())).T
        unit: dict[str, Any] = {"transform": self.axes.transAxes, "zorder": 3}
        lines = LineCollection(
            list(bundle.lines.values()), colors=colours, linewidths=2 if len(own) < 10 else 1.1,
            linestyles=[":" if one.landing.kind == "unfinished" else "-" for one in own], **unit,
        )  # fmt: skip
        self._ground += [
            self.axes.add_collection(lines, autolim=False),
            self.axes.scatter(x[0], y[0], 30, "white", edgecolors=colours, linewidths=1.3, **unit),
            self.axes.scatter(x[1], y[1], 36, colours, edgecolors="white", linewidths=0.7, **unit),
        ]

    def _mark_outcomes(self, bundle: Bundle | None) -> None:
        """Each isolated point, with its number; at the edge, if it lies beyond."""
        for entry in self.scene.findings.entries[:MOST_MARKED]:
            one = entry.landing
            if self.scene.index not in entry.by_survey or not len(one.fingerprint):
                continue
            if self.scene.problem.size > 2 and not (bundle and bundle.plane):
                return
            point = (
                bundle.plane.project(one.point[None])
                if bundle and bundle.plane
                else one.point[None]
            )
            x, y = (float(along[0]) for along in self.view.fractions(point))
            at = np.clip((x, y), 0.025, 0.975)
            beyond = max(zip((x - 1, -x, y - 1, -y), "><^v", strict=True))
            shape = "*" if entry.is_best else "o" if one.kind == "minimum" else "X"
            self._ground += self.axes.plot(
                *at, marker=beyond[1] if beyond[0] > 0 else shape, color="white",
                markersize=15 if shape == "*" and beyond[0] <= 0 else 9, markeredgecolor=INK,
                markeredgewidth=1.0, transform=self.axes.transAxes, zorder=4,
            )  # fmt: skip
            shift = -12 if at[0] > 0.9 else 11, -2 - 3 * (at[1] > 0.9)
            self._ground.append(
                self.axes.annotate(
                    str(entry.number), tuple(at), shift,
                    "axes fraction", "offset points", ha="center", va="center", fontsize=9,
                    fontweight="bold", path_effects=[withStroke(linewidth=2.2, foreground="white")],
                )
            )  # fmt: skip

    def _show_preview(self) -> None:
        vertices, first = np.empty((0, 3)), np.empty((3, 0))
        if (result := self.scene.preview) and self.scene.problem.size <= 2:
            stroke = Stroke(onto_map(self.survey.spec.starts.view), 512)
            stroke.extend(result.trace.rows)
            vertices, first = stroke.up_to(len(result.trace) - 1)[0], stroke.up_to(0)[1][:, None]
            self.path.set_marker("o" if len(result.trace) < 80 else "")
        for line in (self.halo, self.path):
            line.set_data(vertices[:, 0], vertices[:, 1])
        self.start.set_data(first[0], first[1])

    def moving(self) -> Sequence[Artist]:
        return self.halo, self.path, self.start

    @property
    def heading(self) -> str:
        return (
            tr(self.title)
            if self.scene.problem.size <= 2
            else tr("Paths, on their principal plane")
        )

    def subject(self) -> str:
        findings, index = self.scene.findings, self.scene.index
        return (
            f"{letters(findings)[index]} {findings.experiment.multistart_titles()[index]}".strip()
        )

    def legend_entries(self) -> list[tuple[Artist, str]]:
        entries = [e for e in shown_entries(self.scene.findings) if self.scene.index in e.by_survey]
        return [
            (
                Patch(facecolor="white", edgecolor=MUTED, hatch="/////")
                if entry.landing.kind == "unfinished"
                else Patch(color=entry.colour),
                entry.title
                + f", F = {notation.number(entry.landing.value, 3)}" * entry.landing.is_stationary,
            )
            for entry in entries[:MOST_MARKED]
        ]

    def start_near(self, x: float, y: float) -> int | None:
        """The start under a pixel."""
        if not self.contains(x, y):
            return None
        at = self.axes.transAxes.inverted().transform((x, y))
        starts, bundle = self.survey.spec.starts, self.scene.bundles.get(self.scene.index)
        if bundle is not None:
            gaps = {start: np.hypot(*(tips[0] - at)) for start, tips in bundle.tips.items()}
            return min((s for s in gaps if gaps[s] < 0.025), key=gaps.__getitem__, default=None)
        if self.scene.problem.size > 2:
            return None
        if starts.sampling == "grid":
            column, row = np.rint(at * (starts.side - 1)).astype(int)
            return int(column + row * starts.side * (self.scene.problem.size == 2))
        across, up = self.view.fractions(self.survey.starts)
        squares = (across - at[0]) ** 2 + (up - at[1]) ** 2
        return int(squares.argmin()) if squares.min() < 0.025**2 else None
