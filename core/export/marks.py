"""What marking a class gives: the gradebook, and each student's feedback."""

import hashlib
import os
import re
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

from core.base.blocks import Block, Heading, Markdown, Paragraph
from core.base.files import safe_names, write_bytes
from core.base.i18n import tr, tr_count, tr_lab
from core.export.plan import Plan
from core.grading.marking.gathering import FEEDBACK, GRADEBOOK, NOT_MARKED, SPREADSHEET
from core.grading.marking.gradebook import Cell, Gradebook, Row, points_text
from core.grading.marking.wording import facts, verdict
from core.lab.questions import TEXT, shown
from core.tables.csvfile import Dialect, write_rows

_BEFORE, _AFTER = ("student", "author"), ("total", "out_of", "so_far", "pending", "remarks", "file")
# Of one answer. The student has the rest.
_LINES_SHOWN, _LETTERS_SHOWN = 60, 5000


def plan_marks(folder: Path, book: Gradebook, spreadsheet: Dialect, shows_key: bool) -> Plan:
    """The gradebook is written twice: as Moodle imports it, and as Excel opens it."""
    lines = list(_lines(book))
    papers = [row.paper for row in book.rows]
    stems = safe_names(f"{one.student[:24]} {one.author}".strip() or "_" for one in papers)
    plan: Plan = {
        folder / GRADEBOOK: partial(_replace_gradebook, lines, stems),
        folder / SPREADSHEET: partial(write_rows, rows=lines, dialect=spreadsheet),
        folder / NOT_MARKED: partial(write_rows, rows=list(_left_out(book)), dialect=spreadsheet),
    }
    title = tr_lab(book.pile.master.title) or tr("Feedback")
    for row, stem in zip(book.rows, stems, strict=True):
        name = " · ".join(filter(None, (row.paper.author, row.paper.student)))
        plan[folder / FEEDBACK / f"{stem}.pdf"] = partial(
            _write_feedback, title, name, list(_feedback(book, row, shows_key))
        )
    return plan


def _replace_gradebook(lines: Sequence[Sequence[object]], stems: Sequence[str], path: Path) -> None:
    """The feedback that went with the old one goes too, if it is as Ladera wrote it."""
    for old in (path.parent / FEEDBACK).glob("*.pdf") if path.exists() else ():
        if old.stem not in stems and _is_sealed(old):
            old.unlink()
    write_rows(path, lines, Dialect())


def _sealed(pdf: bytes, name: str) -> bytes:
    """With a comment by which to know later that nobody has changed or renamed the file."""
    head, word, tail = pdf.rpartition(b"startxref")
    seal = hashlib.sha256(os.fsencode(name) + pdf).hexdigest()
    return head + f"%Ladera {seal}\n".encode() + word + tail


def _is_sealed(path: Path) -> bool:
    try:
        data = path.read_bytes() if path.is_file() else b""
    except OSError:
        return False
    return data == _sealed(re.sub(rb"%Ladera \w{64}\n", b"", data), path.name)


def _number(points: float | None) -> float | None:
    return int(points) if points is not None and points == int(points) else points


def _lines(book: Gradebook) -> Iterator[Sequence[object]]:
    """Moodle refuses a word among the marks, and takes an empty cell for no mark yet."""
    names = [one.id for one in book.questions]
    headings = (f"question_{name}" if name in (*_BEFORE, *_AFTER) else name for name in names)
    yield [*_BEFORE, *headings, *_AFTER]
    for row in book.rows:
        paper, total = row.paper, _number(row.total)
        yield [
            paper.student, paper.author, *(_number(cell.points) for cell in row.cells),
            None if row.pending else total, _number(book.most), total, " ".join(row.pending),
            " ".join(map(str, row.remarks())), paper.file,
        ]  # fmt: skip


def _left_out(book: Gradebook) -> Iterator[Sequence[str]]:
    yield "file", "why"
    yield from book.pile.unreadable
    for row in book.rows:
        why = tr("{file} has the same id, and counts", file=row.paper.file)
        yield from ((one.file, why) for one in row.others)
    yield from book.pile.ignored


def _feedback(book: Gradebook, row: Row, shows_key: bool) -> Iterator[Block]:
    marks = {"points": points_text(row.total), "most": points_text(book.most)}
    if row.pending:
        yield Heading(tr("So far: {points} of {most}", **marks), 1)
        numbers = [str(k) for k, cell in enumerate(row.cells, 1) if cell.points is None]
        yield Paragraph(
            tr_count("Question {numbers} is still to be marked.",
                     "Questions {numbers} are still to be marked.",
                     len(numbers), numbers=", ".join(numbers))
        )  # fmt: skip
    else:
        yield Heading(tr("Total: {points} of {most}", **marks), 1)
    for number, cell in enumerate(row.cells, 1):
        yield Heading(f"{tr('Question {number}', number=number)} — {verdict(cell)}")
        yield from _answer(cell, shows_key)


def _answer(cell: Cell, shows_key: bool) -> Iterator[Block]:
    question, values = cell.question, cell.paper.values
    yield Markdown(shown(question.text, values))
    said = [*facts(cell, shows_key), *([(tr("Comment"), cell.comment)] if cell.comment else [])]
    yield from (Paragraph(_shortened(text), f"{label}:") for label, text in said)
    if shows_key and question.kind == TEXT and cell.judgement.expected:
        yield Markdown(f"**{tr('Model answer')}:** {cell.judgement.expected}")
    if shows_key:
        yield Markdown(shown(question.key.feedback, values))


def _shortened(text: str) -> str:
    lines = text.splitlines()
    kept = "\n".join(lines[:_LINES_SHOWN])[:_LETTERS_SHOWN]
    return kept + (" […]" if kept != "\n".join(lines) else "")


def _write_feedback(title: str, name: str, blocks: Sequence[Block], path: Path) -> None:
    # ReportLab takes longer to import than a class takes to mark.
    from core.export.pdf.document import typeset

    write_bytes(_sealed(typeset(title, name, tr("Feedback"), blocks), path.name), path)
