"""From a Lab to TOML."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import rtoml

from core.datasets.source import relative_to
from core.lab import guide
from core.lab.model import Experiment, Lab, RunSpec
from core.lab.multistart_spec import MultiStart
from core.lab.reading import FORMAT, PAPER
from core.lab.sweep_spec import Sweep
from core.methods import Method
from core.settings.parameters import Settings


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


def _text(sections: Iterable[tuple[str, dict[str, Any]]]) -> str:
    # Section by section, since the library would put a problem after its runs.
    return "\n".join(
        f"{heading}\n{rtoml.dumps(keys, none_value=None)}".lstrip() for heading, keys in sections
    )


def experiment_sections(
    experiment: Experiment, folder: Path | None = None
) -> Iterator[tuple[str, dict[str, Any]]]:
    problem, view = experiment.problem, experiment.view
    yield "[[experiment]]", {"name": experiment.name}
    stated = {"kind": problem.kind} | relative_to(problem.source, folder)
    yield "[experiment.problem]", stated | problem.settings | problem.choices
    if view:
        axes = [problem.names[i] for i in view.axes]
        yield "[experiment.view]", {"axes": axes, "low": view.low, "high": view.high}
    active = experiment.active_runs()
    for index, run in enumerate(experiment.runs):
        yield "[[experiment.run]]", _run_keys(replace(run, enabled=index in active))
        if run.sweep:
            yield "[experiment.run.sweep]", _sweep_keys(run.sweep)
    for multistart in experiment.multistarts:
        yield "[[experiment.multistart]]", _multistart_keys(multistart)


def _method_keys(method: Method, settings: Settings) -> dict[str, Any]:
    """Every setting in force is written, so that a later change of default cannot alter a lab."""
    return {"method": method.key} | {
        parameter.key: settings[parameter.key]
        for parameter in method.all_parameters
        if parameter.applies(settings) or settings[parameter.key] != parameter.default
    }


def _run_keys(run: RunSpec) -> dict[str, Any]:
    return {
        "name": run.name or None,
        **_method_keys(run.method, run.settings),
        "start": run.start,
        "restarts": run.restarts if run.restarts > 1 else None,
        "enabled": None if run.enabled else False,
        **{parameter.key: getattr(run, parameter.key) for parameter in PAPER},
    }


def _multistart_keys(multistart: MultiStart) -> dict[str, Any]:
    starts = multistart.starts
    return {
        "name": multistart.name or None,
        **_method_keys(multistart.method, multistart.settings),
        "sampling": starts.sampling,
        "starts": starts.count,
        "low": starts.low,
        "high": starts.high,
        "points": starts.points if starts.points or starts.sampling == "points" else None,
    }


def _sweep_keys(sweep: Sweep) -> dict[str, Any]:
    return {
        "vary": [axis.key for axis in sweep.axes],
        "low": [axis.low for axis in sweep.axes],
        "high": [axis.high for axis in sweep.axes],
        "log": [axis.key for axis in sweep.axes if axis.log],
        "points": sweep.points,
        "measure": sweep.measure,
    }
