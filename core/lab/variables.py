"""`[variables]`: the numbers that differ from one student to the next.

The recipe in `Variable.pick` and `normal_id` is published in the manual. Marks depend on it,
so it must never change.
"""

import hashlib
import math
import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import Any

from core.base import notation
from core.base.errors import InputError
from core.base.i18n import tr
from core.lab.calculation import MAX_LENGTH, Values, as_number, calculate
from core.problems.formula.tokens import LETTER
from core.settings.parameters import Number, is_number
from core.settings.toml_section import Section, quoted

MAX_VARIABLES, MAX_VALUES, MAX_STEPS = 50, 1000, 10**12
_NAME = re.compile(rf"[{LETTER}][{LETTER}0-9_]{{0,23}}")
_LOW, _HIGH = Number("low", "", None, help=""), Number("high", "", None, help="")
_DEFAULT = Number("default", "", None, help="")
_STEP = Number("step", "", None, low=0, low_excluded=True, help="")


def normal_id(student: str) -> str:
    """The same for any two ways of typing one id. A spreadsheet drops a number's leading zeros and
    may group its thousands, so neither counts."""
    folded = unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", student).casefold())
    text = "".join(map(_plain, folded)).rstrip(".,;")
    if re.fullmatch(r"[0-9]+|[0-9]{1,3}([.,][0-9]{3})+", text):
        return re.sub("[.,]", "", text).lstrip("0") or "0"
    return text


def _plain(character: str) -> str:
    category = unicodedata.category(character)
    if category[0] in "ZC":
        return ""
    if category == "Nd":
        return str(unicodedata.decimal(character))
    return "-" if category == "Pd" or character == "−" else character


def tidy(value: float) -> float:
    """An int if it is whole, since some keys take no other."""
    return int(value) if float(value).is_integer() and abs(value) <= 2**53 else float(value)


def number_of(formula: str, values: Values) -> float:
    """To 12 digits, so that 3*A is 3.3 where A is 1.1, whatever the machine's rounding."""
    if (name := formula.strip("{ }")) in values:
        return values[name]
    return rounded(calculate(formula, values), formula)


def rounded(result: Any, formula: str) -> float:
    if not is_number(value := as_number(result)):
        raise InputError(tr("{value} is not a number within ±1e100", value=quoted(formula)))
    return tidy(value if value.is_integer() else notation.significant(value, 12))


def spelt(value: float) -> str:
    """With every digit that it has."""
    return str(value) if isinstance(value, int) else notation.label(value, 0).replace("−", "-")


def listing(values: Values) -> str:
    return ", ".join(f"{name} = {spelt(value)}" for name, value in values.items())


@dataclass(frozen=True)
class Variable:
    """It has `values`, or a `formula` in those before it, or else a range."""

    name: str
    low: float = 0
    high: float = 0
    step: float = 1
    values: tuple[float, ...] = ()
    formula: str = ""
    # Its value when there is no student's id, if that is not to be drawn too.
    default: float | None = None

    @property
    def count(self) -> int:
        """Of the values that can be drawn."""
        if self.values or self.formula:
            return len(self.values) or 1
        low, high, step = self._as_written
        return int((high - low) / step) + 1

    @property
    def _as_written(self) -> Iterable[Decimal]:
        return (Decimal(repr(number)) for number in (self.low, self.high, self.step))

    def pick(self, seed: int, student: str) -> float:
        if self.default is not None and not normal_id(student):
            return self.default
        digest = hashlib.sha256(f"{seed}\n{normal_id(student)}\n{self.name}".encode()).digest()
        place = int.from_bytes(digest, "big") % self.count
        low, _, step = self._as_written
        return tidy(self.values[place] if self.values else float(low + place * step))

    @property
    def stated(self) -> Any:
        """As a lab file has it."""
        limits = {"low": self.low, "high": self.high, "step": self.step}
        if self.default is None or self.formula:
            return self.formula or list(self.values) or limits
        drawn = {"values": list(self.values)} if self.values else limits
        return {**drawn, "default": self.default}


def draw_values(variables: Sequence[Variable], seed: int, student: str) -> dict[str, float]:
    """Raises InputError if a formula has no value."""
    values: dict[str, float] = {}
    for one in variables:
        try:
            values[one.name] = (
                number_of(one.formula, values) if one.formula else one.pick(seed, student)
            )
        except InputError as error:
            raise in_variant(InputError(f"variables.{one.name}: {error}"), values) from error
    return values


def in_variant(error: InputError, values: Values) -> InputError:
    if not values:
        return error
    shown = notation.short(listing(values), 200)
    return InputError(tr("{error} (in the variant with {values})", error=error, values=shown))


def read_variables(section: Section) -> tuple[Variable, ...]:
    """`section` is `[variables]` itself."""
    if len(section.values) > MAX_VARIABLES:
        section.fail(tr("the limit is {most} variables", most=MAX_VARIABLES))
    return tuple(_read_variable(section, name) for name in section.values)


def _read_variable(section: Section, name: str) -> Variable:
    if not _NAME.fullmatch(name):
        section.fail(
            tr("{name} cannot be a name: use a letter, and then up to 23 letters, digits or _",
               name=quoted(name))
        )  # fmt: skip
    keys, key, default = section, name, None
    if isinstance(section.values[name], dict):
        keys = section.table(name)
        keys.allow(["low", "high", "step", "values", "formula", "default"])
        if "default" in keys and "formula" not in keys:
            default = tidy(keys.setting(_DEFAULT))
        if not (key := next((one for one in ("values", "formula") if one in keys), "")):
            return replace(_read_range(keys, name), default=default)
        if len(keys.values) > 1 + (default is not None):
            keys.fail(tr("give only one of {keys}", keys="low/high/step, values, formula"))
    given = keys.values[key]
    if isinstance(given, str) and given.strip():
        return Variable(name, formula=keys.text(key, longest=MAX_LENGTH).strip())
    values = given if isinstance(given, list) else [given]
    if not (0 < len(values) <= MAX_VALUES and all(map(is_number, values))):
        keys.reject(
            key,
            tr("expected a range such as {example}, a list of up to {most} numbers, or a formula",
               example="{ low = 1, high = 2, step = 0.1 }", most=MAX_VALUES),
        )  # fmt: skip
    return Variable(name, values=tuple(map(tidy, values)), default=default)


def _read_range(keys: Section, name: str) -> Variable:
    is_whole = all(type(keys.required(key)) is int for key in ("low", "high"))
    low, high = keys.setting(_LOW), keys.setting(_HIGH)
    if high < low:
        keys.reject("high", tr("it must not be below low"))
    # Otherwise the largest power of ten that makes a hundred steps.
    power = 0 if is_whole or low == high else math.floor(math.log10(high - low) + 1e-9) - 2
    step = keys.setting(_STEP) or float(f"1e{max(power, -300)}")
    if (high - low) / step > MAX_STEPS:
        keys.fail(tr("step is too small for this range"))
    return Variable(name, tidy(low), tidy(high), tidy(step))
