"""Each hand-in, judged against its student's variant of the master."""

import hashlib
import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import CancelledError
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import islice
from pathlib import Path

from core.base import notation
from core.base.errors import InputError
from core.base.i18n import tr
from core.grading.judging import Judge, Judgement, Status
from core.grading.marking.gathering import Found, Listed, gather, printable, sender_of
from core.grading.work import Keys, Work, work_in
from core.lab.calculation import Values
from core.lab.model import Lab
from core.lab.questions import TASK, TEXT, Question, read_questions
from core.lab.reading import read_top
from core.lab.variables import draw_values, normal_id
from core.lab.variants import reread, students_copy, with_student
from core.settings.toml_section import Section

# So many files of one student's are judged.
MAX_FILES = 20
# Parsing TOML takes a kilobyte for each key, and for a dotted one the square of its parts.
MAX_KEYS = 100_000
_PART = r"""\.[ \t]*+(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')[ \t]*+"""
_ENDLESS_KEY = re.compile(f"(?:{_PART}){{32}}")
_KEY = re.compile(rf"[={{]|\][ \t\r]*+[\n#]|{_PART}(?=\.)")


@dataclass(frozen=True, eq=False)
class Paper:
    file: str
    saved: tuple[int, ...]
    # Of the lab's text.
    digest: str
    work: Work
    values: Values
    # By question: the verdict, the experiment that goes with the answer, and the answer's digest.
    judgements: Mapping[str, Judgement]
    setups: Mapping[str, Keys]
    digests: Mapping[str, str]
    # Whether the student saw the numbers that the master gives them.
    has_same_seed: bool = True
    # What stands for its id, if it came with none. An id has no spaces, so this is never one.
    stand_in: str = ""

    @property
    def student(self) -> str:
        return printable(self.work.student)

    @property
    def sender(self) -> str:
        return sender_of(self.file)

    @property
    def author(self) -> str:
        return printable(self.work.author) or self.sender

    @property
    def key(self) -> str:
        """Whose it is."""
        return normal_id(self.student) or self.stand_in

    @property
    def owner(self) -> str:
        """What its marks are kept under, so that they stay with it when it is given an id."""
        return self.stand_in or self.key

    @property
    def name(self) -> str:
        """For a message."""
        author, student = notation.short(self.author, 50), notation.short(self.student, 30)
        return f"{author} ({student})" if author and student else author or student or self.file


@dataclass(frozen=True)
class Pile:
    master: Lab
    papers: list[Paper] = field(default_factory=list)
    unreadable: list[Listed] = field(default_factory=list)
    # The master itself, copies that nobody has worked on, and files downloaded twice.
    ignored: list[Listed] = field(default_factory=list)


def read_pile(
    master: Lab,
    master_file: Path,
    paths: Iterable[Path],
    progress: Callable[[int], object] = lambda done: None,
    ids: Mapping[str, str] | None = None,
) -> Pile:
    """`ids` are those of `Marks`. Raises InputError only if the master cannot be used."""
    if master.set_aside:
        raise InputError(f"{master_file.name}: {master.set_aside[0].reason}")
    if not master.questions:
        raise InputError(tr("{name} has no questions to mark.", name=master_file.name))
    if not master.has_key and any(one.kind != TEXT for one in master.questions):
        raise InputError(
            tr("{name} has no key. Choose the master, not the students' copy.",
               name=master_file.name)
        )  # fmt: skip
    judge, files = Judge(master), Counter[str]()
    pile, sent = Pile(judge.master), dict[tuple[str, str], str]()
    for found in gather(paths, master.inputs()):
        progress(len(pile.papers))
        if isinstance(found, Listed):
            pile.unreadable.append(found)
            continue
        try:
            read = _paper(judge, found, files, ids or {})
        except CancelledError:
            raise
        except Exception as error:
            # Whatever one file does, the rest of the class is marked.
            why = str(error)
            if not isinstance(error, InputError):
                why = tr("it could not be checked: {cause}", cause=why)
            pile.unreadable.append(Listed(found.file, printable(why)))
            continue
        if isinstance(read, Listed):
            pile.ignored.append(read)
        elif read.sender and (read.sender, read.digest) in sent:
            # Each download from Moodle holds all that the last one did.
            why = tr("it is the same as {file}", file=sent[read.sender, read.digest])
            pile.ignored.append(Listed(read.file, why))
        else:
            sent[read.sender, read.digest] = read.file
            pile.papers.append(read)
    return pile


