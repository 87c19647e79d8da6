"""Edits to an experiment whose network learns a table."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

from core.base.errors import InputError
from core.base.i18n import tr
from core.datasets.classes import are_exclusive
from core.datasets.series import settings as series
from core.datasets.source import ROLE_KEYS, source_name
from core.lab.homes import Home
from core.lab.model import Experiment, RunSpec
from core.lab.table_defaults import (
    SIZE_KEYS,
    WIDE_METHODS,
    default_hidden,
    default_run,
    ordinary_hidden,
    with_defaults,
)
from core.problems import Problem
from core.settings.toml_section import MAX_TEXT
from core.tables import Column
from core.tables.cells import spelling
from core.tables.notes import Answer

# Keys that spell out one particular network, and no longer hold once its columns or layers change.
SPELT_OUT = ("layers", "transfer", "weights", "free", "error")


def table_experiment(problem: Problem) -> Experiment:
    # It names a folder in exports, which must not clash with the table's own file.
    name = Path(source_name(problem.source)).stem[:MAX_TEXT]
    return with_defaults(Experiment(name, problem))


def _has_default_run(experiment: Experiment) -> bool:
    problem = experiment.problem
    return bool(problem.dataset) and experiment.runs in ((), (default_run(problem),))


def _are_for_default_size(runs: tuple[RunSpec, ...]) -> bool:
    return all(run.method_key in WIDE_METHODS for run in runs)


def with_ordinary_size(old: Experiment, change: Callable[[Experiment], Experiment]) -> Experiment:
    """After an edit that may add runs. The default size is too wide for any method but the
    default, so when another first joins it, they all get one network of an ordinary size."""
    new, problem, dataset = change(old), old.problem, old.problem.dataset
    if not (dataset and _are_for_default_size(old.runs)) or _are_for_default_size(new.runs):
        return new
    hidden, ordinary = default_hidden(dataset), ordinary_hidden(dataset)
    stated = {key: problem.source[key] for key in SIZE_KEYS if key in problem.source}
    if stated != {"hidden": hidden} or hidden <= ordinary or any(run.start for run in old.runs):
        return new
    chosen = default_run(problem)
    if not _are_for_default_size((chosen,)):
        return new
    narrow = old.with_problem(problem.edited(hidden=ordinary))
    settings = default_run(narrow.problem).settings
    runs = (
        run.changed(settings=settings) if run.settings == chosen.settings else run
        for run in narrow.runs
    )
    return change(replace(narrow, runs=tuple(runs)))


def on_new_table(experiment: Experiment, problem: Problem) -> Experiment:
    """The user's own choice of runs stays; the one that was chosen for them is chosen again."""
    # Here, since reading a lab imports this module.
    from core.lab.examples import example_at

    fresh, opening = table_experiment(problem), example_at(Home.TABLES)
    is_opening = (experiment.problem.source, experiment.runs) == (
        opening.problem.source,
        opening.runs,
    )
    if is_opening or _has_default_run(experiment):
        return fresh
    # The default size is too wide for other methods.
    if experiment.runs and _are_for_default_size(experiment.runs):
        problem = fresh.problem
    return replace(fresh, problem=problem, runs=experiment.afresh_on(problem).runs)


def with_choices(experiment: Experiment, problem: Problem) -> Experiment:
    """On the same table, taken another way. What was chosen for it is chosen again."""
    old = experiment.problem
    if not (old.dataset and problem.dataset and experiment.runs and _has_default_run(experiment)):
        return experiment.with_problem(problem)
    if problem.source.get("hidden") == old.source.get("hidden") == default_hidden(old.dataset):
        problem = problem.edited(hidden=default_hidden(problem.dataset))
    return replace(experiment.with_problem(problem), runs=(default_run(problem),))


def answered(problem: Problem, answer: Answer) -> Problem:
    """For an answer that does not need the table to be read again."""
    keeps_shape = answer.is_current or not {*answer.keys} & {*ROLE_KEYS, "task", "dates", "lags"}
    return problem.edited(**answer.keys) if keeps_shape else reshaped(problem, **answer.keys)


def renamed(problem: Problem, column: Column, name: str) -> Problem:
    """An empty name brings back the file's own."""
    dataset = problem.dataset
    assert dataset
    names = {one: one.name for one in dataset.table.columns}
    names[column] = spelling(name) or column.original_name
    pairs = [[one.original_name, new] for one, new in names.items()]
    roles = zip(ROLE_KEYS, (dataset.chosen_targets, dataset.chosen_inputs), strict=True)
    keys = {key: [names[one] for one in columns] for key, columns in roles if key in problem.source}
    if "gap_values" in problem.source:
        keys["gap_values"] = dataset.choices["gap_values"]
    if "time_columns" in problem.source:
        keys["time_columns"] = dataset.choices["time_columns"]
    return problem.edited(rename=[pair for pair in pairs if pair[0] != pair[1]] or None, **keys)


def reshaped(problem: Problem, **changes: Any) -> Problem:
    """An edit to its columns or layers, which drops what was spelt out for the old ones."""
    assert problem.network
    layers, transfer = problem.network.layers, problem.network.transfer
    kept: dict[str, Any] = {"hidden": list(layers[1:-1])} if "layers" in problem.source else {}
    if "transfer" in problem.source and len(transfer) > 1:
        kept["hidden_transfer"] = transfer[0]
    was_series = bool(problem.dataset and problem.dataset.series)
    if was_series and changes.get("task") is None:
        changes["task"] = series.TASK
    elif "task" in changes and was_series != (changes["task"] == series.TASK):
        kept |= series.as_series(not was_series)
    return problem.edited(**dict.fromkeys(SPELT_OUT) | kept | changes)


def with_role(problem: Problem, column: Column, as_target: bool, chosen: bool) -> Problem:
    """Make a column a target or an input, or stop it being one.

    A class stands alone as a target, so choosing one, or another beside it, replaces it.
    """
    dataset = problem.dataset
    assert dataset
    inputs, targets = (
        {*columns} - {column} for columns in (dataset.chosen_inputs, dataset.chosen_targets)
    )
    is_class = dataset.classifies and not are_exclusive([*targets, column])
    if chosen and as_target and (is_class or not column.is_number):
        inputs, targets = inputs | targets, set()
    (targets if as_target else inputs).update([column] if chosen else [])
    if not targets:
        raise InputError(tr("Choose the new target first; there must always be one."))
    names = ([c.name for c in dataset.table.columns if c in part] for part in (inputs, targets))
    keys = dict(zip(("input_columns", "target_columns"), names, strict=True))
    return reshaped(problem, **keys, **({"task": None} if as_target else {}))
