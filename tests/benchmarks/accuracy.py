"""The defaults' test error on the tables in the folder LADERA_TABLES, beside scikit-learn's.

docs/benchmarks.md has the method. Public tables are not in the project.
"""

import hashlib
import json
import os
import tempfile
import time
import warnings
from pathlib import Path

import numpy as np

from core.base.notation import duration
from core.datasets.split import TEST
from core.lab.table_edits import table_experiment
from core.problems import read_problem
from core.settings.toml_section import Section
from core.studies.runs.results import solve
from core.tables import SUFFIXES, read_table

SEEDS = 10
PEERS = ({}, {"hidden_layer_sizes": (10,), "activation": "tanh", "solver": "lbfgs"})
CACHE = Path(tempfile.gettempdir()) / "ladera-peer-results"


def problem_on(path):
    """The target is the last column, unless that holds the rows' names."""
    last = read_table(path).columns[-1]
    keys = {} if last.looks_like_identifier else {"target_columns": [last.name]}
    return read_problem(Section({"kind": "network", "table": str(path), **keys}))


def scikit(dataset, options, seed):
    """Its test error, and the processor's seconds. They are kept, under all that decides them."""
    import sklearn
    from sklearn.neural_network import MLPClassifier, MLPRegressor

    inputs, targets, unseen, actual = (one.T for one in (*dataset.training, *dataset._coded(TEST)))
    given = repr((sklearn.__version__, options, seed)).encode()
    given += b"".join(one.tobytes() for one in (inputs, targets, unseen, actual))
    path = CACHE / hashlib.sha256(given).hexdigest()
    if path.exists():
        return json.loads(path.read_text())
    network = (MLPClassifier if dataset.classifies else MLPRegressor)(random_state=seed, **options)
    began = time.process_time()
    with warnings.catch_warnings(action="ignore"):
        network.fit(inputs, targets.argmax(axis=1) if dataset.classifies else targets.squeeze())
    seconds, outputs = time.process_time() - began, network.predict(unseen)
    if dataset.classifies:
        error = np.mean(outputs != actual.argmax(axis=1))
    else:
        spreads = [feature.spread for feature in dataset.features[1]]
        error = np.sqrt(np.mean(((outputs.reshape(actual.shape) - actual) * spreads) ** 2))
    CACHE.mkdir(exist_ok=True)
    path.write_text(json.dumps([error, seconds]))
    return error, seconds


def ladera(problem, seed):
    began = time.process_time()
    scores = solve(table_experiment(problem), seed).results[0].metrics["test"]
    error = 1 - scores["accuracy"] if problem.dataset.classifies else scores["rmse"]
    return error, time.process_time() - began


def on_table(path):
    """Prints its row. Returns the ratios of the errors and of the times."""
    first, results = problem_on(path), []
    # Nothing is compiled or loaded while the clock runs.
    ladera(first, 0)
    for seed in range(SEEDS):
        problem = first.reseeded(seed)
        peers = [scikit(problem.unvalidated.dataset, options, seed) for options in PEERS]
        results.append([*peers, ladera(problem, seed)])
    (errors, seconds), dataset = np.mean(results, axis=0).T, first.dataset
    # Half a mistake over all the seeds gives a ratio where there are none.
    least = dataset.classifies * 0.5 / (SEEDS * dataset.part_sizes[TEST])
    ratios = max(errors[2], least) / max(errors[:2].min(), least), seconds[2] / seconds[0]
    cells = [path.stem, len(dataset.rows), dataset.task, *(f"{error:.4g}" for error in errors)]
    cells += [f"{ratios[0]:.2f}", *map(duration, seconds[::2]), f"{ratios[1]:.2f}"]
    print("|", " | ".join(map(str, cells)), "|", flush=True)
    return ratios


def measure():
    if not (folder := os.environ.get("LADERA_TABLES")):
        return
    paths = [path for path in sorted(Path(folder).iterdir()) if path.suffix in SUFFIXES]
    print(
        "\n| Table | Rows | Task | Default MLP | 10 tanh, lbfgs | Ladera | Error ratio "
        "| Default MLP's time | Ladera's | Time ratio |\n" + "|---" * 10 + "|"
    )
    errors, times = np.array([on_table(path) for path in paths]).T
    print(
        f"\nError ratio over {len(paths)} tables: geometric mean "
        f"{np.exp(np.log(errors).mean()):.3f} (target 0.9); worst {errors.max():.2f}, "
        f"{paths[errors.argmax()].stem}, with {(errors > 1.1).sum()} above the target of 1.1. "
        f"Time ratio: worst {times.max():.2f}, {paths[times.argmax()].stem} (target 0.5).\n"
    )
