"""A lab: everything the user has set up, as a value. An edit makes a new one."""

import math
from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any, TypeVar

import numpy as np

from core.i18n import later, tr, tr_lab
from core.methods import METHODS, Method
from core.parameters import Number, Settings
from core.problems import Problem

T = TypeVar("T")
Point = tuple[float, ...]

MAX_RUNS = 200
SEED = Number(
    "seed", later("Seed"), 0, low=0, high=2**53, whole=True,
    help=later("Decides every random choice, so that a lab always repeats exactly."),
)  # fmt: skip


def put(items: tuple[T, ...], index: int, item: T) -> tuple[T, ...]:
    return (*items[:index], item, *items[index + 1 :])


def numbered(names: Iterable[str]) -> list[str]:
    """Tell repeated names apart: a, a (2), a (3)."""
    seen: Counter[str] = Counter()
    result = []
    for name in names:
        seen[name] += 1
        result.append(name if seen[name] == 1 else f"{name} ({seen[name]})")
    return result


@dataclass(frozen=True)
class RunSpec:
    method_key: str
    settings: Settings
    name: str = ""
    # None is the problem's own start.
    start: Point | None = None
    enabled: bool = True
    # What the paper reports for exactly these settings.
    paper_iterations: int | None = None
    paper_seconds: float | None = None

    @property
    def method(self) -> Method:
        return METHODS[self.method_key]

    def changed(self, **changes: Any) -> "RunSpec":
        """With other numbers, to which the paper's figures no longer apply."""
        if replace(self, **changes) == self:
            return self
        return replace(self, **changes, paper_iterations=None, paper_seconds=None)


@dataclass(frozen=True)
class View:
    """What a map shows: two free parameters, by position, and their ranges."""

    axes: tuple[int, int]
    low: tuple[float, float]
    high: tuple[float, float]

    @staticmethod
    def checked(
        axes: tuple[int, int], low: Sequence[float], high: Sequence[float]
    ) -> "View | None":
        """None where the ranges are too wide or too narrow to draw."""
        for a, b in zip(low, high, strict=True):
            if not (1e-11 * max(abs(a), abs(b), 1e-3) < b - a and max(abs(a), abs(b)) <= 1e12):
                return None
        return View(axes, (float(low[0]), float(low[1])), (float(high[0]), float(high[1])))

    def zoomed(self, factor: float, centre: tuple[float, float]) -> "View":
        low, high = ([c + (v - c) * factor for v, c in zip(corner, centre, strict=True)]
                     for corner in (self.low, self.high))  # fmt: skip
        return View.checked(self.axes, low, high) or self

    def snapped(self, x: float, y: float) -> dict[int, float]:
        """A pointer's place inside the view, by parameter, without digits finer than a pixel."""
        places = reversed(list(zip(self.axes, (x, y), self.low, self.high, strict=True)))
        return {
            axis: round(min(max(at, low), high), 3 - math.floor(math.log10(high - low) + 0.5))
            for axis, at, low, high in places
        }

    @property
    def centre(self) -> tuple[float, float]:
        return (self.low[0] + self.high[0]) / 2, (self.low[1] + self.high[1]) / 2

    def panned(self, widths: float, heights: float) -> "View":
        dx, dy = widths * (self.high[0] - self.low[0]), heights * (self.high[1] - self.low[1])
        low, high = ((x + dx, y + dy) for x, y in (self.low, self.high))
        return View.checked(self.axes, low, high) or self

    def including(self, points: Any) -> "View":
        """Widened, where need be, to show these points of the whole space."""
        shown = np.reshape(points, (-1, np.shape(points)[-1]))[:, self.axes]
        shown = shown[(np.abs(shown) <= 1e11).all(axis=1)]
        if not len(shown):
            return self
        least, most = shown.min(axis=0), shown.max(axis=0)
        margin = 0.07 * (np.maximum(most, self.high) - np.minimum(least, self.low))
        low = np.where(least <= self.low, least - margin, self.low)
        high = np.where(most >= self.high, most + margin, self.high)
        return View.checked(self.axes, low.tolist(), high.tolist()) or self


