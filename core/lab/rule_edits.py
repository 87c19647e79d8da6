"""Beginning a typed rule, from nothing or from a built-in method, and typing it anew."""

import re
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from core.base import notation
from core.base.i18n import tr
from core.lab.model import Experiment, RunSpec
from core.lab.sweep_spec import Sweep
from core.methods import METHODS, Method, method_for
from core.methods.common.method import STOP_PARAMETERS
from core.methods.common.written import Written
from core.methods.rule.method import RULE, constant, constants_in, is_rate, rule_of
from core.methods.rule.parser import Rule
from core.methods.rule.statements import EXAMPLE, comment_start, identity
from core.problems import Problem
from core.problems.formula.expression import Node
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
    return notation.significant(0.5 / min(max(steepest, 1), 1e90), 1) if steepest else 0.1


def with_text(
    settings: Settings, text: str, known: Mapping[str, float], rate: Callable[[], float]
) -> dict[str, Any]:
    """Raises FormulaError. A constant keeps its value, or takes the one that is `known` for its
    identity, or else a usual one: the `rate`, if its name says that it is one. One that the rule
    stops reading is kept only if a comment has it, as when its line is commented out."""
    current = constants_in(settings)
    rule = rule_of(text, current)
    values = {**known, **{identity(name): value for name, value in current.items()}}
    constants = {}
    for name, word in rule.constants.items():
        one = constant(word.text)
        if name not in values:
            values[name] = rate() if is_rate(name) else one.default
        constants[one.key] = values[name]
    read = rule_of(settings[RULE], current).constants if RULE in settings else {}
    comments = " ".join(line[comment_start(line) :] for line in text.split("\n"))
    mentioned = set(map(identity, re.findall(r"[^\W\d]\w*", comments)))
    used = {*rule.constants, *(line.name for line in rule.lines)}
    for name, value in current.items():
        if identity(name) not in used and (
            identity(name) in mentioned or identity(name) not in read
        ):
            constants[constant(name).key] = value
    return {RULE: text, **constants, **_stops(settings)}


class Typing:
    """What is remembered between keystrokes, since a rule passes through many forms on the way to
    the one that is meant. A constant that is deleted and typed again, or renamed, keeps its value
    and its sweep."""

    def __init__(self) -> None:
        self._known: dict[str, float] = {}
        # The values that nobody chose. A name that is half typed must not pass its own on.
        self._guessed: dict[str, float] = {}
        # The latest settings and sweep for each graph, which holds no names.
        self._forms: dict[tuple[Node, ...], tuple[Settings, Sweep | None]] = {}
        # The latest sweep, whose constants may be missing for now.
        self._sweep: Sweep | None = None
        self._left: tuple[Settings, Sweep | None] | None = None

    def take(
        self, settings: Settings, sweep: Sweep | None, text: str, rate: Callable[[], float]
    ) -> tuple[Settings, Sweep | None]:
        """Raises FormulaError."""
        if (settings, sweep) != self._left:
            # Something else has changed it, and the earlier forms would undo that.
            self._forms.clear()
            self._sweep = None
        self._sweep = sweep or self._sweep
        self._forms[tuple(_rule_in(settings).nodes)] = settings, sweep
        self._known |= {identity(name): value for name, value in constants_in(settings).items()}
        typed = with_text(settings, text, self._known, rate)
        rule = _rule_in(typed)
        guessed = {n: typed[key] for n, key in _keys(rule).items() if n not in self._known}
        if form := self._forms.get(tuple(rule.nodes)):
            before, sweep = form
            old_keys, new_keys = _keys(_rule_in(before)), _keys(rule)
            had = set(map(identity, constants_in(before)))
            renamed = {}
            for old, new in zip(old_keys, new_keys, strict=False):
                is_renamed = old not in new_keys and new not in had
                renamed[old_keys[old]] = new_keys.get(new if is_renamed else old, "")
                if is_renamed and (value := before[old_keys[old]]) != self._guessed.get(old):
                    typed[new_keys[new]] = value
                    guessed.pop(new, None)
            sweep = _with_keys(sweep, renamed)
        self._guessed |= guessed
        method = method_for(RULE, typed)
        suited = (one for one in (sweep, self._sweep) if one and one.suits(method, typed))
        self._left = typed, next(suited, None)
        return self._left


def _rule_in(settings: Settings) -> Rule:
    return rule_of(settings[RULE], constants_in(settings))


def _keys(rule: Rule) -> dict[str, str]:
    return {name: constant(word.text).key for name, word in rule.constants.items()}


def _with_keys(sweep: Sweep | None, keys: Mapping[str, str]) -> Sweep | None:
    if sweep is None:
        return None
    return replace(sweep, axes=tuple(replace(one, key=keys.get(one.key, "")) for one in sweep.axes))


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
    written = written_on(problem, run.method, run.settings)
    keys = {written.key_of(name): constant(name).key for name in constants_in(settings)}
    sweep, name = _with_keys(run.sweep, keys), run.name or title_as_rule(run.method)
    return run.changed(method_key=RULE, settings=settings, sweep=sweep, name=name)


def title_as_rule(method: Method) -> str:
    return tr("{method} (rule)", method=tr(method.title))


def name_after(name: str, before: Settings, after: Settings) -> str:
    """A rule that no longer does what a built-in method does must not pass for it."""
    if _rule_in(before).nodes != _rule_in(after).nodes:
        for method in METHODS.values():
            if name == title_as_rule(method):
                return tr("{method} (altered)", method=tr(method.title))
    return name
