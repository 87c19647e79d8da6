"""The answer to each of the course's questions, worked out from the textbook with NumPy and SciPy
alone. A function here takes a lab's variables, and gives its answers by id: a number, or a part of
the right choice's English text."""

from functools import cache
from itertools import count

import numpy as np
from numpy.linalg import eigvalsh, norm
from scipy.optimize import brentq, least_squares, minimize_scalar
from scipy.special import expit
from scipy.stats import ttest_1samp

ORACLES = {}


def oracle(name):
    return lambda function: ORACLES.setdefault(f"guided-{name}", function)


def slope(f, x=0.0):
    """By a complex step, which has no rounding error."""
    return f(x + 1e-30j).imag / 1e-30


def bend(f, x=0.0):
    return (slope(f, x + 1e-5) - slope(f, x - 1e-5)) / 2e-5


def logsig(n):
    return 1 / (1 + np.exp(-n))


def radius(matrix):
    return np.abs(np.linalg.eigvals(matrix)).max()


def filter_of(amplitude):
    """The inputs over one period, the Hessian and the optimum."""
    angle = 2 * np.pi * np.arange(1, 4) / 3
    z = amplitude * np.sin([angle, angle - 2 * np.pi / 3]).T
    leak = 0.1 * amplitude * np.sin(angle + np.pi / 2)
    return z, 2 * z.T @ z / 3, np.linalg.lstsq(z, leak)[0]


def exact_rate(a, x):
    return (g := a @ x) @ g / (g @ a @ g)


def descents(a, x, rate=None):
    """How many steps bring the gradient of ½xᵀAx under 1e-6."""
    k = 0
    while norm(a @ x) >= 1e-6:
        x, k = x - (rate or exact_rate(a, x)) * (a @ x), k + 1
    return k


def momentum_radius(curvature, rate, gamma):
    """Of the matrix that takes (x, Δx) one step on."""
    push = (1 - gamma) * rate * curvature
    return radius([[1 - push, gamma], [-push, gamma]])


POINTS = np.linspace(-2, 2, 41)


def response(w1, w2, p=POINTS):
    """The paper's 1-2-1 network, and its derivatives in the two free weights."""
    hidden = expit(w1 * p - 5)
    out = expit(w2 * hidden + expit(10 * p + 5) - 1)
    return out, out * (1 - out) * np.array([w2 * hidden * (1 - hidden) * p, hidden])


@oracle("01-stable-rate")
def stable_rate(A, Y):
    _, a, best = filter_of(A)
    limit = brentq(lambda rate: radius(np.eye(2) - rate * a) - 1, 0.01, 10)
    return {
        "count": descents(a, [0, Y] - best, 0.1),
        "eigenvalue": eigvalsh(a)[-1],
        "limit": limit,
        # The iteration's matrix does not hold the start.
        "start": "same",
    }


@oracle("02-eigenvalues")
def eigenvalues(L, M, T, B, C):
    cosine, sine = np.cos(np.radians(T)), np.sin(np.radians(T))
    axes = np.array([[cosine, -sine], [sine, cosine]])
    a = axes @ np.diag([L, M]) @ axes.T
    short, long = (brentq(lambda r, u=u: r * r * u @ a @ u - 1, 0, 9) for u in axes.T)
    lowest = round(eigvalsh([[2, B], [B, C]])[0], 9)
    is_stationary_somewhere = np.linalg.matrix_rank([[2, 0, 0], [0, 0, 1]]) == 1
    return {
        "axes": long / short,
        "count": descents(a, np.array([-1.5, 0.7])),
        "shape": "bowl" if lowest > 0 else "saddle" if lowest < 0 else "valley",
        "tilt": "line" if is_stationary_somewhere else "None",
    }


@oracle("03-line-search")
def line_search(P, Q, U, V, E):
    a, x = np.array([[P, 1], [1, Q]]), np.array([U, V])

    def along(x):
        return lambda rate: (y := x - rate * a @ x) @ a @ y

    rate = brentq(lambda rate: slope(along(x), rate), 0, 2)
    old, new = a @ x, a @ (x - rate * a @ x)
    line, last, end = along(np.array([0.8, -0.25])), 0, E
    while line(end) < line(last):
        last, end = end, 2 * end
    return {
        "alpha": rate,
        # That which makes the two directions conjugate.
        "beta": -(new @ a @ old) / (old @ a @ old),
        "angle": f"{np.degrees(np.arccos(old @ new / norm(old) / norm(new))):.0f}°",
        "interval": end,
    }


