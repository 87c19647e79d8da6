"""Which separator a text uses, judged on a sample of its lines.

General sniffers go by the pattern of characters, and so split `1,5 2,5` at the commas and aligned
columns at a stray tab. This one also asks which split leaves numbers whole.
"""

import csv
import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from core.base.i18n import N_, tr
from core.settings.toml_section import quoted
from core.tables.cells import filled, kind
from core.tables.dates import is_date
from core.tables.grid import Grid
from core.tables.options import AmbiguousTable, reading_answers

# In order of preference.
MARKS = {"tab": "\t", "semicolon": ";", "comma": ",", "bar": "|"}

_SPACED_CELL = re.compile(r'"((?:[^"]|"")*+)"(?!\S)|(\S+)')
_COMMA_NUMBER = re.compile(r"[-+−]?(\d+|\d{1,3}(\.\d{3})+)(,\d+([eE][-+]?\d+)?)?")
_SAMPLE_LINES, _SAMPLE_LENGTH = 60, 20_000


class _Split(NamedTuple):
    # How many lines have the commonest width, and how many of their characters are in numbers.
    regular: int
    digits: int
    rows: list[tuple[str, ...]]


def split_spaces(line: str) -> tuple[str, ...]:
    if '"' not in line:
        return tuple(line.split())
    return tuple(bare or inner.replace('""', '"') for inner, bare in _SPACED_CELL.findall(line))


def detect(lines: Sequence[str], decimal: str, grid: Grid) -> str:
    sample = _sample(lines)
    splits = {name: _split(list(sample.values()), name) for name in MARKS}
    most = max(split.regular for split in splits.values())
    # A title may happen to fit the wrong separator, so the numbers decide between close ones.
    close = [name for name in MARKS if splits[name].regular >= 0.8 * most]
    best = max(close, key=lambda name: (splits[name].digits, splits[name].regular))
    if best == "comma" and most and _is_one_column(sample, decimal, grid):
        return "none"
    spaced = _split(list(sample.values()), "space")
    if not most:
        return "space" if _is_spaced(spaced, list(sample.values())) else "none"
    return "space" if _spaces_fit_better(spaced, splits[best], best) else best


def _sample(lines: Sequence[str]) -> dict[int, str]:
    """Lines from both ends by their number, without the comments."""
    sample = {}
    for order in (range(len(lines)), reversed(range(len(lines)))):
        count = length = 0
        for index in order:
            if (line := lines[index]).strip() and not line.startswith(("# ", "//")):
                sample[index + 1] = line.rstrip("\n")
                count, length = count + 1, length + len(line)
                if count == _SAMPLE_LINES or (count > 4 and length > _SAMPLE_LENGTH):
                    break
    return dict(sorted(sample.items()))


def _cells(line: str, separator: str) -> tuple[str, ...]:
    if separator == "space":
        return split_spaces(line)
    if '"' not in line:
        return tuple(line.split(MARKS[separator]))
    line = line[: csv.field_size_limit()]
    return tuple(next(csv.reader([line], delimiter=MARKS[separator], skipinitialspace=True)))


def _split(lines: list[str], separator: str) -> _Split:
    rows = [_cells(line, separator) for line in lines]
    regular = _regular(rows)
    if separator == "tab":
        collapsed = _regular([tuple(map(str, filled(row))) for row in rows])
        regular = max(regular, collapsed, key=len)
    several = sum(len(row) > 1 for row in rows)
    if not regular or (2 * several < len(rows) and (several < 2 or len(rows[-1]) < 2)):
        return _Split(0, 0, [])
    numbers = (cell for row in regular for cell in row if kind(cell) == "number")
    return _Split(len(regular), sum(len(cell.strip()) for cell in numbers), regular)


def _regular(rows: list[tuple[str, ...]]) -> list[tuple[str, ...]]:
    widths = Counter(len(row) for row in rows if len(row) > 1)
    width = max(widths, key=lambda width: (widths[width], width), default=0)
    return [row for row in rows if len(row) == width]


def _is_spaced(spaced: _Split, lines: list[str]) -> bool:
    """Names of several words are one column, and so are amounts such as `5 %` and `1 234,5`."""
    if not spaced.digits:
        return spaced.regular == len(lines) > 2
    if len(split_spaces(lines[0])) == 1 and all(kind(line) != "word" for line in lines[1:]):
        return False
    return not all(map(_is_one_amount, spaced.rows[1:] or spaced.rows))


def _spaces_fit_better(spaced: _Split, marked: _Split, separator: str) -> bool:
    if spaced.digits <= marked.digits or spaced.regular < 0.8 * marked.regular:
        return False
    if separator == "comma" and spaced.regular > marked.regular:
        return True
    return 2 * sum(any(map(_is_run_of_numbers, row)) for row in marked.rows) > marked.regular or (
        separator == "comma" and all(kind(cell) == "number" for cell in spaced.rows[-1])
    )


def _is_one_amount(row: tuple[str, ...]) -> bool:
    return kind(" ".join(row)) == "number" and any(kind(cell) != "number" for cell in row)


def _is_run_of_numbers(cell: str) -> bool:
    is_several = kind(cell) == "word" and sum(kind(part) != "word" for part in cell.split()) > 1
    return is_several and not is_date(cell)


def _is_one_column(sample: dict[int, str], decimal: str, grid: Grid) -> bool:
    """Whether lines such as `1,5` are numbers with a decimal comma, and not pairs."""
    texts = {line: text.strip() for line, text in sample.items() if kind(text) != "gap"}
    above = []
    while texts and not _COMMA_NUMBER.fullmatch(texts[min(texts)]):
        above.append(texts.pop(min(texts)))
    if not texts or not all(map(_COMMA_NUMBER.fullmatch, texts.values())):
        return False
    if above and "," in above[-1]:
        return False
    if above or decimal == "comma":
        return True
    line = next((line for line, text in texts.items() if "," in text), min(texts))
    if decimal == "point" or ("." in texts[line] and len(texts) < 3):
        return False
    # Pairs would all have a comma, no leading zero, and minus signs on either side.
    if any("," not in text or re.search(r",0\d|^-", text) for text in texts.values()):
        raise AmbiguousTable(
            tr(
                "line {line}: {value} may be one number or two",
                line=line,
                value=quoted(texts[line]),
            ),
            "separator",
            ("none", "comma"),
        )
    grid.note(
        N_("Line {line}: {value} was read as two numbers."),
        line=line,
        value=quoted(texts[line]),
    ).asking(*reading_answers("separator", "comma", "none"))
    return False
