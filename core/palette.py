"""Colours and line styles, shared by the plots and the window."""

from dataclasses import dataclass

INK = "#22303c"
MUTED = "#5d6b78"
RULE = "#d5dbe1"
ACCENT = "#0b63a5"
WARNING = "#b3261e"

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
