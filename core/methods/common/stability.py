"""The largest fixed rate that is stable on a quadratic. Each kind of update has its own."""

import math
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from core.base import notation
from core.base.i18n import N_, tr
from core.compiled import Matrix, Vector, kernel
from core.compiled.linalg import add_scaled, copy, dot
from core.problems import Problem
from core.settings.parameters import Settings

# A run is calm while no stretch of patterns multiplies its distance to the optimum by more.
CALM_GROWTH = 3.0

# By kind of limit: its name, and what it means.
KINDS = {
    "exact": (N_("exact"), N_("Below this rate the run converges; above it, it diverges.")),
    "in-order": (
        N_("in this order"),
        N_("With the samples in this order, the run is stable below this rate and diverges "
              "above it."),
    ),
    "calm": (
        N_("without bursts"),
        N_("Above this rate the error grows in bursts, even where the run does not diverge."),
    ),
    "mean-square": (
        N_("in mean square"),
        N_("With the samples in random order, the expected F stays bounded below this rate. "
              "Above it, F has ever larger bursts."),
    ),
}  # fmt: skip


@dataclass(frozen=True)
class Limit:
    rate: float
    kind: str = "exact"

    @property
    def is_sharp(self) -> bool:
        """Whether any rate above it diverges, given time."""
        return self.kind in ("exact", "in-order")

    @property
    def kind_name(self) -> str:
        return tr(KINDS[self.kind][0])

    @property
    def meaning(self) -> str:
        return tr(KINDS[self.kind][1])

    def __str__(self) -> str:
        number = notation.number(self.rate, 5)
        return number if self.kind == "exact" else f"{number} ({self.kind_name})"


def batch_limit(problem: Problem, factor: float = 1.0) -> Limit:
    return Limit(factor * 2 / float(problem.eigenvalues[-1]))


def fixed_rate_contraction(eigenvalues: Vector, settings: Settings) -> float:
    return float(np.abs(1 - settings["rate"] * eigenvalues).max())


@lru_cache(maxsize=8)
def pattern_limit(problem: Problem, order: str) -> Limit | None:
    """Each pattern multiplies the distance to the optimum by I − αzzᵀ, and that must shrink it."""
    if (patterns := problem.pattern_inputs()) is None:
        return None
    # Directions that no pattern excites never change, and would hide the others' decay.
    left, lengths, _ = np.linalg.svd(patterns, full_matrices=False)
    z = np.ascontiguousarray((left * lengths)[:, lengths > 1e-7 * lengths[0]])
    if not 0 < z.size * z.shape[1] <= 2**20:
        return None
    if order == "random":
        return Limit(_mean_square_limit(z), "mean-square")

    def bursts(rate: float) -> bool:
        error = np.empty(z.shape[1])
        return largest_growth(z, len(z), z.shape[1], rate, error) > CALM_GROWTH

    def fails(rate: float) -> bool:
        return bursts(rate) or _grows_in_order(z, rate)

    # Below this rate no single pattern can expand anything.
    calm = 2 / float((z * z).sum(1).max())
    while not fails(calm * 1.05):
        calm *= 1.05
    wild = calm * 1.05
    for _ in range(30):
        middle = (calm + wild) / 2
        calm, wild = (calm, middle) if fails(middle) else (middle, wild)
    return Limit(calm, "in-order" if _grows_in_order(z, wild) else "calm")


def _mean_square_limit(z: Matrix) -> float:
    """The errors' covariance C becomes C − α(RC + CR) + α² E[zzᵀ C zzᵀ], with R = E[zzᵀ] diagonal.

    It shrinks while α is under 1 / the largest eigenvalue of the last term over the middle one.
    """
    powers = (z * z).mean(axis=0)
    sums, weights, growth = powers[:, None] + powers, np.ones(len(z)), 0.0
    for _ in range(500):
        grown = ((z @ ((z.T * weights) @ z / len(z) / sums)) * z).sum(axis=1)
        before, growth = growth, float(grown.max())
        weights = grown / growth
        if abs(growth - before) < 1e-12 * growth:
            break
    return 1 / growth


@kernel
def largest_growth(z: Matrix, count: int, size: int, rate: float, error: Vector) -> float:
    """The most that any stretch of three cycles multiplies an error by. `error` is scratch."""
    growth = largest = 0.0
    for k in range(3 * count):
        pattern = z[k % count]
        if not growth > 1:
            # The last stretch has died down. The next is worst for an error along this pattern.
            copy(error, pattern, size)
            growth = 1.0
        before = dot(error, error, size)
        add_scaled(error, error, -rate * dot(pattern, error, size), pattern, size)
        growth *= math.sqrt(dot(error, error, size) / before)
        largest = growth if growth > largest else largest
    return largest


def _grows_in_order(z: Matrix, rate: float) -> bool:
    """Whether the product of one cycle's factors has a spectral radius above 1."""
    outer = z[:, :, None] * z[:, None, :]
    identity = np.eye(outer.shape[1])
    factors, log_size = identity - rate * outer, 0.0
    with np.errstate(divide="ignore", invalid="ignore"):
        while len(factors) > 1:
            if len(factors) % 2:
                factors = np.concatenate([factors, identity[None]])
            factors = factors[1::2] @ factors[::2]
            sizes = np.sqrt(np.einsum("kij,kij->k", factors, factors))
            if not sizes.all():
                return False
            factors /= sizes[:, None, None]
            log_size += np.log(sizes).sum()
        return bool(log_size + np.log(np.abs(np.linalg.eigvals(factors[0])).max()) > 1e-9)
