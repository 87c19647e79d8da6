"""Where a problem's table comes from: a file, pasted text, or an example."""

import os
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path, PureWindowsPath
from typing import Any

from core.base import notation
from core.base.errors import InputError
from core.base.hand_in_file import TABLES, packed_table
from core.base.i18n import tr
from core.datasets.builtin import EXAMPLES, example_table
from core.datasets.network_shares import share_of
from core.settings.toml_section import Section, nearest, quoted
from core.tables import READING, SHEET, Column, Table, parse_table, read_table

SOURCES = ("table", "table_text", "example")
OPTIONS = (*(choice.key for choice in READING), SHEET)
DIGEST = "table_digest"
KEYS = (*SOURCES, *OPTIONS, DIGEST)
# Those that name columns: of a network's table, and of a recording.
ROLE_KEYS = ("target_columns", "input_columns")
SIGNAL_KEYS = ("reference_column", "contaminated_column")
# Pasted text is kept in the lab file, which has a limit of its own.
MAX_PASTED = 2_000_000


class TableFault(InputError):
    """A lab may well be right, but its table's file is missing or is not what it was."""


def has_source(section: Section) -> bool:
    return any(key in section for key in SOURCES)


def read_source(section: Section) -> tuple[Table, dict[str, Any]]:
    """The table, and the section's keys with a file's path made absolute."""
    given = [key for key in SOURCES if key in section]
    if len(given) > 1:
        section.reject(given[1], tr("give only one of {keys}", keys=", ".join(SOURCES)))
    keys = {key: value for key, value in section.values.items() if key != DIGEST}
    if "table" in section:
        keys["table"] = str(_locate(section))
    if section.context.table is not None:
        return section.context.table, keys
    if "example" in section:
        return example_table(section.word("example", EXAMPLES)), keys
    section.settings(READING)
    options = {key: section.text(key) for key in OPTIONS if key in section}
    if "table" in section:
        return _read_file(section, Path(keys["table"]), options), keys
    return parse_table(section.text("table_text", longest=MAX_PASTED), options, True), keys


def has_changed(section: Section, table: Table) -> bool:
    """Since the lab was saved."""
    return DIGEST in section and section.text(DIGEST) != table.digest


def _read_file(section: Section, path: Path, options: Mapping[str, str]) -> Table:
    """A spreadsheet saves a file again with its own separator and decimal mark. So a table that
    has changed is read with those, if they give more of the lab's columns."""
    tables, errors = [], []
    unmarked = {key: options[key] for key in options if key not in ("separator", "decimal")}
    for reading in (options, unmarked) if DIGEST in section and unmarked != options else (options,):
        try:
            tables.append(read_table(path, reading, may_transpose=True))
        except InputError as error:
            errors.append(error)
            continue
        if not has_changed(section, tables[-1]):
            return tables[-1]
    if tables:
        return max(tables, key=lambda table: _fit(section, table))
    if section.context.folder is None:
        # The user has just chosen it, and may be asked how to read it.
        raise errors[0]
    raise TableFault(str(errors[0])) from errors[0]


def _fit(section: Section, table: Table) -> int:
    """How many of the section's columns a table has. Those with numbers count twice."""
    named = (section.values.get(key) for key in (*ROLE_KEYS, *SIGNAL_KEYS))
    names = [name for one in named for name in (one if isinstance(one, list) else [one])]
    return sum(1 + column.is_number for column in table.columns if column.name in names)


def stated_path(section: Section) -> Path:
    """Where the section says that its table is. The disk is not asked."""
    written, folder = section.text("table", longest=4096), section.context.folder
    if folder is None:
        return Path(written).absolute()
    if not PureWindowsPath(written).name or "\0" in written:
        section.reject("table", tr("expected a file's path"))
    if section.context.is_packed:
        return folder / TABLES / PureWindowsPath(written).name
    written = written.replace("\\", "/")
    return Path(written if share_of(written) else os.path.normpath(folder / written))


