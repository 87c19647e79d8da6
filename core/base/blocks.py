"""The parts of a document, as plain values: what is said, apart from how it is set.

Only `Markdown` is markup. Every other text is shown as it stands.
"""

from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Heading:
    text: str
    # 1 for an experiment, 2 for a part of one.
    level: int = 2


@dataclass(frozen=True)
class Paragraph:
    text: str
    # In bold, before it.
    lead: str = ""


@dataclass(frozen=True)
class Table:
    headings: Sequence[str]
    rows: Sequence[Sequence[str]]


@dataclass(frozen=True)
class Markdown:
    text: str


@dataclass(frozen=True)
class Pictures:
    # Each one's caption, and its PNG.
    pictures: Sequence[tuple[str, bytes]]


Block = Heading | Paragraph | Table | Markdown | Pictures
