"""What theory says of a surface and its runs, beside what happened."""

import math
from collections.abc import Hashable
from dataclasses import dataclass
from functools import partial

import numpy as np

from core.base import notation
from core.base.i18n import tr
from core.compiled import Vector
from core.explain.html import equation, heading, note, table
from core.lab.model import RunSpec
from core.methods import perceptron
from core.methods.backprop import patterns_per_update
from core.problems import Problem
from core.studies.jobs import LiveJobs
from core.studies.runs.ensemble import SEEDS, Ensemble, EnsembleJob, has_ensemble
from core.studies.runs.results import ExperimentResults, RunResult

LARGEST = 200


@dataclass(frozen=True, eq=False)
class Theory:
    html: str
    ensemble: Ensemble | None


def observed_factor(result: RunResult) -> float:
    """By how much an iteration shrank the gradient, over the later part of the run."""
    trace = result.trace
    usable = np.flatnonzero((trace.gradient_norms > 1e-13) & (trace.gradient_norms < 1e90))
    last = int(usable[-1]) if len(usable) else 0
    # An even number of steps, since the optimal step alternates between two ratios.
    first = last - max(min(last, 1), last // 4 * 2)
    if first == last or (last + 1 < len(trace) and last < 3):
        return 0.0 if len(trace) > 1 and trace.gradient_norms[-1] <= 1e-13 else math.nan
    ratio = trace.gradient_norms[last] / trace.gradient_norms[first]
    return float(ratio ** (1 / (trace.iterations[last] - trace.iterations[first])))


def _surface(problem: Problem, point: Vector) -> tuple[list[str], Vector]:
    hessian = problem.hessian(point)
    if not np.isfinite(hessian).all():
        return [note(tr("The Hessian is not finite there."))], np.empty(0)
    eigenvalues, vectors = np.linalg.eigh(hessian)
    # Rounding leaves 1e-17 where the answer is 0.
    eigenvalues[np.abs(eigenvalues) < 1e-13 * np.abs(eigenvalues).max()] = 0
    sizes = np.abs(eigenvalues)
    values: dict[str, object] = {
        "A": hessian,
        "eigenvalues": eigenvalues,
        "vectors": vectors.round(13),
        "x": point,
    }
    values |= {"ratio": sizes.max() / sizes.min() if sizes.min() else math.inf}
    parts = []
    if signals := problem.signals:
        terms = {"R": signals.r, "h": signals.h.round(15), "c": signals.c}
        parts.append(equation("R = {R}   h = {h}   c = {c}", terms))
    if problem.optimum is not None:
        optimum = {"x": problem.optimum.round(14), "F": problem.least_value}
        parts.append(equation("x* = {x}   F* = {F}", optimum))
    elif not problem.is_quadratic:
        parts.append(equation("x = {x}", values))
    name = "A = 2R" if signals else "A = ∇²F"
    parts.append(equation(name + " = {A}   λ = {eigenvalues}", values))
    parts.append(equation(tr("Eigenvectors, by column") + "  {vectors}", values))
    parts.append(equation(tr("Condition number") + "  κ = {ratio}", values))
    return parts, eigenvalues


def _row(
    title: str, run: RunSpec, result: RunResult, eigenvalues: Vector, problem: Problem
) -> list[object]:
    curved = eigenvalues[eigenvalues > 0]
    is_bowl = (
        len(curved) > 0
        and eigenvalues[0] >= 0
        and (problem.optimum is not None or not problem.is_quadratic)
    )
    is_noisy = patterns_per_update(run.settings) > 0
    # Past its own limit LMS diverges, whatever its mean weights do.
    is_stopped = result.ending is not None and result.ending.stop == "singular"
    is_known = is_bowl and not is_stopped and not (is_noisy and result.diverged)
    predicted = run.method.contraction(curved, result.settings) if is_known else None
    limit = result.rate_limit if problem.is_quadratic else None
    observed = math.nan if is_noisy else observed_factor(result)
    return [title, str(limit or "–"), math.nan if predicted is None else predicted, observed]


def _staircase(problem: Problem) -> str:
    text = note(
        tr("Along a weight behind a hard limit F is a staircase: level, then a jump where a "
           "pattern changes sides. No gradient or Hessian describes it, so there is no stability "
           "limit and no rate of convergence.")
    )  # fmt: skip
    if perceptron.METHOD.obstacle(problem) or problem.names != problem.all_names:
        return text
    theorem = tr(
        "If each neuron has some boundary that leaves every pattern strictly on its own side, the "
        "perceptron rule gets them all right in a finite number of changes, from any start and at "
        "any rate. A run that reaches its iteration limit does not show that there is none."
    )
    return text + heading(tr("Convergence theorem")) + note(theorem)


def theory_of(runs: ExperimentResults, selected: int, ensemble: Ensemble | None = None) -> Theory:
    experiment, results = runs.experiment, runs.results
    problem, titles = experiment.problem, experiment.run_titles()
    if not problem.has_gradient:
        return Theory(_staircase(problem), None)
    if problem.size > LARGEST or problem.size * problem.cost > 1e9:
        return Theory(note(tr("This problem is too large for its Hessian to be shown.")), None)
    if problem.is_quadratic:
        parts, eigenvalues = _surface(problem, np.zeros(problem.size))
    elif selected in results:
        results = {selected: results[selected]}
        surface = experiment.runs[selected].method.surface(problem)
        parts, eigenvalues = _surface(surface, results[selected].end)
        parts.insert(
            0, note(tr("Where {run} ended, taking F as a quadratic.", run=titles[selected]))
        )
        if len(eigenvalues) and eigenvalues[-1] > 0:
            parts.append(equation("2 / λ[max] = {limit}", {"limit": 2 / float(eigenvalues[-1])}))
    else:
        return Theory(note(tr("Select a run that is switched on.")), None)
    rows = [
        _row(titles[i], experiment.runs[i], result, eigenvalues, problem)
        for i, result in results.items()
    ]
    parts += [
        heading(tr("Stability and convergence")),
        table(["", tr("α limit"), tr("Predicted"), tr("Observed")], rows),
        note(tr("The factor by which each iteration shrinks the error. For the optimal step it is "
                "the worst case; for LMS, that of the mean weights.")),
    ]  # fmt: skip
    limits = {one.rate_limit.kind: one.rate_limit for one in results.values() if one.rate_limit}
    parts += [note(f"{tr('α limit')} ({one.kind_name}). {one.meaning}") for one in limits.values()]
    if ensemble:
        numbers = {"M": ensemble.misadjustment, "seen": ensemble.observed_misadjustment}
        observed = tr("observed over {count} seeds", count=notation.count(SEEDS))
        parts += [
            heading(tr("Misadjustment of {run}", run=titles[ensemble.run])),
            equation("M = (F[∞] − F*) / F* ≈ α tr(R) = {M}", numbers),
            equation(observed + ": {seen}", numbers),
        ]
    return Theory("".join(parts), ensemble)


class Theorist(LiveJobs[Ensemble | None]):
    """Its one job is an LMS run's ensemble. Until that is done it has nothing to report."""

    def take(self, request: tuple[ExperimentResults, int]) -> None:
        runs, selected = self._request = request
        experiment = runs.experiment
        lms = [index for index in runs.results if experiment.runs[index].method_key == "lms"]
        chosen = [selected] if selected in lms else lms[:1]
        keys: dict[int, Hashable] = {
            index: (index, experiment.numbers_of(experiment.runs[index], runs.seed))
            for index in chosen
            if has_ensemble(experiment.problem)
        }
        self.keep_up(keys, partial(EnsembleJob, runs))

    def report(self) -> Theory | None:
        return None if self.busy else theory_of(*self._request, *self.parts().values())
