"""The polynomial exp and expm1, seen through a single logsig or tansig neuron."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_max_ulp
from scipy.special import expit

from tests.oracles import build

BOTH = pytest.mark.parametrize(("transfer", "exact"), [("logsig", expit), ("tansig", np.tanh)])


def activate(transfer, n):
    neuron = build("network", layers=[1, 1], transfer=[transfer], weights=[1, 0], inputs=[0])
    return neuron.network.response(np.array([1.0, 0.0]), np.array(n, float)[:, None])[:, 0]


@BOTH
def test_accurate_to_a_few_ulp(transfer, exact):
    sizes = np.concatenate([np.geomspace(1e-300, 699, 5000), np.linspace(0, 40, 20_001)])
    n = np.concatenate([sizes, -sizes])
    assert_array_max_ulp(activate(transfer, n), exact(n), 5)


@BOTH
def test_huge_inputs_saturate_and_nan_keeps_to_its_lane(transfer, exact):
    n = [710, -710, 1e5, np.nan, -1e5, 0.5, 1e308, -1e308, np.inf, -np.inf]
    assert_allclose(activate(transfer, n), exact(n), 1e-15, 1e-300)
