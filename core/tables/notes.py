"""What the user should know about a table or a result, with the edits that answer it.

The window, the commands, the JSON and the report all show these same notes.
"""

import json
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from enum import IntEnum
from typing import Any, Self

from core.base.i18n import tr
from core.base.notation import UNNAMED, in_words

# The options of `ladera train` that are not spelt as their lab keys.
_OPTIONS = {"target_columns": "target", "input_columns": "input", "gap_values": "gap-value"}


class Level(IntEnum):
    # A result may mislead; a guess was made that could well be wrong; something was done.
    WARNING, QUESTION, REMARK = range(3)


class Note:
    """Calling it translates it."""

    level = Level.REMARK
    answers: tuple["Answer", ...] = ()

    def __init__(self, message: str, /, **values: object) -> None:
        self.message, self.values = message, values

    def __call__(self) -> str:
        names = {key: in_words(str(v)) for key, v in self.values.items() if key.startswith("name")}
        text = tr(self.message, **self.values | names)
        is_unasked = self.level == Level.QUESTION and not text.endswith("?")
        return f"{text} {tr('Is that right?')}" if is_unasked else text

    def offering(self, *answers: "Answer", level: Level = Level.REMARK) -> Self:
        self.answers, self.level = answers, level
        return self

    def asking(self, *answers: "Answer") -> Self:
        return self.offering(*answers, level=Level.QUESTION)

    def warning(self, *answers: "Answer") -> Self:
        return self.offering(*answers, level=Level.WARNING)

    def spelt(self, how: Callable[["Answer"], str] | None) -> str:
        """With what to type for each other answer: `as_options` or `as_keys`."""
        others = [how(one) for one in self.answers if not one.is_current] if how else []
        if not others:
            return self()
        return f"{self()} {tr('To change it: {how}', how=tr(' or ').join(others))}"


@dataclass(frozen=True)
class Answer:
    title: Note
    # Changes to the problem's section of the lab; None removes a key.
    keys: Mapping[str, Any]
    # Whether it only confirms the guess.
    is_current: bool = False
    # Where the command has a shorter way to say it.
    option: str = ""


def answers(key: str, current: object, titles: Mapping[str, str]) -> list[Answer]:
    """One for each word that a key may take, with the one in force first."""
    offered = (Answer(Note(title), {key: word}, word == current) for word, title in titles.items())
    return sorted(offered, key=lambda answer: not answer.is_current)


def as_keys(answer: Answer) -> str:
    stated = ((key, value) for key, value in answer.keys.items() if value is not None)
    return ", ".join(f"{key} = {json.dumps(value, ensure_ascii=False)}" for key, value in stated)


def as_options(answer: Answer) -> str:
    return answer.option or " ".join(
        option(_OPTIONS.get(key, key.replace("_", "-")), one)
        for key, value in answer.keys.items()
        if value is not None
        for one in (value or ["none"] if isinstance(value, list) else [value])
    )


def option(name: str, value: object) -> str:
    """As it is typed in any shell. A column with no name goes by its number."""
    text = "=".join(map(str, value)) if isinstance(value, list) else str(value)
    text = UNNAMED.sub(r"\1", text)
    word = text if re.fullmatch(r"[\w./=-]+", text) else json.dumps(text, ensure_ascii=False)
    return f"--{name}={word}" if text.startswith("-") else f"--{name} {word}"


def by_level(notes: Iterable[Note]) -> list[Note]:
    return sorted(notes, key=lambda note: note.level)
