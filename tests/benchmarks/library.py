"""`ladera.minimize` against SciPy's `minimize`, as whole calls, to the same tolerance."""

import numpy as np
from scipy import optimize

import ladera
from tests.benchmarks.timing import best_seconds, compare

TOLERANCE = 1e-6


def rosenbrock(x):
    """In independent pairs (Moré, Garbow and Hillstrom, problem 21)."""
    a, b = x[::2], x[1::2]
    return np.sum(100 * (b - a**2) ** 2 + (1 - a) ** 2)


def gradient(x):
    a, b, g = x[::2], x[1::2], np.empty(len(x))
    g[::2], g[1::2] = -400 * a * (b - a**2) - 2 * (1 - a), 200 * (b - a**2)
    return g


def hessian(x):
    a, b, h = x[::2], x[1::2], np.zeros((len(x), len(x)))
    i = np.arange(0, len(x), 2)
    h[i, i], h[i + 1, i + 1] = 1200 * a**2 - 400 * b + 2, 200
    h[i, i + 1] = h[i + 1, i] = -400 * a
    return h


def race(work, surface, size, method, peer, jac=gradient, **own):
    start = np.resize([-1.2, 1.0], size) + np.random.default_rng(0).uniform(-0.1, 0.1, size)
    options = {"gtol": TOLERANCE, "norm": 2}
    if peer == "L-BFGS-B":
        # It tests the largest component.
        options = {"gtol": TOLERANCE / size**0.5, "ftol": 0}
    derivatives = {"jac": jac}
    if peer == "trust-exact":
        options, derivatives["hess"] = {"gtol": TOLERANCE}, hessian
    if peer == "Nelder-Mead":
        # From the same simplex, down to the same size.
        simplex = np.vstack([start, start + 0.1 * np.eye(size)])
        options = {"initial_simplex": simplex, "xatol": 1e-9, "fatol": np.inf, "maxiter": 10**4}
        derivatives, own = {}, {"edge": 0.1, "simplex_tol": 1e-8}

    def ours():
        run = ladera.minimize(
            surface, start, method, gradient_tol=TOLERANCE, max_iterations=10**4, **own
        )
        assert np.allclose(run.point, 1, atol=1e-4)

    def theirs():
        result = optimize.minimize(rosenbrock, start, method=peer, options=options, **derivatives)
        assert np.allclose(result.x, 1, atol=1e-4)

    repeats = 15 if size == 2 else 3
    compare(work, best_seconds(ours, repeats), f"SciPy {peer}", best_seconds(theirs, repeats), "")


def measure():
    typed = ladera.formula("100(y - x^2)^2 + (1 - x)^2")
    exact, differenced = ladera.function(rosenbrock, gradient), ladera.function(rosenbrock)
    race("2 variables, a formula, BFGS", typed, 2, "bfgs", "BFGS")
    race("2 variables, a function, BFGS", exact, 2, "bfgs", "BFGS")
    race("The same with no gradient", differenced, 2, "bfgs", "BFGS", "3-point")
    race("200 variables, a function, BFGS", exact, 200, "bfgs", "BFGS")
    large = "100 000 variables, a function, "
    race(large + "conjugate gradient", exact, 100_000, "conjugate-gradient", "CG")
    race("The same, by Wolfe steps", exact, 100_000, "conjugate-gradient", "CG", step="wolfe")
    for peer in ("CG", "L-BFGS-B"):
        race(large + "scaled conjugate gradient", exact, 100_000, "scaled-conjugate-gradient", peer)
    measure_other_methods(typed, exact, differenced)


def measure_other_methods(typed, exact, differenced):
    curved = ladera.function(rosenbrock, gradient, hessian)
    for name, method, peer, surface, size in [
        ("L-BFGS", "l-bfgs", "L-BFGS-B", exact, 100_000),
        ("trust region", "trust-region", "trust-exact", curved, 200),
        ("Nelder-Mead", "nelder-mead", "Nelder-Mead", differenced, 4),
    ]:
        race(f"2 variables, a formula, {name}", typed, 2, method, peer)
        for count in (2, size):
            variables = f"{count:,} variables".replace(",", " ")
            race(f"{variables}, a function, {name}", surface, count, method, peer)
