"""For an ADALINE, steepest descent is stable just below α = 1 / λmax of the inputs' correlation."""

import numpy as np
import pytest

from core.lab import labfile, network_edits
from core.lab.carried_rates import with_safe_rates

P = np.array([[0.1, 0.3], [0.2, -0.1], [-0.3, 0.2]])


def adaline(rate):
    (experiment,) = labfile.loads(f"""format = 1
        [[experiment]]
        [experiment.problem]
        kind = "network"
        layers = [2, 1]
        transfer = ["purelin"]
        bias = false
        inputs = {P.tolist()}
        targets = [1, -1, 1]
        [[experiment.run]]
        method = "backprop"
        rate = {rate}
        [[experiment.multistart]]
        method = "backprop"
        rate = {rate}
    """).experiments
    return experiment


def limit(inputs):
    return 1 / np.linalg.eigvalsh(inputs.T @ inputs / len(inputs))[-1]


WITH_BIAS, WITHOUT = limit(np.c_[P, np.ones(3)]), limit(P)


@pytest.mark.parametrize("rate", [0.01, 0.95 * WITH_BIAS, 1.05 * WITH_BIAS, 5, 1.1 * WITHOUT])
def test_a_rate_is_unset_only_if_the_change_makes_it_diverge(rate):
    old = adaline(rate)
    new = with_safe_rates(old, network_edits.with_layer(old, 0, 0, biased=True), 0)
    expected = None if WITH_BIAS < rate < WITHOUT else rate
    assert [one.settings["rate"] for one in (*new.runs, *new.multistarts)] == [expected] * 2
