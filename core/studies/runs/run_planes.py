"""The planes that follow the runs: where each lies, and how much of it is worth showing."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from core.compiled import Matrix, Vector
from core.problems import Problem
from core.problems.hessian_directions import strongest_directions
from core.problems.map_view import View
from core.problems.plane import HESSIAN, PRINCIPAL, SLICE, Plane, Source, principal_plane
from core.studies.runs.calm_rows import calm_rows
from core.studies.runs.results import RunResult

# Where F is up by more than so many times its size, a path is let leave the picture.
RISE = 10
FARTHEST = 1e10
# Of one path, and the numbers in all of them, that a principal plane is fitted to.
MOST_ROWS, MOST_NUMBERS = 200, 1e6
# Other runs are let leave the picture at so many times the selected one's reach.
OTHERS_REACH = 2.5
LANDMARKS = 9


@dataclass(frozen=True, eq=False)
class Track:
    """The part of a run that may place a plane or set a scale."""

    result: RunResult
    # Some of its iterates, and last the point where that part ends.
    points: Matrix
    # The row of that point, if the run went on to blow up.
    last_row: int | None

    @staticmethod
    def of(result: RunResult, count: int) -> "Track":
        points = result.trace.points
        is_calm = calm_rows(result, RISE)
        rows = np.flatnonzero(is_calm)
        if len(rows) > count:
            # A run moves most at first, so those rows are taken more closely.
            early, even = (
                np.geomspace(1, len(rows), count // 2),
                np.linspace(1, len(rows), count // 2),
            )
            rows = rows[np.unique(np.r_[early, even].round().astype(int)) - 1]
        rows = rows[(np.abs(points[rows]) < FARTHEST).all(axis=1) | (rows == 0)]
        last = int(rows[-1])
        is_whole = result.restored is not None or (last == len(points) - 1 and not result.diverged)
        end = result.end if is_whole else points[last]
        kept = np.vstack([points[rows[rows != last] if result.restored is None else rows], end])
        return Track(result, kept.clip(-FARTHEST, FARTHEST), None if is_whole else last)

    @property
    def end(self) -> Vector:
        return np.asarray(self.points[-1])


@dataclass(frozen=True)
class RunPlanes:
    """One kind of plane, along the selected run."""

    kind: str
    # As that run's method sees it.
    problem: Problem
    axes: tuple[int, int]
    title: str
    result: RunResult
    others: tuple[RunResult, ...]

    @cached_property
    def _tracks(self) -> list[Track]:
        """The selected run's, then those of the others that did not blow up."""
        share = MOST_NUMBERS / self.problem.size / (1 + len(self.others))
        count = int(np.clip(share, 6, MOST_ROWS))
        others = (Track.of(other, count) for other in self.others if not other.diverged)
        return [Track.of(self.result, count), *(one for one in others if one.last_row is None)]

    @property
    def most_moved(self) -> tuple[int, int]:
        """The two parameters that the run changed most, in their own order."""
        distances = np.nan_to_num(np.abs(self.result.trace.points[0] - self.result.end))
        first, second = sorted(np.argsort(-distances, kind="stable")[:2].tolist())
        return first, second

    def row_at(self, cursor: float) -> float | None:
        """Of the point that the plane passes through. None is the one that the run ended with."""
        if self.kind == PRINCIPAL or cursor >= self.result.iterations:
            return None
        # Playback glides along each step, but always pauses at an iteration.
        trace = self.result.trace
        return trace.position_at(cursor) if cursor % 1 else trace.row_at(cursor)

    def at(self, row: float | None) -> Plane:
        track, trace = self._tracks[0], self.result.trace
        if track.last_row is not None and (row is None or row >= track.last_row):
            row = track.last_row
        iteration: float
        if row is None:
            restored = self.result.restored
            point, iteration = track.end, trace.last_iteration if restored is None else restored
        else:
            rows, share = [math.floor(row), math.ceil(row)], row % 1
            ends = np.nan_to_num(trace.points[rows]).clip(-FARTHEST, FARTHEST)
            point = ends[0] + share * (ends[1] - ends[0])
            iteration = float(np.interp(share, (0, 1), trace.iterations[rows]))
        is_end = row is None and not self.result.running
        is_kept = is_end and iteration < trace.last_iteration
        source = Source(self.kind, self.title, iteration, is_end, is_kept)
        if self.kind == PRINCIPAL and self._is_still:
            source = replace(source, kind=SLICE)
        elif self.kind == PRINCIPAL:
            return self._principal(source)
        if self.kind == HESSIAN and (found := strongest_directions(self.problem, point)):
            return Plane(point, found[1], source=replace(source, curvatures=found[0]))
        return replace(Plane.of_axes(point, self.axes), source=source)

    @property
    def is_running(self) -> bool:
        return any(one.running for one in (self.result, *self.others))

    @property
    def _is_still(self) -> bool:
        """Whether no run took a step, so that there are no principal directions."""
        return not (self.is_running or any(one.iterations for one in (self.result, *self.others)))

    def _principal(self, source: Source) -> Plane:
        """However far each path goes, the selected one counts as much as the others together."""
        own, *others = (track.points - self._tracks[0].end for track in self._tracks)
        fitted = [_unit(own), *(_unit(other) / np.sqrt(len(others)) for other in others)]
        if not own.any() and len(self.result.trace) > 1:
            # A run that went wrong at once has no extent; its first step gives a direction.
            step = np.nan_to_num(self.result.trace.points[1]).clip(-1e100, 1e100)
            fitted.append(_unit((step - self._tracks[0].end)[None]))
        # Where the paths are straight, a faint pull towards `axes` decides rather than rounding.
        fitted.append(Plane.of_axes(own[0], self.axes).directions * [[1e-7], [1e-10]])
        directions = principal_plane(np.vstack(fitted), np.zeros(self.problem.size)).directions
        # The start is to the left of the end, and above it.
        sides = np.sign((directions @ _unit(own[0])).round(9)) * (-1, 1)
        directions = directions * np.where(sides < 0, -1, 1)[:, None]

        def held(paths: list[Matrix]) -> float | None:
            moves = [_unit(moved) for path in paths if (moved := path - path[-1]).any()]
            shares = [np.square(moved @ directions.T).sum() for moved in moves]
            return float(np.mean(shares)) if shares else None

        source = replace(source, held=held([own]), others_held=held(others))
        return Plane(self._tracks[0].end, directions, source=source)

    @cached_property
    def last(self) -> Plane:
        return self.at(None)

    @cached_property
    def landmarks(self) -> list[Plane]:
        """From the start to the end: what a moving plane's colours must cover. Each points as the
        next one does."""
        if self.kind == PRINCIPAL:
            return []
        rows = np.geomspace(1, len(self.result.trace), LANDMARKS)[:-1].round().astype(int) - 1
        planes = [self.last]
        for row in np.unique(rows)[::-1].tolist():
            planes.insert(0, aligned(self.at(row), planes[0]))
        return planes

    def frame(self, plane: Plane) -> View:
        """It holds the paths, and stays the same along the timeline."""
        fitted = self.last if self.kind == HESSIAN and not plane.axes else plane
        own, *others = (fitted.project(track.points) for track in self._tracks)
        reach = float(np.abs(own - own[-1]).max())
        places = np.vstack([own, *others])
        places = places[np.abs(places - own[-1]).max(axis=1) <= (OTHERS_REACH * reach or np.inf)]
        middle, half = (places.min(axis=0) + places.max(axis=0)) / 2, 0.65 * np.ptp(places, axis=0)
        usual = np.ptp([self.problem.default_range(self.problem.names[i]) for i in self.axes], 1)
        if plane.axes:
            half = np.maximum(half, (0.02 if half.any() else 0.1) * usual)
        elif self.kind == HESSIAN:
            # The current point is in the middle. Little of a path may lie along these directions.
            length = np.linalg.norm(self._tracks[0].points - self._tracks[0].end, axis=1).max()
            middle, half = np.zeros(2), np.full(2, max(1.2 * reach, 0.1 * length))
        else:
            half = np.full(2, half.max())
        size = np.maximum(np.abs(middle), np.abs(plane.point).max())
        half = np.where(half > 1e-9 * size + 1e-12, half, np.maximum(0.1 * usual, 1e-3 * size))
        low, high = (middle - half).tolist(), (middle + half).tolist()
        return View(self.axes, (low[0], low[1]), (high[0], high[1]), plane)


def _unit(numbers: Matrix) -> Matrix:
    return np.asarray(numbers / (np.linalg.norm(numbers) or 1))


def aligned(plane: Plane, before: Plane | None) -> Plane:
    """With each direction pointing as it did before, unless it has become another altogether."""
    if plane.axes or before is None or before.axes or len(before.point) != len(plane.point):
        return plane
    overlaps = np.abs(plane.directions @ before.directions.T)
    if (
        (source := plane.source)
        and source.curvatures is not None
        and overlaps[[0, 1], [1, 0]].min() > 0.7
    ):
        # Two eigenvalues have crossed. Each eigenvector keeps its axis.
        source = replace(source, curvatures=source.curvatures[::-1])
        plane = replace(plane, directions=plane.directions[::-1], source=source)
    is_reversed = (plane.directions * before.directions).sum(axis=1) < -0.3
    if not is_reversed.any():
        return plane
    return replace(plane, directions=plane.directions * np.where(is_reversed, -1, 1)[:, None])
