"""The kernels' own elementary functions, against NumPy's."""

import numpy as np
import pytest

from core.compiled.backend import store
from tests.oracles import formula

COUNT = 300 if store.DEBUGGING else 100_000
EDGES = [0, 5e-324, 1e-310, 2.3e-308, 1e-300, 1e-17, 0.5, 1, 2, 3, 20, 700, 709.7, 710, 745, 746,
         1e5, 2**53, 1e300, 1.7e308, np.inf, np.nan]  # fmt: skip
SPECIAL = np.array(
    [
        sign * np.nextafter(one, one * way)
        for one in EDGES
        for sign in (1, -1)
        for way in (0.5, 1, 1.01)
    ]
)


def assert_close(text, expected, *arguments):
    points = np.column_stack([arguments[0], arguments[-1]])
    with np.errstate(all="ignore"):
        got, expected = formula(text).values(points), expected(*arguments)
    is_plain = np.isfinite(expected) & (expected != 0)
    np.testing.assert_array_equal(got[~is_plain], expected[~is_plain])
    assert (np.signbit(got) == np.signbit(expected))[~np.isnan(expected)].all()
    np.testing.assert_array_max_ulp(got[is_plain], expected[is_plain], 4)


@pytest.mark.parametrize(
    "name", ["exp", "log", "sin", "cos", "tanh", "tan", "atan", "sinh", "cosh", "expm1", "log1p"]
)
def test_a_function_is_within_four_units_of_the_last_place_everywhere(name):
    random = np.random.default_rng(0)
    any_bits = random.integers(-(2**63), 2**63, COUNT).view(float)
    usual = random.normal(size=COUNT) * 10 ** random.uniform(-3, 6, COUNT)
    near_one = 1 + random.normal(size=COUNT) * 10 ** random.uniform(-16, 0, COUNT)
    zeros_of_sines = np.pi / 2 * np.arange(COUNT)
    x = np.concatenate([SPECIAL, any_bits, usual, near_one, zeros_of_sines])
    assert_close(f"{name}(x)", getattr(np, name), x)


def test_an_angle_is_too():
    random = np.random.default_rng(0)
    assert_close("atan2(x, y)", np.arctan2, *random.normal(size=(2, COUNT)))
    edges = SPECIAL[:: 7 if store.DEBUGGING else 1]
    assert_close("atan2(x, y)", np.arctan2, *(one.ravel() for one in np.meshgrid(edges, edges)))


def test_a_power_is_too():
    random = np.random.default_rng(0)
    x = np.exp(random.normal(size=COUNT) * 10 ** random.uniform(-12, 2, COUNT))
    exponents = random.uniform(-1, 1, COUNT) * random.choice([1, 30, 800], COUNT)
    assert_close("x^y", np.power, x, exponents / np.log(x))
    edges = SPECIAL[~np.isnan(SPECIAL)][:: 7 if store.DEBUGGING else 1]
    assert_close("x^y", np.power, *(one.ravel() for one in np.meshgrid(edges, edges)))


def test_powers_that_a_student_knows_are_exact():
    cases = [(base, n, base**n) for base in range(1, 13) for n in range(7)]
    cases += [(n * n, 0.5, n) for n in range(1, 40)] + [(2, -n, 0.5**n) for n in range(60)]
    table = np.array(cases, float)
    assert formula("x^y").values(table[:, :2].copy()).tolist() == table[:, 2].tolist()
