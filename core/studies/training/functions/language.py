"""What the exported functions have in common, whatever their language.

A user's names and labels reach the source only through `Language.text`, as string literals: never
in a comment or an identifier, and never through a template.
"""

import math
import re
import textwrap
import unicodedata
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Sequence
from pathlib import Path
from string import Template
from typing import Any, ClassVar, NamedTuple

import numpy as np

from core import VERSION
from core.base import notation
from core.base.files import safe_names
from core.base.i18n import N_, tr
from core.datasets.encoding import Feature
from core.problems.network.saved_model import Model
from core.tables.dates import DAY_FIRST

WIDTH = 92
# MATLAB's limit.
LONGEST_NAME = 63
# The commonest of the words that a table's reader takes for a gap.
GAP_WORDS = ("", "na", "n/a", "nan", "null", "?")
# A date is rewritten by each of these in turn, and must then match DATE.
DATE = r"^\d{4}[-/.]\d\d?[-/.]\d\d?([ T]\d+:\d\d(:\d\d(\.\d+)?)?)?$"
_YEAR_LAST = r"^(\d\d?)[-/.](\d\d?)[-/.](\d{4})"
_REWRITINGS = (
    (r"^([12]\d{3})(\d\d)(\d\d)$", r"\1-\2-\3"),
    (r"^([12]\d{3})[-/]?(\d\d)$", r"\1-\2-01"),
    (r"^(\d+:)", r"1970-01-01 \1"),
)

# Where a template has $about_x, this becomes a comment.
REMARKS = {
    "about_number": N_("A number is scaled: (value - centre) / spread."),
    "about_date": N_("A date is counted in days since 1970, kept within the training rows' range, "
                     "and scaled. Write it as 2021-03-31 or 2021-03-31 14:30."),
    "about_label": N_("A label is one-hot: 1 in its own unit, and 0 in the others."),
    "about_fill": N_("A gap is filled from the training rows. A case with nothing but gaps, or "
                     "with an unknown label, gets no prediction."),
    "about_layers": N_("Each layer computes a = f(W a + b)."),
    "about_weights": N_("Row i of W holds the weights into neuron i."),
    "about_departures": N_("The network is given how far each lag's value was from the usual, and "
                           "says how far the next will be."),
    "about_usual": N_("What is usual: the last value, if differences are taken, plus the mean of "
                      "the same period in earlier seasons."),
    "about_floors": N_("With a floor, the logarithm is taken. Below the floor it goes on as a "
                       "straight line."),
    "about_inputs": N_("The inputs, in order. range is that of the training rows, and fill is "
                       "what a gap becomes."),
}  # fmt: skip
# And these become strings. Each is said after the input's name.
MESSAGES = {
    "is_outside": N_("outside the training range, so the prediction is only a guess"),
    "is_unknown": N_("unknown label"),
    "is_no_number": N_("expected a number"),
    "is_no_date": N_("expected a date such as 2021-03-31"),
}


class Code(NamedTuple):
    """Our own, to be written as it stands."""

    text: str


def coding_of(feature: Feature) -> str:
    return "label" if feature.labels else "date" if feature.date_order else "number"


def input_keys(feature: Feature) -> dict[str, Any]:
    """All that the exported coding knows of an input."""
    keys: dict[str, Any] = {"name": feature.name, "coding": Code(f"code_{coding_of(feature)}")}
    fill = feature.units(np.array([math.nan if feature.fill is None else feature.fill], float))
    if feature.labels:
        keys["labels"] = list(feature.labels)
        values = list(map(notation.parse_number, feature.labels))
        is_numeric = any(value is not None for value in values)
        keys["values"] = [math.nan if v is None else v for v in values if is_numeric]
    else:
        keys |= {"centre": feature.centre, "spread": feature.spread}
        keys["range"] = list(feature.span or (-math.inf, math.inf))
        if feature.date_order:
            keys["day_first"] = feature.date_order == DAY_FIRST
        else:
            keys["gaps"] = list(feature.gap_values)
    return keys | {"fill": fill[:, 0].tolist()}


