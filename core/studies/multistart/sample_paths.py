"""Paths of some of a multi-start's starts. None is stored; they are run again when wanted."""

import time
from dataclasses import dataclass

import numpy as np

from core.compiled import Indices, Matrix, Vector
from core.compiled.path_thinning import Stroke
from core.engine.run import Run
from core.problems import Problem
from core.problems.map_view import View
from core.problems.plane import Plane, principal_plane
from core.studies.multistart.results import MultiStartResult

MOST_PATHS = 48
# Rerunning stops early when it has taken this long, or this much memory.
SECONDS, BYTES = 2.0, 2**27


@dataclass(frozen=True, eq=False)
class SamplePaths:
    view: View
    # None where the view is of the parameters themselves.
    plane: Plane | None
    # By start: its line in the view's unit square, and its first and last point there.
    lines: dict[int, Matrix]
    tips: dict[int, Matrix]


def has_sample_paths(problem: Problem, result: MultiStartResult) -> bool:
    """Paths take the place of the basin map beyond two parameters, and adorn a few starts."""
    return problem.size > 2 or len(result.starts) <= MOST_PATHS


def _representatives(result: MultiStartResult) -> Indices:
    """A start of every outcome first, then others in the order drawn."""
    finished = np.flatnonzero(result.outcome_of >= 0)
    _, firsts = np.unique(result.outcome_of[finished], return_index=True)
    # Under early stopping the best start ends where no other does.
    best = finished[result.reached[finished].argsort()[: bool(result.surface.validation)]]
    chosen = dict.fromkeys([*best, *finished[firsts[: MOST_PATHS // 2]], *finished[:MOST_PATHS]])
    return np.array(list(chosen)[:MOST_PATHS], np.int64)


def sample_paths(problem: Problem, result: MultiStartResult, seed: int) -> SamplePaths:
    spec, began, paths = result.spec, time.perf_counter(), {}
    for start in _representatives(result).tolist():
        run = Run(problem, spec.method, spec.settings, result.starts[start], seed).finish()
        paths[start] = run.trace.points.copy()
        if time.perf_counter() - began > SECONDS or sum(p.nbytes for p in paths.values()) > BYTES:
            break
    view, plane = spec.starts.view, None
    if problem.size > 2 and paths:
        # A weight that runs off to infinity would otherwise be the whole picture.
        places = [
            one.end_point.point for one in result.outcomes[:3] if len(one.end_point.fingerprint)
        ]
        places += (
            [result.ends[k] for k in paths if result.reached[k] < np.inf]
            if problem.validation
            else []
        )
        reach = 1.2 * max(np.abs([*result.starts[list(paths)], *places]).max(), 2.0)
        samples = np.vstack([p[np.linspace(0, len(p) - 1, 24).astype(int)] for p in paths.values()])
        samples = samples[(np.abs(samples) <= reach).all(axis=1)]
        plane = principal_plane(samples)
        radius = 1.08 * np.abs(plane.project(samples)).max() + 1e-6
        view = View((0, 1), (-radius, -radius), (radius, radius))

    def project(points: Matrix) -> tuple[Vector, Vector]:
        return view.fractions(plane.project(points) if plane else points)

    lines, tips = {}, {}
    for start, points in paths.items():
        stroke = Stroke(project, 1024)
        stroke.extend(points)
        line, head = stroke.up_to(len(points) - 1)
        lines[start], tips[start] = line[:, :2], np.array([stroke.up_to(0)[1][:2], head[:2]])
    return SamplePaths(view, plane, lines, tips)
