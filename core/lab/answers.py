"""The student's part of a lab file: `student`, `[answers]` and `[pins]`."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from core.base.i18n import tr
from core.lab.questions import MAX_QUESTIONS
from core.lab.toml_text import savable
from core.settings.parameters import Number, is_number
from core.settings.toml_section import Section

MAX_ANSWER = 20_000
_RUN = Number("run", "", 0, low=0, high=1000, whole=True, help="")
_ITERATION = Number("iteration", "", None, low=0, help="")


@dataclass(frozen=True)
class Pin:
    """An experiment as it was when it was attached to an answer."""

    # Its section of a lab file, but for where its table is.
    setup: Mapping[str, Any]
    # Which plot, in the window's own words.
    plot: str = ""
    # The selected run's position, and the timeline's; None for its end.
    run: int = 0
    iteration: float | None = None


def read_student(top: Section) -> str:
    """An id that is a number may have no quotes."""
    given = top.values.get("student")
    return str(int(given)) if is_number(given) and given == int(given) else top.text("student")


def _by_question(top: Section, key: str) -> Section:
    section = top.table(key) if key in top else Section({})
    if len(section.values) > 2 * MAX_QUESTIONS:
        section.fail(tr("there are more of them than a lab can have questions"))
    return section


def read_answers(top: Section) -> dict[str, str]:
    """Whatever is there is an answer, if only one that cannot be read."""
    given = _by_question(top, "answers").values
    return {name: _as_typed(value)[:MAX_ANSWER] for name, value in given.items()}


def _as_typed(value: object) -> str:
    if isinstance(value, str):
        return value
    if not is_number(value):
        return "?" if isinstance(value, int | list | dict) else str(value)
    # TOML's 1.234 is not a thousand and more, as a typed one might be.
    return re.sub(r"^(-?[1-9]\d{0,2}\.\d{3})$", r"\g<1>0", repr(value))


def read_pins(top: Section) -> dict[str, Pin]:
    pins = _by_question(top, "pins")
    return {name: _read_pin(pins.table(name)) for name in pins.values}


def _read_pin(section: Section) -> Pin:
    section.allow(["setup", "plot", "run", "iteration"])
    setup = savable(section.table("setup"))
    return Pin(setup, section.text("plot"), section.setting(_RUN), section.setting(_ITERATION))


def pin_keys(pin: Pin) -> dict[str, Any]:
    return {
        "plot": pin.plot or None,
        "run": pin.run,
        "iteration": pin.iteration,
        "setup": pin.setup,
    }
