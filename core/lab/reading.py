"""From TOML to a Lab."""

import re
import tomllib
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import rtoml

from core.base.errors import InputError
from core.base.i18n import tr
from core.datasets import first_release, source
from core.lab import guide
from core.lab.answers import read_answers, read_pins, read_student
from core.lab.calculation import Values
from core.lab.formula_variables import with_stated_variables
from core.lab.model import (
    MAX_NOTES,
    SEED,
    Experiment,
    Lab,
    SetAside,
)
from core.lab.questions import read_questions
from core.lab.sections import SECTIONS
from core.lab.table_defaults import with_defaults
from core.lab.templates import KeyPath, Template, drawn, located
from core.lab.variables import draw_values, in_variant, read_variables
from core.lab.view_section import read_view
from core.lab.writing import FORMAT, experiment_keys
from core.problems import Problem, read_problem
from core.settings.toml_section import Context, Section, quoted

MAX_EXPERIMENTS = 100
KEYS = (
    "format", "title", "seed", "experiment", "author", "notes", *guide.KEYS,
    "variables", "question", "practice", "handed_out", "student", "answers", "pins",
)  # fmt: skip


def loads(
    text: str,
    folder: Path | None = None,
    shares: Collection[str] = (),
    is_draft: bool = False,
    is_packed: bool = False,
) -> Lab:
    """An experiment whose table cannot be had is set aside, and the rest opens. A draft of
    unsaved work may have no experiment yet."""
    top = read_top(text)
    top.allow(KEYS)
    folder = folder or Path.cwd()
    own = guide.read_guide(top, [study.key for study in SECTIONS if study.repeats_runs])
    top.context = Context(
        folder,
        top.setting(SEED),
        shares=shares,
        is_packed=is_packed,
        with_limits="theory" not in own.hidden,
    )
    sections = top.tables("experiment", MAX_EXPERIMENTS)
    if not (sections or is_draft):
        top.fail(tr("a lab needs at least one [[experiment]] section"))
    variables = read_variables(top.table("variables")) if "variables" in top else ()
    student, is_practice = read_student(top), top.flag("practice", False)
    values = draw_values(variables, top.context.seed, student)
    experiments, set_aside, changed = [], [], []
    for place, section in enumerate(sections):
        try:
            experiment, has_changed = read_experiment(section, place, values)
        except source.TableFault as fault:
            set_aside.append(_set_aside(section, place, fault))
            continue
        experiments.append(experiment)
        if has_changed:
            changed.append(source.source_name(experiment.problem.source))
    return Lab(
        title=top.text("title"),
        seed=top.setting(SEED),
        experiments=tuple(experiments),
        guide=own,
        author=top.text("author"),
        notes=top.text("notes", longest=MAX_NOTES),
        set_aside=tuple(set_aside),
        changed_tables=tuple(dict.fromkeys(changed)),
        variables=variables,
        questions=read_questions(top),
        practice=is_practice,
        handed_out=tuple(_handed_out(top, experiments, values)) if is_practice else (),
        student=student,
        answers=read_answers(top),
        pins=read_pins(top),
    )


def read_top(text: str) -> Section:
    """A lab file's keys, of which only `format` has been checked."""
    top = Section(_parse(text))
    version = top.required("format")
    if type(version) is not int or version < 1:
        top.reject("format", tr("expected format = {version}", version=FORMAT))
    if version > FORMAT:
        top.reject("format", tr("this lab needs a newer Ladera"))
    return top


def _handed_out(
    top: Section, experiments: list[Experiment], values: Values
) -> Iterator[Experiment]:
    """The file lists them once the student has changed any. One that is unchanged is only named,
    and so is an unchanged problem left out."""
    if "handed_out" not in top:
        yield from experiments
    by_name = {one.name: one for one in reversed(experiments)}
    present = {
        name_of(one, k): one for k, one in enumerate(top.tables("experiment", MAX_EXPERIMENTS))
    }
    for place, section in enumerate(top.tables("handed_out", MAX_EXPERIMENTS)):
        name = section.text("name")
        if section.values.keys() == {"name"}:
            yield from [by_name[name]] if name in by_name else []
            continue
        now = present[name].values["problem"] if name in present else {}
        section.values = {"problem": now, **section.values}
        then = section.table("problem").values
        # Its table may have been moved since, as a hand-in's is.
        for moved in ({}, {"table": now["table"]}) if "table" in now else ({},):
            section.values = {**section.values, "problem": {**then, **moved}}
            with suppress(source.TableFault):
                yield read_experiment(section, place, values)[0]
                break


def _set_aside(section: Section, place: int, fault: InputError) -> SetAside:
    problem = section.table("problem")
    try:
        # Nothing in it has been checked, and it must be saved again.
        rtoml.dumps(section.values)
    except ValueError:
        raise fault from None
    table, share = str(source.stated_path(problem)), source.unknown_share(problem)
    return SetAside(place, name_of(section, place), table, section.values, str(fault), share)


