"""The part of a run that may set a plot's scale."""

import numpy as np
from numpy.typing import NDArray

from core.studies.runs.results import RunResult


def calm_rows(result: RunResult, rise: float) -> NDArray[np.bool]:
    """The rows where F is up by at most `rise` times its size. Of a diverged run, only those
    before it turned away."""
    values = result.trace.values
    start = values[0]
    with np.errstate(all="ignore"):
        if result.diverged:
            near = np.logical_and.accumulate(np.abs(values - start) <= 9 * abs(start))
            calm = np.arange(len(values)) <= np.where(near, values, np.inf).argmin()
        else:
            # Newton's method may climb to a maximum, however far above its start.
            rest = abs(result.value) if result.ending and result.ending.shape else 0.0
            size = max(abs(start), start - np.fmin.reduce(values), rest)
            calm = values <= start + rise * size
    calm[0] = True
    return calm
