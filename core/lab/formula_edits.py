"""What becomes of an experiment's starts and ranges when its formula is typed anew."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import takewhile

import numpy as np

from core.lab.model import Experiment
from core.lab.multistart_spec import Starts
from core.problems import Problem
from core.problems.formula.formula import Formula
from core.problems.map_view import View

_NUMBER = re.compile(r"(?<![\w.,])[0-9.,]+(?:[eE][-+]?[0-9]+)?|\s")
# A map this many times wider than a formula's own would hide its features.
TOO_WIDE = 8


def differ_in_numbers_only(old: str, new: str) -> bool:
    return _NUMBER.sub("", old) == _NUMBER.sub("", new)


def _shared(one: str, other: str) -> int:
    """How many characters they begin alike."""
    return sum(takewhile(bool, map(str.__eq__, one, other)))


def _is_an_edit(old: str, new: str) -> bool:
    """Whether half or more of the text is as it was."""
    kept = _shared(old, new) + _shared(old[::-1], new[::-1])
    return differ_in_numbers_only(old, new) or 2 * kept >= max(len(old), len(new))


def _still_suits(view: View, old: Formula, new: Formula) -> bool:
    axes = list(view.axes)
    before, after = ((one.frame.low[axes], one.frame.high[axes]) for one in (old, new))
    places = new.frame.features[:, axes]
    is_shown = ((view.low < places) & (places < view.high)).all()
    is_too_wide = (np.subtract(view.high, view.low) > TOO_WIDE * (after[1] - after[0])).any()
    # Where the formula's own ranges stay, so does any part that the user has zoomed in on.
    return np.array_equal(before, after) or bool(is_shown and not is_too_wide)


def retyped(experiment: Experiment, problem: Problem, seed: int, pinned: bool) -> Experiment:
    """After an edit the settings stay, and so do the map and the starts while they suit it.
    Another formula altogether begins afresh, unless a lab's author has `pinned` those."""
    old, formula, view = experiment.problem.formula, problem.formula, experiment.shown_view(seed)
    assert old and formula
    if not pinned and not _is_an_edit(old.text, formula.text):
        return _started(experiment.afresh_on(problem), formula, range(len(experiment.runs)))
    runs = tuple(replace(run, start=experiment.start_of(run, seed)) for run in experiment.runs)
    moved = replace(experiment, runs=runs, view=view).with_problem(problem)
    if pinned or (old.size == formula.size and _still_suits(view, old, formula)):
        return moved
    default = Starts.default(problem)
    multistarts = tuple(
        replace(one, starts=replace(one.starts, low=default.low, high=default.high))
        for one in moved.multistarts
    )
    starts = np.reshape([moved.start_of(run, seed) for run in moved.runs], (-1, formula.size))
    outside = np.flatnonzero(
        ((starts <= default.low) | (starts >= default.high)).any(axis=1)
    ).tolist()
    moved = _started(replace(moved, multistarts=multistarts), formula, outside)
    return replace(moved, view=moved.view and moved.home_view(seed))


def _started(experiment: Experiment, formula: Formula, runs: Sequence[int]) -> Experiment:
    return experiment.with_start(runs, tuple(formula.suitable_start().tolist()))
