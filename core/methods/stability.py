"""The largest fixed rate that is stable on a quadratic. Each kind of update has its own."""

from functools import lru_cache

import numpy as np

from core.compiled import Matrix, Vector
from core.parameters import Settings
from core.problems import Problem

_WALKERS, _WALK = 2000, 30


def batch_limit(problem: Problem) -> float:
    return 2 / float(problem.eigenvalues[-1])


def fixed_rate_contraction(eigenvalues: Vector, settings: Settings) -> float:
    return float(np.abs(1 - settings["rate"] * eigenvalues).max())


@lru_cache(maxsize=8)
def pattern_limit(problem: Problem, order: str) -> float | None:
    """Each pattern multiplies the distance to the optimum by I − αzzᵀ; their product must shrink.

    In random order it is the mean distance that must shrink; that limit is estimated, to about 2%.
    """
    try:
        patterns = problem.pattern_inputs()
    except NotImplementedError:
        return None
    # Directions that no pattern excites never change, and would hide the others' decay.
    left, lengths, _ = np.linalg.svd(patterns, full_matrices=False)
    z = (left * lengths)[:, lengths > 1e-7 * lengths[0]]
    if z.size * z.shape[1] > 2**20:
        return None
    grows = _grows_at_random if order == "random" else _grows_in_order
    # Below this rate no single pattern can expand anything.
    stable = 2 / float((z * z).sum(1).max())
    while not grows(z, stable * 1.1):
        stable *= 1.1
    unstable = stable * 1.1
    for _ in range(4 if order == "random" else 30):
        middle = (stable + unstable) / 2
        stable, unstable = (stable, middle) if grows(z, middle) else (middle, unstable)
    return stable


def _grows_at_random(z: Matrix, rate: float) -> bool:
    """Follow many errors at once, redrawn by length so that the rare long ones count in full."""
    random = np.random.default_rng(0)
    errors, log_growth = random.normal(size=(_WALKERS, z.shape[1])), 0.0
    for step in range(_WALK):
        chosen = z[random.integers(len(z), size=_WALKERS)]
        errors -= rate * chosen * np.einsum("ki,ki->k", chosen, errors)[:, None]
        lengths = np.sqrt(np.einsum("ki,ki->k", errors, errors)) + 1e-300
        shares = np.cumsum(lengths)
        log_growth += np.log(shares[-1] / _WALKERS) if step >= _WALK // 3 else 0.0
        drawn = np.searchsorted(shares, (np.arange(_WALKERS) + 0.5) * shares[-1] / _WALKERS)
        errors = errors[drawn] / lengths[drawn, None]
    return log_growth > 1e-9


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
