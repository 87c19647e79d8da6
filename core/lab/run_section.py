"""`[[experiment.run]]`, and the sweep that a run may have."""

from collections.abc import Collection, Iterator
from dataclasses import replace
from typing import Any

from core.base.errors import InputError
from core.base.i18n import tr
from core.lab.model import MAX_RUNS, RESTARTS, Experiment, RunSpec
from core.lab.rule_section import DRAFT, read_draft, read_rule
from core.lab.study_section import StudySection
from core.lab.sweep_spec import MEASURE, POINTS, Sweep, sweepable
from core.lab.toml_text import Stated
from core.methods import METHODS, Method
from core.methods.rule.method import CONSTANTS, RULE, constants_in
from core.problems import Problem
from core.settings.parameters import Number, Settings, in_tables
from core.settings.toml_section import Section

PAPER = (
    Number("paper_iterations", "", None, low=0, high=1e12, whole=True, help=""),
    Number("paper_seconds", "", None, low=0, help=""),
)


class RunSection(StudySection):
    key = "run"

    def read(self, section: Section, experiment: Experiment) -> Experiment:
        runs = (read_run(one, experiment.problem) for one in section.tables(self.key, MAX_RUNS))
        return replace(experiment, runs=tuple(runs)) if self.key in section else experiment

    def write(self, experiment: Experiment) -> Iterator[Stated]:
        active = experiment.active_runs()
        for index, run in enumerate(experiment.runs):
            yield "[[experiment.run]]", _run_keys(replace(run, enabled=index in active))
            if run.sweep:
                yield "[experiment.run.sweep]", _sweep_keys(run.sweep)

    def describe(self, experiment: Experiment, hidden: Collection[str]) -> Iterator[Stated]:
        titles = experiment.run_titles()
        for index, run in experiment.active_runs().items():
            if "runs" not in hidden:
                yield titles[index], _run_keys(run) | dict.fromkeys(["name", DRAFT, *hidden])
            if run.sweep and "sweep" not in hidden:
                yield tr("Parameter sweep"), _sweep_keys(run.sweep)

    def without(self, experiment: Experiment) -> Experiment:
        return replace(experiment, runs=())


class SweepSection(StudySection):
    key = "sweep"
    repeats_runs = is_nested = True

    def without(self, experiment: Experiment) -> Experiment:
        return self.sparing(experiment, range(len(experiment.runs)))

    def sparing(self, experiment: Experiment, runs: Collection[int]) -> Experiment:
        for index in runs:
            experiment = experiment.with_run(index, replace(experiment.runs[index], sweep=None))
        return experiment


def read_method(section: Section, problem: Problem, other_keys: list[str]) -> tuple[str, Settings]:
    given, own = section.values.get("method"), {}
    if isinstance(given, Method):
        # Only Python can give one. A lab file holds nothing but text and numbers.
        method, own = given, {RULE: given}
    elif (key := section.word("method", [*METHODS, RULE])) == RULE:
        method, own = read_rule(section)
        other_keys = [*other_keys, CONSTANTS, DRAFT]
    else:
        method = METHODS[key]
    keys = (one.key for one in method.all_parameters if one.key == one.word)
    section.allow(["method", *other_keys, *keys])
    if section.flag("enabled", True) and (obstacle := method.obstacle(problem)):
        section.reject("method", obstacle)
    implied = {k: v for k, v in method.implied(section.values).items() if k not in section}
    return method.key, section.settings(method.all_parameters) | implied | own


def read_run(section: Section, problem: Problem) -> RunSpec:
    other_keys = [
        "name",
        "start",
        "enabled",
        "sweep",
        *(["restarts"] if problem.dataset else []),
        *(parameter.key for parameter in PAPER),
    ]
    method_key, settings = read_method(section, problem, other_keys)
    start = tuple(section.vector("start", problem.size).tolist()) if "start" in section else None
    name, enabled = section.text("name"), section.flag("enabled", True)
    others = section.settings((*PAPER, RESTARTS))
    run = RunSpec(method_key, settings, name, start, enabled, draft=read_draft(section), **others)
    return _with_sweep(run, section.table("sweep"), problem) if "sweep" in section else run


def _with_sweep(run: RunSpec, section: Section, problem: Problem) -> RunSpec:
    section.allow(["vary", "low", "high", "log", "points", "measure"])
    if not (known := sweepable(run.method, run.settings)):
        section.fail(tr("this run has no number to vary"))
    key_of = {one.word: key for key, one in known.items()}
    words = section.words("vary", key_of, distinct=True)
    keys = [key_of[word] for word in words]
    if len(keys) > 2:
        section.reject("vary", tr("expected one or two names"))
    usual = Sweep.default(problem, run.method, run.settings, keys, section.context.with_limits)
    axes = list(usual.axes)
    for side in ("low", "high"):
        if side in section:
            bounds = section.vector(side, len(keys)).tolist()
            axes = [replace(axis, **{side: at}) for axis, at in zip(axes, bounds, strict=True)]
    if any(key in section for key in ("low", "high", "log")):
        logs = section.words("log", words) if section.values.get("log", []) != [] else ()
        axes = [replace(axis, log=known[axis.key].word in logs) for axis in axes]
    sweep = Sweep(
        tuple(axes),
        section.setting(POINTS) or usual.points,
        section.setting(MEASURE) or usual.measure,
    )
    try:
        return replace(run, sweep=sweep).checked(problem)
    except InputError as error:
        section.fail(f"low, high: {error}")


def method_keys(method: Method, settings: Settings) -> dict[str, Any]:
    """Every setting in force is written, so that a later change of default cannot alter a lab."""
    stated = {
        parameter.key: settings[parameter.key]
        for parameter in method.all_parameters
        if parameter.applies(settings) or settings[parameter.key] != parameter.default
    }
    keys = {"method": method.key} | in_tables(stated)
    # With those that a rule does not read.
    return keys | ({CONSTANTS: constants} if (constants := constants_in(settings)) else {})


def _run_keys(run: RunSpec) -> dict[str, Any]:
    return {
        "name": run.name or None,
        **method_keys(run.method, run.settings),
        DRAFT: run.draft,
        "start": run.start,
        "restarts": run.restarts if run.restarts > 1 else None,
        "enabled": None if run.enabled else False,
        **{parameter.key: getattr(run, parameter.key) for parameter in PAPER},
    }


def _sweep_keys(sweep: Sweep) -> dict[str, Any]:
    return {
        "vary": [axis.word for axis in sweep.axes],
        "low": [axis.low for axis in sweep.axes],
        "high": [axis.high for axis in sweep.axes],
        "log": [axis.word for axis in sweep.axes if axis.log],
        "points": sweep.points,
        "measure": sweep.measure,
    }