def name_of(section: Section, place: int) -> str:
    return section.text("name") or f"experiment-{place + 1}"


def _parse(text: str) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        lines = text.split("\n")
        found = re.search(r"at line (\d+)", str(error))
        number = int(found[1]) if found else len(text.rstrip().split("\n"))
        line = lines[number - 1].strip()
        hint = tr("check its quotes, brackets and = sign, and that no key is repeated")
        if re.search(r"[^\S \t]|[“”‘’−]", lines[number - 1].rstrip("\r")):
            hint = tr("it has a special space, quote or dash, as word processors make; retype it")
        elif re.search(r"=\s*[+-]?\d+,\d", line):
            hint = tr("a lab file needs a decimal point, not a comma")
        raise InputError(
            tr("line {number}, {line}, is not valid TOML: {hint}",
               number=number, line=quoted(line), hint=hint)
        ) from error  # fmt: skip


def read_experiment(
    section: Section, place: int, values: Mapping[str, float] = {}
) -> tuple[Experiment, bool]:
    """With these values of the lab's variables; and whether its table has changed since it was
    saved."""
    plain, texts = drawn(section, values)
    if not texts:
        return _read_plain(section, place)
    try:
        experiment, has_changed = _read_plain(plain, place)
    except source.TableFault:
        raise
    except InputError as error:
        raise in_variant(error, values) from error
    return _with_templates(experiment, section.values, texts), has_changed


def _with_templates(
    experiment: Experiment, given: Mapping[str, Any], texts: Mapping[KeyPath, str]
) -> Experiment:
    keys, found = experiment_keys(experiment, is_drawn=True), {}
    for path, text in texts.items():
        path, value = located(keys, path)
        found[path] = Template(text, value)
    for paths in _ranges(experiment):
        if all(located(given, path)[1] is None for path in paths):
            found |= {path: Template(None, located(keys, path)[1]) for path in paths}

    def own(key: str, place: int) -> dict[KeyPath, Template]:
        return {path[2:]: found.pop(path) for path in list(found) if path[:2] == (key, place)}

    runs = tuple(replace(one, templates=own("run", k)) for k, one in enumerate(experiment.runs))
    multistarts = tuple(
        replace(one, templates=own("multistart", k)) for k, one in enumerate(experiment.multistarts)
    )
    return replace(experiment, runs=runs, multistarts=multistarts, templates=found)


def _ranges(experiment: Experiment) -> Iterator[list[KeyPath]]:
    """Keys whose defaults suit the problem, and so must be chosen again for each variant."""
    for place, run in enumerate(experiment.runs):
        if run.sweep:
            yield [("run", place, "sweep", key) for key in ("low", "high", "log")]
    for place in range(len(experiment.multistarts)):
        yield [("multistart", place, key) for key in ("low", "high")]


def _read_plain(section: Section, place: int) -> tuple[Experiment, bool]:
    section.allow(["name", "problem", "view", *(one.key for one in SECTIONS if not one.is_nested)])
    if not first_release.may_have_read((keys := section.table("problem")).values):
        return _read_on(keys, section, place)
    if first_release.is_its_own(keys.values):
        return _read_on(first_release.with_its_choices(keys), section, place)
    try:
        return _read_on(keys, section, place)
    except InputError as error:
        # Layers or a start that were written by hand may fit only the columns of those days.
        with suppress(InputError):
            if first_release.spells_out_size(section):
                # Afresh, since `keys` now holds the table as it is read today.
                keys = section.table("problem")
                return _read_on(first_release.with_its_choices(keys), section, place)
        raise error from None


def _read_on(keys: Section, section: Section, place: int) -> tuple[Experiment, bool]:
    has_changed = False
    if "table" in keys:
        table, _ = source.read_source(keys)
        keys.context = replace(keys.context, table=table)
        has_changed = source.has_changed(keys, table)
    try:
        problem = with_stated_variables(read_problem(keys), section.values)
        return _experiment_on(problem, section, place), has_changed
    except InputError as error:
        if not has_changed:
            raise
        name = source.source_name(keys.values)
        cause = str(error).removeprefix(f"{keys.place}: ").removeprefix(f"{name}: ")
        raise source.TableFault(
            tr("The table {name} has changed, and no longer suits the lab: {cause}.",
               name=name, cause=cause.rstrip("."))
        ) from error  # fmt: skip


def _leaves_the_choice(section: Section) -> bool:
    """To the table's defaults. What the first release saved with no runs was meant to have none."""
    is_released = first_release.is_its_own(section.table("problem").values)
    return not (is_released or "run" in section or "multistart" in section)


def _experiment_on(problem: Problem, section: Section, place: int) -> Experiment:
    experiment = Experiment(name_of(section, place), problem)
    if problem.dataset and _leaves_the_choice(section):
        experiment = with_defaults(experiment)
    for study in SECTIONS:
        experiment = study.read(section, experiment)
    return read_view(section.table("view"), experiment) if "view" in section else experiment
