"""Training on tables. Public tables are not in the project: name their folder in LADERA_TABLES."""

import contextlib
import io
import tempfile
import time
from pathlib import Path

import numpy as np
from scipy.optimize import least_squares

from core.base.notation import duration
from core.engine.run import Run
from core.methods import METHODS
from core.problems import read_problem
from core.settings.toml_section import Section
from core.tables import read_table
from tests.benchmarks import accuracy
from tests.benchmarks.timing import best_seconds, compare, report


def random_network(layers, rows):
    random = np.random.default_rng(0)
    inputs = random.uniform(-1, 1, (rows, layers[0]))
    targets = np.sin(3 * inputs @ random.normal(size=(layers[0], layers[-1])))
    keys = {
        "kind": "network",
        "layers": layers,
        "inputs": inputs.tolist(),
        "targets": targets.tolist(),
    }
    return read_problem(Section(keys))


def one_layer_model(problem):
    """Its errors and their Jacobian, in NumPy."""
    inputs, targets, (width, hidden, _) = (
        problem.patterns.inputs,
        problem.patterns.targets[:, 0],
        problem.network.layers,
    )
    first = hidden * width

    def hidden_of(x):
        return np.tanh(inputs @ x[:first].reshape(hidden, width).T + x[first : first + hidden])

    def jacobian(x):
        a = hidden_of(x)
        s = (1 - a * a) * x[first + hidden : -1]
        by_weight = (s[:, :, None] * inputs[:, None]).reshape(len(a), -1)
        return np.hstack([by_weight, s, a, np.ones((len(a), 1))])

    def errors(x):
        return hidden_of(x) @ x[first + hidden : -1] + x[-1] - targets

    return errors, jacobian


def scipy_iteration(problem, method):
    errors, jacobian = one_layer_model(problem)
    began = time.perf_counter()
    found = least_squares(errors, problem.default_start(0), jacobian, method=method, max_nfev=12)
    return (time.perf_counter() - began) / found.njev


def pyrenn_iteration(problem):
    import pyrenn

    network, began = pyrenn.CreateNN(list(problem.network.layers)), time.perf_counter()
    with contextlib.redirect_stdout(io.StringIO()):
        network = pyrenn.train_LM(
            problem.patterns.inputs.T, problem.patterns.targets.T, network, k_max=3, E_stop=0
        )
    return (time.perf_counter() - began) / 3


def torch_iteration(problem):
    import torch
    import torch_levenberg_marquardt as lm

    (width, hidden, _), nn = problem.network.layers, torch.nn
    model = nn.Sequential(nn.Linear(width, hidden), nn.Tanh(), nn.Linear(hidden, 1)).double()
    module = lm.training.LevenbergMarquardtModule(model=model, loss_fn=lm.loss.MSELoss())
    inputs, targets = torch.tensor(problem.patterns.inputs), torch.tensor(problem.patterns.targets)
    return best_seconds(lambda: [module.training_step(inputs, targets) for _ in range(5)], 2) / 5


def marquardt(layers):
    problem, method = random_network(layers, 1000), METHODS["levenberg-marquardt"]
    settings = method.defaults() | {"max_iterations": 15}
    ours = (
        best_seconds(lambda: Run(problem, method, settings, problem.default_start(0)).finish()) / 15
    )
    peers = {
        "SciPy": min(scipy_iteration(problem, kind) for kind in ("lm", "trf", "lm")),
        "pyrenn": pyrenn_iteration(problem),
        "torch-levenberg-marquardt": torch_iteration(problem),
    }
    fastest = min(peers, key=peers.get)
    compare(
        f"A Levenberg-Marquardt iteration, {problem.size} weights",
        ours,
        fastest,
        peers[fastest],
        "2×",
    )


def measure():
    marquardt([5, 7, 1])
    marquardt([8, 50, 1])
    problem, method = random_network([2, 8, 8, 1], 500), METHODS["backprop"]
    settings = method.defaults() | {
        "update": "pattern",
        "batch_size": 10,
        "rate": 0.03,
        "max_iterations": 10**5,
    }
    seconds = best_seconds(
        lambda: Run(problem, method, settings, problem.default_start(0)).finish()
    )
    report(
        "2-8-8-1 network, batches of 10",
        f"{1 / seconds:.1f} million samples/s",
        target="1.5 million",
    )
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch) / "large.csv"
        np.savetxt(path, np.random.default_rng(0).normal(size=(100_000, 20)), "%.6f", ",")
        report(
            "Reading 100 000 × 20",
            duration(best_seconds(lambda: read_table(path), 2)),
            target="2 s",
        )
    accuracy.measure()