def _paper(
    judge: Judge, found: Found, files: Counter[str], ids: Mapping[str, str]
) -> Paper | Listed:
    if any(islice(_KEY.finditer(found.text), MAX_KEYS, None)) or _ENDLESS_KEY.search(found.text):
        raise InputError(tr("it has far more keys than a lab does"))
    master, top = judge.master, read_top(found.text)
    work, questions, sender = work_in(top), _questions(top), sender_of(found.file)
    if not _is_this_lab(master, work, questions):
        title = notation.short(work.title, 60) or tr("Untitled lab")
        raise InputError(tr("it is for another lab: “{title}”", title=title))
    is_unsigned = (work.student, work.author) == (master.student, master.author)
    has_key = any(one.has_key for one in questions)
    if has_key and is_unsigned and work.answers == master.answers and not sender:
        return Listed(found.file, tr("it is the master"))
    files[owner := sender or normal_id(work.student)] += 1
    if owner and files[owner] > MAX_FILES:
        raise InputError(tr("this student has over {most} other files", most=MAX_FILES))
    digest, stand_in = _digest(found.text), ""
    if not normal_id(printable(work.student)):
        stand_in = f"no id: {(sender or printable(work.author) or digest).casefold()}"
        work = replace(work, student=ids.get(stand_in) or work.student)
    judgements = judge.judge(work)
    is_blank = all(one.status is Status.BLANK for one in judgements.values())
    if is_blank and not (work.student or work.author or sender):
        return Listed(found.file, tr("it is the students' copy, with no name or answers"))
    values: Values = {}
    with suppress(InputError):
        values = draw_values(master.variables, master.seed, work.student)
    has_same_seed = not master.variables or top.values.get("seed", master.seed) == master.seed
    setups = {one.id: _setup(master, work, one) for one in master.questions}
    digests = {
        one.id: _digest(
            setups[one.id].get("run") if one.kind == TASK else work.answers.get(one.id, "").split()
        )
        for one in master.questions
    }
    return Paper(
        found.file, found.saved, digest, work, values, judgements, setups, digests,
        has_same_seed, stand_in,
    )  # fmt: skip


def _digest(value: object) -> str:
    return hashlib.sha256(ascii(value).encode()).hexdigest()[:16]


def _setup(master: Lab, work: Work, question: Question) -> Keys:
    """What the student pinned to an answer; for a task, else their experiment."""
    with suppress(InputError):
        if question.kind == TASK or question.id in work.pins:
            place = master.index_of(question.experiment)
            return work.setup(question.id, master.experiments[place].name, place)
    return {}


def _questions(top: Section) -> tuple[Question, ...]:
    with suppress(InputError):
        return read_questions(top)
    return ()


def _is_this_lab(master: Lab, work: Work, questions: tuple[Question, ...]) -> bool:
    """The master's title, or some of its questions, may have been corrected since it was handed
    out. Two labs may well share a question's id, or the wording of one."""
    wording = {one.id: one.text for one in master.questions}
    alike = sum(wording.get(one.id) == one.text for one in questions)
    if 2 * alike > len(questions):
        return True
    ids = [*work.about, *work.answers]
    shares_ids = not wording.keys().isdisjoint(ids)
    if work.title and master.title:
        return work.title == master.title and (shares_ids or not ids)
    return shares_ids and (bool(alike) or not questions)


def as_lab(master: Lab, paper: Paper) -> tuple[Lab, list[str]]:
    """A student's work, to be opened; and the experiments that had to be left out. It reads no
    table but the master's. Raises InputError."""
    work, left_out = paper.work, list[str]()
    lab = given = with_student(students_copy(master), work.student)
    names = [one.name for one in given.experiments]
    for place, keys in enumerate(work.experiments):
        problem = given.experiments[
            names.index(keys["name"]) if keys["name"] in names else min(place, len(names) - 1)
        ].problem
        try:
            lab = lab.with_experiment(place - len(left_out), reread(given, keys, problem, place))
        except InputError:
            left_out.append(printable(keys["name"]))
    lab = replace(lab, author=work.author, notes=work.notes, answers=work.answers, pins=work.pins)
    return lab, left_out
