"""A filter's signals under a run's weights."""

import numpy as np

from core.lab.model import RunSpec
from core.methods.backprop import patterns_per_update
from core.problems.filter.source import Signals, SignalSource
from core.studies.runs.results import RunResult


def samples_per_update(run: RunSpec) -> int:
    """For a run that adapts as time goes by; 0 for any other."""
    return patterns_per_update(run.settings) * (run.settings.get("order") == "cyclic")


def filtered(
    source: SignalSource,
    seed: int,
    run: RunSpec,
    result: RunResult,
    first: int,
    count: int,
    cursor: float,
) -> Signals:
    """From sample `first` on. A run that adapts filters each sample with the weights it had then;
    any other, with its weights at the cursor."""
    trace = result.trace
    if per_update := samples_per_update(run):
        rows = trace.rows_at((np.arange(count) + first - 1) // per_update)
    else:
        rows = np.full(count, trace.row_at(cursor))
    # In parts, since every sample has a row of weights.
    step = 2**20 // len(source.delays)
    parts = [
        source.filtered(seed, first + k, trace.points[rows[k : k + step]])
        for k in range(0, count, step)
    ]
    return Signals(
        *(np.concatenate([vars(part)[name] for part in parts]) for name in vars(parts[0]))
    )
