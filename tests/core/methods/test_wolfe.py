"""The strong Wolfe search; and BFGS against SciPy's on the problems of Moré, Garbow and Hillstrom
(ACM Transactions on Mathematical Software 7, 1981), each a sum of squared residuals."""

import math
from itertools import pairwise

import numpy as np
import pytest
from scipy.optimize import minimize

from tests.oracles import begin, formula, take_steps

BARD = [0.14, 0.18, 0.22, 0.25, 0.29, 0.32, 0.35, 0.39, 0.37, 0.58, 0.73, 0.96, 1.34, 2.10, 4.39]
GAUSS = [0.0009, 0.0044, 0.0175, 0.0540, 0.1295, 0.2420, 0.3521, 0.3989]
MEYER = [34780, 28610, 23650, 19630, 16370, 13720, 11540, 9744, 8261, 7030, 6005, 5147, 4427, 3820,
         3307, 2872]  # fmt: skip
KOWALIK = [(0.1957, 4), (0.1947, 2), (0.1735, 1), (0.16, 0.5), (0.0844, 0.25), (0.0627, 0.167),
           (0.0456, 0.125), (0.0342, 0.1), (0.0323, 0.0833), (0.0235, 0.0714),
           (0.0246, 0.0625)]  # fmt: skip


def upto(count):
    return range(1, count + 1)


def x(i, size):
    return f"x{i}" if 1 <= i <= size else "0"


def total(term, size):
    return "(" + "+".join(map(term, upto(size))) + ")"


def powell(k):
    a, b, c, d = (f"x{k + i}" for i in upto(4))
    return [f"{a}+10*{b}", f"sqrt(5)*({c}-{d})", f"({b}-2*{c})^2", f"sqrt(10)*({a}-{d})^2"]


def watson(t):
    slope = total(lambda j: f"{(j - 1) * t ** (j - 2):.8g}*x{j}", 6)
    return f"{slope}-{total(lambda j: f'{t ** (j - 1):.8g}*x{j}', 6)}^2-1"


def biggs(t):
    y = math.exp(-t) - 5 * math.exp(-10 * t) + 3 * math.exp(-4 * t)
    return f"x3*exp(-{t}*x1)-x4*exp(-{t}*x2)+x6*exp(-{t}*x5)-({y})"


