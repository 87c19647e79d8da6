"""Edits to an experiment whose network learns a table."""

from pathlib import Path
from typing import Any

from core.base.errors import InputError
from core.base.i18n import tr
from core.datasets.source import source_name
from core.lab.model import Experiment, RunSpec
from core.methods import METHODS
from core.problems import Problem
from core.settings.toml_section import MAX_TEXT
from core.tables import Column

# Keys that spell out one particular network, and no longer hold once its columns or layers change.
SPELT_OUT = ("layers", "transfer", "weights", "free", "error")
# Up to this many multiplications for JᵀJ, an iteration of Levenberg-Marquardt is quick.
MARQUARDT_BUDGET = 3e8


def default_run(problem: Problem) -> RunSpec:
    """Levenberg-Marquardt fits a curve most closely. With many inputs or classes, the gentler
    steps of scaled conjugate gradient generalise better, and it is quicker too."""
    dataset = problem.dataset
    is_curve = dataset and not dataset.classifies and dataset.widths[0] <= 2
    is_small = problem.size**2 * (problem.pattern_count + problem.size) < MARQUARDT_BUDGET
    key = "levenberg-marquardt" if is_curve and is_small else "scaled-conjugate-gradient"
    return RunSpec(key, METHODS[key].defaults())


def on_new_table(experiment: Experiment, problem: Problem) -> Experiment:
    """The user's own choice of runs stays; the one that was chosen for them is chosen again."""
    old = experiment.problem
    is_untouched = old.dataset and experiment.runs in ((), (default_run(old),))
    kept = experiment.afresh_on(problem)
    # It names a folder in exports, which must not clash with the table's own file.
    name = Path(source_name(problem.source)).stem[:MAX_TEXT]
    return Experiment(name, problem, (default_run(problem),) if is_untouched else kept.runs)


def reshaped(problem: Problem, **changes: Any) -> Problem:
    """An edit to its columns or layers, which drops what was spelt out for the old ones."""
    assert problem.network
    layers, transfer = problem.network.layers, problem.network.transfer
    kept: dict[str, Any] = {"hidden": list(layers[1:-1])} if "layers" in problem.source else {}
    if "transfer" in problem.source and len(transfer) > 1:
        kept["hidden_transfer"] = transfer[0]
    return problem.edited(**dict.fromkeys(SPELT_OUT) | kept | changes)


def with_role(problem: Problem, column: Column, as_target: bool, chosen: bool) -> Problem:
    """Make a column a target or an input, or stop it being one.

    A class stands alone as a target, so choosing one, or another beside it, replaces it.
    """
    dataset = problem.dataset
    assert dataset
    inputs, targets = (
        {*columns} - {column} for columns in (dataset.input_columns, dataset.target_columns)
    )
    if chosen and as_target and (dataset.classifies or not column.is_number):
        inputs, targets = inputs | targets, set()
    (targets if as_target else inputs).update([column] * chosen)
    if not targets:
        raise InputError(tr("Choose the new target first; there must always be one."))
    names = ([c.name for c in dataset.table.columns if c in part] for part in (inputs, targets))
    keys = dict(zip(("input_columns", "target_columns"), names, strict=True))
    return reshaped(problem, **keys, **({"task": None} if as_target else {}))
