"""Colours and line styles, shared by the plots and the window."""

from dataclasses import dataclass
from functools import cache

import numpy as np

INK = "#22303c"
MUTED = "#5d6b78"
RULE = "#d5dbe1"
ACCENT = "#0b63a5"
WARNING = "#b3261e"
RIGHT = "#1b7a43"
# The inspector's marks.
DOWNHILL, MODEL, EIGENVECTORS = "#c2185b", "#6a3fb5", "#00695c"
# The Taylor models, from order 0 to 4.
ORDERS = ("#6b7885", "#b45f06", MODEL, "#2e7d32", "#c2185b")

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
# A table's training, validation and test rows.
PART_COLOURS = ("#9fb0bf", COLOURS[3], COLOURS[0])
# A bar that text can be read on, and the rest of its length.
BAR, TRACK = "#a9cbe8", "#eef2f5"
# In line widths. Dashes and markers tell runs apart in a grey print.
_DASHES = ((), (4, 1.5), (1.2, 1.4), (6, 1.5, 1.2, 1.5), (2.4, 1.2), (), (8, 2))
_MARKERS = "osD^vPX"

# A surface from its valleys to its heights: pale, so that paths stand out, and ever lighter.
SURFACE_SHADES = ("#5f8fc0", "#86b6d3", "#b0d7dc", "#d6ead9", "#f1f2d8", "#fffaf0")
# The same in 3D, where it needs more colour to stand up to shading.
SOLID_SHADES = ("#4a82c3", "#6db4de", "#97dbe0", "#c9f0cd", "#fbf3b4", "#ffdfa8")

# By kind of outcome, in order of F. Minima are vivid; what is not a minimum is muted.
_OUTCOME_COLOURS = {
    "minimum": ("#1f78c8", "#f08a1d", "#10a37f", "#d65fa0", "#7a5bd0", "#d9bf1c", "#3fbde8"),
    "valley": ("#0f9aa8", "#c7682b", "#5f9e2f", "#b8478c"),
    "plateau": ("#a98bb5", "#93a396", "#b5a07c", "#7f9fae"),
    "saddle": ("#8c5a3c", "#5c6b2f", "#7d3f62"),
    "maximum": ("#4a4470",),
    "elsewhere": ("#c9b9a6",),
    "unfinished": ("#9aa4ad",),
    "diverged": ("#343b42",),
    "singular": ("#7a1f1a",),
    "solved": ("#1f78c8",),
    "validation": ("#1f78c8",),
    "converged": ("#10a37f",),
}  # fmt: skip


# So many more of each stationary kind are picked to look unlike all the others.
_PICKED = 20
# The rest come from a cube of this side, which leaves out what is nearly black or white.
_SIDE, _DARKEST = 176, 40


def outcome_colour(kind: str, number: int) -> str:
    """Each outcome has its own, however many there are. Numbers start at 1."""
    if number <= len(_OUTCOME_COLOURS[kind]):
        return _OUTCOME_COLOURS[kind][number - 1]
    picked = _picked_colours()
    if number <= len(picked[kind]):
        return picked[kind][number - 1]
    slot = number * len(picked) + list(picked).index(kind)
    while True:
        # A multiplier prime to the cube's size visits every cell once, in long strides.
        cell = slot * 3_369_417 % _SIDE**3
        colour = _hex([_DARKEST + cell // _SIDE**power % _SIDE for power in range(3)])
        if not any(colour in colours for colours in picked.values()):
            return colour
        slot += _SIDE**3 // 2


def _hex(channels: list[int]) -> str:
    return "#" + bytes(channels).hex()


@cache
def _picked_colours() -> dict[str, list[str]]:
    """Each next colour is the one farthest from all those taken."""
    picked = {kind: list(colours) for kind, colours in _OUTCOME_COLOURS.items()}
    pool = 34 + 13 * np.indices((16, 16, 16)).reshape(3, -1).T
    is_vivid = np.ptp(pool, axis=1) > 100
    gaps = np.full(len(pool), np.inf)

    def take(colour: str) -> None:
        # Lightness counts for little, since the basin map shades each colour.
        change = pool - list(bytes.fromhex(colour[1:]))
        np.minimum(gaps, change.var(axis=1) + 0.15 * change.mean(axis=1) ** 2, out=gaps)

    for colours in _OUTCOME_COLOURS.values():
        for colour in colours:
            take(colour)
    for _ in range(_PICKED):
        for kind in ("minimum", "valley", "plateau", "saddle", "maximum"):
            suits = is_vivid == (kind in ("minimum", "valley"))
            picked[kind].append(_hex(pool[(gaps * suits).argmax()].tolist()))
            take(picked[kind][-1])
    return picked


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
