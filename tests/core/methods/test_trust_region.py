"""The trust region's step against an eigendecomposition, and its runs against SciPy's."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.optimize import _trustregion_exact, brentq, minimize

from tests.core.methods.test_wolfe import PROBLEMS, sum_of_squares
from tests.oracles import begin, finish, formula, quadratic, take_steps


def lowest_in_ball(curvatures, slopes, radius):
    """The model's least value, along its eigenvectors, as the maximum of its dual."""
    least = max(0, -curvatures.min())
    gaps = curvatures + least

    def excess(more):
        return np.linalg.norm(slopes / (gaps + more)) - radius

    more = 1e-100
    if excess(more) > 0:
        more = np.exp(brentq(lambda power: excess(np.exp(power)), np.log(more), 100))
    return -((slopes**2 / (gaps + more)).sum() + (least + more) * radius**2) / 2


@pytest.mark.parametrize("kind", ["definite", "indefinite", "hard", "nearly hard", "singular"])
def test_the_step_is_the_lowest_point_of_the_model_in_the_ball(kind):
    random = np.random.default_rng(0)
    for _ in range(40):
        size, radius = random.integers(2, 7), 10 ** random.uniform(-2, 2)
        curvatures, slopes = 10 ** random.uniform(-2, 2, size), random.normal(size=size)
        if kind == "singular":
            curvatures[0] = slopes[0] = 0
        elif kind != "definite":
            curvatures = np.sort(curvatures * random.choice([-1, 1], size))
            curvatures[0] = -abs(curvatures).max() * random.uniform(1, 2)
            slopes[0] *= {"hard": 0, "nearly hard": 1e-7}.get(kind, 1)
        turn = np.linalg.qr(random.normal(size=(size, size)))[0]
        a, scale = turn * curvatures @ turn.T, 10.0 ** random.integers(-8, 9)
        problem = quadratic(scale * (a + a.T) / 2, scale * turn @ slopes)
        trace = take_steps(problem, "trust-region", np.zeros(size), 1, radius=radius)
        assert np.linalg.norm(trace.points[1]) <= radius * (1 + 1e-12)
        assert trace.values[1] / scale == pytest.approx(
            lowest_in_ball(curvatures, slopes, radius), rel=1e-7
        )


def test_it_leaves_the_ridge_that_leads_other_methods_to_a_saddle():
    problem = formula("x^2 - y^2 + y^4")
    assert finish(problem, "bfgs", (2, 0))[1].shape == "saddle"
    trace, ending = finish(problem, "trust-region", (2, 0))
    assert ending.shape == "minimum"
    assert_allclose(np.abs(trace.points[-1]), [0, 0.5**0.5], atol=1e-6)


def test_it_does_not_wander_along_a_level_valley():
    trace, ending = finish(formula("(x + y - 1)^2"), "trust-region", (2, 2), radius=10)
    assert ending.shape == "valley"
    assert_allclose(trace.points[-1], [0.5, 0.5], atol=1e-4)


def scipys(problem, start, **options):
    points = [start]
    with np.errstate(all="ignore"):
        result = minimize(
            lambda x: problem.values(x[None])[0], start, jac=problem.gradient, hess=problem.hessian,
            method="trust-exact", callback=points.append, options={"gtol": 1e-6, **options},
        )  # fmt: skip
    return result, np.array(points)


def solve_exactly(monkeypatch):
    """SciPy otherwise takes a step that is within a tenth of the radius."""
    solver = _trustregion_exact.IterativeSubproblem
    monkeypatch.setattr(
        _trustregion_exact,
        "IterativeSubproblem",
        lambda *given, **keys: solver(*given, 1e-10, 1e-10, maxiter=200),
    )


