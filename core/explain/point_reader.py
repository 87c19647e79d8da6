"""Keeps the reading at a point up to date while the point moves and the direction turns."""

from collections.abc import Hashable
from dataclasses import dataclass

from core.explain.derivatives import ShownPlane, derivatives_at, highest_order
from core.explain.map_overlay import Overlay
from core.explain.point_overlay import point_overlay
from core.explain.point_reading import Direction, Reading, reading_of
from core.explain.point_sheet import point_sheet, whole_space
from core.studies.runs.results import RunResult
from core.studies.tasks import OneShot


@dataclass(frozen=True)
class Iterate:
    result: RunResult
    row: int


@dataclass(frozen=True)
class PointRequest:
    plane: ShownPlane
    where: tuple[float, ...] | Iterate
    direction: Direction = "descent"
    orders: tuple[int, ...] = (1, 2)
    with_patch: bool = False


@dataclass(frozen=True, eq=False)
class PointReport:
    request: PointRequest
    reading: Reading
    html: str
    overlay: Overlay


class PointReader(OneShot):
    def __init__(self) -> None:
        self._key: Hashable = None

    def answer(self, request: PointRequest) -> PointReport:
        plane, where = request.plane, request.where
        if (plane, where) != self._key:
            if isinstance(where, Iterate):
                x = where.result.trace.points[where.row]
            else:
                x = plane.point_at(where)
            self._key = None
            self._found = derivatives_at(plane, x.copy(), highest_order(plane.problem))
            self._whole, self._key = whole_space(plane, self._found), (plane, where)
        reading = reading_of(
            plane, self._found, request.direction, request.orders, request.with_patch
        )
        html = point_sheet(plane, reading, self._whole)
        return PointReport(request, reading, html, point_overlay(plane, reading))
