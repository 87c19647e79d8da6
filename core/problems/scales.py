"""A problem's own yardsticks, so that nothing said of it depends on the units of F or of x."""

import math
from dataclasses import dataclass

import numpy as np

from core.compiled import Matrix, Vector

# Under this typical slope, a parameter is faint: the usual gradient tolerance would stop a run
# before it got anywhere.
FAINT = 0.1


@dataclass(frozen=True, eq=False)
class Scales:
    # Of each parameter's usual range.
    centre: Vector
    widths: Vector
    # Over that range: F's median, its mean distance from that, and the mean of each |∂F/∂xᵢ|.
    level: float
    variation: float
    slopes: Vector
    # From its lowest value to its lower quartile, which steep walls leave alone.
    depth: float

    @staticmethod
    def of(ranges: Matrix, values: Vector, gradients: Matrix) -> "Scales":
        usable = (np.abs(values) < 1e100) & (np.abs(gradients) < 1e100).all(axis=1)
        centre, widths = ranges.mean(axis=1), ranges[:, 1] - ranges[:, 0]
        if not usable.any():
            return Scales(centre, widths, 0.0, 0.0, np.zeros(len(ranges)), 0.0)
        level = float(np.median(values[usable]))
        variation = float(np.abs(values[usable] - level).mean())
        depth = float(np.quantile(values[usable], 0.25) - values[usable].min())
        return Scales(
            centre, widths, level, variation, np.abs(gradients[usable]).mean(axis=0), depth
        )

    @property
    def faintness(self) -> Vector:
        """Each parameter's typical slope where that is faint, and elsewhere 1."""
        return np.where((self.slopes > 0) & (self.slopes < FAINT), self.slopes, 1.0)

    @property
    def units(self) -> tuple[float, float]:
        """Of F and of x, as powers of ten. Both are 1 on a surface of ordinary size."""
        length = float(np.exp(np.log(self.widths / 4).mean()))
        height = self.variation if self.variation < 1 else max(self.depth, 1.0)
        return _unusual(height, 1e-3, 1e7), _unusual(length, 0.03, 30)


def _unusual(size: float, least: float, most: float) -> float:
    return 1.0 if least <= size <= most or size < 1e-90 else 10.0 ** round(math.log10(size))
