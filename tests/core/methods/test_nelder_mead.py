"""Nelder-Mead against SciPy's, vertex for vertex, and where a gradient is of no use."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.optimize import minimize

import ladera
from core.engine.endings import ending_of
from core.methods import nelder_mead
from tests.core.methods.test_wolfe import sum_of_squares
from tests.oracles import begin, finish, formula

RIPPLES = "x^2 + 1.3y^2 + 3sin(7x + y)cos(5y)"


def test_its_vertices_and_counts_are_scipys_at_every_iteration():
    moves = set()
    for problem, start in [
        *map(sum_of_squares, ["Rosenbrock", "Box", "Kowalik and Osborne"]),
        (formula(RIPPLES), np.array([1.3, 0.4])),
        (formula(RIPPLES), np.array([-2.1, 1.7])),
        (formula("x^4 - 3x^2 + x"), np.array([0.13])),
    ]:
        run = begin(problem, "nelder-mead", start, edge=0.7)
        simplex = np.vstack([start, start + 0.7 * np.eye(len(start))])
        # SciPy counts the first simplex as an iteration.
        for count in range(1, 20 * len(start)):
            theirs = minimize(
                lambda x, problem=problem: problem.values(x[None])[0], start, method="Nelder-Mead",
                options={"initial_simplex": simplex, "maxiter": count, "xatol": 0, "fatol": 0},
            )  # fmt: skip
            assert_allclose(run.state.method_state.vertices, theirs.final_simplex[0], 1e-10, 1e-12)
            assert run.counts == (theirs.nfev, 0, 0)
            run.advance(1)
            assert run.trace.points[-1].tolist() == run.state.method_state.vertices[0].tolist()
        moves |= set(run.trace.column("move")[1:])
    assert moves == set(range(nelder_mead.REFLECT, nelder_mead.SHRINK + 1))


def test_on_mckinnons_function_it_collapses_on_a_slope_and_says_so():
    """K. McKinnon, SIAM Journal on Optimization 9, 1998, with τ = 2, θ = 6 and φ = 60. The
    variables are turned so that his simplex lies along their axes."""
    x, y = "(x + y (1 + sqrt(33))/8)", "(x + y (1 - sqrt(33))/8)"
    problem = formula(f"6 max({x}, 0)^2 + 360 min({x}, 0)^2 + {y} + {y}^2")
    trace, ending = finish(problem, "nelder-mead", (0, 0), edge=1)
    assert not trace.points.any()
    assert set(trace.column("move")[1:]) == {nelder_mead.CONTRACT_INSIDE}
    assert (ending.stop, ending.shape) == ("stalled", "")
    assert ending.describe().endswith("but F still slopes here")
    trace, ending = finish(problem, "nelder-mead", (1, 1))
    assert (trace.values[-1], ending.shape) == (pytest.approx(-0.25), "minimum")


@pytest.mark.parametrize(
    ("text", "start", "end"),
    [
        ("abs(x - 1) + 2abs(y + 0.5)", (0, 0), (1, -0.5)),
        # The gradient at the start is undefined, and then zero.
        ("sqrt(x^2 + y^2) + 2(x - 1)^2", (0, 0), (0.75, 0)),
        ("(x^2 - 1)^2 + y^2", (0, 0), (1, 0)),
        ("x log(x) + y^2", (0.01, 1), (1 / np.e, 0)),
        ("x^2 + y^2", (1e30, -1e20), (0, 0)),
    ],
)
def test_it_finds_the_minimum_with_no_gradient(text, start, end):
    run = begin(formula(text), "nelder-mead", start).finish()
    assert (ending_of(run).shape, run.counts[1:]) == ("minimum", (0, 0))
    assert_allclose(np.abs(run.state.x), np.abs(end), atol=1e-6)


@pytest.mark.parametrize("text", ["1/x", "exp(-x)"])
def test_an_endless_tail_is_not_called_unbounded(text):
    ending = finish(formula(text), "nelder-mead", (1,), max_iterations=5000)[1]
    assert ending.stop == "stalled"
    assert ending.shape in ("", "plateau")


def test_the_path_does_not_depend_on_units():
    def path(units, height):
        def f(x):
            u, v = x / units
            return height * (100 * (v - u * u) ** 2 + (1 - u) ** 2)

        surface = ladera.function(f, low=-2 * units, high=2 * units)
        run = ladera.minimize(surface, units * (-1.2, 1), "nelder-mead")
        return np.column_stack([run.log["x1"], run.log["x2"]]) / units

    assert_allclose(path(np.array([2.0**-20, 2.0**17]), 2.0**-40), path(np.ones(2), 1), 1e-12)


def test_a_function_is_called_only_at_the_vertices_and_trials():
    calls = []
    surface = ladera.function(lambda x: calls.append(x) or np.abs(x - 0.3).sum())

    def cost(limit):
        calls.clear()
        run = ladera.minimize(surface, np.ones(3), "nelder-mead", max_iterations=limit)
        return len(calls) - run.evaluations

    assert cost(40) == cost(5)
