"""Beginning a typed rule, from nothing or from a built-in method, and typing it anew."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from core.base.i18n import tr
from core.lab.model import Experiment, RunSpec
from core.methods import Method
from core.methods.common.method import STOP_PARAMETERS
from core.methods.common.written import Written
from core.methods.rule.method import RULE, constant, constants_in, is_rate, rule_of
from core.methods.rule.statements import EXAMPLE, identity
from core.problems import Problem
from core.problems.map_view import Point
from core.settings.parameters import Settings

# Past this many operations, a Hessian is too slow to be worked out between two keystrokes.
QUICK_HESSIAN = 2e5


def safe_rate(experiment: Experiment, start: Point | None, seed: int) -> float:
    """A rate that steepest descent can bear where it starts, if that is quickly known."""
    problem = experiment.problem
    if problem.size > 50 or problem.size * problem.cost > QUICK_HESSIAN:
        return 0.1
    hessian = problem.hessian(np.array(start) if start else problem.default_start(seed))
    steepest = np.linalg.norm(hessian, 2) if np.isfinite(hessian).all() else 0
    return float(f"{0.5 / min(max(steepest, 1), 1e90):.1g}") if steepest else 0.1


def with_text(
    settings: Settings, text: str, known: Mapping[str, float], rate: Callable[[], float]
) -> dict[str, Any]:
    """Raises FormulaError. A constant keeps its value, or takes the one that is `known` for its
    identity, or else a usual one: the `rate`, if its name says that it is one."""
    current = constants_in(settings)
    values = {**known, **{identity(name): value for name, value in current.items()}}
    constants = {}
    for name, word in rule_of(text, current).constants.items():
        one = constant(word.text)
        if name not in values:
            values[name] = rate() if is_rate(name) else one.default
        constants[one.key] = values[name]
    return {RULE: text, **constants, **_stops(settings)}


def _stops(settings: Settings) -> dict[str, Any]:
    return {one.key: settings.get(one.key) for one in STOP_PARAMETERS}


def first_rule(experiment: Experiment, start: Point | None, seed: int) -> dict[str, Any]:
    """The settings that a new rule begins with."""
    return with_text({}, EXAMPLE, {}, partial(safe_rate, experiment, start, seed))


def written_on(problem: Problem, method: Method, settings: Settings) -> Written:
    assert method.written
    known = {"is_quadratic": problem.is_quadratic, "size": problem.size}
    return method.written(settings, known)


def obstacle_to_rule(problem: Problem, method: Method, settings: Settings) -> str:
    """Why a method that is written as a rule cannot be edited as one here, if it cannot."""
    return written_on(problem, method, settings).obstacle


def as_rule(problem: Problem, method: Method, settings: Settings, chosen: Settings) -> Settings:
    """The settings of a rule that gives the same iterates. `chosen` has those that were left
    unset, as they were chosen for the run."""
    written = written_on(problem, method, settings)
    assert not written.obstacle
    filled = method.filled(
        problem, {k: chosen.get(k) if v is None else v for k, v in settings.items()}
    )
    names = [word.text for word in rule_of(written.text).constants.values()]
    constants = {constant(name).key: filled[written.key_of(name)] for name in names}
    stops = _stops(settings) | {"max_iterations": filled["max_iterations"]}
    return {RULE: written.text, **constants, **stops}


def run_as_rule(run: RunSpec, problem: Problem, chosen: Settings) -> RunSpec:
    """Its sweep goes with it, where the rule has the settings that are swept."""
    settings = as_rule(problem, run.method, run.settings, chosen)
    written, sweep = written_on(problem, run.method, run.settings), run.sweep
    keys = {written.key_of(name): constant(name).key for name in constants_in(settings)}
    if sweep:
        axes = tuple(replace(axis, key=keys.get(axis.key, "")) for axis in sweep.axes)
        sweep = replace(sweep, axes=axes)
    name = run.name or title_as_rule(run.method)
    return run.changed(method_key=RULE, settings=settings, sweep=sweep, name=name)


def title_as_rule(method: Method) -> str:
    return tr("{method} (rule)", method=tr(method.title))
