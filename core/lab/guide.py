"""An instructor's part of a lab: instructions, and controls that are locked or hidden."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from core.base import i18n
from core.methods import METHODS
from core.methods.rule.method import CONSTANTS, RULE
from core.settings.toml_section import Section

MAX_INSTRUCTIONS = 50_000
# Besides these, any method's parameter can be named by its key.
LOCKABLE = ("problem", "start", "runs", "seed")
HIDEABLE = (
    *LOCKABLE[:3], "surface", "curves", "detail", "table", "inspector", "theory", "point", "case",
)  # fmt: skip
KEYS = ("instructions", "lock", "hide")


@dataclass(frozen=True)
class Guide:
    # Markdown, by language.
    instructions: Mapping[str, str]
    locked: tuple[str, ...] = ()
    hidden: tuple[str, ...] = ()

    @property
    def text(self) -> str:
        """In the current language, or else in the first one given."""
        return self.instructions.get(i18n.language()) or next(iter(self.instructions.values()), "")


NO_GUIDE = Guide({})


def read_guide(section: Section, studies: Iterable[str]) -> Guide:
    """`studies` are the keys of those that can be hidden."""
    if isinstance(section.values.get("instructions"), dict):
        texts = section.table("instructions")
        texts.allow(i18n.LANGUAGES)
        instructions = {code: texts.text(code, longest=MAX_INSTRUCTIONS) for code in texts.values}
    else:
        text = section.text("instructions", longest=MAX_INSTRUCTIONS)
        instructions = {"en": text} if text else {}
    settings = {one.key: None for method in METHODS.values() for one in method.all_parameters}
    settings |= dict.fromkeys([RULE, CONSTANTS])
    locked, hidden = (
        section.words(key, [*parts, *settings]) if section.values.get(key, []) != [] else ()
        for key, parts in (("lock", LOCKABLE), ("hide", (*HIDEABLE, *studies)))
    )
    return Guide(instructions, locked, hidden)


def guide_keys(guide: Guide) -> dict[str, Any]:
    return {"lock": guide.locked or None, "hide": guide.hidden or None}
