"""What hand-ins have in common. It may well be chance, so it is pointed out and changes no mark."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from core.base import notation
from core.base.i18n import tr
from core.grading.judging import Status, margin
from core.grading.marking.papers import Paper, Pile
from core.grading.typed_numbers import read_number
from core.lab.questions import NUMBER, TEXT, Question

# Shorter texts are often the same without anyone copying.
LEAST_LETTERS = 20


class Likeness(NamedTuple):
    text: str
    # In a class, most wrong numbers are right for somebody. This one is less of a coincidence.
    is_striking: bool = True


Likenesses = dict[tuple[Paper, str], Likeness]


def likenesses(pile: Pile) -> Likenesses:
    """By paper and question."""
    found: Likenesses = {}
    for question in pile.master.questions:
        if question.kind == TEXT:
            found |= _same_texts(pile, question)
    for paper in pile.papers:
        found |= _borrowed_numbers(pile, paper)
    return found


def _names(papers: Iterable[Paper]) -> str:
    return notation.first_few(dict.fromkeys(one.name for one in papers), 3)


def _same_texts(pile: Pile, question: Question) -> Likenesses:
    writers = defaultdict[str, list[Paper]](list)
    for paper in pile.papers:
        letters = "".join(filter(str.isalnum, paper.work.answers.get(question.id, "").casefold()))
        if len(letters) >= LEAST_LETTERS:
            writers[letters].append(paper)
    return {
        (paper, question.id): Likeness(tr("The same text was handed in by {names}.", names=names))
        for papers in writers.values()
        for paper in papers
        if (names := _names(one for one in papers[:50] if one.key != paper.key))
    }


def _borrowed_numbers(pile: Pile, paper: Paper) -> Likenesses:
    suited: dict[str, list[Paper]] = {}
    for question in pile.master.questions:
        if question.kind == NUMBER and paper.judgements[question.id].status is Status.WRONG:
            meant = read_number(paper.work.answers[question.id]).values
            suited[question.id] = [
                other
                for other in pile.papers
                if (value := other.judgements[question.id].value) is not None
                and any(abs(one - value) <= margin(question, value) for one in meant)
            ]
    found = {}
    for name, others in suited.items():
        typed = paper.work.answers[name].strip()
        twins = [one for one in others if one.work.answers.get(name, "").strip() == typed]
        text = tr("It is right for the variant of {names}.", names=_names(others))
        if twins:
            text = tr("It is right for the variant of {names}, who typed the same.",
                      names=_names(twins))  # fmt: skip
        # A small whole number is a guess that many make.
        is_striking = bool(twins) and sum(map(str.isdigit, typed.lstrip("0.,"))) > 1
        if others:
            found[paper, name] = Likeness(text, is_striking)
    return found
