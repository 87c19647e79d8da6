"""Where a problem's table comes from: a file, pasted text, or an example."""

import os
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path, PureWindowsPath
from typing import Any

from core.data.generated import EXAMPLES, example_table
from core.errors import InputError
from core.i18n import tr
from core.section import Section, nearest, quoted
from core.tables import READING, SHEET, Column, Table, parse_table, read_table

SOURCES = ("table", "table_text", "example")
OPTIONS = (*(choice.key for choice in READING), SHEET)
KEYS = (*SOURCES, *OPTIONS)
# Pasted text is kept in the lab file, which has a limit of its own.
MAX_PASTED = 2_000_000


def has_source(section: Section) -> bool:
    return any(key in section for key in SOURCES)


def read_source(section: Section) -> tuple[Table, dict[str, Any]]:
    """The table, and the section's keys with a file's path made absolute."""
    given = [key for key in SOURCES if key in section]
    if len(given) > 1:
        section.reject(given[1], tr("give only one of {keys}", keys=", ".join(SOURCES)))
    keys = dict(section.values)
    if "table" in section:
        keys["table"] = str(_locate(section))
    if section.context.table is not None:
        return section.context.table, keys
    if "example" in section:
        return example_table(section.word("example", EXAMPLES)), keys
    section.settings(READING)
    options = {key: section.text(key) for key in OPTIONS if key in section}
    if "table" in section:
        return read_table(Path(keys["table"]), options), keys
    return parse_table(section.text("table_text", longest=MAX_PASTED), options), keys


def _locate(section: Section) -> Path:
    """Where the lab says; or else beside the lab, as when the two were handed over together."""
    written, folder = section.text("table", longest=4096), section.context.folder
    if folder is None:
        return Path(written).absolute()
    name = PureWindowsPath(written).name
    if not name or "\0" in written:
        section.reject("table", tr("expected a file's path"))
    # Opening \\host\share would make a lab file reach over the network.
    is_remote = written.replace("\\", "/").startswith("//")
    path = Path(os.path.normpath(folder / written.replace("\\", "/")))
    if not is_remote and os.path.isfile(path):
        return path
    if not os.path.isfile(folder / name):
        section.reject("table", tr("there is no such file; put it beside the lab file"))
    return folder / name


def relative_to(keys: Mapping[str, Any], folder: Path | None) -> dict[str, Any]:
    """The keys as they are saved in a lab file in this folder. With none, as if beside it."""
    if "table" not in keys:
        return dict(keys)
    path = Path(keys["table"])
    written = path.name
    if folder is not None:
        # On another drive there is no way from one to the other.
        written = path.as_posix()
        with suppress(ValueError):
            written = Path(os.path.relpath(path, folder)).as_posix()
    return {**keys, "table": written}


def source_keys(keys: Mapping[str, Any]) -> dict[str, Any]:
    """Those that say where the table is and how it is read."""
    return {key: keys[key] for key in KEYS if key in keys}


def source_name(keys: Mapping[str, Any]) -> str:
    if "example" in keys:
        return tr(EXAMPLES[keys["example"]].title)
    return Path(keys["table"]).name if "table" in keys else tr("Pasted table")


def column_named(table: Table, name: object) -> Column:
    """By name, whatever its case, or by number from 1."""
    if type(name) is int and 1 <= name <= len(table.columns):
        return table.columns[name - 1]
    names = [column.name for column in table.columns]
    if isinstance(name, str):
        for candidates in (names, [other.casefold() for other in names]):
            for wanted in (name, name.strip().casefold()):
                if wanted in candidates:
                    return table.columns[candidates.index(wanted)]
    raise InputError(
        tr("the table has no column {name}; the nearest is {nearest}",
           name=quoted(name), nearest=quoted(nearest(str(name), names)))
    )  # fmt: skip


def read_columns(section: Section, key: str, table: Table) -> list[Column]:
    names = section.required(key)
    names = names if isinstance(names, list) else [names]
    if not 0 < len(names) <= len(table.columns):
        section.reject(key, tr("choose at least one column, and each only once"))
    try:
        columns = [column_named(table, name) for name in names]
    except InputError as error:
        section.fail(f"{key}: {error}")
    if len(set(columns)) < len(columns):
        section.reject(key, tr("a name appears twice"))
    return columns
