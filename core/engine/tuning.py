"""Chooses the learning rate and the iteration limit of a run that leaves them unset.

No formula gives a good rate on every surface, so a few trial runs do: the usual rate if it serves,
or else the best of those around it. Trials are the user's tuning done for them, and are not
counted as the run's evaluations.
"""

import math
from collections.abc import Generator, Iterator
from dataclasses import dataclass, replace

import numpy as np

from core.compiled import Matrix, Vector
from core.engine.run import Run
from core.methods import Method
from core.methods.backprop import patterns_per_update
from core.methods.common.method import USUAL_ITERATIONS, needs_matrix
from core.methods.common.run_state import DIVERGED, GRADIENT, STALLED
from core.problems import Problem
from core.settings.parameters import Settings

# Multiplications allowed for one trial, for one run, and for all those of a multi-start.
TRIAL_BUDGET, RUN_BUDGET, BATCH_BUDGET = 3e8, 2e8, 1e10
MOST_ITERATIONS = 100_000
PERCEPTRON_PASSES, CYCLE_TURNS = 250, 3
TRIAL_LOG_BYTES = 2**22
# Two trials are as good as each other when their F differ by this share of the fall.
TIE = 0.002


@dataclass(frozen=True)
class Trial:
    """One rate, from every start."""

    rate: float
    is_calm: bool
    has_arrived: bool
    # Whether F fell at each of its last steps, and whether it fell far below all usual values.
    is_falling: bool
    is_bottomless: bool
    iterations: int
    # The mean F of its last quarter, or its best validation error; and how far below the start.
    score: float
    fall: float
    # A difference in score that does not matter.
    tie: float
    # From the last start, in ranges.
    end: Vector

    def clearly_beats(self, other: "Trial") -> bool:
        if not (self.is_calm and other.is_calm):
            return self.is_calm
        if abs(self.score - other.score) > max(self.tie, other.tie):
            return self.score < other.score
        return self.has_arrived and not other.has_arrived

    def beats(self, other: "Trial") -> bool:
        if self.clearly_beats(other) or other.clearly_beats(self) or not self.is_calm:
            return self.clearly_beats(other)
        return self.iterations < other.iterations if self.has_arrived else self.score < other.score


# Yields each trial run, for the caller to finish in its own time, and returns the settings.
Choosing = Generator[Run, None, Settings]


def suited(
    problem: Problem, method: Method, settings: Settings, starts: Matrix, seed: int
) -> Settings:
    steps = choosing(problem, method, settings, starts, seed)
    try:
        while True:
            next(steps).finish()
    except StopIteration as end:
        chosen: Settings = end.value
        return chosen


def choosing(
    problem: Problem, method: Method, settings: Settings, starts: Matrix, seed: int
) -> Choosing:
    """All the starts get the same settings."""
    problem = method.surface(problem)
    has_rate = any(one.key == "rate" and one.applies(settings) for one in method.parameters)
    # A simplex needs many iterations on any problem, and each visits all its vertices.
    is_simplex = method.footprint.is_simplex
    cost = problem.cost + 100 + is_simplex * problem.size**2
    longest = min(RUN_BUDGET / cost, BATCH_BUDGET / cost / max(len(starts), 1), MOST_ITERATIONS)
    longest = max(USUAL_ITERATIONS, int(float(f"{longest:.1g}")))
    limit = settings["max_iterations"]
    if patterns_per_update(settings) and limit is None and not problem.has_gradient:
        passes = min(PERCEPTRON_PASSES * problem.pattern_count, longest)
        settings = {**settings, "max_iterations": max(passes, USUAL_ITERATIONS)}
        if len(starts) == 1 and settings["order"] == "cyclic":
            # Once the weights go round a cycle, a few turns of it are all that there is to see.
            yield (trial := Run(problem, method, settings, starts[0], seed, TRIAL_LOG_BYTES))
            if repeat := trial.trace.first_repeat(problem.pattern_count):
                settings["max_iterations"] = min(CYCLE_TURNS * repeat, settings["max_iterations"])
    if not has_rate:
        is_quick = needs_matrix in method.needs or problem.validation or problem.size > 50
        is_quick = is_quick and not is_simplex
        return (
            settings if is_quick or limit is not None else {**settings, "max_iterations": longest}
        )
    if settings["rate"] is not None or not len(starts):
        return settings
    chosen, has_arrived = yield from _with_rate(problem, method, settings, starts, seed, longest)
    cautious = {key: value for key, value in method.cautious.items() if settings[key] is None}
    if cautious and not (has_arrived or problem.pattern_count):
        other, has_arrived = yield from _with_rate(
            problem, method, {**settings, **cautious}, starts, seed, longest
        )
        return other if has_arrived else chosen
    return chosen


