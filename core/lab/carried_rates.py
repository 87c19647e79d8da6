"""A learning rate that suited one network may be far too large for the next."""

from dataclasses import replace

import numpy as np

from core.compiled import Vector
from core.engine.run import Run
from core.lab.model import Experiment
from core.methods import Method
from core.methods.common.run_state import DIVERGED
from core.problems import Problem
from core.settings.parameters import Settings

# Multiplications for all the trials of one edit, which then take some milliseconds.
BUDGET = 3e7
FEWEST_STEPS, MOST_STEPS = 3, 300
# F has blown up once it is so many times what it was at the start.
RISE = 100


def with_safe_rates(old: Experiment, new: Experiment, seed: int) -> Experiment:
    """A rate that the change makes blow up is left to be chosen again. One that blew up before
    was meant to."""
    count = 2 * max(1, len(new.runs) + len(new.multistarts))
    cost = max(old.problem.cost, new.problem.cost) + 100
    steps = min(int(BUDGET / count / cost), MOST_STEPS)

    def safe(method: Method, settings: Settings, before: Vector, after: Vector) -> Settings:
        if method.obstacle(new.problem) or method.untuned(settings).get("rate") is not None:
            return settings
        if settings.get("rate") is None:
            return settings
        # A network that is too large to try at once gets the safe choice.
        is_spoilt = steps < FEWEST_STEPS or (
            _blows_up(new.problem, method, settings, after, seed, steps)
            and not _blows_up(old.problem, method, settings, before, seed, steps)
        )
        return {**settings, "rate": None} if is_spoilt else settings

    runs = list(new.runs)
    for index, (was, run) in enumerate(zip(old.runs, new.runs, strict=False)):
        starts = np.array(old.start_of(was, seed)), np.array(new.start_of(run, seed))
        runs[index] = run.changed(settings=safe(run.method, run.settings, *starts))
    starts = old.problem.default_start(seed), new.problem.default_start(seed)
    multistarts = (
        replace(one, settings=safe(one.method, one.settings, *starts)) for one in new.multistarts
    )
    return replace(new, runs=tuple(runs), multistarts=tuple(multistarts))


def _blows_up(
    problem: Problem, method: Method, settings: Settings, start: Vector, seed: int, steps: int
) -> bool:
    if method.obstacle(problem):
        return False
    steps = min(steps, settings["max_iterations"] or steps)
    run = Run(problem, method, {**settings, "max_iterations": steps}, start, seed).finish()
    values = run.trace.values
    return run.state.stop == DIVERGED or not values[-1] / RISE <= values[0]
