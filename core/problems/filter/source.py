"""A filter's data: a reference v and a contaminated signal o, as seen through some taps."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from core.compiled import Matrix, Vector
from core.datasets.data import Data
from core.problems.filter.sampling import FilterObjective, gauss_newton, record, sample
from core.problems.quadratic import quadratic_fields
from core.settings.parameters import Parameter


@dataclass(frozen=True)
class Signals:
    original: Vector
    contaminated: Vector
    restored: Vector


class SignalSource(Data, ABC):
    """With z = (v(t), v(t−1), …) and means over time, R = E[zzᵀ], h = E[oz] and c = E[o²]."""

    title: ClassVar[str]
    keys: ClassVar[tuple[str, ...]] = ()
    parameters: ClassVar[tuple[Parameter, ...]] = ()

    # Of the free taps.
    delays: Vector
    r: Matrix
    h: Vector
    c: float
    # How far the contaminated signal reaches; and the original, where that is known.
    reach: float
    original_reach: float | None = None
    # Whether the original is known to be independent from one sample to the next.
    is_white = False
    # Weights to start from, and a range for maps if one suits whatever the optimum is.
    start: Vector
    weight_range: tuple[float, float] | None = None

    @abstractmethod
    def _fields(self) -> dict[str, Any]:
        """Those of FilterObjective from which the samples come."""

    @abstractmethod
    def pattern_inputs(self) -> Matrix:
        """Rows √2 z, over the stretch of time that decides whether LMS is stable."""

    def objective(self, seed: int) -> FilterObjective:
        return FilterObjective(
            **quadratic_fields(2 * self.r, -2 * self.h, self.c),
            **self._fields(),
            seed=seed,
            delays=self.delays,
            z=np.zeros(len(self.delays)),
            sample=sample,
            gauss_newton=gauss_newton,
            residual_scale=1.0,
        )

    def filtered(self, seed: int, first: int, weights: Matrix) -> Signals:
        """From time `first` on, with one row of `weights` for each sample."""
        out = np.empty((3, len(weights)))
        record(self.objective(seed), first, len(weights), np.ascontiguousarray(weights), out)
        return Signals(*out)

    def observation(self, seed: int, time: int, w: Vector) -> tuple[Vector, float, float]:
        """z, o and e at one time."""
        source, out = self.objective(seed), np.empty((3, 1))
        record(source, time, 1, np.array([w]), out)
        return source.z, float(out[1, 0]), float(out[2, 0])
