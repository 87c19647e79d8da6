"""A student's number, read as people type it. It may be a sum, but not in the lab's names."""

import math
import re
import unicodedata
from contextlib import suppress
from typing import NamedTuple

from core.base import notation
from core.base.errors import InputError
from core.base.i18n import tr
from core.lab.calculation import as_number, calculate

MAX_LENGTH = 200

_SIGNS = str.maketrans("−–—‐‑‒，．％＝’´", "------,.%=''")
# Whatever comes before the last = sign is the student's working; before < only a name.
_LABEL = re.compile(r".*(?:(?<![<>!])[=≈≃≅~]|[^\W\d]:)|\s*[^\W\d]\w*\s*(?:[<>]=?|[≤≥])", re.DOTALL)
_UNIT = re.compile(
    r"(?:°|(?<![^\W\d])(?:iterations?|iteraci[oó]n(?:es)?|iter|steps?|pasos?|updates?|epochs?"
    r"|actualizaci[oó]n(?:es)?|[eé]pocas?|evaluations?|evaluaci[oó]n(?:es)?|minim(?:a|um)|times"
    r"|m[ií]nimos?|degrees?|grados?|veces|starts?|inicios?|neurons?|neuronas?))$",
    re.IGNORECASE,
)
_PERCENT = re.compile(r"(?:%|per ?cent|por ?ciento)$", re.IGNORECASE)
_NUMERAL = re.compile(r"(?:\d|[.,](?=\d))(?:[\d.,']|(?<=\d) (?=\d))*")
_EITHER = re.compile(r"[1-9]\d{0,2}([.,'])\d{3}")
_GROUPED = re.compile(r"([1-9]\d{0,2}([ .,'])\d{3}(?:\2\d{3})*)(?:(?!\2)[.,](\d*))?")
_PLAIN = re.compile(r"(\d*)(?:[.,']((?:\d{3} )*\d*))?")


class Reading(NamedTuple):
    # What it may mean, the likeliest first. 1,234 has two meanings, and what cannot be read none.
    values: tuple[float, ...] = ()
    is_percent: bool = False

    def __str__(self) -> str:
        """How it was read, to show beside what was typed."""
        texts = [notation.number(value, 8) for value in self.values]
        if len(texts) > 1:
            return tr("{one} or {other}", one=", ".join(texts[:-1]), other=texts[-1])
        return "".join(texts)


def read_number(typed: str) -> Reading:
    if len(typed.strip()) > MAX_LENGTH:
        return Reading()
    text = " ".join("".join(map(_plain, typed)).replace("{,}", ",").split())
    text = text[label.end() :] if (label := _LABEL.match(text)) else text
    text = _UNIT.sub("", text.strip(" $").removesuffix(".")).strip()
    text, percents = _PERCENT.subn("", text)
    text = re.sub(r"(?<=[\d.]) ?[eE] ?([-+]?) ?(?=\d)", r"e\1", text.strip())
    text = re.sub(r"(?<=\d) ?[xX] ?(?=10)", "*", text)
    # 9.3e is half typed, not 9.3 times e. A comparison or a list is no number.
    if re.search(r"\d[eE](?![-+]?\d|\^|xp)|[<>≤≥≠\[\"]|, |;", text):
        return Reading()
    formulas, values = [], []
    for thousands in ("", ".", ",'", ".,'"):
        with suppress(InputError):
            formulas.append(_with_points(text, thousands))
    for formula in dict.fromkeys(formulas):
        with suppress(InputError):
            values.append(as_number(calculate(formula, {})))
    finite = (value / 100**percents for value in values if math.isfinite(value))
    return Reading(tuple(dict.fromkeys(finite)), bool(percents))


def _plain(character: str) -> str:
    if unicodedata.category(character) == "Cf":
        return ""
    return str(unicodedata.decimal(character, character)).translate(_SIGNS)


def _with_points(text: str, thousands: str) -> str:
    """With each numeral as a formula has it. These marks group thousands where they could."""

    def plain(found: re.Match[str]) -> str:
        numeral, either = found[0], _EITHER.fullmatch(found[0])
        is_decimal = either and (either[1] not in thousands or text[found.end() :][:1] == "e")
        if not is_decimal and (grouped := _GROUPED.fullmatch(numeral)):
            whole, decimals = grouped[1], grouped[3]
        elif simple := _PLAIN.fullmatch(numeral):
            whole, decimals = simple.groups()
        else:
            raise InputError(numeral)
        return re.sub(r"[^\d.]", "", whole.replace(".", "") + (f".{decimals}" if decimals else ""))

    return _NUMERAL.sub(plain, text)
