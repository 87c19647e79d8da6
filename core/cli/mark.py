"""The command that marks a class's hand-ins."""

import argparse
import os
from pathlib import Path
from typing import Any

import orjson

from core.base.errors import InputError
from core.base.files import protect
from core.base.i18n import list_separator, tr
from core.base.streams import tell
from core.cli.running import open_lab
from core.cli.table import print_columns
from core.export.marks import plan_marks
from core.export.plan import carry_out
from core.grading.marking.gathering import SPREADSHEET
from core.grading.marking.gradebook import Gradebook, Row, choice_mark, points_text
from core.grading.marking.likeness import likenesses
from core.grading.marking.marks import Marks, load_marks, marks_file
from core.grading.marking.papers import Pile, read_pile
from core.lab.table_changes import change_notices
from core.settings.toml_section import quoted
from core.tables.csvfile import Dialect


def add_parser(commands: "argparse._SubParsersAction[Any]") -> None:
    parser = commands.add_parser("mark", help=tr("mark a class's hand-ins"))
    add = parser.add_argument
    add("master", metavar="MASTER", help=tr("a lab file with its key, or a built-in lab's name"))
    add("paths", metavar="PATH", type=Path, nargs="+",
        help=tr("a hand-in, a lab file, or a folder or zip of them"))  # fmt: skip
    add("--out", metavar="DIR", type=Path, help=tr("write the gradebook and feedback there"))
    add("--expected", action="store_true", help=tr("show the expected answers in the feedback"))
    add("--decimal-comma", action="store_true", help=tr("write CSV files as 0,5;1,5 for Excel"))
    add("--choose", metavar="FILE", action="append", default=[],
        help=tr("of several files with one id, the one that counts"))  # fmt: skip
    add("--marks", metavar="FILE", type=Path,
        help=tr("the marks given by hand, if they are not beside the master"))  # fmt: skip
    add("--json", action="store_true", help=tr("print JSON in place of the table"))
    parser.set_defaults(action=_mark)


def _mark(options: argparse.Namespace) -> None:
    path, master = open_lab(options.master)
    for given in filter(None, [*options.paths, options.marks]):
        if not os.path.lexists(given):
            cause = tr("there is no such file or folder")
            raise InputError(tr("Cannot read {path}: {cause}.", path=given, cause=cause))
    marks = load_marks(kept := options.marks or marks_file(path))
    pile = read_pile(master, path, options.paths, ids=marks.ids)
    for name in options.choose:
        marks = _choosing(marks, pile, name)
    book = Gradebook(pile, likenesses(pile), marks)
    if options.out:
        dialect = Dialect.spreadsheet("," if options.decimal_comma else ".", list_separator())
        plan = plan_marks(options.out, book, dialect, options.expected)
        protect([*master.inputs(path), kept, *options.paths], plan)
        carry_out(plan)
    for notice in change_notices(master):
        tell(notice)
    if options.json:
        print(orjson.dumps(_as_json(book)).decode())
    else:
        _print(book)
        if options.out:
            print(tr("Wrote {path}.", path=options.out))
        if options.out and not options.decimal_comma:
            print(tr("If Excel writes 0,5 on your computer, as it often does in Spanish, add "
                     "--decimal-comma for {name}.", name=SPREADSHEET))  # fmt: skip


def _choosing(marks: Marks, pile: Pile, name: str) -> Marks:
    """A file is named as it is listed, or by the end or the whole of its path."""
    given = f"/{Path(name).as_posix()}"
    named = [
        one
        for one in pile.papers
        if f"/{one.file}".endswith(given) or given.endswith(f"/{one.file}")
    ]
    if len(named) != 1:
        raise InputError(
            f"--choose {quoted(name)}: {tr('expected one of the files that are marked')}"
        )
    return marks.with_choice(named[0].key, choice_mark(named[0]))


def _as_json(book: Gradebook) -> dict[str, Any]:
    return {
        "students": [_student(row) for row in book.rows],
        "unreadable": [one._asdict() for one in book.pile.unreadable],
        "repeated": [
            _marks(book.row_of(other)) | {"counted": row.paper.file}
            for row in book.rows
            for other in row.others
        ],
        "ignored": [one._asdict() for one in book.pile.ignored],
        "out_of": book.most,
    }


def _marks(row: Row) -> dict[str, Any]:
    return {
        "student": row.paper.student,
        "author": row.paper.author,
        "total": row.total,
        "points": {cell.question.id: cell.points for cell in row.cells},
        "file": row.paper.file,
    }


def _student(row: Row) -> dict[str, Any]:
    answers = {
        cell.question.id: {
            "typed": cell.typed,
            "status": cell.judgement.status,
            "read_as": cell.judgement.read_as,
            "expected": cell.judgement.expected,
            "reason": cell.judgement.reason,
            "by_hand": cell.is_by_hand,
            "outdated": cell.is_outdated,
            "comment": cell.comment,
            "likeness": cell.likeness.text if cell.likeness else "",
        }
        for cell in row.cells
    }
    return _marks(row) | {
        "pending": row.pending,
        "missing": row.missing,
        "remarks": list(map(str, row.remarks())),
        "variables": row.paper.values,
        "answers": answers,
    }


def _print(book: Gradebook) -> None:
    lines = [[tr("Id"), tr("Name"), *(one.id for one in book.questions), tr("Total")]]
    for row in book.rows:
        points = ("?" if cell.points is None else points_text(cell.points) for cell in row.cells)
        total = points_text(row.total) + (" + ?" if row.pending else "")
        lines.append([row.paper.student[:30], row.paper.author[:40], *points, total])
    print_columns(lines)
    if any(row.pending for row in book.rows):
        print(tr("? is still to be marked by hand, in the window."))
    print()
    for row in book.rows:
        for remark in row.remarks():
            print(f"{row.paper.name}: {remark}")
    for one in (*book.pile.unreadable, *book.pile.ignored):
        print(one.sentence)