def _with_rate(
    problem: Problem, method: Method, settings: Settings, starts: Matrix, seed: int, longest: int
) -> Generator[Run, None, tuple[Settings, bool]]:
    """And whether its trials converged."""
    limit = settings["max_iterations"]
    epochs = int(np.clip(TRIAL_BUDGET / (problem.cost + 100), 10, USUAL_ITERATIONS))
    length, usual_limit = epochs, USUAL_ITERATIONS
    if is_by_pattern := patterns_per_update(settings):
        epoch = math.ceil(problem.pattern_count / patterns_per_update(settings))
        passes = max(1, epochs // 10) if problem.objective().cost_in_patterns else 1
        length = max(USUAL_ITERATIONS, epoch * passes)
        usual_limit = length * (10 if problem.validation else 1)
    tuner = _Tuner(problem, method, settings, _sample(problem, starts), seed)
    # The limit given plays no part, so that a shorter run is the beginning of a longer one.
    best = yield from tuner.best_rate(length)
    if not (best.has_arrived or best.is_bottomless or is_by_pattern) and longest > length:
        patient = yield from tuner.best_in_the_long_run(best, longest)
        # A network's last digits are not worth the wait; a path on a map should get there.
        gains = (
            patient.score < best.score - 5 * best.tie
            or not problem.pattern_count
            or problem.size <= 2
        )
        # RMSProp never rests, but it should hover at the end of its way.
        went_on = (
            patient.is_calm
            and not problem.pattern_count
            and patient.score < best.score
            and np.abs(patient.end - best.end).max() > 0.01
        )
        is_steady = patient.has_arrived or patient.is_falling or went_on
        if gains and is_steady and not patient.is_bottomless:
            best, usual_limit = patient, longest
    elif len(starts) > 1 and best.iterations > length / 10:
        # Some start that was not tried will be slower.
        usual_limit = max(usual_limit, longest * (not is_by_pattern))
    limit = usual_limit if limit is None else limit
    return {**settings, "rate": best.rate, "max_iterations": limit}, best.has_arrived


def _sample(problem: Problem, starts: Matrix) -> Matrix:
    """The highest starts, where the surface is apt to be steepest, and a few others."""
    if len(starts) <= 4 or problem.cost > 1e4:
        return starts[: 4 if problem.cost <= 1e4 else 1]
    places = np.unique(np.geomspace(1, len(starts), 128).astype(int) - 1)
    some = starts[np.r_[places, len(starts) - 1 - places]]
    values = problem.values(some)
    ranked = some[np.argsort(values)][: np.count_nonzero(np.isfinite(values))]
    chosen = [int(share * (len(ranked) - 1)) for share in (0.1, 0.4, 0.7, 0.95, 1)]
    return np.asarray(ranked[chosen]) if len(ranked) else starts[:1]


def _rates_from(rate: float, direction: int) -> Iterator[float]:
    """1, 2, 5, 10, … beyond a rate, for twelve decades."""
    decade = math.floor(math.log10(rate))
    for shift in range(13):
        for digit in (1, 2, 5)[::direction]:
            other = float(f"{digit}e{decade + direction * shift}")
            if (other / rate) ** direction > 1.3 and other <= 1e12:
                yield other


class _Tuner:
    def __init__(
        self, problem: Problem, method: Method, settings: Settings, starts: Matrix, seed: int
    ) -> None:
        self._starts, self._slot = starts, method.slot_of("rate")
        # A stop that the user added says when to end the run, not what rate suits the surface.
        plain = {**settings, "goal": None, "pattern_error_tol": None, "gradient_tol": None}
        self._run = Run(problem, method, plain, starts[0], seed, TRIAL_LOG_BYTES)
        self._usual = self._run.settings["rate"]
        limit = method.stability_limit(problem, self._run.settings)
        self._most = 0.9 * limit.rate if limit else math.inf

    def best_rate(self, length: int) -> Generator[Run, None, Trial]:
        best = usual = yield from self._try(self._usual, length)
        if usual.has_arrived:
            return usual
        if usual.is_bottomless:
            if nearer := (yield from self._short_of_the_drop(length)):
                return nearer
            if usual.is_falling:
                return usual
        for direction in (-1, 1) if usual.is_calm else (-1,):
            misses = 0
            for rate in _rates_from(self._usual, direction):
                trial = yield from self._try(rate, length)
                if trial.is_bottomless and direction > 0:
                    # No rate is best where F has no floor.
                    return best if best.has_arrived else replace(usual, is_bottomless=True)
                if trial.beats(best) and (trial.fall > 0 or not best.is_calm):
                    best, misses = trial, 0
                else:
                    # Early stopping may take a swing of the momentum for the end of learning.
                    # Such a trial is short, and does not show that a higher rate is no use.
                    is_cut = direction > 0 and trial.iterations < best.iterations / 4
                    misses += best.is_calm and not (is_cut and self._run.problem.validation)
                # It lost by being too slow to finish learning, and a lower rate is slower still.
                if (
                    direction < 0
                    and best.clearly_beats(trial)
                    and self._was_learning(trial, length)
                ):
                    break
                # Below a rate that leaps about may be one that descends.
                is_past = trial.is_falling or trial.has_arrived or self._run.problem.validation
                if misses >= (2 if is_past else 6) or (direction > 0 and not trial.is_calm):
                    break
        return best if best.clearly_beats(usual) else usual

    def _was_learning(self, latest: Trial, length: int) -> bool:
        """Whether its validation error was lowest at the very end, after steps on all the rows."""
        state, is_noisy = self._run.state, patterns_per_update(self._run.settings)
        has_verdict = latest.is_calm and state.validates and not is_noisy
        return bool(has_verdict and state.best_iteration == length)

    def _short_of_the_drop(self, length: int) -> Generator[Run, None, Trial | None]:
        """Long steps may have leapt over a well, or a pole, to where F has no floor."""
        misses = 0
        for rate in _rates_from(self._usual, -1):
            trial = yield from self._try(rate, length)
            misses += trial.is_calm and not trial.is_bottomless
            if trial.has_arrived or misses == 3:
                return trial if trial.has_arrived else None
        return None

    def best_in_the_long_run(self, first: Trial, length: int) -> Generator[Run, None, Trial]:
        """The surface may grow steeper further on, so lower rates get their chance."""
        if not first.is_calm:
            return first
        best = yield from self._try(first.rate, length)
        for rate in list(_rates_from(first.rate, -1))[:2]:
            if best.has_arrived or (best.is_falling and self._run.problem.validation):
                break
            trial = yield from self._try(rate, length)
            best = trial if trial.has_arrived or not best.is_falling else best
        return best

    def _try(self, rate: float, length: int) -> Generator[Run, None, Trial]:
        run, state, problem = self._run, self._run.state, self._run.problem
        state.method_numbers[self._slot], state.max_iterations = rate, length
        scales, is_calm = problem.scales, rate < self._most
        has_arrived, is_falling, is_bottomless = True, True, False
        iterations, score, fall = 0, 0.0, 0.0
        for start in self._starts if is_calm else ():
            run.begin(start)
            yield run
            values, arrived = run.trace.values, state.stop in (GRADIENT, STALLED)
            if not np.isfinite(values[0]):
                continue
            ending = values[-30:]
            # Early stopping will end a run that no longer learns.
            is_falling &= (
                arrived or bool(state.validates) or bool((ending[1:] <= ending[:-1]).all())
            )
            deep = scales.level - 100 * max(scales.variation, abs(values[0] - scales.level))
            if values[-1] < deep and not arrived and problem.optimum is None:
                is_bottomless, is_falling = True, bool((values[1:] < values[:-1]).all())
            late = float(values[-1] if arrived else values[-len(values) // 4 :].mean())
            rise = values.max() - values[0]
            is_calm = state.stop != DIVERGED and rise <= max(
                values[0] - late, 0.01 * scales.variation
            )
            if not patterns_per_update(run.settings):
                # It was thrown out of a well, however gently it then came to rest.
                lowest = values.min()
                is_calm &= bool(late - lowest <= 0.5 * (values[0] - lowest) + 1e-12 * abs(lowest))
            if not is_calm:
                break
            has_arrived &= arrived
            iterations, fall = max(iterations, state.iteration), fall + values[0] - late
            score += state.best_validation if state.validates else late
        # From far up a wall the fall is no measure of what matters at the bottom.
        is_noisy = patterns_per_update(run.settings) or not scales.depth
        tie = TIE * (fall if is_noisy else min(fall, scales.depth * len(self._starts)))
        return Trial(
            rate, is_calm, is_calm and has_arrived, is_falling and (is_calm or is_bottomless),
            is_bottomless, iterations, score, fall, tie, state.x / scales.widths,
        )  # fmt: skip
