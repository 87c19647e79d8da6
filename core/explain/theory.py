"""What theory says of a surface and its runs, beside what happened."""

import math
from dataclasses import dataclass

import numpy as np

from core.base import notation
from core.base.i18n import tr
from core.compiled import Vector
from core.engine.batch import Batch
from core.explain.html import equation, heading, note, table
from core.lab.model import RunSpec
from core.methods.backprop import patterns_per_update
from core.problems import Problem
from core.studies.runs.results import ExperimentResults, RunResult
from core.studies.tasks import OneShot

SEEDS = 200
LONGEST_ENSEMBLE, SHORTEST_ENSEMBLE = 4000, 200
LARGEST = 200


@dataclass(frozen=True, eq=False)
class Ensemble:
    """LMS from one start under many seeds. All curves are of F − F*."""

    run: int
    one: Vector
    mean: Vector
    predicted: Vector
    misadjustment: float
    observed_misadjustment: float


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


def ensemble_of(runs: ExperimentResults, index: int) -> Ensemble | None:
    experiment, run = runs.experiment, runs.experiment.runs[index]
    problem, least = experiment.problem, experiment.problem.least_value
    # A recording has no noise of its own to average over.
    if not (signals := problem.signals) or signals.original_reach is None:
        return None
    if not least or problem.size > 20:
        return None
    given = runs.results[index].settings
    rate, start = given["rate"], np.array(experiment.start_of(run, runs.seed))
    eigenvalues, vectors = np.linalg.eigh(2 * signals.r)
    slowest = rate * eigenvalues[eigenvalues > 1e-9 * eigenvalues[-1]].min(initial=1e99)
    length = int(np.clip(14 / max(slowest, 1e-9), SHORTEST_ENSEMBLE, LONGEST_ENSEMBLE))
    settings = {**given, "max_iterations": length, "gradient_tol": 0.0}
    settings |= {"goal": None, "pattern_error_tol": None}
    seeds, starts = runs.seed + np.arange(SEEDS), np.tile(start, (SEEDS, 1))
    batch = Batch(problem, run.method, settings, seeds, starts, with_curves=True)
    batch.start()
    batch.finish()
    curves = batch.results.curves
    misadjustment = rate * float(np.trace(signals.r))
    modes = eigenvalues / 2 * (vectors.T @ (start - problem.anchor(start, 0))) ** 2
    with np.errstate(all="ignore"):
        decay = (1 - rate * eigenvalues) ** (2 * np.arange(length + 1)[:, None]) @ modes
        mean = curves.mean(axis=0) - least
        observed = float(mean[-length // 3 :].mean() / least)
    return Ensemble(
        index, curves[0] - least, mean, decay + misadjustment * least, misadjustment, observed
    )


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


def theory_of(runs: ExperimentResults, selected: int) -> Theory:
    experiment, results = runs.experiment, runs.results
    problem, titles = experiment.problem, experiment.run_titles()
    if problem.size > LARGEST or problem.size * problem.cost > 1e9:
        return Theory(note(tr("This problem is too large for its Hessian to be shown.")), None)
    if problem.is_quadratic:
        parts, eigenvalues = _surface(problem, np.zeros(problem.size))
    elif selected in results:
        results = {selected: results[selected]}
        parts, eigenvalues = _surface(problem, results[selected].trace.points[-1])
        parts.insert(
            0, note(tr("Where {run} ended, taking F as a quadratic.", run=titles[selected]))
        )
        if len(eigenvalues) and eigenvalues[-1] > 0:
            parts.append(equation("2 / λ[max] = {limit}", {"limit": 2 / eigenvalues[-1]}))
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
    lms = [i for i in results if experiment.runs[i].method_key == "lms"]
    ensemble = ensemble_of(runs, selected if selected in lms else lms[0]) if lms else None
    if ensemble:
        numbers = {"M": ensemble.misadjustment, "seen": ensemble.observed_misadjustment}
        observed = tr("observed over {count} seeds", count=notation.count(SEEDS))
        parts += [
            heading(tr("Misadjustment of {run}", run=titles[ensemble.run])),
            equation("M = (F[∞] − F*) / F* ≈ α tr(R) = {M}", numbers),
            equation(observed + ": {seen}", numbers),
        ]
    return Theory("".join(parts), ensemble)


class Theorist(OneShot):
    def answer(self, request: tuple[ExperimentResults, int]) -> Theory:
        return theory_of(*request)