@dataclass(frozen=True)
class Experiment:
    name: str
    problem: Problem
    runs: tuple[RunSpec, ...] = ()
    # None is the problem's own ranges, widened to show every start.
    view: View | None = None

    def start_of(self, run: RunSpec, seed: int) -> Point:
        return tuple(self.problem.default_start(seed).tolist()) if run.start is None else run.start

    def run_names(self) -> list[str]:
        """For files; the same in every language."""
        return numbered(run.name or run.method_key for run in self.runs)

    def run_titles(self) -> list[str]:
        return numbered(tr_lab(run.name) or tr(run.method.title) for run in self.runs)

    def numbers_of(self, run: RunSpec, seed: int) -> Hashable:
        """Equal for any two runs that must give the same trace."""
        return self.problem, run.method_key, *run.settings.items(), self.start_of(run, seed), seed

    def home_view(self, seed: int, axes: tuple[int, int] | None = None) -> View:
        axes = axes or (self.view.axes if self.view else (0, min(1, self.problem.size - 1)))
        low, high = zip(
            *(self.problem.default_range(self.problem.names[i]) for i in axes), strict=True
        )
        points = [self.start_of(run, seed) for run in self.runs if run.enabled]
        if self.problem.optimum is not None:
            points.append(tuple(self.problem.optimum))
        return View(axes, low, high).including(points) if points else View(axes, low, high)

    def shown_view(self, seed: int) -> View:
        return self.view or self.home_view(seed)

    def showing_starts(self, seed: int) -> "Experiment":
        starts = [self.start_of(run, seed) for run in self.runs if run.enabled]
        return replace(self, view=self.view.including(starts)) if self.view and starts else self

    def first_selection(self) -> int:
        """On the filter LMS has most to show, since its signals change as it adapts."""
        methods = [run.method_key if run.enabled else "" for run in self.runs]
        return methods.index("lms") if self.problem.kind == "filter" and "lms" in methods else 0

    def with_run(self, index: int, run: RunSpec) -> "Experiment":
        """Replace a run, or add one at the end."""
        return replace(self, runs=put(self.runs, index, run))

    def without_run(self, index: int) -> "Experiment":
        return replace(self, runs=self.runs[:index] + self.runs[index + 1 :])

    def moved_start(self, index: int, seed: int, values: dict[int, float]) -> Point:
        """A run's start with some coordinates replaced."""
        return tuple(values.get(i, x) for i, x in enumerate(self.start_of(self.runs[index], seed)))

    def sharing_start(self, index: int, seed: int) -> list[int]:
        start = self.start_of(self.runs[index], seed)
        return [i for i, run in enumerate(self.runs) if self.start_of(run, seed) == start]

    def with_start(self, indices: Sequence[int], start: Point) -> "Experiment":
        runs = (
            run.changed(start=start) if i in indices else run for i, run in enumerate(self.runs)
        )
        return replace(self, runs=tuple(runs))

    def with_axes(self, across: str, up: str, seed: int) -> "Experiment":
        """Map these two parameters. If either is fixed, they become the only free ones."""
        problem, names = self.problem, list(dict.fromkeys((across, up)))
        if not set(names) <= set(problem.names):
            return self.with_problem(problem.edited(free=names))
        axes = problem.names.index(across), problem.names.index(up)
        return replace(self, view=self.home_view(seed, axes))

    def with_problem(self, problem: Problem) -> "Experiment":
        """Keep the runs. A start keeps its place on the map, or else its values by name."""

        def carried(run: RunSpec) -> RunSpec:
            start = run.start
            if start is not None and len(start) != problem.size:
                known = dict(zip(self.problem.names, start, strict=True))
                defaults = zip(problem.names, problem.default_start(0).tolist(), strict=True)
                start = tuple(known.get(name, default) for name, default in defaults)
            enabled = run.enabled and not run.method.obstacle(problem)
            return RunSpec(run.method_key, run.settings, run.name, start, enabled)

        view = self.view if problem.names == self.problem.names else None
        return replace(self, problem=problem, runs=tuple(map(carried, self.runs)), view=view)


@dataclass(frozen=True)
class Lab:
    title: str = ""
    seed: int = 0
    experiments: tuple[Experiment, ...] = ()

    def with_experiment(self, index: int, experiment: Experiment) -> "Lab":
        """Replace an experiment, or add one at the end."""
        return replace(self, experiments=put(self.experiments, index, experiment))
