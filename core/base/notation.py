"""How numbers and parameter names are written for people, and read back from them."""

import math
import re
from collections.abc import Iterable
from itertools import islice

from core.base.i18n import tr

# A column with no name is called this in files, whatever the language.
UNNAMED = re.compile(r"\bcolumn (\d+)\b")
_DIGITS = "0123456789-"
_ABOVE = str.maketrans(_DIGITS, "⁰¹²³⁴⁵⁶⁷⁸⁹⁻")
_BELOW = str.maketrans(_DIGITS, "₀₁₂₃₄₅₆₇₈₉₋")
_NUMBER = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)(e[+-]?\d+)?", re.IGNORECASE | re.ASCII)
_GROUPED = re.compile(r"[+-]?[1-9]\d{0,2}([.,])\d{3}(\1\d{3})*", re.ASCII)


def superscript(value: int) -> str:
    return str(value).translate(_ABOVE)


def subscript(value: int) -> str:
    return str(value).translate(_BELOW)


def symbol(name: str) -> str:
    """`w1_2_1` as w¹₂,₁, `b2_1` as b²₁ and `x1` as x₁."""
    first, *rest = map(int, name[1:].split("_"))
    if not rest:
        return name[0] + subscript(first)
    return name[0] + superscript(first) + ",".join(map(subscript, rest))


def component(letter: str, index: int, size: int) -> str:
    """Of a vector, from 0: p₁, p₂, …; or plain p where there is only one."""
    return letter + subscript(index + 1) if size > 1 else letter


def count(value: int) -> str:
    """Thousands set off by a space, which no country reads as a decimal mark."""
    return f"{value:,}".replace(",", "\u00a0") if abs(value) > 9999 else str(value)


def number(value: float, digits: int = 5) -> str:
    """Below a million, every whole digit is written: 183, not 1.8e2."""
    text = f"{value + 0.0:.{digits}g}"
    if "e+" in text and abs(value) < 999_999.5:
        return f"{value:.0f}"
    return re.sub(r"e\+?(-?)0*", r"e\1", text)


def significant(value: float, digits: int) -> float:
    """Rounded to so many significant digits."""
    return float(f"{value:.{digits}g}")


def true_minus(text: str) -> str:
    """For plots and equations, where a hyphen is too short."""
    return text.replace("-", "−")


def label(value: float, within: float) -> str:
    """For a plot: with the fewest digits that come this close."""
    texts = (number(value, digits) for digits in range(1, 18))
    return true_minus(next((t for t in texts if abs(float(t) - value) <= within), ""))


def first_few(texts: Iterable[str], most: int, separator: str = ", ") -> str:
    """With an ellipsis for any others."""
    shown = list(islice(texts, most + 1))
    return separator.join(shown if len(shown) <= most else [*shown[:most], "…"])


def point(values: Iterable[float], digits: int = 5, most: int = 100) -> str:
    return f"({first_few((number(value, digits) for value in values), most)})"


def parse_number(text: str, whole: bool = False) -> float | None:
    """Read `0,01`, `0.01` or `1e-8`. Only a whole number may have thousands marks."""
    text = "".join(text.split()).replace("−", "-")
    if whole and _GROUPED.fullmatch(text):
        text = re.sub(r"[.,]", "", text)
    if not _NUMBER.fullmatch(text):
        return None
    value = float(text.replace(",", "."))
    return value if math.isfinite(value) else None


def duration(seconds: float) -> str:
    for unit, size in (("ns", 1e-9), ("µs", 1e-6), ("ms", 1e-3), ("s", 1)):
        if seconds < 999.5 * size:
            return f"{number(seconds / size, 3)} {unit}"
    return f"{seconds / 60:.0f} min"


def percent(share: float) -> str:
    """Never 0% or 100% unless it is exactly that."""
    digits = next(n for n in range(3, 17) if float(number(100 * share, n)) < 100 or share >= 1)
    return number(100 * share, 2 if share < 0.1 else digits) + "%"


def in_words(names: str) -> str:
    """Columns' names as the user reads them."""
    return UNNAMED.sub(lambda found: tr("column {number}", number=found[1]), names)


def one_line(text: str) -> str:
    """With single spaces, and nothing that a terminal would obey or a file format refuse."""
    return " ".join("".join(c if c.isprintable() else " " for c in text).split())


def short(text: str, length: int = 28) -> str:
    text = in_words(" ".join(text.split()))
    return text if len(text) <= length else text[: length - 1] + "…"


def abridged(text: str, length: int = 28) -> str:
    """`short`, but it loses its middle: the names in a list often differ only at the end."""
    text, tail = in_words(" ".join(text.split())), (length - 1) * 2 // 5
    if len(text) <= length:
        return text
    return text[: length - 1 - tail].rstrip() + "…" + text[len(text) - tail :].lstrip()


def sentence(message: object) -> str:
    """With a capital first letter."""
    text = str(message)
    return text[:1].upper() + text[1:]
