"""The marks of a class: the judge's, with the instructor's over them."""

import math
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from core.base import notation
from core.base.i18n import tr
from core.grading.judging import Judgement, Status
from core.grading.marking.likeness import Likeness, Likenesses
from core.grading.marking.marks import HandMark, Marks
from core.grading.marking.papers import Paper, Pile
from core.lab.questions import Question


@dataclass(frozen=True)
class Cell:
    """One student's answer to one question."""

    paper: Paper
    question: Question
    hand: HandMark | None
    likeness: Likeness | None

    @property
    def judgement(self) -> Judgement:
        return self.paper.judgements[self.question.id]

    @property
    def typed(self) -> str:
        return self.paper.work.answers.get(self.question.id, "").strip()

    @property
    def digest(self) -> str:
        return self.paper.digests[self.question.id]

    @property
    def is_outdated(self) -> bool:
        """The answer has changed since it was marked by hand, so that mark does not count."""
        return self.hand is not None and self.hand.answer != self.digest

    @property
    def hand_points(self) -> float | None:
        """In proportion, if the question is now worth more or less."""
        if self.hand is None or self.hand.points is None:
            return None
        scale = self.question.points / self.hand.most if self.hand.most else 1
        return round(self.hand.points * scale, 6)

    @property
    def is_by_hand(self) -> bool:
        return self.hand_points is not None and not self.is_outdated

    @property
    def points(self) -> float | None:
        """None until it has been marked."""
        if self.is_by_hand:
            return self.hand_points
        is_pending = self.judgement.status is Status.BY_HAND and self.question.points
        return None if is_pending else self.judgement.points

    @property
    def comment(self) -> str:
        return self.hand.comment if self.hand and not self.is_outdated else ""

    def marked(self, points: float | None, comment: str) -> HandMark | None:
        if points is None and not comment:
            return None
        return HandMark(points, self.question.points, comment, self.digest)


@dataclass(frozen=True)
class Row:
    paper: Paper
    cells: tuple[Cell, ...]
    # Every file with this id, the one that counts among them.
    files: tuple[Paper, ...]

    @property
    def total(self) -> float:
        """Of what has been marked."""
        return round(math.fsum(cell.points or 0 for cell in self.cells), 6)

    @property
    def pending(self) -> list[str]:
        return [cell.question.id for cell in self.cells if cell.points is None]

    @property
    def others(self) -> list[Paper]:
        return [one for one in self.files if one is not self.paper]

    @property
    def namesakes(self) -> list[Paper]:
        """The files that someone else handed in with this id, one for each person."""
        others = (one for one in self.others if not is_same_person(one, self.paper))
        return list({one.sender or one.author: one for one in others}.values())

    def remarks(self) -> Iterator["Remark"]:
        paper = self.paper
        if not paper.student:
            yield Remark(tr("There is no id, so it is marked on the numbers shown without one."))
        elif paper.stand_in:
            yield Remark(tr("It came with no id, and this one was typed for it."), is_slight=True)
        if self.others:
            text = tr("{count} files have this id. {file} counts, and not {others}.",
                      count=len(self.files), file=paper.file,
                      others=", ".join(one.file for one in self.others))  # fmt: skip
            yield Remark(text)
        for other in self.namesakes:
            name = other.sender or other.author
            yield Remark(tr("{name} handed in a file with this id, and has no marks for it.",
                            name=name))  # fmt: skip
        if not _is_senders_own(paper):
            yield Remark(tr("It was sent to Moodle by {name}.", name=paper.sender))
        if not paper.has_same_seed:
            yield Remark(tr("Its seed is not the master's, so the student saw other numbers."))
        for cell in self.cells:
            if cell.is_outdated:
                text = tr("The answer has changed since it was marked by hand.")
                yield Remark(text, cell.question.id)
            if cell.likeness and cell.likeness.is_striking:
                yield Remark(cell.likeness.text, cell.question.id)
        if blank := self.missing:
            yield Remark(
                tr("No answer to: {questions}.", questions=", ".join(blank)), is_slight=True
            )

    @property
    def missing(self) -> list[str]:
        return [one.question.id for one in self.cells if one.judgement.status is Status.BLANK]


class Remark(NamedTuple):
    """Something that the instructor should look at."""

    text: str
    question: str = ""
    is_slight: bool = False

    def __str__(self) -> str:
        return f"{self.question}: {self.text}" if self.question else self.text


@dataclass(frozen=True)
class Gradebook:
    pile: Pile
    likenesses: Likenesses
    marks: Marks

    @property
    def questions(self) -> tuple[Question, ...]:
        return self.pile.master.questions

    @property
    def most(self) -> float:
        return round(math.fsum(one.points for one in self.questions), 6)

    @cached_property
    def rows(self) -> list[Row]:
        """One for each id, in order of name."""
        by_student = defaultdict[str, list[Paper]](list)
        for paper in self.pile.papers:
            by_student[paper.key].append(paper)
        rows = (self.row_of(self._counted(files), files) for files in by_student.values())
        return sorted(rows, key=lambda row: (_words(row.paper.author), row.paper.key))

    def row_of(self, paper: Paper, files: Sequence[Paper] = ()) -> Row:
        given = self.marks.given.get(paper.owner, {})
        cells = (
            Cell(paper, one, given.get(one.id),
                 self.likenesses.get((paper, one.id)))
            for one in self.questions
        )  # fmt: skip
        return Row(paper, tuple(cells), tuple(files))

    def _counted(self, files: Sequence[Paper]) -> Paper:
        """The instructor's choice. Or else the id is taken to belong to whoever used it first,
        since a copy comes after its original, and their latest file counts."""
        wanted = self.marks.chosen.get(files[0].key)
        if chosen := [one for one in files if choice_mark(one) == wanted]:
            return chosen[0]
        # An id that was mistyped for someone else's file must not displace its owner.
        first = min(
            files, key=lambda one: (bool(one.stand_in), not _is_senders_own(one), one.saved)
        )
        own = (one for one in files if is_same_person(one, first))
        return max(own, key=lambda one: (one.saved, len(one.work.answers)))


def choice_mark(paper: Paper) -> str:
    """What `Marks.chosen` knows a file by, wherever it is moved."""
    return f"{paper.digest} {paper.sender}".strip()


def points_text(points: float) -> str:
    return notation.number(points, 6)


def _words(name: str) -> list[str]:
    """Without accents or capitals."""
    letters = unicodedata.normalize("NFKD", name.casefold())
    return re.findall(r"[^\W_]+", "".join(c for c in letters if not unicodedata.combining(c)))


def _is_same_name(one: str, other: str) -> bool:
    """Either may leave out a second name or surname."""
    words, others = set(_words(one)), set(_words(other))
    return words <= others or others <= words


def _is_senders_own(paper: Paper) -> bool:
    return _is_same_name(paper.sender, paper.author)


def is_same_person(one: Paper, other: Paper) -> bool:
    if one.sender and other.sender:
        return one.sender == other.sender
    return _is_same_name(one.sender or one.author, other.sender or other.author)
