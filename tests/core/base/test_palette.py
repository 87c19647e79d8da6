from itertools import combinations

import numpy as np
from matplotlib.colors import to_rgb

from core.base.palette import outcome_colour

KINDS = (
    *("minimum", "valley", "plateau", "saddle", "maximum"),
    *("elsewhere", "unfinished", "diverged", "singular"),
)


def test_no_two_outcomes_share_a_colour():
    colours = [outcome_colour(kind, number) for kind in KINDS for number in range(1, 5001)]
    assert len(set(colours)) == len(colours)


def test_the_first_twenty_minima_can_be_told_apart():
    colours = [np.array(to_rgb(outcome_colour("minimum", n))) for n in range(1, 21)]
    assert min(np.linalg.norm(a - b) for a, b in combinations(colours, 2)) > 0.15
