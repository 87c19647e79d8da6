"""From TOML to a Lab."""

import re
import tomllib
from collections.abc import Collection
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import rtoml

from core.base.errors import InputError
from core.base.i18n import tr
from core.datasets import first_release, source
from core.lab import guide
from core.lab.formula_variables import with_stated_variables
from core.lab.model import (
    MAX_NOTES,
    SEED,
    Experiment,
    Lab,
    SetAside,
)
from core.lab.sections import SECTIONS
from core.lab.view_section import read_view
from core.problems import Problem, read_problem
from core.settings.toml_section import Context, Section, quoted

FORMAT = 1
MAX_EXPERIMENTS = 100


def loads(
    text: str, folder: Path | None = None, shares: Collection[str] = (), is_draft: bool = False
) -> Lab:
    """An experiment whose table cannot be had is set aside, and the rest opens. A draft of
    unsaved work may have no experiment yet."""
    top = Section(_parse(text))
    version = top.required("format")
    if type(version) is not int or version < 1:
        top.reject("format", tr("expected format = {version}", version=FORMAT))
    if version > FORMAT:
        top.reject("format", tr("this lab needs a newer Ladera"))
    top.allow(["format", "title", "seed", "experiment", "author", "notes", *guide.KEYS])
    top.context = Context(folder or Path.cwd(), top.setting(SEED), shares=shares)
    sections = top.tables("experiment", MAX_EXPERIMENTS)
    if not (sections or is_draft):
        top.fail(tr("a lab needs at least one [[experiment]] section"))
    experiments, set_aside, changed = [], [], []
    for place, section in enumerate(sections):
        try:
            experiment, has_changed = read_experiment(section, place)
        except source.TableFault as fault:
            set_aside.append(_set_aside(section, place, fault))
            continue
        experiments.append(experiment)
        if has_changed:
            changed.append(source.source_name(experiment.problem.source))
    return Lab(
        top.text("title"),
        top.setting(SEED),
        tuple(experiments),
        guide.read_guide(top, [study.key for study in SECTIONS if study.repeats_runs]),
        top.text("author"),
        top.text("notes", longest=MAX_NOTES),
        tuple(set_aside),
        tuple(dict.fromkeys(changed)),
    )


def _set_aside(section: Section, place: int, fault: InputError) -> SetAside:
    problem = section.table("problem")
    try:
        # Nothing in it has been checked, and it must be saved again.
        rtoml.dumps(section.values)
    except ValueError:
        raise fault from None
    table, share = str(source.stated_path(problem)), source.unknown_share(problem)
    return SetAside(place, _name(section, place), table, section.values, str(fault), share)


def _name(section: Section, place: int) -> str:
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


def read_experiment(section: Section, place: int) -> tuple[Experiment, bool]:
    """And whether its table has changed since it was saved."""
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


def _experiment_on(problem: Problem, section: Section, place: int) -> Experiment:
    experiment = Experiment(_name(section, place), problem)
    for study in SECTIONS:
        experiment = study.read(section, experiment)
    return read_view(section.table("view"), experiment) if "view" in section else experiment