@oracle("04-newton")
def newton(K, C, S, M, X):
    def surface(x1, x2):
        return (x2 - x1) ** 4 + K * x1 * x2 - x1 + x2 + C

    def other(x):
        return x**4 - M * x**2

    # Every stationary point has x2 = −x1, and on x2 = x1 those two diagonals are the eigenvectors.
    ends = (minimize_scalar(lambda x: surface(x, -x), bounds=b) for b in ((-2, 0), (0, 2)))
    curvatures = (bend(lambda t, s=s: surface(S + t, S + s * t)) / 2 for s in (1, -1))
    return {
        "global": min(end.fun for end in ends),
        "hand": X - slope(other, X) / bend(other, X),
        "curvature": min(curvatures),
    }


@oracle("05-lms")
def lms(A, Q, P, Z, T):
    inputs, _, _ = filter_of(A)
    power = np.mean(norm(inputs, axis=1) ** 2)

    def growth(rate):
        return radius(np.linalg.multi_dot([np.eye(2) - 2 * rate * np.outer(z, z) for z in inputs]))

    return {
        "update": 0.5 - Q * slope(lambda w: (T - (w * Z - 0.6)) ** 2, 0.5),
        "excess": Q * power,
        "rate": P / 100 / power,
        "limit": len(inputs) / radius(inputs.T @ inputs)
        - brentq(lambda rate: growth(rate) - 1, 0.01, 3),
    }


@oracle("06-backpropagation")
def backpropagation(W, B, P):
    def output(p, b11=-0.48, w=W, b=B):
        return w * logsig(-0.27 * p + b11) - 0.17 * logsig(-0.41 * p - 0.13) + b

    def error(p, **changed):
        return (1 + np.sin(np.pi * p / 4) - output(p, **changed)) ** 2

    # A neuron's sensitivity is the derivative in its bias.
    return {
        "read": slope(lambda b: error(1, b=b), B),
        "forward": output(P),
        "backward": slope(lambda b: error(P, b11=b), -0.48),
        "update": W - 0.1 * slope(lambda w: error(P, w=w), W),
    }


@oracle("07-momentum")
def momentum(K, G, Z, V):
    scale, x, step, rate = np.array([1, K]), np.array([0.5, 0.5]), 0, 10000 * V // K / 10000
    discarded = "later"
    for place in ("first", "second", "third"):
        step = 0.2 * step - 0.8 * rate * 2 * scale * x
        ratio = scale @ (x + step) ** 2 / (scale @ x**2)
        if ratio > 1.05:
            discarded = place
            break
        x, rate = x + step, rate * (1.5 if ratio < 1 else 1)
    return {
        "limit": brentq(lambda rate: momentum_radius(2 * K, rate, G) - 1, 1e-4, 10),
        "least": brentq(lambda gamma: momentum_radius(2 * K, Z, gamma) - 1, 0, 0.99),
        "discard": discarded,
    }


@cache
def marquardt_value(iterations):
    targets, x, mu = response(10, 1)[0], np.array([-10.0, -10.0]), 0.01

    def value(x):
        return np.mean((targets - response(*x)[0]) ** 2)

    while iterations:
        out, j = response(*x)
        trial = x + np.linalg.solve(j @ j.T + mu * np.eye(2), j @ (targets - out))
        if value(trial) < value(x):
            x, mu, iterations = trial, mu / 5, iterations - 1
        else:
            mu *= 5
    return value(x)


@oracle("08-marquardt")
def marquardt(K, J, E, M, T, N):
    def step(mu):
        """It minimises ‖e + JΔx‖² + μΔx²."""
        return np.linalg.lstsq([[J], [1], [np.sqrt(mu)]], [-E, -0.4, 0])[0][0]

    is_short_and_downhill = -1e-6 < step(1e9) * (J * E + 0.4) < 0
    return {
        "read": marquardt_value(K),
        "hand": step(M),
        "mu": np.prod([M / 100, *[T] * N, 1 / T]),
        "large": "short" if is_short_and_downhill else "long",
    }


@cache
def local_minimum(w):
    targets = response(w, 1)[0]
    found = least_squares(lambda x: response(*x)[0] - targets, [0.9, 38], gtol=1e-13, ftol=1e-13)
    return np.mean(found.fun**2)


@oracle("09-local-minimum")
def escape(W, S, C, E):
    tries = np.arange(1, 2000)
    return {
        "local": local_minimum(W),
        # It is zero there.
        "inside": "Nothing",
        "starts": next(n for n in count(1) if 1 - (1 - S / 100) ** n >= C / 100),
        "cost": E * tries @ (S / 100 * (1 - S / 100) ** (tries - 1)),
    }


@cache
def early_stop():
    """How far from the minimum the paper's per-pattern run ends."""
    x, targets, random = np.array([-10.0, -10.0]), response(10, 1)[0], np.random.default_rng(0)
    while True:
        out, j = response(*x, POINTS[q := random.integers(41)])
        if abs(targets[q] - out) < 1e-8:
            return norm(x - [10, 1])
        x += 5 * 2 * (targets[q] - out) * j


