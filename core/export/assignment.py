"""The students' copy of a master, with its tables beside it."""

import os
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import count
from pathlib import Path

from core.base.errors import InputError
from core.base.files import protect, replacing
from core.base.i18n import tr
from core.export.plan import Plan, carry_out
from core.lab import labfile
from core.lab.model import Lab
from core.lab.variants import students_copy


def write_assignment(master: Lab, master_file: Path | None, out: Path) -> list[Path]:
    """Returns the tables that must be handed out with it. Raises InputError."""
    if master.set_aside:
        raise InputError(master.set_aside[0].reason)
    lab, folder = students_copy(master), out.absolute().parent
    tables: dict[Path, bytes] = {}
    for index, experiment in enumerate(lab.experiments):
        problem = experiment.problem
        if problem.table and "table" in problem.source:
            data = problem.table.data
            places = _places(folder / Path(problem.source["table"]).name)
            copy = next(
                one for one in places if one != out.absolute() and _may_hold(one, data, tables)
            )
            tables[copy] = data
            lab = lab.with_experiment(
                index, replace(experiment, problem=problem.edited(table=str(copy)))
            )
    plan: Plan = {one: partial(_write, data) for one, data in tables.items() if not one.exists()}
    plan[out] = partial(labfile.save, lab)
    protect(master.inputs(master_file), plan)
    if _holds_a_key(out):
        raise InputError(
            tr("{name} holds a key, so it may be a master. Nothing was written: choose another "
               "name.", name=out.name)
        )  # fmt: skip
    carry_out(plan)
    return list(tables)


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


def _holds_a_key(path: Path) -> bool:
    with suppress(InputError):
        return os.path.isfile(path) and labfile.load(path).has_key
    return False


def _write(data: bytes, path: Path) -> None:
    with replacing(path) as file:
        file.write(data)
