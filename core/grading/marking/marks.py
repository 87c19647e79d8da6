"""What the instructor has decided, kept in a file beside the master."""

from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

import orjson

from core.base.errors import InputError, cannot_read, cannot_write
from core.base.files import write_bytes
from core.base.i18n import tr
from core.settings.parameters import is_number

MARKS_SUFFIX = ".marks.json"


@dataclass(frozen=True)
class HandMark:
    # None where there is only a comment.
    points: float | None
    # What the question was then worth.
    most: float
    comment: str
    # A digest of the answer that was marked.
    answer: str


@dataclass(frozen=True)
class Marks:
    # By student, and then by question.
    given: Mapping[str, Mapping[str, HandMark]] = field(default_factory=dict)
    # For a student with several files, the digest of the one that counts.
    chosen: Mapping[str, str] = field(default_factory=dict)
    # Where the window finds the hand-ins.
    sources: tuple[str, ...] = ()
    # For hand-ins that came with no id, by `Paper.owner`.
    ids: Mapping[str, str] = field(default_factory=dict)

    def with_mark(self, student: str, question: str, mark: HandMark | None) -> "Marks":
        own = {**self.given.get(student, {}), question: mark}
        kept = {name: one for name, one in own.items() if one}
        return replace(self, given={**self.given, student: kept})

    def with_choice(self, student: str, digest: str) -> "Marks":
        return replace(self, chosen={**self.chosen, student: digest})

    def with_id(self, owner: str, student: str) -> "Marks":
        return replace(self, ids={**self.ids, owner: student})

    def with_sources(self, sources: tuple[str, ...]) -> "Marks":
        return replace(self, sources=tuple(dict.fromkeys(sources)))


def marks_file(master: Path) -> Path:
    return master.with_name(master.stem + MARKS_SUFFIX)


def load_marks(path: Path) -> Marks:
    """None have been given if there is no such file. Raises InputError."""
    try:
        stated = orjson.loads(path.read_text("utf-8-sig"))
        given = {
            student: {question: _hand_mark(keys) for question, keys in own.items()}
            for student, own in stated["given"].items()
        }
        ids = {owner: student.strip() for owner, student in stated.get("ids", {}).items()}
        return Marks(given, dict(stated["chosen"]), tuple(map(str, stated["sources"])), ids)
    except FileNotFoundError:
        return Marks()
    except OSError as error:
        raise cannot_read(error) from error
    except (ValueError, TypeError, KeyError, AttributeError) as error:
        raise InputError(
            tr("The marks in {path} are damaged. Restore that file, or move it away to start "
               "again.", path=path)
        ) from error  # fmt: skip


def _hand_mark(keys: dict[str, Any]) -> HandMark:
    mark = HandMark(**keys)
    if not (is_number(mark.most) and is_number(mark.points or 0) and isinstance(mark.comment, str)):
        raise ValueError
    return mark


def change_marks(path: Path, change: Callable[[Marks], Marks]) -> None:
    """The file is read again first, since another window may have added to it."""
    stated = {"format": 1, **asdict(change(load_marks(path)))}
    try:
        write_bytes(orjson.dumps(stated, option=orjson.OPT_INDENT_2), path)
    except OSError as error:
        raise cannot_write(error) from error
