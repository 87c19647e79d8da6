"""The performance surface around a trained network, on a plane through its weights."""

from dataclasses import dataclass

import numpy as np

from core.compiled import Vector
from core.problems import Problem
from core.problems.map_view import View
from core.problems.plane import Plane, principal_plane
from core.problems.surface_grid import SurfaceGrid, surface_grid_on
from core.studies.runs.calm_rows import calm_rows
from core.studies.runs.results import RunResult
from core.studies.tasks import OneShot

# Multiplications allowed for it: some tenths of a second.
BUDGET = 2e9
# Where F is up by more than so many times its size, the path is let leave the picture.
RISE = 10


@dataclass(frozen=True, eq=False)
class SurfaceSlice:
    problem: Problem
    run: int
    result: RunResult
    plane: Plane
    # The two weights on the axes, or None for the path's principal plane.
    axes: tuple[int, int] | None
    grid: SurfaceGrid


def most_moved(result: RunResult) -> tuple[int, int]:
    distances = np.nan_to_num(np.abs(result.trace.points[0] - result.point))
    first, second = np.argsort(-distances, kind="stable")[:2].tolist()
    return first, second


def surface_slice(
    problem: Problem, run: int, result: RunResult, axes: tuple[int, int] | None = None
) -> SurfaceSlice:
    calm = np.flatnonzero(calm_rows(result, RISE))
    last = result.trace.points[calm[-1]] if result.restored is None else result.point
    points = np.vstack([result.trace.points[calm[:: 1 + len(calm) // 200]], last])
    points = np.vstack([points[(np.abs(points) < 1e6).all(axis=1)], np.clip(points[:1], -1e6, 1e6)])
    runs: Vector = points[-2] if len(points) > 1 else points[0]
    # A run that went wrong at once has no extent; its first step gives only a direction.
    if len(calm) == 1 < len(result.trace):
        step = np.nan_to_num(result.trace.points[1] - runs).clip(-1e100, 1e100)
        points = np.vstack([points, runs + step / (np.linalg.norm(step) or 1)])
    plane = principal_plane(points, runs) if axes is None else Plane.of_axes(runs, axes)
    places = plane.project(points)
    middle = (places.min(axis=0) + places.max(axis=0)) / 2
    reach = 0.75 * float(np.ptp(places, axis=0).max()) + 0.1
    low, high = (tuple((middle + side * reach).tolist()) for side in (-1, 1))
    grid = surface_grid_on(problem, plane.origin, plane.directions, View((0, 1), low, high), BUDGET)
    return SurfaceSlice(problem, run, result, plane, axes, grid)


class SurfaceSliceTask(OneShot):
    def answer(
        self, request: tuple[Problem, int, RunResult, tuple[int, int] | None]
    ) -> SurfaceSlice:
        return surface_slice(*request)