def unknown_share(section: Section) -> str:
    """The network folder that the table is in, if the user has never gone there."""
    share, context = share_of(section.values["table"]), section.context
    is_known = context.is_packed or share == share_of(context.folder) or share in context.shares
    return "" if is_known else share


def _is_packed(table: Path) -> bool:
    try:
        return packed_table(table, 0) is not None
    except InputError as error:
        raise TableFault(f"{table.name}: {error}") from error


def _locate(section: Section) -> Path:
    """Where the lab says; or else beside the lab, as when the two were handed over together."""
    path, folder = stated_path(section), section.context.folder
    if folder is None:
        return path
    share, name = unknown_share(section), source_name(section.values)
    if not share and _is_packed(path):
        return path
    for place in [folder / name] if share else [path, folder / name]:
        if not section.context.is_packed and os.path.isfile(place):
            return place
    if share:
        raise TableFault(
            tr("The table {name} is on another computer, {share}, which a lab may not contact by "
               "itself. Put a copy beside the lab file.", name=name, share=share)
        )  # fmt: skip
    raise TableFault(tr("The table {name} was not found. Put it beside the lab file.", name=name))


def reading_keys(keys: Mapping[str, Any], table: Table) -> dict[str, Any]:
    """How the table was read, and for a file what it held."""
    reading = {key: value for key, value in table.reading.items() if value}
    if SHEET in reading:
        del reading["separator"]
    return reading | ({DIGEST: table.digest} if "table" in keys else {})


def relative_to(keys: Mapping[str, Any], folder: Path | None) -> dict[str, Any]:
    """The keys as they are saved in a lab file in this folder. With none, as if beside it."""
    if "table" not in keys:
        return dict(keys)
    path = Path(keys["table"])
    written = path.name
    if folder is not None:
        # On another drive there is no way from one to the other.
        written = path.as_posix()
        if share_of(path) == share_of(folder):
            with suppress(ValueError):
                written = Path(os.path.relpath(path, folder)).as_posix()
    return {**keys, "table": written}


def source_keys(keys: Mapping[str, Any]) -> dict[str, Any]:
    """Those that say where the table is and how it is read."""
    return {key: keys[key] for key in KEYS if key in keys}


def source_name(keys: Mapping[str, Any]) -> str:
    if "example" in keys:
        return tr(EXAMPLES[keys["example"]].title)
    return PureWindowsPath(keys["table"]).name if "table" in keys else tr("Pasted table")


def column_named(table: Table, name: object) -> Column:
    """By its name or the one that it had in the file, whatever their case; or by number from 1."""
    if type(name) is int and 1 <= name <= len(table.columns):
        return table.columns[name - 1]
    names = [column.name for column in table.columns]
    if isinstance(name, str):
        for known in (names, [column.original_name for column in table.columns]):
            for candidates in (known, [other.casefold() for other in known]):
                for wanted in (name, name.strip().casefold()):
                    if wanted in candidates:
                        return table.columns[candidates.index(wanted)]
    raise InputError(
        tr("the table has no column {name}; the nearest is {nearest}",
           name=quoted(name), nearest=quoted(nearest(str(name), names)))
    )  # fmt: skip


def listed(columns: Sequence[Column]) -> str:
    """The first few names, for a message."""
    return notation.first_few((column.name[:24] for column in columns), 4)


def read_columns(section: Section, key: str, table: Table) -> list[Column]:
    names = section.required(key)
    names = names if isinstance(names, list) else [names]
    if not 0 < len(names) <= len(table.columns):
        section.reject(key, tr("choose at least one column, and each only once"))
    try:
        columns = [column_named(table, name) for name in names]
    except InputError as error:
        if "table" in section:
            raise TableFault(f"{source_name(section.values)}: {key}: {error}") from error
        section.fail(f"{key}: {error}")
    if len(set(columns)) < len(columns):
        section.reject(key, tr("a name appears twice"))
    return columns