def example(feature: Feature) -> str | float:
    """A value that the input could have."""
    if feature.labels:
        return feature.labels[int(feature.fill or 0)]
    middle = sum(feature.span) / 2 if feature.span else feature.centre
    if feature.date_order:
        return str(np.datetime64(round(np.clip(middle, -1e5, 1e5) * 1440), "m")).replace("T", " ")
    return notation.significant(middle, 6)


def identifier(name: str, reserved: Collection[str]) -> str:
    """The nearest name that both languages allow. One that they allow already is kept."""
    plain = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode()
    plain = re.sub(r"\W+", "_", plain)
    if not plain[:1].isalpha() or plain in reserved:
        plain = f"network_{plain.lstrip('_')}".rstrip("_")
    return plain[:LONGEST_NAME]


class Language(ABC):
    title: ClassVar[str]
    suffix: ClassVar[str]
    comment_mark: ClassVar[str]
    # What ends a line that goes on in the next.
    continuation: ClassVar[str]
    # The formula of each of TRANSFERS, and the function for each `coding_of` an input.
    transfers: ClassVar[dict[str, str]]
    codings: ClassVar[dict[str, str]]
    # Names that its file should not have.
    reserved: ClassVar[Collection[str]]

    @abstractmethod
    def source(self, model: Model, name: str) -> str: ...

    @abstractmethod
    def text(self, text: str) -> str:
        """A literal of exactly this text, on one line."""

    @abstractmethod
    def rewriting(self, pattern: str, replacement: str) -> str:
        """The expression that rewrites the variable `text`."""

    @abstractmethod
    def usable_path(self, path: Path) -> Path:
        """The same, unless the function could not be run from a file of that name."""

    def file_names(self, runs: Iterable[str]) -> list[str]:
        """Each can be imported or called, and they differ even ignoring case."""
        stems = (identifier(f"{run[:40]}_network", self.reserved)[:50].lower() for run in runs)
        # A repeated name is numbered after a hyphen.
        return [stem.replace("-", "_") + self.suffix for stem in safe_names(stems)]

    def comment(self, text: str, indent: str = "") -> str:
        start = f"{indent}{self.comment_mark} "
        return textwrap.fill(text, WIDTH, initial_indent=start, subsequent_indent=start)

    def wrapped(self, opening: str, items: Iterable[str], closing: str, indent: str) -> str:
        """Items with commas between them, on as many lines as they need."""
        lines, separator = [opening], ""
        for item in items:
            if separator and len(lines[-1].rpartition("\n")[2]) + len(item) + 2 > WIDTH:
                lines[-1] += "," + self.continuation
                lines.append(indent + item)
            else:
                lines[-1] += separator + item
            separator = ", "
        return "\n".join(lines) + closing

    def filled(self, template: str, model: Model, **code: str) -> str:
        """`code` is put in as it stands: a $ in it is not looked at again."""

        def remark(found: re.Match[str]) -> str:
            return self.comment(tr(REMARKS[found[2]]), found[1]).replace("$", "$$")

        count = tr("expected {count} values for each case, one for each input",
                   count=len(model.inputs))  # fmt: skip
        rewritings = (self.rewriting(*pair) for pair in _REWRITINGS)
        return Template(re.sub(r"( *)\$(about_\w+)", remark, template)).substitute(
            {key: self.text(tr(message)) for key, message in MESSAGES.items()},
            wrong_count=self.text(count),
            day_first=self.rewriting(_YEAR_LAST, r"\3-\2-\1"),
            month_first=self.rewriting(_YEAR_LAST, r"\3-\1-\2"),
            rewritings="\n    ".join(rewritings),
            date=DATE,
            gap_words=", ".join(map(self.text, GAP_WORDS)),
            **code,
        )

    def coding_functions(self, model: Model) -> list[str]:
        return [self.codings[kind] for kind in dict.fromkeys(map(coding_of, model.inputs))]


def introduction(model: Model, *more: str) -> Sequence[str]:
    network = model.network
    return [
        tr("A {layers} network ({transfer}), trained in Ladera {version}.",
           layers="-".join(map(str, network.layers)), transfer=", ".join(network.transfer),
           version=VERSION),
        *more,
    ]  # fmt: skip
