"""A grid's contours, or the bands between them.

Matplotlib's own take several times as long to make, and cannot be given another grid.
"""

from typing import Any

import numpy as np
from contourpy import contour_generator
from matplotlib.collections import PathCollection
from matplotlib.path import Path

from core.problems.surface_grid import SurfaceGrid


class Contours(PathCollection):
    """A path for each level, or if it is `filled` for each band."""

    def __init__(self, grid: SurfaceGrid, filled: bool, **properties: Any) -> None:
        super().__init__([], **properties)
        self.filled = filled
        self.trace(grid)

    def trace(self, grid: SurfaceGrid) -> None:
        levels = grid.levels
        # Rounding may put a value just past the last level, which would leave a hole.
        values = grid.values.clip(levels[0], levels[-1])
        generator = contour_generator(
            grid.x, grid.y, values, line_type="ChunkCombinedCode", fill_type="ChunkCombinedCode"
        )
        self.levels = levels if self.filled else levels[1:-1]
        found: Any
        if self.filled:
            # A band leaves out its lower level.
            found = generator.multi_filled(np.r_[2 * levels[0] - levels[1], levels[1:]])
        else:
            found = generator.multi_lines(self.levels)
        self.set_paths(
            [Path(np.empty((0, 2)) if xy is None else xy, codes) for (xy,), (codes,) in found]
        )
