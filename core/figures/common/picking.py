"""Finding what is under the pointer."""

from typing import Protocol, runtime_checkable

import numpy as np
from matplotlib.axes import Axes

from core.compiled import Matrix
from core.figures.common.scene import Scene
from core.problems.map_view import View

# How far from a mark the pointer may be, in points.
REACH = 8


def nearest(axes: Axes, points: Matrix, x: float, y: float) -> int | None:
    """The position of the point under a pixel, if any is."""
    gaps = np.hypot(*(axes.transData.transform(points) - (x, y)).T)
    is_near = len(gaps) and gaps.min() <= REACH * axes.figure.dpi / 72
    return int(gaps.argmin()) if is_near else None


@runtime_checkable
class PatternPlot(Protocol):
    """A plot on which patterns can be placed: over p₁ and p₂, or over p and a target."""

    scene: Scene
    # Its frame; None while it shows them in some other way.
    view: View | None

    def pattern_near(self, x: float, y: float) -> int | None: ...
    def output_near(self, x: float, y: float) -> int: ...
    def data_at(self, x: float, y: float) -> tuple[float, float]: ...
    def contains(self, x: float, y: float) -> bool: ...
