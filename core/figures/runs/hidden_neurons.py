"""What each hidden neuron does: its curve along one input, or its heat map over two."""

from collections.abc import Sequence
from textwrap import wrap

import numpy as np
from matplotlib.artist import Artist
from matplotlib.colors import Colormap
from matplotlib.figure import Figure

from core.base import notation
from core.base.i18n import N_, tr
from core.base.notation import short
from core.base.palette import MUTED
from core.compiled import Matrix, Vector
from core.figures.common.plot import SMALL, SMALL_LINE, Plot, S, text_width
from core.figures.common.scene import Scene
from core.figures.runs.contributions import Contributions
from core.figures.runs.neuron_tiles import (
    GREY_HEAT,
    HEADING,
    HEAT,
    NeuronTiles,
    arranged,
    shown_counts,
    shown_units,
)
from core.problems import Problem
from core.problems.network.input_grid import (
    InputAxis,
    grid_over,
    input_axes,
    most_influential,
    unit_reader,
)
from core.problems.network.transfer import LEVELS

CURVE_POINTS = 120
# Multiplications, and squares' pixels, allowed for one frame.
BUDGET, MOST_PIXELS = 1.5e7, 120_000


class NeuronsPlot(Plot[S]):
    """For whatever gives it a problem and weights."""

    key = "neurons"
    title = N_("Hidden neurons")
    page_size = (6.4, 3.8)

    def __init__(self, figure: Figure, for_page: bool = False) -> None:
        super().__init__(figure, for_page)
        self.sheet = self.new_axes()
        self.sheet.set_axis_off()
        self.sheet.set_autoscale_on(False)
        self.contributions = Contributions(self)
        self._problem: Problem | None = None
        self._sampled: object = None
        self._ranked: tuple[bytes, list[InputAxis]] = b"", []

    def inputs_of(self, problem: Problem) -> list[InputAxis]:
        if problem is not self._problem:
            self._problem, self._inputs, self._ranked = problem, input_axes(problem), (b"", [])
        return self._inputs

    def influential(self, problem: Problem, x: Vector) -> list[InputAxis]:
        inputs = self.inputs_of(problem)
        if self._ranked[0] != x.tobytes():
            self._ranked = x.tobytes(), most_influential(problem, inputs, x)
        return self._ranked[1]

    def take(
        self, problem: Problem, over: list[InputAxis], output: int, points: Sequence[Vector]
    ) -> bool:
        """`points` are weights that the scale must suit; with none, it stays as it is."""
        assert problem.network
        network = self.network = problem.network
        self.over, self._is_map = over, len(over) == 2
        if self._sampled != (problem, over, output):
            self._sampled = problem, over, output
            self._sample(problem, output)
        if not self._is_map:
            self.contributions.fit(points)
        notes, names = self._notes(), _output_names(problem)
        shape = network.layers, network.transfer
        if self.background_is(shape, over, notes, names, self._is_map or self.contributions.key):
            return False
        self._lay_out(notes, names)
        return True

    def _sample(self, problem: Problem, output: int) -> None:
        network, patterns = self.network, problem.patterns
        assert patterns
        self._counts = shown_counts(network, self._is_map)
        most = min(BUDGET / network.layout.count, MOST_PIXELS / sum(self._counts))
        side = 12 * int(np.clip(most**0.5 // 12, 1, 4))
        shares = (np.arange(side) + 0.5) / side if self._is_map else np.linspace(0, 1, CURVE_POINTS)
        inputs = grid_over(problem, self.over, shares)
        self._read = unit_reader(network, inputs, shown_units(network, self._counts))
        limits = [LEVELS.get(name, (np.nan, np.nan)) for name in network.transfer]
        self._limits = np.repeat(limits[: len(self._counts)], self._counts, axis=0)
        if not self._is_map:
            self.contributions.take(problem, self.over[0], inputs, output)
        elif network.transfer[-1] not in LEVELS:
            targets = patterns.targets[:, : self._counts[-1]]
            spans = np.column_stack([targets.min(axis=0), targets.max(axis=0)])
            self._limits[-len(spans) :] = np.where(np.ptp(spans, axis=1)[:, None], spans, np.nan)

    def _notes(self) -> list[str]:
        notes = []
        if self._is_map:
            for axis, text in zip(self.over, ("→", "↑"), strict=True):
                within = (axis.high - axis.low) / 200
                low, high = (notation.label(end, within) for end in (axis.low, axis.high))
                notes.append(f"{text} {short(axis.feature.name, 20)}: {low} … {high}")
        if self.network.layers[0] > len(self.over):
            notes.append(tr("Other inputs at their means"))
        if unbounded := sorted(set(self.network.transfer[:-1]) - LEVELS.keys()):
            notes.append(tr("Each {transfer} to its own scale", transfer=", ".join(unbounded)))
        return notes

    def _lay_out(self, notes: list[str], names: list[str]) -> None:
        sheet, (width, height) = self.sheet, self.size
        for artist in [*sheet.texts, *sheet.images, *sheet.patches, *sheet.collections]:
            artist.remove()
        sheet.set(xlim=(0, width), ylim=(0, height))
        floor = self._write_notes(notes)
        box = (4.0, floor, width - 8, height - floor - HEADING)
        self.contributions.hide()
        if not self._is_map and width > 1.45 * height:
            taken = width * (0.3 if sum(self._counts) <= 6 and len(self._counts) == 1 else 0.46)
            box = (4.0, floor, taken - 4, box[3])
            self.contributions.frame(taken + 4, floor, 0)
        elif not self._is_map:
            taken = (height - floor) * (0.3 if sum(self._counts) <= 6 else 0.44)
            box = (4.0, height - taken, box[2], taken - HEADING)
            self.contributions.frame(0, floor, taken)
        box = (*box[:2], max(box[2], 10), max(box[3], 10))
        blocks = arranged(self._counts, box, self._is_map and self._counts[-1] == 1)
        self.tiles = NeuronTiles(sheet, self.network, blocks, names, self._heat)

    @property
    def _heat(self) -> Colormap:
        return GREY_HEAT if self.in_grey else HEAT

    def _write_notes(self, notes: list[str]) -> float:
        """Along the bottom, beside the colour key. Returns the height that they take."""
        right = self.size[0] - 4
        if self._is_map:
            low, high = tr("low"), tr("high")
            end = right - text_width(high, SMALL) - 2
            self.sheet.text(end + 2, 4, high, fontsize=SMALL, color=MUTED)
            self.sheet.text(end - 32, 4, low, fontsize=SMALL, color=MUTED, ha="right")
            steps = np.linspace(0, 1, 16)
            self.sheet.pcolormesh(
                end - 30 + 30 * steps, [4, 9], self._heat(steps[None, 1:] - 1 / 30)
            )
            right = end - 38 - text_width(low, SMALL)
        lines: list[str] = []
        for note in notes:
            if lines and text_width(f"{lines[-1]}    {note}", SMALL) < right - 4:
                lines[-1] += f"    {note}"
            else:
                lines += wrap(note, max(10, int(len(note) * right / text_width(note, SMALL))))
        for k, line in enumerate(reversed(lines)):
            self.sheet.text(4, 4 + k * SMALL_LINE, line, fontsize=SMALL, color=MUTED)
        return 4 + SMALL_LINE * len(lines)

    @np.errstate(all="ignore")
    def put(self, x: Vector) -> None:
        _, a = self._read(x)
        self.tiles.put(self._shares(a), [w for w, _ in self.network.matrices(x)])
        if not self._is_map:
            self.contributions.put(x)

    def _shares(self, a: Matrix) -> Matrix:
        """From 0 to 1. Where a neuron has no limits, 0 is in the middle."""
        reach = np.maximum(np.abs(a).max(axis=1), 1e-300)
        low, high = np.where(np.isnan(self._limits), np.outer(reach, (-1, 1)), self._limits).T
        return np.asarray(((a - low[:, None]) / (high - low)[:, None]).clip(0, 1))

    def moving(self) -> Sequence[Artist]:
        return [*self.tiles.artists, *([] if self._is_map else self.contributions.artists)]


def _output_names(problem: Problem) -> list[str]:
    assert problem.network
    if problem.dataset:
        targets = problem.dataset.features[1]
        return [short(name) for one in targets for name in one.labels or [one.name]]
    count = problem.network.layers[-1]
    return [notation.component("a", k, count) for k in range(count)]


class HiddenNeurons(NeuronsPlot[Scene]):
    part = "detail"

    @staticmethod
    def suits(problem: Problem) -> bool:
        return bool(problem.network and len(problem.network.layers) > 2 and not problem.dataset)

    def show(self, scene: Scene) -> bool:
        self.scene, problem = scene, scene.problem
        self._row: int | None = None
        points = [problem.default_start(scene.runs.seed)]
        if scene.featured:
            result = scene.featured[1]
            rows = np.geomspace(1, 1 if result.diverged else len(result.trace), 6).astype(int)
            points = list(result.trace.points[rows - 1])
        over = self.influential(problem, points[-1])
        return self.take(problem, over, 0, [] if scene.steady else points)

    def seek(self, cursor: float) -> None:
        if featured := self.scene.featured:
            trace = featured[1].trace
            if (row := trace.row_at(cursor)) != self._row:
                self._row = row
                self.put(trace.points[row])

    def moving(self) -> Sequence[Artist]:
        return super().moving() if self.scene.featured else ()

    def subject(self) -> str:
        return self.scene.featured_title
