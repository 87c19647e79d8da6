"""A multi-start as a lab describes it, and the starts that it stands for."""

from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import NDArray

from core.base import notation
from core.base.errors import InputError
from core.base.i18n import N_, tr
from core.compiled import Indices, Matrix
from core.lab.templates import Templates
from core.methods import Method, method_for
from core.problems import Problem
from core.problems.map_view import RANGE_RULE, Point, View
from core.settings.parameters import Choice, Number, Settings

MAX_STARTS = 2**20
# Starts times free parameters.
MAX_NUMBERS = 2**23
MAX_POINTS = 1000

SAMPLING = Choice(
    "sampling", N_("Sampling"), None,
    options={
        "grid": N_("Grid"),
        "random": N_("Random"),
        "latin-hypercube": N_("Latin hypercube"),
        "nguyen-widrow": N_("Nguyen-Widrow"),
        "points": N_("By hand"),
    },
    help=N_("How the starts are chosen. A Latin hypercube is random, but covers each axis "
               "evenly; Nguyen-Widrow draws a network's usual initial weights."),
)  # fmt: skip
STARTS = Number(
    "starts", N_("Starts"), None, low=1, high=MAX_STARTS, whole=True, log=True, first=1,
    when={"sampling": ("grid", "random", "latin-hypercube", "nguyen-widrow")},
    help=N_("How many. A grid has the same number along each axis, edges included."),
)  # fmt: skip


@dataclass(frozen=True)
class Starts:
    sampling: str
    count: int
    low: Point
    high: Point
    points: tuple[Point, ...] = ()

    @staticmethod
    def default(problem: Problem, count: int = 4096) -> "Starts":
        low, high = zip(*map(problem.default_range, problem.names), strict=True)
        if problem.size <= 2:
            count = int(max(256, min(count, 2e8 / problem.cost))) if problem.size == 2 else 512
            return Starts("grid", count, low, high).fitted(problem)
        sampling = "nguyen-widrow" if problem.network else "latin-hypercube"
        return Starts(sampling, min(count, 256 if problem.cost < 1e4 else 16), low, high)

    def __len__(self) -> int:
        return len(self.points) if self.sampling == "points" else self.count

    @property
    def side(self) -> int:
        """Of a grid."""
        return max(1, round(float(self.count ** (1 / len(self.low)))))

    def fitted(self, problem: Problem) -> "Starts":
        """With the nearest count that its sampling allows."""
        count = self.side**problem.size if self.sampling == "grid" else self.count
        return replace(self, count=count)

    def checked(self, problem: Problem) -> "Starts":
        if not all(
            View.checked((0, 0), (a, a), (b, b))
            for a, b in {*zip(self.low, self.high, strict=True)}
        ):
            raise InputError(f"high = {notation.point(self.high)}: {tr(RANGE_RULE)}")
        most = min(MAX_STARTS, MAX_NUMBERS // problem.size)
        # A grid in many dimensions can be too large for len().
        if (count := self.__len__()) > most:
            limit = tr("the limit for this problem is {most}", most=notation.count(most))
            raise InputError(f"starts = {count}: {limit}")
        if self.sampling == "nguyen-widrow" and not problem.network:
            raise InputError(f'sampling = "{self.sampling}": ' + tr("it is only for networks"))
        if self != self.fitted(problem):
            nearest = tr(
                "a grid has n^{size} starts, such as {count}",
                size=problem.size,
                count=max(2, self.side) ** min(problem.size, 60),
            )
            raise InputError(f"starts = {self.count}: {nearest}")
        return self

    @property
    def view(self) -> View:
        """The first two parameters' ranges."""
        second = min(1, len(self.low) - 1)
        return View((0, second), (self.low[0], self.low[second]), (self.high[0], self.high[second]))

    def within(self, view: View) -> "Starts":
        size = len(self.low)
        return replace(
            self, low=view.low[:size] + self.low[2:], high=view.high[:size] + self.high[2:]
        )

    def draw(self, problem: Problem, seed: int) -> Matrix:
        """A row for each start. On a grid the first parameter varies fastest."""
        random, shape = np.random.default_rng(seed), (self.count, problem.size)
        if self.sampling == "points":
            return np.array(self.points, float).reshape(-1, problem.size)
        if self.sampling == "nguyen-widrow":
            assert problem.network
            return np.array([problem.network.fresh_start([seed, k]) for k in range(self.count)])
        if self.sampling == "grid":
            places = self._grid_places()
            lines = np.linspace(self.low, self.high, self.side)
            return np.ascontiguousarray(lines[places, np.arange(problem.size)])
        shares = random.random(shape)
        if self.sampling == "latin-hypercube":
            strata = np.broadcast_to(np.arange(self.count)[:, None], shape)
            shares = (random.permuted(strata, axis=0) + shares) / self.count
        return np.ascontiguousarray(self.low + shares * np.subtract(self.high, self.low))

    def _grid_places(self) -> Indices:
        side, size = self.side, len(self.low)
        axes = [
            np.tile(np.arange(side).repeat(side**k), side ** (size - 1 - k)) for k in range(size)
        ]
        return np.array(axes).T

    def order(self) -> Indices:
        """The order to run them in."""
        if self.sampling != "grid":
            return np.arange(len(self))
        return coarse_to_fine(self._grid_places())


def coarse_to_fine(places: Indices) -> Indices:
    """Orders a grid's cells so that every 2ᵏ-th along each axis comes before those between.

    So do the rows at each fineness. Taken from the bottom up, they would give the lower basins too
    large a share of a map that is stopped.
    """
    bits, rows = np.bitwise_or.reduce(places, axis=1) | 1 << 20, places[:, -1]
    lines = np.arange(rows.max() + 1)
    backwards = sum((lines >> k & 1) << (15 - k) for k in range(16))
    return np.lexsort(
        (np.asarray(backwards, np.uint16)[rows], ~np.bitwise_count((bits & -bits) - 1))
    )


def stand_ins(finished: NDArray[np.bool]) -> Indices:
    """For each cell of a 2D grid, itself if finished, or else the nearest coarser one that is."""
    cells: Indices = np.arange(finished.size).reshape(finished.shape)
    chosen, step = cells, 1
    while step < max(finished.shape) and not (ready := finished.ravel()[chosen]).all():
        step *= 2
        coarse = cells[::step, ::step].repeat(step, 0).repeat(step, 1)
        chosen = np.where(ready, chosen, coarse[: cells.shape[0], : cells.shape[1]])
    return chosen


@dataclass(frozen=True)
class MultiStart:
    method_key: str
    settings: Settings
    starts: Starts
    name: str = ""
    # As a run's.
    draft: str | None = None
    templates: Templates = field(default_factory=dict)

    @property
    def method(self) -> Method:
        return method_for(self.method_key, self.settings)
