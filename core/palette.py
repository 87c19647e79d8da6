"""Colours and line styles, shared by the plots and the window."""

from dataclasses import dataclass

INK = "#22303c"
MUTED = "#5d6b78"
RULE = "#d5dbe1"
ACCENT = "#0b63a5"
WARNING = "#b3261e"
# The inspector's marks.
DOWNHILL, MODEL, EIGENVECTORS = "#c2185b", "#6a3fb5", "#00695c"

# Okabe and Ito's colour-blind safe set without its yellow, then two of Paul Tol's.
COLOURS = (
    "#d55e00",
    "#0072b2",
    "#1a1a1a",
    "#009e73",
    "#cc79a7",
    "#e69f00",
    "#332288",
    "#56b4e9",
    "#882255",
)
# In line widths. Dashes and markers tell runs apart in a grey print.
_DASHES = ((), (4, 1.5), (1.2, 1.4), (6, 1.5, 1.2, 1.5), (2.4, 1.2), (), (8, 2))
_MARKERS = "osD^vPX"

# A surface from its valleys to its heights: pale, so that paths stand out, and ever lighter.
TERRAIN = ("#5f8fc0", "#86b6d3", "#b0d7dc", "#d6ead9", "#f1f2d8", "#fffaf0")
# The same in 3D, where it needs more colour to stand up to shading.
SOLID_TERRAIN = ("#4a82c3", "#6db4de", "#97dbe0", "#c9f0cd", "#fbf3b4", "#ffdfa8")

# By kind of outcome, in order of F. Minima are vivid; what is not a minimum is muted.
_OUTCOME_COLOURS = {
    "minimum": ("#1f78c8", "#f08a1d", "#10a37f", "#d65fa0", "#7a5bd0", "#d9bf1c", "#3fbde8"),
    "valley": ("#0f9aa8", "#c7682b", "#5f9e2f", "#b8478c"),
    "plateau": ("#a98bb5", "#93a396", "#b5a07c", "#7f9fae"),
    "saddle": ("#8c5a3c", "#5c6b2f", "#7d3f62"),
    "maximum": ("#4a4470",),
    "outside": ("#d9cfe6",),
    "elsewhere": ("#c9b9a6",),
    "unfinished": ("#9aa4ad",),
    "diverged": ("#343b42",),
    "singular": ("#7a1f1a",),
}  # fmt: skip


def outcome_colour(kind: str, number: int) -> str:
    """Only the first of a kind has the first colour, however many there are."""
    first, *others = _OUTCOME_COLOURS[kind]
    return others[(number - 2) % len(others)] if number > 1 and others else first


@dataclass(frozen=True)
class Style:
    colour: str
    dashes: tuple[float, ...]
    marker: str


def style_of(index: int) -> Style:
    return Style(
        COLOURS[index % len(COLOURS)],
        _DASHES[index % len(_DASHES)],
        _MARKERS[index % len(_MARKERS)],
    )
