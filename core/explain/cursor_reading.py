"""F and its gradient under the cursor."""

from dataclasses import dataclass

import numpy as np

from core.base import notation
from core.base.i18n import tr
from core.explain.derivatives import ShownPlane, derivatives_at
from core.studies.tasks import OneShot


@dataclass(frozen=True)
class CursorRequest:
    plane: ShownPlane
    place: tuple[float, float]


@dataclass(frozen=True)
class CursorReading:
    request: CursorRequest
    text: str
    # On the map's own axes: the point, and the way that the gradient points, if it does.
    # For a lone parameter they are on the curve, and along it uphill.
    tail: tuple[float, float]
    heading: tuple[float, float] | None


class CursorReader(OneShot):
    def answer(self, request: CursorRequest) -> CursorReading:
        plane = request.plane
        found = derivatives_at(plane, plane.point_at(request.place), order=1)
        value = float(found.terms[0]) if found.terms else np.nan
        place, heading = request.place[: plane.size], None
        lines = [
            f"F{notation.point(place, 13)}"
            + (f" = {notation.number(value)}" if found.terms else "")
        ]
        if found.trouble:
            lines.append(found.trouble)
        else:
            slopes = found.terms[1]
            if plane.view.is_line:
                lines.append(f"F′ = {notation.number(slopes[0])}")
                heading = float(np.sign(slopes[0])), float(abs(slopes[0]))
            else:
                within = " " + tr("in this plane") if plane.problem.size > 2 else ""
                lines.append(f"∇F = {notation.point(slopes, 4)}{within}")
                heading = float(slopes[0]), float(slopes[1])
            heading = heading if slopes.any() else None
        tail = (place[0], value) if plane.view.is_line else request.place
        return CursorReading(request, notation.true_minus("\n".join(lines)), tail, heading)
