"""A hand-in: the report, the logs, and a lab file that reproduces them."""

from dataclasses import replace
from functools import partial
from pathlib import Path

from core import labfile
from core.errors import cannot_read
from core.export.csvfile import Dialect
from core.export.folder import LAB, REPORT, TABLES, Plan, plan_folder
from core.files import replacing, safe_names
from core.i18n import tr_lab
from core.workbook import Workbook


def plan_hand_in(folder: Path, book: Workbook, dialect: Dialect) -> Plan:
    """The report, beside the logs and the lab file that reproduces them."""
    from core.export.report import write_report

    plan: Plan = {}
    lab, tables = book.lab, [e.problem.source.get("table") for e in book.lab.experiments]
    # Its tables go with it, each under a name of its own.
    sources = [Path(table) for table in dict.fromkeys(filter(None, tables))]
    stems = safe_names(path.stem for path in sources)
    copies = {
        path: folder / TABLES / f"{stem}{path.suffix}"
        for path, stem in zip(sources, stems, strict=True)
    }
    plan |= {copy: partial(_copy, path) for path, copy in copies.items() if copy != path}
    for index, table in enumerate(tables):
        if table:
            moved = lab.experiments[index].problem.edited(table=str(copies[Path(table)]))
            lab = lab.with_experiment(index, replace(lab.experiments[index], problem=moved))
    plan |= {folder / LAB: partial(labfile.save, lab), folder / REPORT: partial(write_report, book)}
    return plan | plan_folder(folder, book, dialect)


def plan_hand_in_folder(parent: Path, book: Workbook, dialect: Dialect) -> Plan:
    """In a folder of its own, so that one hand-in never replaces another."""
    name = " - ".join(filter(None, (book.lab.author, tr_lab(book.lab.title))))
    return plan_hand_in(parent / safe_names([name])[0], book, dialect)


def _copy(source: Path, path: Path) -> None:
    try:
        data = source.read_bytes()
    except OSError as error:
        raise cannot_read(error) from error
    with replacing(path) as file:
        file.write(data)
