"""Copies of a lab's tables, as they were when they were read, to go with a copy of the lab."""

import os
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import count
from pathlib import Path

from core.base.files import safe_names, write_bytes
from core.base.hand_in_file import holder_of
from core.export.plan import Plan
from core.lab.model import Experiment, Lab
from core.tables import SUFFIXES

# A table's file, and what was in it.
Source = tuple[Path, bytes]


def source_of(experiment: Experiment) -> Source | None:
    problem = experiment.problem
    is_file = problem.table and "table" in problem.source
    return (Path(problem.source["table"]), problem.context.table.data) if is_file else None


def reading_from(lab: Lab, copies: dict[Source, Path]) -> Lab:
    def moved(experiment: Experiment) -> Experiment:
        source = source_of(experiment)
        if source is None or source not in copies:
            return experiment
        return replace(experiment, problem=experiment.problem.edited(table=str(copies[source])))

    experiments, handed_out = (tuple(map(moved, own)) for own in (lab.experiments, lab.handed_out))
    return replace(lab, experiments=experiments, handed_out=handed_out)


def tables_beside(
    lab: Lab, lab_file: Path, goes: Callable[[Path], object] = bool
) -> tuple[Lab, dict[Path, bytes]]:
    """The lab, reading each table that `goes` from beside this file; and those tables."""
    lab_file, tables, copies = lab_file.absolute(), dict[Path, bytes](), {}
    for path, data in filter(None, map(source_of, lab.experiments)):
        if goes(path):
            # A name from inside a hand-in may be anything.
            name = safe_name(path) if holder_of(path) else path.name
            places = (one for one in _places(lab_file.parent / name) if one != lab_file)
            copy = copies[path, data] = next(one for one in places if _may_hold(one, data, tables))
            tables[copy] = data
    return reading_from(lab, copies), tables


def safe_name(table: Path) -> str:
    """Which no system takes for a program."""
    suffix = table.suffix if table.suffix.lower() in SUFFIXES else ".txt"
    return safe_names([table.stem])[0] + suffix


def plan_tables(tables: dict[Path, bytes]) -> Plan:
    return {path: partial(write_bytes, data) for path, data in tables.items() if not path.exists()}


def _places(wanted: Path) -> Iterator[Path]:
    yield wanted
    yield from (wanted.with_stem(f"{wanted.stem}-{copy}") for copy in count(2))


def _may_hold(path: Path, data: bytes, planned: dict[Path, bytes]) -> bool:
    """No other file is ever replaced by a table."""
    for other, its_data in planned.items():
        if other.name.casefold() == path.name.casefold():
            return (other, its_data) == (path, data)
    with suppress(OSError):
        return path.stat().st_size == len(data) and path.read_bytes() == data
    return not os.path.lexists(path)
