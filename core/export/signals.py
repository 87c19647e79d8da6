"""A filter's signals as CSV."""

import math
from pathlib import Path

import numpy as np

from core.studies.runs.filter_signals import filtered, samples_per_update
from core.studies.runs.results import ExperimentResults
from core.tables.csvfile import Dialect, write_blocks

# Of the simulated signals, which have no end.
FEWEST_SAMPLES, MOST_SAMPLES = 300, 10**6


def write_signals(runs: ExperimentResults, index: int, dialect: Dialect, path: Path) -> None:
    problem, run, result = (
        runs.experiment.problem,
        runs.experiment.runs[index],
        runs.results[index],
    )
    source = problem.signals
    assert source
    count = int(np.clip(result.iterations * samples_per_update(run), FEWEST_SAMPLES, MOST_SAMPLES))
    count = source.count or count
    columns = vars(filtered(source, runs.seed, run, result, 1, count, math.inf))
    columns = {"sample": np.arange(1.0, count + 1)} | columns
    if source.original_reach is None:
        del columns["original"]
    write_blocks(path, columns, [values[:, None] for values in columns.values()], dialect)
