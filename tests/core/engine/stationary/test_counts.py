"""Multi-starts on surfaces whose outcomes are known, in any units."""

from collections import Counter
from dataclasses import replace

import numpy as np
import pytest

from core.engine.stationary import classify
from core.lab import labfile
from core.lab.model import Experiment
from core.lab.multistart_spec import MultiStart, Starts
from core.methods import METHODS
from core.methods.common.run_state import MAX_ITERATIONS
from core.studies.lab_results import LabResults
from core.studies.multistart.comparison import MultiStartComparison
from core.studies.multistart.results import run_multistart
from core.studies.multistart.text import outcome_table
from core.studies.multistart_study import MULTISTARTS
from tests.oracles import build, formula

CAMEL = "(4-2.1*X^2+X^4/3)*X^2+X*Y+(4*Y^2-4)*Y^2"
UNITS = [(1, 0, 1, 1), (1e-11, 0, 1, 1), (1e12, 3e13, 1, 1), (1, 0, 1e4, 1), (1e-6, 0, 1e-3, 1e2)]


@pytest.mark.parametrize(("factor", "offset", "across", "up"), UNITS)
@pytest.mark.parametrize(
    ("text", "method", "expected"),
    [
        (CAMEL, "newton", {"minimum": 6, "saddle": 7, "maximum": 2}),
        (CAMEL, "bfgs", {"minimum": 6}),
        ("(X^2+Y^2-1)^2", "bfgs", {"valley": 1}),
        ("(X*Y-1)^2", "newton", {"valley": 1, "saddle": 1}),
        ("(X^2-1)^4+(Y^2-1)^2", "bfgs", {"minimum": 4}),
        ("sqrt(X^2+Y^2)", "bfgs", {"minimum": 1}),
        ("X^3-3*X*Y^2", "newton", {"saddle": 1}),
        ("exp(-X)+Y^2", "newton", {"plateau": 1}),
    ],
)
def test_counts_do_not_depend_on_units(text, method, expected, factor, offset, across, up):
    text = text.replace("X", f"(x/{across})").replace("Y", f"(y/{up})")
    starts = Starts("random", 1000, (-2.0 * across, -2.0 * up), (2.0 * across, 2.0 * up))
    spec = MultiStart(method, METHODS[method].defaults(), starts)
    result = run_multistart(formula(f"{factor}*({text})+{offset}"), spec, 0)
    found = [one for one in result.outcomes if one.end_point.is_stationary]
    assert Counter(one.end_point.kind for one in found) == expected
    # The rest get no verdict, or are where the method itself gave up.
    assert sum(one.count for one in found) >= 800


def test_two_losses_each_have_their_own_best():
    methods = "".join(
        f'[[experiment.multistart]]\nmethod = "{key}"\nstarts = 4\n'
        for key in ("levenberg-marquardt", "bfgs")
    )
    problem = '[[experiment]]\n[experiment.problem]\nkind = "network"\nexample = "moons"\n'
    comparison = LabResults(labfile.loads(f"format = 1\n{problem}{methods}")).of(MULTISTARTS, 0)
    for index, result in comparison.results.items():
        assert comparison.lowest(index) == np.min(result.scores)
    starred = [row[0] for row in outcome_table(comparison)[1] if "★" in row[0]]
    assert sorted("Cross-entropy" in name for name in starred) == [False, True]


@pytest.mark.parametrize(
    ("problem", "kinds"),
    [
        (build("filter", taps=5, period=40, amplitude=230), ["valley"]),
        (build("filter", taps=3, amplitude=12), ["valley"]),
        (build("filter", taps=3, signal=0), ["valley"]),
        (build("filter", amplitude=230), ["minimum"]),
        (formula("x1^2+2x1*x2+x2^2+x3^2-0.6x1-0.6x2+0.09"), ["valley"]),
        (formula("x^4+y^4+2x^2*y+2x*y^2-21x^2-13y^2-14x-22y+170"), ["minimum"] * 4),
        (formula("(x^2+y^2)^2-2x^2-2y^2+1"), ["valley"]),
        (formula("x^2*y^2-2x*y+1"), ["valley"]),
        (formula("(x^2+y^2+z^2-1)^2"), ["valley"]),
        (formula("(x1^2+x2^2+x3^2+x4^2-1)^2+3"), ["valley"]),
    ],
)
def test_neither_cancellation_nor_a_bend_splits_or_hides_the_best_outcome(problem, kinds):
    starts = replace(Starts.default(problem), sampling="random", count=200)
    spec = MultiStart("bfgs", METHODS["bfgs"].defaults(), starts)
    experiment = Experiment("", problem, (), multistarts=(spec,))
    found = MultiStartComparison(experiment, 0, {0: run_multistart(problem, spec, 0)})
    judged = [one for one in found.outcomes if one.end_point.is_stationary]
    assert [one.end_point.kind for one in judged] == kinds
    assert sum(one.by_multistart[0].count for one in judged if one.is_best) >= 190


@pytest.mark.parametrize(
    ("text", "end", "kind"),
    [
        ("100(y - x^2)^2 + (1 - x)^2", [0.9, 0.81], "slope"),
        ("100(y - x^2)^2 + (1 - x)^2", [1 + 1e-7, 1], "minimum"),
        ("abs(x - 1) + abs(y)", [1 + 1e-12, 1e-12], "minimum"),
        ("abs(x - 1) + abs(y)", [1.01, 0.01], "slope"),
        ("exp(-x) + y^2", [40, 0], "plateau"),
    ],
)
def test_a_run_that_was_cut_short_is_on_a_slope_unless_it_had_arrived(text, end, kind):
    assert classify(formula(text), [-1.2, 1], end, MAX_ITERATIONS)[0] == kind