@oracle("10-paper-errors")
def paper_errors(D, B, Z, G):
    _, a, best = filter_of(1.2)
    edge = round(radius(np.eye(2) - 2 / eigvalsh(a)[-1] * a), 9)
    g = a @ ([0, -2] - best)
    direction, iterations = -g, 0
    while norm(g) >= 1e-6:
        old, g = g, g + Z * a @ direction
        direction, iterations = -g + g @ g / (old @ old) * direction, iterations + 1
    return {
        "edge": "bounces" if edge == 1 else "converges" if edge < 1 else "farther",
        "diagonal": radius(np.eye(2) - 2 / D * np.array([[D, -B], [-B, D]])),
        "conjugate": iterations,
        "early": "More than 1" if early_stop() > 1 else "0.001",
    }


def perceptron_end(inputs, targets, w):
    """Its last weights, or None if it meets the same pattern with the same weights again."""
    inputs, w, seen, q = np.array(inputs), np.array(w, float), set(), 0
    while (errors := np.array(targets) - (inputs @ w >= 0)).any():
        if (q, *w) in seen:
            return None
        seen.add((q, *w))
        w, q = w + errors[q] * inputs[q], (q + 1) % len(inputs)
    return w


@oracle("11-perceptron")
def perceptron(X, Y, U, P, S, T):
    corners = np.array([[0, 0, 1], [0, 1, 1], [1, 0, 1], [1, 1, 1]])
    xor = perceptron_end(corners, [0, 1, 1, 0], [2, 1, -1.5])
    return {
        "learn": perceptron_end([[1, 2], [-1, 2], [0, -1]], [1, 0, 0], [X, Y])[0],
        "rule": U + (0 - (U * P + 1 >= 0)) * P,
        "widrow": U - 0.05 * slope(lambda w: (-1 - (w * P + 1)) ** 2, U),
        "least": np.linalg.lstsq(corners * [S, T, 1], [-1, -1, -1, 1])[0][0],
        "xor": "for ever" if xor is None else "right",
    }


def second_order(f, x, step):
    return f(x) + slope(f, x) * step + bend(f, x) * step**2 / 2


@oracle("12-taylor")
def taylor(X, K, D, B, P, C):
    unit, a = np.array([P, -1]) / np.hypot(P, 1), np.array([[C, 1], [1, 2]])
    far, near = (np.cos(X + step) - second_order(np.cos, X, step) for step in (0.02, 0.01))
    return {
        "read": bend(np.cos, X),
        "model": second_order(lambda x: np.exp(K * x), 0, D),
        "error": f"By {far / near:.0f}",
        "slope": slope(lambda t: [1, B] @ (0.5 + t * unit) ** 2),
        "curvature": bend(lambda t: (t * unit) @ a @ (t * unit) / 2),
    }


@oracle("13-own-optimizer")
def own_optimizer(K, A, G, B, C):
    x, m = 1, 0
    for _ in range(2):
        m = G * m + 2 * x
        x -= B * m

    def adams_first(g):
        return (1 - G) * g / (1 - G) / (np.sqrt(0.001 * g**2 / 0.001) + 1e-8)

    return {"trace": x, "scale": "same" if np.isclose(adams_first(300), adams_first(3)) else "10"}


@oracle("14-generalization")
def generalization(S, Q, N, I, M, H):  # noqa: E741
    def parameters(inputs, hidden):
        return hidden * inputs + hidden + hidden + 1

    nodes, weights = np.polynomial.hermite_e.hermegauss(4)
    return {
        "spare": parameters(1, S) - Q,
        "floor": np.average((N * nodes) ** 2, weights=weights),
        "size": max(hidden for hidden in range(M) if 2 * parameters(I, hidden) <= M),
        # The book's chapter 13.
        "stop": "validation",
    }


@oracle("15-fair-comparison")
def fair_comparison(K, A, D, S, J, N, I):  # noqa: E741
    # A repeat's start is drawn from the map's box, with the lab's seed and those after it.
    x = np.array([np.random.default_rng(seed).uniform(-2, 2, 2) for seed in range(10)])
    for _ in range(30):
        x = x - A * 2 * x * [1, K]
    plain = np.arange(J) - (J - 1) / 2
    differences = D + S * plain / plain.std(ddof=1)
    return {
        "mean": np.mean(x**2 @ [1, K]),
        "cost": sum([1, N] * I),
        "t": ttest_1samp(differences, 0).statistic,
        # Not finding a difference does not show that there is none.
        "noise": "cannot show",
    }
