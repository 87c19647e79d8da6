"""Plain NumPy references that share no code with `core`, and builders that the tests share."""

from itertools import pairwise

import numpy as np

from core.engine.endings import ending_of
from core.engine.run import Run
from core.engine.trace import RUN_BYTES
from core.methods import METHODS
from core.problems import read_problem
from core.settings.toml_section import Section

PAPER_WEIGHTS = [10, 10, -5, 5, 1, 1, -1]
PAPER_INPUTS = np.arange(-20, 21) / 10
GLOBAL_MINIMUM, LOCAL_MINIMUM = (10, 1), (0.8828279333672, 38.61872443097)


def build(kind, **keys):
    """A problem from lab-file keys, which may be arrays. None leaves a key out."""
    values = {key: np.asarray(value).tolist() for key, value in keys.items() if value is not None}
    return read_problem(Section({"kind": kind, **values}))


def quadratic(a, d=None, c=None):
    return build("quadratic", A=a, d=d, c=c)


def formula(text):
    return read_problem(Section({"kind": "formula", "formula": text}))


def paper_network(free=("w1_1_1", "w2_1_1"), **keys):
    shape = {"layers": [1, 2, 1], "transfer": ["logsig", "logsig"], "weights": PAPER_WEIGHTS}
    return build("network", **shape, free=free, inputs=PAPER_INPUTS, **keys)


# Every method but the perceptron rule, which needs a hard limit.
SMOOTH_METHODS = [key for key, method in METHODS.items() if not method.obstacle(paper_network())]
# Those that minimise F plus a penalty of their own.
PENALISING = [key for key in METHODS if METHODS[key].surface(paper_network()).is_penalised]


def linear_neuron(inputs, targets, bias=True, **keys):
    size = np.reshape(inputs, (len(inputs), -1)).shape[1]
    free = None if bias else [f"w1_1_{j + 1}" for j in range(size)]
    shape = {"layers": [size, 1], "transfer": ["purelin"], "weights": np.zeros(size + 1)}
    return build("network", **shape, free=free, inputs=inputs, targets=targets, **keys)


def begin(problem, method, start=None, seed=0, log_bytes=RUN_BYTES, **settings):
    defaults = METHODS[method].defaults()
    assert settings.keys() <= defaults.keys()
    start = problem.default_start(seed) if start is None else start
    return Run(
        problem, METHODS[method], defaults | settings, np.array(start, float), seed, log_bytes
    )


def finish(problem, method, start=None, **settings):
    """The trace and the ending of a whole run."""
    run = begin(problem, method, start, **settings).finish()
    return run.trace, ending_of(run)


def take_steps(problem, method, start, count, **settings):
    """The trace of so many updates, with the gradient test off."""
    run = begin(problem, method, start, max_iterations=count, gradient_tol=0, **settings)
    return run.finish().trace


def differences(function, x, h=1e-4):
    """Fourth-order central differences, with the derivative along the last axis."""
    slopes = [
        (8 * (function(x + d) - function(x - d)) - (function(x + 2 * d) - function(x - 2 * d)))
        for d in h * np.eye(len(x))
    ]
    return np.stack(slopes, axis=-1) / (12 * h)


TRANSFERS = {
    "logsig": lambda n: 1 / (1 + np.exp(-n)),
    "tansig": np.tanh,
    "purelin": lambda n: n,
    "relu": lambda n: np.where(n.real > 0, n, 0),
    "poslin": lambda n: np.where(n.real > 0, n, 0),
    "satlin": lambda n: np.where(n.real > 1, 1, np.where(n.real > 0, n, 0)),
    "satlins": lambda n: np.where(np.abs(n.real) > 1, np.sign(n.real), n),
    "softmax": lambda n: np.exp(n) / np.exp(n).sum(axis=1, keepdims=True),
}


def complex_step(function, x):
    """Derivatives exact to rounding, for a function that takes complex numbers."""
    return np.stack([function(x + d).imag * 1e30 for d in 1e-30j * np.eye(len(x))], axis=-1)


def weight_names(layers):
    names = []
    for m, (below, size) in enumerate(pairwise(layers), 1):
        names += [f"w{m}_{i + 1}_{j + 1}" for i in range(size) for j in range(below)]
        names += [f"b{m}_{i + 1}" for i in range(size)]
    return names


class ReferenceNetwork:
    """A forward pass and its errors, from the same lab-file keys as a network problem."""

    def __init__(self, problem):
        self.keys = keys = problem.source
        names = weight_names(keys["layers"])
        self.places = [names.index(name) for name in keys.get("free", names)]
        self.inputs = np.reshape(keys["inputs"], (-1, keys["layers"][0]))
        own_response = self.outputs(np.array(keys["weights"], float)[self.places])
        self.targets = np.reshape(keys.get("targets", own_response), own_response.shape)
        self.error = keys.get("error", "mean")

    def outputs(self, x):
        weights, a = np.array(self.keys["weights"], x.dtype), self.inputs
        weights[self.places] = x
        shapes = pairwise(self.keys["layers"])
        for (below, size), transfer in zip(shapes, self.keys["transfer"], strict=True):
            w, b, weights = np.split(weights, [size * below, size * below + size])
            a = TRANSFERS[transfer](a @ w.reshape(size, below).T + b)
        return a

    def residuals(self, x):
        return (self.targets - self.outputs(x)).ravel()

    def pattern_losses(self, x):
        a, t = self.outputs(x), self.targets
        if self.error != "cross-entropy":
            return ((t - a) ** 2).sum(axis=1) * (0.5 if self.error == "half-mean" else 1)
        if self.keys["transfer"][-1] == "softmax":
            return -(t * np.log(a)).sum(axis=1)
        return -(t * np.log(a) + (1 - t) * np.log(1 - a)).sum(axis=1)

    def value(self, x):
        losses = self.pattern_losses(x)
        return losses.sum() if self.error == "sum" else losses.mean()

    def gradient(self, x):
        return complex_step(self.value, x)


def random_network(layers, transfer, patterns, error="mean", free=None, seed=0):
    """`free` is how many weights, drawn in random order; None frees them all."""
    random, names = np.random.default_rng(seed), weight_names(layers)
    return build(
        "network",
        layers=layers,
        transfer=transfer,
        error=error,
        weights=random.normal(0, 0.7, len(names)),
        free=None if free is None else random.permutation(names)[:free],
        inputs=random.normal(size=(patterns, layers[0])),
        targets=(
            random.dirichlet(np.ones(layers[-1]), patterns)
            if transfer[-1] == "softmax"
            else random.random((patterns, layers[-1]))
        ),
    )
