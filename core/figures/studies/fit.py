"""How a trained network fits its table."""

from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.colors import to_rgb, to_rgba_array
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from core.base import notation
from core.base.i18n import N_, tr
from core.base.notation import short
from core.base.palette import ACCENT, COLOURS, INK, MUTED, PART_COLOURS, style_of
from core.compiled import Indices, Vector
from core.datasets.dataset import Dataset
from core.datasets.split import PART_NAMES, TEST, TRAINING, VALIDATION
from core.figures.common.chart import Chart
from core.figures.common.greyscale import distinct_greys
from core.figures.common.map_plot import MapPlot, colour_scale
from core.figures.common.plot import SURFACE_MAP, Plot, framed, in_frame, line_properties
from core.figures.common.regions import MOST_CLASSES_NAMED, class_colour, tinted
from core.figures.common.scales import Scale
from core.figures.studies.diagnosis import ClassScores, ErrorHistogram, InputImportance
from core.figures.studies.series import RecentForecast, SeriesInTime
from core.figures.studies.table_neurons import TableNeurons
from core.problems import Problem
from core.problems.map_view import View
from core.problems.network.metrics import Assessment
from core.tables import Column

MOST_DOTS = 1500
REGION_SIDE = 120
PART_STYLES = tuple(zip("os^", PART_COLOURS, strict=True))