SPREAD = total(lambda j: f"{j}*(x{j}-1)", 10)
PROBLEMS = {
    "Rosenbrock": (["10*(x2-x1^2)", "1-x1"], [-1.2, 1]),
    "Freudenstein and Roth": (["-13+x1+((5-x2)*x2-2)*x2", "-29+x1+((x2+1)*x2-14)*x2"], [0.5, -2]),
    "Powell badly scaled": (["1e4*x1*x2-1", "exp(-x1)+exp(-x2)-1.0001"], [0, 1]),
    "Brown badly scaled": (["x1-1e6", "x2-2e-6", "x1*x2-2"], [1, 1]),
    "Beale": ([f"{y}-x1*(1-x2^{i})" for i, y in enumerate([1.5, 2.25, 2.625], 1)], [1, 1]),
    "Jennrich, Sampson": ([f"{2 + 2 * i}-exp({i}*x1)-exp({i}*x2)" for i in upto(10)], [0.3, 0.4]),
    "Helical valley": (
        ["10*(x3-10*(atan(x2/x1)/(2*pi)+(1-sign(x1))/4))", "10*(sqrt(x1^2+x2^2)-1)", "x3"],
        [-1, 0, 0],
    ),
    "Bard": (
        [f"{y}-x1-{i}/({16 - i}*x2+{min(i, 16 - i)}*x3)" for i, y in enumerate(BARD, 1)], [1, 1, 1]
    ),
    "Gaussian": (
        [f"x1*exp(-x2*({(8 - i) / 2}-x3)^2/2)-{y}" for i, y in enumerate(GAUSS + GAUSS[-2::-1], 1)],
        [0.4, 1, 0],
    ),
    "Meyer": (
        [f"x1*exp(x2/({45 + 5 * i}+x3))-{y}" for i, y in enumerate(MEYER, 1)], [0.02, 4000, 250]
    ),
    "Gulf": (
        [f"exp(-abs({25 + (-50 * math.log(i / 100)) ** (2 / 3)}-x2)^(x3)/x1)-{i / 100}"
         for i in upto(10)],
        [5, 2.5, 0.15],
    ),
    "Box": (
        [f"exp(-{i / 10}*x1)-exp(-{i / 10}*x2)-x3*{math.exp(-i / 10) - math.exp(-i)}"
         for i in upto(10)],
        [0, 10, 20],
    ),
    "Powell singular": (powell(0), [3, -1, 0, 1]),
    "Wood": (
        ["10*(x2-x1^2)", "1-x1", "sqrt(90)*(x4-x3^2)", "1-x3", "sqrt(10)*(x2+x4-2)",
         "(x2-x4)/sqrt(10)"],
        [-3, -1, -3, -1],
    ),
    "Kowalik and Osborne": (
        [f"{y}-x1*({u * u}+{u}*x2)/({u * u}+{u}*x3+x4)" for y, u in KOWALIK],
        [0.25, 0.39, 0.415, 0.39],
    ),
    "Brown and Dennis": (
        [f"(x1+{i / 5}*x2-exp({i / 5}))^2+(x3+x4*sin({i / 5})-cos({i / 5}))^2" for i in upto(20)],
        [25, 5, -5, -1],
    ),
    "Biggs": ([biggs(i / 10) for i in upto(13)], [1, 2, 1, 1, 1, 1]),
    "Watson": ([*(watson(i / 29) for i in upto(29)), "x1", "x2-x1^2-1"], [0] * 6),
    "Extended Rosenbrock": (
        [r for i in range(1, 10, 2) for r in (f"10*(x{i + 1}-x{i}^2)", f"1-x{i}")], [-1.2, 1] * 5
    ),
    "Extended Powell": (powell(0) + powell(4) + powell(8), [3, -1, 0, 1] * 3),
    "Penalty I": (
        [*(f"sqrt(1e-5)*(x{i}-1)" for i in upto(4)), total(lambda j: f"x{j}^2", 4) + "-0.25"],
        [1, 2, 3, 4],
    ),
    "Variably dimensioned": (
        [*(f"x{i}-1" for i in upto(10)), SPREAD, SPREAD + "^2"], [1 - j / 10 for j in upto(10)]
    ),
    "Trigonometric": (
        [f"10-{total(lambda j: f'cos(x{j})', 10)}+{i}*(1-cos(x{i}))-sin(x{i})" for i in upto(10)],
        [0.1] * 10,
    ),
    "Brown almost linear": (
        [*(f"x{i}+{total(lambda j: f'x{j}', 10)}-11" for i in upto(9)),
         "*".join(f"x{j}" for j in upto(10)) + "-1"],
        [0.5] * 10,
    ),
    "Boundary value": (
        [f"2*x{i}-{x(i - 1, 10)}-{x(i + 1, 10)}+(x{i}+{i / 11}+1)^3/242" for i in upto(10)],
        [i / 11 * (i / 11 - 1) for i in upto(10)],
    ),
    "Broyden tridiagonal": (
        [f"(3-2*x{i})*x{i}-{x(i - 1, 10)}-2*{x(i + 1, 10)}+1" for i in upto(10)], [-1] * 10
    ),
    "Broyden banded": (
        [f"x{i}*(2+5*x{i}^2)+1"
         + "".join(f"-x{j}*(1+x{j})" for j in upto(10) if j != i and i - 5 <= j <= i + 1)
         for i in upto(10)],
        [-1] * 10,
    ),
    "Linear, full rank": (
        [f"{x(i, 5)}-{total(lambda j: f'x{j}', 5)}/5-1" for i in upto(10)], [1] * 5
    ),
    "Linear, rank 1": ([f"{i}*{total(lambda j: f'{j}*x{j}', 5)}-1" for i in upto(10)], [1] * 5),
}  # fmt: skip


def sum_of_squares(name):
    """One of the problems, and its standard start."""
    residuals, start = PROBLEMS[name]
    return formula("+".join(f"({r})^2" for r in residuals)), np.array(start, float)


def race(name, factor=1, tolerance=1e-6):
    """Ladera's run and SciPy's result, to the same tolerance."""
    problem, start = sum_of_squares(name)
    start *= factor
    with np.errstate(all="ignore"):
        theirs = minimize(
            lambda point: (problem.values(point[None])[0], problem.gradient(point)),
            start, jac=True, method="BFGS", options={"gtol": tolerance, "norm": 2, "maxiter": 1000},
        )  # fmt: skip
    return begin(problem, "bfgs", start, gradient_tol=tolerance).finish(), theirs


def test_bfgs_solves_all_that_scipys_does_with_no_more_evaluations():
    ratios = []
    for name in PROBLEMS:
        ours, theirs = race(name)
        assert ours.state.value <= theirs.fun * (1 + 1e-4) + 1e-8, name
        ratios.append(ours.counts.evaluations / theirs.nfev)
    assert np.exp(np.log(ratios).mean()) <= 1


@pytest.mark.parametrize(("method", "flattening"), [("bfgs", 0.9), ("conjugate-gradient", 0.1)])
@pytest.mark.parametrize("name", ["Rosenbrock", "Wood", "Bard", "Powell badly scaled"])
def test_every_step_meets_the_strong_wolfe_conditions(method, flattening, name):
    problem, start = sum_of_squares(name)
    points = take_steps(problem, method, start, 12, step="wolfe").points
    assert len(points) == 13
    for here, there in pairwise(points):
        before, after = (problem.gradient(point) @ (there - here) for point in (here, there))
        assert np.diff(problem.values(np.array([here, there])))[0] <= 1e-4 * before < 0
        assert abs(after) <= flattening * abs(before) * (1 + 1e-6)
