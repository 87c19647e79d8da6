"""Training on tables. Public tables are not in the project: name their folder in LADERA_TABLES."""

import contextlib
import io
import os
import tempfile
import time
import warnings
from pathlib import Path

import numpy as np
from scipy.optimize import least_squares

from core.base.notation import duration
from core.datasets.split import TEST, TRAINING
from core.engine.run import Run
from core.lab.model import RunSpec
from core.lab.table_defaults import default_run
from core.methods import METHODS
from core.problems import read_problem
from core.problems.network.metrics import assess
from core.settings.toml_section import Context, Section
from core.tables import SUFFIXES, read_table
from tests.benchmarks.timing import best_seconds, compare, report

SEEDS = 10


def error_of(problem, outputs, actual):
    if problem.dataset.classifies:
        return float(np.mean(outputs != actual))
    return float(np.sqrt(np.mean((outputs.reshape(actual.shape) - actual) ** 2)))


def scikit(problem, solver, seed, actual):
    """The same rows, scaling and hidden layer; otherwise its defaults, with room to converge."""
    from sklearn.neural_network import MLPClassifier, MLPRegressor

    kind = MLPClassifier if problem.dataset.classifies else MLPRegressor
    network = kind(
        hidden_layer_sizes=(10,), activation="tanh", solver=solver, max_iter=1000, random_state=seed
    )
    targets = (
        actual[problem.dataset.parts == TRAINING]
        if problem.dataset.classifies
        else problem.patterns.targets.squeeze()
    )
    began = time.perf_counter()
    with warnings.catch_warnings(action="ignore"):
        network.fit(problem.patterns.inputs, targets)
    seconds, outputs = (
        time.perf_counter() - began,
        network.predict(problem.dataset._coded(TEST)[0].T),
    )
    if not problem.dataset.classifies:
        columns = zip(problem.dataset.features[1], outputs.reshape(len(outputs), -1).T, strict=True)
        outputs = np.column_stack([feature.unscaled(values) for feature, values in columns])
    return error_of(problem, outputs, actual[problem.dataset.parts == TEST]), seconds


def ladera(problem, run, seed):
    began = time.perf_counter()
    x = Run(problem, run.method, run.settings, problem.default_start(seed), seed).finish().state.x
    seconds, found, tested = (
        time.perf_counter() - began,
        assess(problem, x),
        problem.dataset.parts == TEST,
    )
    outputs = found.outputs.argmax(axis=1) if problem.dataset.classifies else found.outputs
    return error_of(problem, outputs[tested], found.actual[tested]), seconds


def against_scikit(path):
    scores = {"defaults": [], "Levenberg-Marquardt": [], "lbfgs": [], "adam": []}
    other = RunSpec("levenberg-marquardt", METHODS["levenberg-marquardt"].defaults())
    for seed in range(SEEDS):
        problem = read_problem(
            Section({"kind": "network", "table": str(path)}, context=Context(seed=seed))
        )
        actual = assess(problem, problem.default_start(0)).actual
        problem.objective()
        scores["defaults"].append(ladera(problem, default_run(problem), seed))
        scores["Levenberg-Marquardt"].append(ladera(problem, other, seed))
        for solver in ("lbfgs", "adam"):
            scores[solver].append(scikit(problem, solver, seed, actual))
    means = {name: tuple(np.mean(values, axis=0)) for name, values in scores.items()}
    solver = min(("lbfgs", "adam"), key=means.get)
    theirs, slow = means[solver]
    # The peer has the better of two solvers, so a second method is shown where the first loses.
    for name in ("defaults", "Levenberg-Marquardt"):
        ours, spent = means[name]
        report(
            f"{path.name}, {name}", f"{duration(spent)}, test error {ours:.4g}",
            f"scikit-learn {solver}, {duration(slow)}, {theirs:.4g}", slow / spent, "2×",
        )  # fmt: skip
        if ours <= theirs:
            break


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


def scipy_iteration(problem, method):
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
    folder = os.environ.get("LADERA_TABLES")
    for path in sorted(Path(folder).iterdir()) if folder else ():
        if path.suffix in SUFFIXES:
            against_scikit(path)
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
