"""An instructor's part of a lab: instructions, and controls that are locked or hidden."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from core.base import i18n
from core.methods import METHODS
from core.methods.rule.method import CONSTANTS, RULE
from core.settings.parameters import Number
from core.settings.toml_section import Section

MAX_INSTRUCTIONS = 50_000
# Besides these, any method's parameter can be named by its key.
LOCKABLE = ("problem", "start", "runs", "seed")
HIDEABLE = (
    *LOCKABLE[:3], "surface", "curves", "detail", "table", "inspector", "theory", "point", "case",
    "multistart", "as_rule",
)  # fmt: skip
KEYS = ("instructions", "lock", "hide", "students_copy")
_NUMBERS = [
    p.key for method in METHODS.values() for p in method.parameters if isinstance(p, Number)
]
_WORKING = ("runs", RULE, CONSTANTS, *_NUMBERS)
# The other parts whose numbers a panel prints, so that hiding any of them hides that panel too.
_PRINTS = {
    "inspector": ("problem", "start", *_WORKING),
    "point": ("problem", "start", "theory"),
    "theory": ("problem", "runs", *_NUMBERS),
    "pictures": ("problem",),
    "sweep": ("runs",),
}

# Markdown, by language.
Texts = Mapping[str, str]


def in_language(texts: Texts) -> str:
    """In the current language, or else in the first one given."""
    return texts.get(i18n.language()) or next(filter(None, texts.values()), "")


def read_texts(section: Section, key: str, longest: int) -> Texts:
    """One text, or a table with one for each language."""
    if isinstance(section.values.get(key), dict):
        texts = section.table(key)
        texts.allow(i18n.LANGUAGES)
        return {code: texts.text(code, longest=longest) for code in texts.values}
    text = section.text(key, longest=longest)
    return {"en": text} if text else {}


@dataclass(frozen=True)
class Guide:
    instructions: Texts
    locked: tuple[str, ...] = ()
    hidden: tuple[str, ...] = ()
    # Whether it was written for students, who may then not edit any of this in the window.
    is_copy: bool = False

    @property
    def text(self) -> str:
        """As it was typed. `Lab.instructions` has the student's values in it."""
        return in_language(self.instructions)


NO_GUIDE = Guide({})


def hides_panel(hidden: Collection[str], key: str) -> bool:
    return any(part in hidden for part in (key, *_PRINTS.get(key, ())))


def hides_working(hidden: Collection[str]) -> bool:
    """Whether what a method works out at each step would give away something hidden."""
    return any(part in hidden for part in _WORKING)


def hides_setting(hidden: Collection[str], key: str) -> bool:
    """A rule's constants are hidden together."""
    return "runs" in hidden or key.partition(".")[0] in hidden


def read_guide(section: Section, studies: Iterable[str]) -> Guide:
    """`studies` are the keys of those that can be hidden."""
    instructions = read_texts(section, "instructions", MAX_INSTRUCTIONS)
    settings = {one.key: None for method in METHODS.values() for one in method.all_parameters}
    settings |= dict.fromkeys([RULE, CONSTANTS])
    locked, hidden = (
        section.words(key, [*parts, *settings]) if section.values.get(key, []) != [] else ()
        for key, parts in (("lock", LOCKABLE), ("hide", (*HIDEABLE, *studies)))
    )
    return Guide(instructions, locked, hidden, section.flag("students_copy", False))


def guide_keys(guide: Guide) -> dict[str, Any]:
    return {
        "students_copy": guide.is_copy or None,
        "lock": guide.locked or None,
        "hide": guide.hidden or None,
    }
