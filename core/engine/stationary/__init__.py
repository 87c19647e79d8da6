"""What kind of place a run ended at. `verdict` decides, from what the other modules measure."""

import numpy as np

from core.base.i18n import N_
from core.compiled import Indices, Matrix, Vector
from core.engine.stationary import asymptotes, polish, probe, shells
from core.engine.stationary.probe import Probe
from core.engine.stationary.verdict import Verdicts, judge
from core.methods.common import run_state
from core.problems import Problem

# By the codes in `probe`.
KINDS = ("", "minimum", "saddle", "maximum", "valley", "plateau", "slope", "edge", "pole")
SHAPE_NAMES = {
    "minimum": N_("Minimum"),
    "saddle": N_("Saddle point"),
    "maximum": N_("Maximum"),
    "valley": N_("Flat valley"),
    "plateau": N_("Plateau"),
}

# Multiplications allowed for one Hessian, and for one end in all. Past them, nothing is said.
HESSIAN_BUDGET, BUDGET = 2e7, 1e9
# What a plain minimum takes.
USUAL_EVALUATIONS = 25


class Classifier:
    """For one thread."""

    def __init__(self, problem: Problem) -> None:
        self._problem, self._probe, size = problem, None, problem.size
        # With early stopping, a run does not end where it came to rest.
        if size * (problem.cost + size**2) > HESSIAN_BUDGET or problem.validation:
            return
        if problem.is_penalised or not problem.has_gradient:
            return
        scales = problem.scales
        scratch = {
            name: np.zeros((size,) * (1 + field.is_matrix))
            for name, field in Probe.fields.items()
            if field.is_array
        }
        given = {
            "centre": scales.centre,
            "usual_widths": scales.widths,
            "typical_slopes": scales.slopes,
            "firm": np.zeros(size, np.int64),
        }
        self._probe = Probe(
            **scratch | given,
            objective=problem.objective(),
            size=size,
            variation=scales.variation,
            depth=scales.depth,
            rise=probe.rise,
            polish=polish.polish,
            shell=shells.shell,
            levels_off=asymptotes.levels_off,
        )
        judge.load()

    def classify(
        self, starts: Matrix, start_values: Vector, ends: Matrix, values: Vector, stops: Indices
    ) -> Verdicts:
        """An end with no verdict stays as it is."""
        count = len(ends)
        verdicts = Verdicts(
            starts=starts,
            start_values=start_values,
            stops=stops,
            points=ends.copy(),
            values=values.copy(),
            kinds=np.zeros(count, np.int64),
            margins=np.zeros(ends.shape),
            slacks=np.zeros(count),
        )
        if self._probe:
            judge(self._probe, verdicts, count, int(BUDGET / (self._problem.cost + 1000)))
        return verdicts


def classify(
    problem: Problem, start: Vector, end: Vector, stop: int = run_state.GRADIENT
) -> tuple[str, Vector]:
    """One of KINDS for the end of a run, and the polished point."""
    points = np.array([start, end], float)
    values = problem.values(points)
    verdicts = Classifier(problem).classify(
        points[:1], values[:1], points[1:], values[1:], np.array([stop], np.int64)
    )
    return KINDS[verdicts.kinds[0]], verdicts.points[0]
