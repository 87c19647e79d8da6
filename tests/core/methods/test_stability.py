"""LMS's limits: a run under one stays calm, and each says which kind it is."""

import numpy as np
import pytest

from core.methods.common.stability import pattern_limit
from tests.oracles import build, take_steps


@pytest.mark.parametrize("seed", range(12))
def test_the_mean_square_limit_is_where_the_covariance_stops_shrinking(seed):
    random = np.random.default_rng(seed)
    problem = build("filter", period=int(random.integers(3, 30)), amplitude=random.uniform(0.1, 9))
    limit, z = pattern_limit(problem, "random"), problem.pattern_inputs()

    def growth(rate):
        factors = np.eye(2) - rate * z[:, :, None] * z[:, None, :]
        return np.abs(np.linalg.eigvals(np.mean([np.kron(f, f) for f in factors], axis=0))).max()

    assert growth(0.9999 * limit.rate) < 1 < growth(1.0001 * limit.rate)
    assert "mean square" in str(limit)


@pytest.mark.long
@pytest.mark.parametrize(("period", "taps"), [(3, 2), (50, 10), (7.5, 4), (200, 2), (23, 30)])
@pytest.mark.parametrize("share", [0.8, 0.99])
def test_a_run_under_the_limit_in_order_stays_calm(period, taps, share):
    problem = build("filter", period=period, taps=taps)
    rate = share * pattern_limit(problem, "cyclic").rate
    values = take_steps(problem, "lms", None, 20_000, rate=rate).values
    assert values.max() < 30 * values[0]


def test_the_kinds_of_limit_in_order():
    usual, long = (pattern_limit(build("filter", **keys), "cyclic")
                   for keys in ({}, {"period": 50, "taps": 10}))  # fmt: skip
    assert (usual.kind, usual.rate) == ("in-order", pytest.approx(0.69444, abs=1e-5))
    assert long.kind == "calm"
    assert long.rate < 0.15
