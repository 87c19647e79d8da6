"""What a reading at a point draws on the map."""

import numpy as np

from core.compiled import Matrix, Vector
from core.explain.derivatives import ShownPlane
from core.explain.map_overlay import (
    MODEL_MARKS,
    Overlay,
    contour_lines,
    eigenvector_lines,
    map_offsets,
    towards,
)
from core.explain.point_reading import REACH, Reading

# The most contours of one model, besides the one through the point.
MOST_CONTOURS = 3


@np.errstate(all="ignore")
def point_overlay(plane: ShownPlane, reading: Reading) -> Overlay:
    view, found = plane.view, reading.found
    here = (found.place - view.low[: plane.size]) / plane.spans
    if view.is_line:
        across = np.linspace(0, 1, 241)
        changes = (across - here[0]) * plane.spans[0]
        marks = {
            MODEL_MARKS[order]: np.column_stack([across, reading.model_section(order, changes)])
            for order in reading.orders
        }
        if found.terms:
            marks["point"] = np.array([[here[0], found.terms[0]]])
        return Overlay(view, **marks)
    reach = towards(reading.p, view, REACH)
    marks = {
        "point": here[None],
        "direction": np.array([here, here + towards(reading.p, view)]),
        "section": np.array([here - reach, here + reach]),
    }
    if found.order >= 2:
        marks["eigenvectors"] = eigenvector_lines(here, found.eigen[1], view)
    for order in set(reading.orders) - {0}:
        marks[MODEL_MARKS[order]] = _contours(plane, reading, order, here)
    return Overlay(view, **marks)


def _contours(plane: ShownPlane, reading: Reading, order: int, here: Vector) -> Matrix:
    """At levels that the map has too, so that each can be seen to part from the true contour."""
    offsets = map_offsets(here)
    values, value = reading.model(order, offsets * plane.spans), reading.found.terms[0]
    distances = np.linalg.norm(offsets, axis=2)
    near = values[distances < 0.6 * REACH]
    if not (len(near) and np.ptp(near) > 1e-13 * abs(value)):
        return np.empty((0, 2))
    levels = plane.grid.levels[(near.min() < plane.grid.levels) & (plane.grid.levels < near.max())]
    levels = levels[np.abs(levels - value) > 0.08 * np.ptp(near)]
    spread = np.linspace(near.min(), near.max(), 2 * MOST_CONTOURS + 1)[1::2]
    if len(levels):
        levels = np.unique(levels[np.abs(levels - spread[:, None]).argmin(axis=1)])
    elif order == 2:
        # The map has no contour near, but the model's shape is still worth seeing.
        levels = spread
    if order == 1:
        # Straight lines across the whole map would hide more than they show.
        values = np.where(distances < REACH, values, np.nan)
    return contour_lines(values, [value, *levels])
