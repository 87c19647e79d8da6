"""From a Lab to TOML."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import rtoml

from core.datasets.source import relative_to
from core.lab import guide
from core.lab.model import Experiment, Lab
from core.lab.reading import FORMAT
from core.lab.sections import SECTIONS
from core.lab.study_section import Stated
from core.lab.view_section import view_keys
from core.problems import Problem


def dumps(lab: Lab, folder: Path | None = None) -> str:
    top = {"format": FORMAT, "title": lab.title, "seed": lab.seed, **guide.guide_keys(lab.guide)}
    sections = [("", top | {"author": lab.author or None, "notes": lab.notes or None})]
    if lab.guide.instructions:
        sections.append(("[instructions]", dict(lab.guide.instructions)))
    experiments = [_text(experiment_sections(one, folder)) for one in lab.experiments]
    for waiting in lab.set_aside:
        problem = relative_to({**waiting.keys["problem"], "table": waiting.table}, folder)
        keys = {**waiting.keys, "name": waiting.name, "problem": problem}
        experiments.insert(waiting.place, rtoml.dumps({"experiment": [keys]}))
    return "\n".join([_text(sections), *experiments])


def _text(sections: Iterable[Stated]) -> str:
    # Section by section, since the library would put a problem after its runs.
    return "\n".join(
        f"{heading}\n{''.join(map(_line, keys, keys.values()))}".lstrip()
        for heading, keys in sections
    )


def _line(key: str, value: Any) -> str:
    if isinstance(value, dict):
        # The library would give it a heading of its own, at the top level.
        return f"{key} = {{ {', '.join(_line(*item).strip() for item in value.items())} }}\n"
    return rtoml.dumps({key: value}, none_value=None)


def problem_keys(problem: Problem, folder: Path | None = None) -> dict[str, Any]:
    stated = {"kind": problem.kind} | relative_to(problem.source, folder)
    return {**stated, **problem.settings, **problem.choices}


def experiment_sections(experiment: Experiment, folder: Path | None = None) -> Iterator[Stated]:
    yield "[[experiment]]", {"name": experiment.name}
    yield "[experiment.problem]", problem_keys(experiment.problem, folder)
    if view := view_keys(experiment):
        yield "[experiment.view]", view
    for study in SECTIONS:
        yield from study.write(experiment)
