"""A lab whose tables have moved or changed: saying so, and taking them up again."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from core.base.i18n import tr
from core.datasets import preparing, source
from core.datasets.series import settings as series
from core.lab.model import MAX_RUNS, Lab, SetAside
from core.lab.reading import read_experiment
from core.lab.table_edits import SPELT_OUT
from core.settings.toml_section import Context, Section


def change_notices(lab: Lab) -> list[str]:
    return [
        tr("The table {name} has changed since the lab was saved, so the results may differ.",
           name=name)
        for name in lab.changed_tables
    ]  # fmt: skip


def relocated(
    lab: Lab, table: str, path: Path, options: Mapping[str, str] = {}, afresh: bool = False
) -> Lab:
    """With the experiments that were waiting for `table` reading `path`. Raises InputError if it
    does not suit them; `afresh` keeps their runs, and chooses the columns again."""
    for waiting in (one for one in lab.set_aside if one.table == table):
        keys = _without_columns(waiting) if afresh else dict(waiting.keys)
        keys["problem"] = {**keys["problem"], **options, "table": str(path)}
        section = Section(keys, context=Context(seed=lab.seed))
        experiment, has_changed = read_experiment(section, waiting.place, lab.values)
        rest = tuple(one for one in lab.set_aside if one is not waiting)
        place = waiting.place - sum(one.place < waiting.place for one in rest)
        lab = replace(
            lab,
            experiments=(*lab.experiments[:place], experiment, *lab.experiments[place:]),
            handed_out=(*lab.handed_out[:place], experiment, *lab.handed_out[place:])
            if lab.handed_out
            else (),
            set_aside=rest,
            changed_tables=tuple(
                dict.fromkeys([*lab.changed_tables, *([path.name] if has_changed else [])])
            ),
        )
    return lab


def _without_columns(waiting: SetAside) -> dict[str, Any]:
    dropped = {*source.KEYS, *source.ROLE_KEYS, *source.SIGNAL_KEYS, *SPELT_OUT}
    dropped |= {*preparing.KEYS, *series.KEYS, "task", "dates", "equal_rows"}
    problem = {key: value for key, value in waiting.keys["problem"].items() if key not in dropped}
    sections = Section(waiting.keys).tables("run", MAX_RUNS)
    runs = [{key: run.values[key] for key in run.values if key != "start"} for run in sections]
    return {"name": waiting.name, "problem": problem, "run": runs}
