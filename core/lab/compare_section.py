"""`[experiment.compare]`: the runs, over seeds or folds, and over sizes of network."""

import re
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from core.base import notation
from core.base.errors import InputError
from core.base.i18n import N_, tr
from core.datasets.folds import most_folds
from core.lab.model import Experiment
from core.lab.study_section import Declared
from core.lab.table_edits import reshaped
from core.problems import Problem
from core.problems.network.network import MAX_LAYERS, check_size
from core.settings.parameters import Listed, Number, Parameter, Settings
from core.settings.toml_section import Section

# The neurons in each hidden layer.
Hidden = tuple[int, ...]

USUAL_REPEATS, MOST_SIZES = 20, 24
# Runs × repeats × sizes.
MOST_REPEATS_IN_ALL = 20_000


class Architectures(Listed):
    def check(self, value: object) -> tuple[Hidden, ...]:
        given = value if isinstance(value, list | tuple) else [None]
        sizes = [tuple(one) if isinstance(one, list | tuple) else (one,) for one in given]
        if len(sizes) > MOST_SIZES or not all(
            len(one) <= MAX_LAYERS - 2 and all(type(n) is int and n > 0 for n in one)
            for one in sizes
        ):
            raise InputError(
                tr("expected up to {most} networks' hidden layers, such as [[5], [10], [8, 8]]",
                   most=MOST_SIZES)
            )  # fmt: skip
        return tuple(dict.fromkeys(sizes))

    def parse(self, text: str) -> object:
        """Networks are set apart by commas or spaces, and layers by hyphens. 0 is no layer."""
        networks = re.findall(r"[^\s,;]+", re.sub(r"\s*[-x×]\s*", "-", text))
        if not all(re.fullmatch(r"\d{1,9}(-\d{1,9})*", one) for one in networks):
            raise InputError(tr("Type sizes such as 5, 10, 20, or 8-8 for two layers."))
        return [[int(n) for n in one.split("-") if int(n)] for one in networks]

    def spell(self, value: Sequence[Hidden] | None) -> str:
        return ", ".join(map(size_name, value or ()))


def size_name(hidden: Hidden) -> str:
    return "-".join(map(str, hidden)) or "0"


REPEATS = Number(
    "repeats", N_("Repeats"), USUAL_REPEATS, low=2, high=1000, whole=True, log=True,
    blank=N_("off"), first=USUAL_REPEATS,
    help=N_("Every run is repeated with this many seeds, counting up from the lab's. Each seed "
            "gives all the methods one start, and on a table one split."),
)  # fmt: skip
FOLDS = Number(
    "folds", N_("Folds"), None, low=2, high=1000, whole=True, blank=N_("off"), first=5,
    help=N_("In place of repeats: divide the table into this many parts, and test on each in "
            "turn."),
)  # fmt: skip
HIDDEN = Architectures(
    "hidden", N_("Sizes"), None, blank=N_("such as 5, 10, 20, 8-8"),
    help=N_("Hidden layers to try in place of the network's own. The validation rows choose "
            "among them."),
)  # fmt: skip


def can_be_resized(problem: Problem) -> bool:
    """Not if some of its weights are fixed, or its targets are its own response."""
    has_targets = problem.dataset or {"targets", "target"} & problem.source.keys()
    return bool(problem.network and has_targets and problem.names == problem.all_names)


def resized(problem: Problem, hidden: Hidden) -> Problem:
    assert problem.network
    if problem.dataset:
        return reshaped(problem, hidden=list(hidden))
    layers, (*inner, last) = problem.network.layers, problem.network.transfer
    transfer = [inner[0] if inner else "tansig"] * len(hidden) + [last]
    return problem.edited(
        layers=[layers[0], *hidden, layers[-1]], transfer=transfer, weights=None, free=None,
        bias=any(problem.network.biased),
    )  # fmt: skip


def _check_size(section: Section, problem: Problem, hidden: Hidden) -> None:
    assert problem.network
    check_size(section, (problem.network.layers[0], *hidden, problem.network.layers[-1]))


def _most(experiment: Experiment, sizes: Sequence[Hidden] | None, key: str) -> int:
    """Repeats, or folds."""
    most = MOST_REPEATS_IN_ALL // (len(sizes or [()]) * max(1, len(experiment.active_runs())))
    dataset = experiment.problem.dataset
    return min(most, most_folds(dataset) if dataset else 0) if key == FOLDS.key else most


class CompareSection(Declared):
    has_button = True

    def __init__(self) -> None:
        super().__init__("compare", N_("Compare"), (REPEATS, FOLDS, HIDDEN))

    def parameters_for(self, problem: Problem) -> Sequence[Parameter]:
        return [
            REPEATS,
            *([FOLDS] if problem.dataset else []),
            *([HIDDEN] if can_be_resized(problem) else []),
        ]

    def read_settings(self, section: Section, experiment: Experiment) -> Settings:
        settings, problem = dict(super().read_settings(section, experiment)), experiment.problem
        sizes = settings["hidden"] = settings["hidden"] or None
        if sizes and not can_be_resized(problem):
            section.reject(
                "hidden", tr("it needs a network with targets of its own and every weight free")
            )
        for hidden in sizes or ():
            _check_size(section, problem, hidden)
        key = "folds" if settings["folds"] else "repeats"
        if key == "folds":
            if "repeats" in section:
                section.reject(key, tr("give only one of {keys}", keys="repeats, folds"))
            if not problem.dataset:
                section.reject(key, tr("only a table has folds; use repeats"))
            settings["repeats"] = None
        if key in section and settings[key] > (most := _most(experiment, sizes, key)):
            section.reject(key, tr("the limit here is {most}", most=notation.count(most)))
        return settings

    def settings(self, experiment: Experiment) -> Settings:
        """Cut down to what can still be run, since the problem and the runs may have changed."""
        held, problem, sizes = super().settings(experiment), experiment.problem, []
        for hidden in held["hidden"] or () if can_be_resized(problem) else ():
            with suppress(InputError):
                _check_size(Section({}), problem, hidden)
                sizes.append(hidden)
        folds = min(held["folds"] or 0, _most(experiment, sizes, "folds"))
        repeats = min(held["repeats"] or USUAL_REPEATS, _most(experiment, sizes, "repeats"))
        counts = {"repeats": None, "folds": folds} if folds > 1 else {"repeats": repeats}
        return {"repeats": None, "folds": None, "hidden": tuple(sizes) or None, **counts}

    def edited(self, experiment: Experiment, key: str, value: object) -> Experiment:
        """Repeats and folds each turn the other off."""
        keys: dict[str, Any] = {**self.settings(experiment), key: value}
        if value and key != "hidden":
            del keys["folds" if key == "repeats" else "repeats"]
        section = Section({k: v for k, v in keys.items() if v is not None})
        return self.with_settings(experiment, self.read_settings(section, experiment))


COMPARE = CompareSection()
