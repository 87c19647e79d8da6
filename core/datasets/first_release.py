"""The first release saved few of its choices. This states them, so that its labs mean the same."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from core.datasets import source
from core.datasets.roles import CLOCK_NAME, TARGET_NAME, Y_NAME
from core.settings.toml_section import Section
from core.tables import Column, Table
from core.tables.options import ONE_ROW

# It never wrote these, and every later release does.
CHOICES = {"dates": "labels", "gaps": "leave-out", "equal_rows": "separate", "gap_values": []}
_ALWAYS_SAVED = ("task", "hidden_transfer", "weight_decay", "patience")


def may_have_read(keys: Mapping[str, Any]) -> bool:
    is_on_table = keys.get("kind") == "network" and ("table" in keys or "table_text" in keys)
    return is_on_table and not any(key in keys for key in (*CHOICES, "rename", "transpose"))


def is_its_own(keys: Mapping[str, Any]) -> bool:
    """Whether it saved this problem, or trained the weights that this states."""
    return may_have_read(keys) and ("weights" in keys or all(key in keys for key in _ALWAYS_SAVED))


def spells_out_size(experiment: Section) -> bool:
    runs = experiment.values.get("run")
    starts = isinstance(runs, list) and any(
        isinstance(run, dict) and "start" in run for run in runs
    )
    return starts or any(key in experiment.table("problem") for key in ("layers", "free"))


def with_its_choices(stated: Section) -> Section:
    section = Section({**stated.values, "transpose": "no"}, stated.place, stated.context)
    table, _ = source.read_source(section)
    if table.is_declared:
        # It took Orange's row of roles for data, and so "class" for one more class.
        section = Section({**section.values, "header": ONE_ROW}, stated.place, stated.context)
        table, _ = source.read_source(section)
    if "target_columns" in section:
        targets = source.read_columns(section, "target_columns", table)
    else:
        targets = _targets(table)
    others = [column for column in table.columns if column not in targets]
    inputs = [column for column in _usable(table) if column in others] or [
        column for column in others if column.is_number and not column.missing.all()
    ]
    keys = {
        **CHOICES,
        "split": [0.7, 0.15, 0.15],
        "target_columns": [column.name for column in targets],
        "input_columns": [column.name for column in inputs],
        **section.values,
    }
    if keys.get("task", "auto") == "auto":
        keys["task"] = "regression" if all(one.is_number for one in targets) else "classification"
    if not keys["input_columns"]:
        del keys["input_columns"]
    return Section(keys, section.place, replace(section.context, table=table))


def _usable(table: Table) -> list[Column]:
    return [
        column
        for column in table.columns
        if not column.looks_like_identifier or (column.is_number and CLOCK_NAME.match(column.name))
        if column.missing.sum() <= table.rows / 2 and len(column.distinct) > 1
    ]


def _targets(table: Table) -> list[Column]:
    usable, last = _usable(table) or list(table.columns), table.columns[-1]
    if named := [column for column in usable if TARGET_NAME.fullmatch(column.name)]:
        return named[-1:]
    closing = [one for one in usable[1:] if Y_NAME.fullmatch(one.name) and one.is_number]
    if closing and closing == usable[-len(closing) :]:
        return closing
    return [usable[0] if last.looks_like_identifier and not last.is_number else usable[-1]]
