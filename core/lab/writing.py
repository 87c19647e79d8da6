"""From a Lab to TOML."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import rtoml

from core.datasets.source import relative_to
from core.lab import guide
from core.lab.answers import pin_keys
from core.lab.model import Experiment, Lab
from core.lab.questions import question_keys
from core.lab.sections import SECTIONS
from core.lab.templates import KeyPath, Templates, located, written_back
from core.lab.toml_text import Stated, as_read, as_text
from core.lab.view_section import view_keys
from core.problems import Problem

FORMAT = 1


def dumps(lab: Lab, folder: Path | None = None) -> str:
    top = {"format": FORMAT, "title": lab.title, "seed": lab.seed, **guide.guide_keys(lab.guide)}
    others = {key: getattr(lab, key) or None for key in ("practice", "student", "author", "notes")}
    tables: dict[str, dict[str, Any]] = {
        "[instructions]": dict(lab.guide.instructions),
        "[variables]": {one.name: one.stated for one in lab.variables},
        "[answers]": dict(lab.answers),
        "[pins]": {name: pin_keys(pin) for name, pin in lab.pins.items()},
    }
    sections = [("", top | others), *(one for one in tables.items() if one[1])]
    sections += _question_sections(lab)
    experiments = [as_text(experiment_sections(one, folder)) for one in lab.experiments]
    for waiting in lab.set_aside:
        problem = relative_to({**waiting.keys["problem"], "table": waiting.table}, folder)
        keys = {**waiting.keys, "name": waiting.name, "problem": problem}
        experiments.insert(waiting.place, rtoml.dumps({"experiment": [keys]}))
    handed_out = as_text(("[[handed_out]]", keys) for keys in _handed_out(lab, folder))
    return "\n".join([as_text(sections), *experiments, *filter(None, [handed_out])])


def _question_sections(lab: Lab) -> Iterator[Stated]:
    for keys in map(question_keys, lab.questions):
        nested = [(key, one) for key in ("run", "multistart") for one in keys.pop(key, ())]
        yield "[[question]]", keys
        yield from ((f"[[question.{key}]]", one) for key, one in nested)


def _handed_out(lab: Lab, folder: Path | None) -> list[dict[str, Any]]:
    """Only what differs from the experiments as they now are."""
    if not (lab.practice and lab.handed_out):
        return []
    then, now = (
        [experiment_keys(one, folder) for one in own] for own in (lab.handed_out, lab.experiments)
    )
    by_name, differences = {keys["name"]: keys for keys in reversed(now)}, []
    for keys in then if then != now else ():
        present = by_name.get(keys["name"], {})
        if keys == present:
            keys = {"name": keys["name"]}
        elif keys["problem"] == present.get("problem"):
            # With nothing but its name it would count as unchanged.
            keys = {"run": [], **keys, "problem": None}
        differences.append(keys)
    return differences + [{"name": one.name} for one in lab.set_aside if differences]


def problem_keys(problem: Problem, folder: Path | None = None) -> dict[str, Any]:
    stated = {"kind": problem.kind} | relative_to(problem.source, folder)
    return {**stated, **problem.settings, **problem.choices}


def _placed_sections(
    experiment: Experiment, folder: Path | None, templates: Templates
) -> Iterator[tuple[KeyPath, Stated]]:
    """Each with the path that leads to it within the experiment."""
    sections: list[Stated] = [("[experiment.problem]", problem_keys(experiment.problem, folder))]
    if view := view_keys(experiment):
        sections.append(("[experiment.view]", view))
    latest: dict[str, int] = {}
    for heading, keys in (
        *sections,
        *(one for study in SECTIONS for one in study.write(experiment)),
    ):
        _, first, *rest = heading.strip("[]").split(".")
        if heading.startswith("[["):
            latest[first] = latest.get(first, -1) + 1
        place: KeyPath = (first, latest[first], *rest) if first in latest else (first, *rest)
        own = {
            path[len(place) :]: one
            for path, one in templates.items()
            if path[: len(place)] == place and path[len(place)] in keys
        }
        yield place, (heading, written_back(keys, own))


def _own_keys(experiment: Experiment) -> dict[str, Any]:
    # A table with no word of runs would get the default one.
    is_idle = experiment.problem.dataset and not (experiment.runs or experiment.multistarts)
    return {"name": experiment.name, **({"run": []} if is_idle else {})}


def experiment_sections(experiment: Experiment, folder: Path | None = None) -> Iterator[Stated]:
    yield "[[experiment]]", _own_keys(experiment)
    yield from (one for _, one in _placed_sections(experiment, folder, experiment.all_templates))


def experiment_keys(
    experiment: Experiment, folder: Path | None = None, is_drawn: bool = False
) -> dict[str, Any]:
    """As its section of a saved lab would be read. With templates, unless it `is_drawn`."""
    whole = _own_keys(experiment)
    templates = {} if is_drawn else experiment.all_templates
    for place, (_, keys) in _placed_sections(experiment, folder, templates):
        if isinstance(place[-1], int):
            whole.setdefault(str(place[0]), []).append(as_read(keys))
        else:
            (located(whole, place[:-1])[1] if place[1:] else whole)[place[-1]] = as_read(keys)
    return whole
