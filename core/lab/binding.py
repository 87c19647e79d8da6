"""Tying an experiment's numbers to the lab's variables, for the editor of a lab."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any, NamedTuple

from core.base.errors import InputError
from core.base.i18n import tr
from core.lab.model import Experiment, Lab, RunSpec
from core.lab.multistart_spec import MultiStart
from core.lab.templates import FORMULA_KEYS, KeyPath, changed_at, leaves, located, spelling
from core.lab.toml_text import as_read
from core.lab.variants import reread
from core.lab.writing import experiment_keys
from core.methods.rule.method import CONSTANTS
from core.settings.parameters import Number, is_number

# Of a longer list only those that are bound are offered.
MOST_IN_A_LIST = 64
_NOT_OFFERED = ("paper_iterations", "paper_seconds", "variables", "table_digest")


class Slot(NamedTuple):
    """A number that can be bound, or a formula or rule within which one can be."""

    path: KeyPath
    # Whose it is and what it is called, in the current language.
    owner: str
    label: str
    # In this variant. None for a setting that is left to be chosen.
    value: Any
    # Such as "{2*A}"; empty if it is not bound.
    template: str

    @property
    def is_text(self) -> bool:
        return isinstance(self.value, str)


def _keys(lab: Lab, index: int, is_drawn: bool = False) -> dict[str, Any]:
    """With every start spelt out."""
    experiment = lab.experiments[index]
    keys = experiment_keys(experiment, is_drawn=is_drawn)
    for run, own in zip(experiment.runs, keys.get("run", ()), strict=True):
        own.setdefault("start", list(experiment.start_of(run, lab.seed)))
    return keys


def _owner(experiment: Experiment, path: KeyPath) -> tuple[str, RunSpec | MultiStart | None]:
    if path[0] == "run":
        return experiment.run_titles()[int(path[1])], experiment.runs[int(path[1])]
    if path[0] == "multistart":
        title = f"{tr('Multi-start')}: {experiment.multistart_titles()[int(path[1])]}"
        return title, experiment.multistarts[int(path[1])]
    return tr("Problem") if path[0] == "problem" else str(path[0]), None


def _unset(experiment: Experiment) -> Iterator[tuple[KeyPath, None]]:
    for place, owner in experiment.method_users.items():
        for one in owner.method.all_parameters:
            is_blank = isinstance(one, Number) and owner.settings[one.key] is None
            if is_blank and one.applies(owner.settings):
                yield (*place, one.key), None


def slots(lab: Lab, index: int) -> list[Slot]:
    experiment, stated, found = lab.experiments[index], _keys(lab, index), []
    for path, value in (*leaves(_keys(lab, index, True)), *_unset(experiment)):
        written = located(stated, path)[1]
        template = written if isinstance(written, str) and written != value else ""
        is_text = path[-1] in FORMULA_KEYS and CONSTANTS not in path
        is_deep = any(isinstance(k, int) and k >= MOST_IN_A_LIST for k in path[2:])
        is_offered = (is_text or value is None or is_number(value)) and not is_deep
        if template or (is_offered and path[-1] not in _NOT_OFFERED):
            title, owner = _owner(experiment, path)
            known = owner.method.all_parameters if owner else experiment.problem.parameters
            own = spelling(path[2:] if owner else path[1:])
            label = next((tr(one.label) for one in known if one.key == own), "") or own
            found.append(Slot(path, title, label, value, template))
    owners = list(dict.fromkeys(slot.owner for slot in found))
    return sorted(found, key=lambda slot: owners.index(slot.owner))


def _with_value(lab: Lab, index: int, path: KeyPath, value: Any) -> Lab:
    experiment = lab.experiments[index]
    keys = experiment_keys(experiment)
    if isinstance(path[-1], int) and located(keys, path[:-1])[1] is None:
        # A start or a range that was left to its default.
        defaults, (*owner, key, _) = _keys(lab, index, True), path
        lists = [(*owner, one) for one in (["start"] if key == "start" else ["low", "high", "log"])]
        keys = as_read(changed_at(keys, {one: located(defaults, one)[1] for one in lists}))
    new = reread(lab, changed_at(keys, {path: value}), experiment.problem, index)
    # What the paper reports does not hold for every variant.
    runs = (replace(run, paper_iterations=None, paper_seconds=None) for run in new.runs)
    return lab.with_experiment(index, replace(new, runs=tuple(runs)))


def bound(lab: Lab, index: int, path: KeyPath, text: str) -> Lab:
    """`text` is A, 2*A or {2*A}; or for a formula or a rule, the whole of it. Raises InputError."""
    if not lab.variables:
        raise InputError(tr("The lab has no variables yet."))
    is_text = path[-1] in (*FORMULA_KEYS, "name") and CONSTANTS not in path
    return _with_value(lab, index, path, text if is_text or "{" in text else f"{{{text.strip()}}}")


def unbound(lab: Lab, index: int, path: KeyPath) -> Lab:
    """It keeps the value that it has in this variant."""
    return _with_value(lab, index, path, located(_keys(lab, index, True), path)[1])