@pytest.mark.parametrize("name", ["Rosenbrock", "Helical valley", "Wood", "Box"])
def test_its_iterates_are_scipys_once_that_solves_its_subproblem_as_exactly(name, monkeypatch):
    solve_exactly(monkeypatch)
    problem, start = sum_of_squares(name)
    ours = begin(problem, "trust-region", start, radius=1, gradient_tol=1e-6).finish()
    theirs, points = scipys(problem, start)
    assert_allclose(ours.trace.points, points, atol=1e-5)
    assert ours.counts.evaluations == theirs.nfev


@pytest.mark.parametrize(("radius", "is_solved"), [(0.5, True), (1, False), (2, True)])
def test_on_biggs_the_first_radius_decides_the_valley_as_it_does_for_scipy(
    radius, is_solved, monkeypatch
):
    """One valley leads to 0. The other has no end, and F falls along it towards 0.2427."""
    solve_exactly(monkeypatch)
    problem, start = sum_of_squares("Biggs")
    ours = take_steps(problem, "trust-region", start, 60, radius=radius).values
    points = scipys(problem, start, initial_trust_radius=radius, maxiter=60)[1]
    # The problem is symmetric, so either may take the other's mirror image.
    assert_allclose(ours[:15], problem.values(points[:15]), rtol=1e-4)
    assert (ours[-1] < 1e-8) == (problem.values(points)[-1] < 1e-8) == is_solved


@pytest.mark.long
def test_it_solves_what_scipys_does_with_as_few_evaluations():
    ratios = []
    for name in PROBLEMS:
        problem, start = sum_of_squares(name)
        ours = begin(problem, "trust-region", start, gradient_tol=1e-6).finish()
        theirs = scipys(problem, start, maxiter=300)[0]
        if ours.state.value > theirs.fun * (1 + 1e-4) + 1e-8:
            # On Biggs a rough step strays into a better valley. Its exact steps must do no better.
            assert name == "Biggs"
            with pytest.MonkeyPatch.context() as patch:
                solve_exactly(patch)
                theirs = scipys(problem, start, maxiter=300)[0]
        assert ours.state.value <= theirs.fun * (1 + 1e-4) + 1e-8, name
        ratios += [ours.counts.evaluations / theirs.nfev] * theirs.success
    assert np.exp(np.log(ratios).mean()) <= 1.05


def test_a_discarded_step_is_an_iteration_that_needs_no_new_derivatives():
    problem, start = sum_of_squares("Rosenbrock")
    run = begin(problem, "trust-region", start).finish()
    kept, rho, radius = (run.trace.column(name) for name in ("accepted", "rho", "radius"))
    (discarded,) = np.nonzero(kept == 0)
    assert len(discarded) > 0
    assert_array_equal(kept[1:], rho[1:] > 0.15)
    assert_array_equal(run.trace.points[discarded], run.trace.points[discarded - 1])
    assert_array_equal(radius[discarded], radius[discarded - 1] / 4)
    assert (run.counts.gradients, run.counts.hessians) == (1 + kept[1:].sum(), kept[1:].sum())


def test_the_region_stays_within_its_largest_radius():
    trace = take_steps(formula("x + y"), "trust-region", (0, 0), 5, radius=1, max_radius=5)
    assert trace.column("radius").tolist() == [1, 2, 4, 5, 5, 5]


@pytest.mark.parametrize(
    ("text", "start", "stop", "said"),
    [
        ("x log(x) + y^2", (9, 1), "gradient", "minimum"),
        ("1e12 + (x - 1)^2 + cosh(y)", (3, 2), "gradient", "minimum"),
        ("1e-12 (x - 1)^2 + 1e12 y^2", (3, 2), "gradient", "minimum"),
        ("sqrt(x^2 + y^2)", (1, 0.3), "stalled", "minimum"),
        ("sqrt(x) + y^2", (1, 1), "stalled", "edge"),
        ("x^2 - y^2", (1, 0), "diverged", "unbounded"),
    ],
)
def test_awkward_surfaces(text, start, stop, said):
    ending = finish(formula(text), "trust-region", start)[1]
    assert (ending.stop, ending.shape or ending.remark or ending.cause) == (stop, said)