def _sample(dataset: Dataset, part: int) -> Indices:
    """Positions among the usable rows; evenly thinned where there are many."""
    chosen = np.flatnonzero(dataset.parts == part)
    return chosen[:: 1 + len(chosen) // (MOST_DOTS // (1 if part == TRAINING else 3))]


def _numbers(dataset: Dataset, column: Column) -> Vector:
    assert column.numbers is not None
    return column.numbers[dataset.rows]


def _has_numeric_inputs(problem: Problem, count: int) -> bool:
    """A series' value does not follow from its inputs alone."""
    columns = (
        problem.dataset.input_columns if problem.dataset and not problem.dataset.series else []
    )
    return len(columns) == count and all(column.is_number for column in columns)


class _PartsChart(Chart[Assessment]):
    def scatter(self, dataset: Dataset, x: Any, y: Any) -> list[tuple[Artist, str]]:
        """Each part's rows with their own marker. Returns their legend."""
        legend: list[tuple[Artist, str]] = []
        for part, (marker, colour) in enumerate(PART_STYLES):
            if len(rows := _sample(dataset, part)):
                rows = rows[in_frame(y[rows])]
                (dots,) = self.axes.plot(
                    x[rows], y[rows], marker, color=colour, markersize=3.4, markeredgewidth=0,
                    alpha=0.85,
                )  # fmt: skip
                legend.append((dots, tr(PART_NAMES[part])))
        return legend


class PredictedAgainstActual(_PartsChart):
    key = "predicted"
    title = N_("Predicted against actual")
    page_size = (5.0, 4.6)

    @staticmethod
    def suits(problem: Problem) -> bool:
        return bool(problem.dataset and not problem.dataset.classifies)

    def draw(self, scene: Assessment) -> None:
        k = scene.focus or 0
        actual, outputs = scene.actual[:, k], scene.outputs[:, k]
        # Poor predictions are shown too, but not those of a run that blew up.
        is_near = np.abs(Scale.spanning(actual).fraction(outputs) - 0.5) < 2.5
        scale, name = (
            Scale.spanning(np.r_[actual, outputs[is_near]]),
            short(scene.model.targets[k].name),
        )
        far = int(np.count_nonzero(~in_frame(scale.fraction(outputs))))
        notes = (
            [tr("Predictions off this scale: {count}", count=notation.count(far))]
            if far > 0
            else []
        )
        self.axes.plot([0, 1], [0, 1], color=INK, linewidth=0.9, zorder=3)
        legend = self.scatter(scene.dataset, scale.fraction(actual), scale.fraction(outputs))
        self.frame(
            scale, scale, f"{tr('Actual')}: {name}", tr("Prediction"), legend=legend, notes=notes
        )


class FittedCurve(_PartsChart):
    key = "fit"
    title = N_("Fitted curve")

    @staticmethod
    def suits(problem: Problem) -> bool:
        return _has_numeric_inputs(problem, 1)

    def draw(self, scene: Assessment) -> None:
        dataset, (column,) = scene.dataset, scene.dataset.input_columns
        k = scene.focus or 0
        inputs, target = _numbers(dataset, column), scene.model.targets[k]
        across, grid = Scale.spanning(inputs), np.linspace(0, 1, 300)
        curves = scene.model.outputs([Column("", across.low + grid * (across.high - across.low))])
        up = Scale.linear(0, 1) if dataset.classifies else Scale.spanning(scene.actual[:, k])
        x, legend = across.fraction(inputs), []
        if not dataset.classifies:
            legend = self.scatter(dataset, x, up.fraction(scene.actual[:, k]))
            self.axes.plot(*framed(grid, up.fraction(curves[:, k])), color=ACCENT, linewidth=1.8)
        for code, name in enumerate(target.labels[:MOST_CLASSES_NAMED]):
            colour, members = class_colour(code), x[scene.actual == code][:MOST_DOTS]
            (line,) = self.axes.plot(grid, up.fraction(curves[:, code]), color=colour)
            if self.in_grey:
                line.set_linestyle(line_properties(style_of(code))["linestyle"])
            legend.append((line, short(name, 16)))
            self.axes.plot(members, np.full(len(members), 0.02), "|", color=colour)
        name = tr("Probability") if dataset.classifies else short(target.name)
        self.frame(across, up, short(column.name), name, legend=legend)


class Regions(MapPlot[Assessment]):
    """Over two inputs: the class predicted, or a target's value."""

    key = "regions"
    title = N_("Over the two inputs")

    @staticmethod
    def suits(problem: Problem) -> bool:
        return _has_numeric_inputs(problem, 2)

    def show(self, scene: Assessment) -> bool:
        self.scene, dataset = scene, scene.dataset
        if self.background_is(scene):
            return False
        x, y = (_numbers(dataset, column) for column in dataset.input_columns)
        across, up = Scale.spanning(x), Scale.spanning(y)
        view = View((0, 1), (across.low, up.low), (across.high, up.high))
        meshes = np.meshgrid(*np.linspace(view.low, view.high, REGION_SIDE).T)
        outputs = np.nan_to_num(scene.model.outputs([Column("", mesh.ravel()) for mesh in meshes]))
        first, second = (short(column.name) for column in dataset.input_columns)
        # A page has its legend underneath.
        legend = [] if self.for_page else self.legend_entries()
        if dataset.classifies:
            palette = to_rgba_array(self._class_colours())[:, :3]
            sureness = (outputs.max(axis=1) * len(palette) - 1) / (len(palette) - 1)
            pixels = tinted(palette[outputs.argmax(axis=1)], sureness)
            dots = palette[scene.actual]
            self.frame(view, (first, second), None, {}, "", legend=legend)
        else:
            k = scene.focus or 0
            shades = Scale.spanning(scene.actual[:, k])
            pixels, dots = (
                SURFACE_MAP(shades.fraction(v[:, k]))[:, :3] for v in (outputs, scene.actual)
            )
            name = short(scene.model.targets[k].name, 6)
            self.frame(view, (first, second), *colour_scale(shades), name, legend=legend)
        self.draw_pixels(
            (255 * pixels).astype(np.uint8).reshape(REGION_SIDE, REGION_SIDE, 3), 0.5 / REGION_SIDE
        )
        size = 60 if len(x) < 30 else 13
        groups = [(_sample(dataset, part), one[0], part) for part, one in enumerate(PART_STYLES)]
        if self._shapes_classes:
            groups = [
                (rows[scene.actual[rows] == code], style_of(code).marker, part)
                for rows, _, part in groups
                for code in np.unique(scene.actual[rows])
            ]
        for rows, marker, part in groups:
            edge = "white" if part == TRAINING and dataset.classifies and not self.in_grey else INK
            self._drawn.append(
                self.axes.scatter(
                    x[rows],
                    y[rows],
                    size,
                    dots[rows],
                    marker=marker,
                    edgecolors=edge,
                    linewidths=0.4,
                )
            )
        return True

    @property
    def _shapes_classes(self) -> bool:
        """In grey, a marker's shape tells its class, and not its part of the table."""
        return self.in_grey and self.scene.dataset.classifies

    def _class_colours(self) -> list[str]:
        count = len(self.scene.model.targets[0].labels)
        return distinct_greys(count) if self.in_grey else list(map(class_colour, range(count)))

    def legend_entries(self) -> list[tuple[Artist, str]]:
        def mark(marker: str, colour: str) -> Line2D:
            return Line2D([], [], marker=marker, color=colour, linestyle="")

        labels = self.scene.model.targets[0].labels[:MOST_CLASSES_NAMED]
        if self._shapes_classes:
            greys = self._class_colours()
            return [
                (mark(style_of(k).marker, greys[k]), short(one)) for k, one in enumerate(labels)
            ]
        parts = (part for part in range(3) if self.scene.dataset.part_sizes[part])
        return [
            *((mark("o", class_colour(code)), short(name)) for code, name in enumerate(labels)),
            *((mark(PART_STYLES[part][0], MUTED), tr(PART_NAMES[part])) for part in parts),
        ]


class Confusion(Chart[Assessment]):
    key = "confusion"
    title = N_("Confusion matrix")
    page_size = (5.2, 4.4)

    @staticmethod
    def suits(problem: Problem) -> bool:
        return bool(problem.dataset and problem.dataset.classifies)

    def __init__(self, figure: Figure, for_page: bool = False) -> None:
        super().__init__(figure, for_page)
        self.axes.grid(False)

    def draw(self, scene: Assessment) -> None:
        self._shown = (
            next(iter(focuses(Confusion, scene.dataset))) if scene.focus is None else scene.focus
        )
        counts, labels = scene.confusion(self._shown), scene.model.targets[0].labels
        size, (width, _) = len(labels), self.size
        middles, named = [(k + 0.5) / size for k in range(size)], size <= MOST_CLASSES_NAMED
        room = max(2, int((width - 90) / size / 4.8))
        across = {at: short(name, room) for at, name in zip(middles, labels, strict=True) if named}
        down = {1 - at: short(name, 18) for at, name in zip(middles, labels, strict=True) if named}
        unit = Scale(0, 1, log=False)
        self.frame(unit, unit, tr("Predicted class"), tr("Actual class"), across or {0.5: ""}, down)
        shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
        hues = np.where(np.eye(size, dtype=bool)[..., None], to_rgb(ACCENT), to_rgb(COLOURS[0]))
        strength = np.where(counts > 0, 0.15 + 0.85 * shares, 0.0)[..., None]
        edges = np.linspace(0, 1, size + 1)
        self.axes.pcolormesh(
            edges, edges[::-1], 0.97 - (0.97 - hues) * strength, edgecolors="white", linewidth=named
        )
        for (row, column), count in np.ndenumerate(counts if named else np.zeros((0, 0), int)):
            if count or size <= 5:
                self.axes.text(
                    middles[column], 1 - middles[row], notation.count(int(count)), ha="center",
                    va="center", color="white" if shares[row, column] > 0.55 else INK,
                    fontsize=10 if size <= 5 else 7,
                )  # fmt: skip

    def subject(self) -> str:
        return tr(PART_NAMES[self._shown]) if self.for_page else ""


# Your data and its exports show whichever of these suit a problem, the most telling first.
FIT_PLOTS: list[type[Plot[Assessment]]] = [
    RecentForecast,
    SeriesInTime,
    FittedCurve,
    Regions,
    Confusion,
    PredictedAgainstActual,
    ErrorHistogram,
    ClassScores,
    InputImportance,
    TableNeurons,
]


def fit_plots(problem: Problem) -> list[type[Plot[Any]]]:
    return [plot for plot in FIT_PLOTS if plot.suits(problem)]


def focuses(kind: type[Plot[Any]], dataset: Dataset) -> dict[int, str]:
    """What a plot can show, by its `focus`, the usual first."""
    if kind is TableNeurons:
        return TableNeurons.focuses(dataset)
    if kind in (Confusion, ClassScores):
        return {
            part: tr(PART_NAMES[part])
            for part in (TEST, VALIDATION, TRAINING)
            if dataset.part_sizes[part]
        }
    return {k: short(column.name) for k, column in enumerate(dataset.target_columns)}
