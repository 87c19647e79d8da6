"""An unset rate, where early stopping may cut its trials short."""

import numpy as np

from core.engine import tuning
from core.studies.runs.results import solve
from tests.core.studies.test_compare import lab_of, table

# Momentum's iterations and validation error by rate, as on the Energy Efficiency table: at middling
# rates its first swing outlasts the patience.
TRIALS = {0.02: (1000, 0.156), 0.05: (166, 0.172), 0.1: (120, 0.172), 0.2: (44, 0.312),
          0.5: (1000, 0.029), 1: (1000, 0.023), 2: (1000, 0.018)}  # fmt: skip


def test_trials_that_were_stopped_early_do_not_end_the_search(monkeypatch):
    def trial(self, rate, length):
        yield from ()
        count, score = TRIALS.get(rate, (1000, 0.5))
        return tuning.Trial(
            rate, rate < 5, False, True, False, count, score, 1 - score, 0.002, np.zeros(1)
        )

    monkeypatch.setattr(tuning._Tuner, "_try", trial)
    (experiment,) = lab_of(table(), '{method = "momentum"}').experiments
    assert solve(experiment, 0).results[0].settings["rate"] == 2
