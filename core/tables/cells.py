"""What one cell holds: a number, a gap or a word."""

import re
import unicodedata
from collections.abc import Sequence
from typing import Literal, NamedTuple, TypeVar

T = TypeVar("T")

# A spreadsheet's numbers arrive as floats; all else is text.
Cell = str | float
Row = tuple[Cell, ...]

_GAPS = {"", "na", "n/a", "n.a.", "n/d", "s/d", "nan", "null", "?", "<na>", "\\n"}
# Among labels, these may be labels too.
_GAPS_AMONG_NUMBERS = {
    *("-", "--", "---", "–", "—", ".", "..", "...", "…", "*", "??", "-nan", "none", "nil"),
    *("nd", "n.d.", "n.a", "missing", "sin dato", "sin datos"),
}
_SPREADSHEET_ERROR = re.compile(r"#(n/[ad]|¡?div/0!|[¡¿]?[a-z]+[!?])|err:\d{3}")
_INFINITY = re.compile(r"[+-]?(inf|infinity|∞)", re.IGNORECASE | re.ASCII)
_PLAIN = {
    **{0xFEE0 + code: chr(code) for code in range(0x21, 0x7F)},  # Full-width forms.
    **str.maketrans(dict(zip("−–’\u00a0\u202f\u2009", "--'   ", strict=True))),
}
_CURRENCY = r"(?:[A-Z]{1,2}\$|[$€£¥₹₡₲₩₽]|S/\.?)"
_NUMBER = {
    decimal: re.compile(
        rf"""(?P<sign>[+-]?) (?:(?P<before>{_CURRENCY})\ ?(?P<late_sign>-?))?
        (?P<whole> [1-9]\d{{0,2}} (?P<mark>[{thousands}\ ']) (?:\d{{2,3}}(?P=mark))* \d{{3}} | \d*+)
        (?:[{decimal}](?P<fraction>\d++) | (?=\.)[{decimal}])? (?P<power>[eE][+-]?\d++)?
        (?:\ ?(?P<after>%|{_CURRENCY}))?""",
        re.VERBOSE | re.ASCII,
    )
    for decimal, thousands in (".,", ",.")
}


class Amount(NamedTuple):
    value: float
    # The percent or currency sign it was written with.
    sign: str = ""


def amount(text: str, decimal: str) -> Amount | None:
    """Read `1,234.5`, `12 %`, `-$3` or a debt, `($3.00)` or `3.00-`, given the decimal mark."""
    text = (text if text.isascii() else text.translate(_PLAIN)).strip()
    inner = text[1:-1] if text.startswith("(") and text.endswith(")") else text.removesuffix("-")
    owed = inner != text
    if not (match := _NUMBER[decimal].fullmatch(inner)):
        return Amount(float("inf")) if _INFINITY.fullmatch(text) else None
    sign, before, late_sign, whole, mark, fraction, power, after = match.groups("")
    if not (whole or fraction) or (sign and late_sign):
        return None
    # A bare (3) or 3- is more often a footnote, a code or a grade than a debt.
    if owed and (sign or late_sign or not (before or after or mark or fraction)):
        return None
    digits = whole.replace(mark, "") if mark else whole
    value = float(f"{'-' if owed else sign + late_sign}{digits}.{fraction}{power}")
    return Amount(value / 100 if after == "%" else value, before + after)


def is_gap(text: str, among_numbers: bool = False) -> bool:
    word = text.strip().lower()
    if among_numbers and word in _GAPS_AMONG_NUMBERS:
        return True
    # Na is sodium.
    return (word in _GAPS and text.strip() != "Na") or bool(_SPREADSHEET_ERROR.fullmatch(word))


def kind(cell: Cell) -> Literal["number", "gap", "word"]:
    """A number is one with either decimal mark."""
    if not isinstance(cell, str) or amount(cell, ".") or amount(cell, ","):
        return "number"
    return "gap" if is_gap(cell, among_numbers=True) else "word"


def is_blank(cell: Cell) -> bool:
    return isinstance(cell, str) and not cell.strip()


def filled(row: Row) -> Row:
    return tuple(cell for cell in row if not is_blank(cell))


def extent(row: Row) -> int:
    """How many cells there are up to the last that holds something."""
    end = len(row)
    while end and is_blank(row[end - 1]):
        end -= 1
    return end


def spelling(cell: Cell) -> str:
    """The cell as a name or label, with its spaces and accents in one form."""
    if not isinstance(cell, str):
        return f"{cell:.15g}"
    return " ".join(unicodedata.normalize("NFC", cell).replace("\u200b", "").split())


def as_lines(cells: Sequence[Cell]) -> str:
    """Those that are text, so that all can be searched at once."""
    return "\n".join([cell for cell in cells if isinstance(cell, str)])


def spread(items: Sequence[T], most: int) -> Sequence[T]:
    """A sample taken evenly from first to last."""
    return items[:: len(items) // most + 1]
