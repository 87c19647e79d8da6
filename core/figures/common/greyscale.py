"""A figure in greys, for print. Its artists are recoloured, so every file format agrees."""

from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.collections import Collection
from matplotlib.colors import to_hex, to_rgba_array
from matplotlib.figure import Figure
from matplotlib.image import AxesImage
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.text import Text

from core.base.palette import COLOURS

_LUMA = 0.299, 0.587, 0.114
# Several of the runs' colours are equally light. These greys keep apart those that share a dash
# pattern, and the first classes; and each is darker than a map.
_OF_RUNS = dict(zip(COLOURS, (0.22, 0.14, 0.05, 0.44, 0.34, 0.62, 0.26, 0.42, 0.54), strict=True))
# More greys than this cannot be told apart.
MOST_GREYS = 6


def distinct_greys(count: int) -> list[str]:
    """As far apart as so many can be."""
    levels = np.linspace(0.25, 0.85, min(max(count, 2), MOST_GREYS))
    return [to_hex((level, level, level)) for level in np.resize(levels, count)]


def _greys(colours: Any) -> Any:
    """RGBA rows."""
    rows = to_rgba_array(colours).copy()
    levels = rows[:, :3] @ _LUMA
    for colour, level in _OF_RUNS.items():
        levels[(np.abs(rows - to_rgba_array(colour))[:, :3] < 1e-3).all(axis=1)] = level
    rows[:, :3] = levels.clip(0, 1)[:, None]
    return rows


def _recolour(artist: Artist, *properties: str) -> None:
    """All are read before any is set, since one may default to another."""
    colours = {name: _greys(getattr(artist, f"get_{name}")()) for name in properties}
    for name, rows in colours.items():
        if rows[:, 3].any():
            artist.set(**{name: rows if isinstance(artist, Collection) else tuple(rows[0])})


def turn_grey(figure: Figure) -> None:
    texts = figure.findobj(Text)
    boxes = [text.get_bbox_patch() for text in texts]
    arrows = [getattr(text, "arrow_patch", None) for text in texts]
    for artist in [*figure.findobj(), *boxes, *arrows]:
        if isinstance(artist, Line2D):
            _recolour(artist, "color", "markerfacecolor", "markeredgecolor")
        elif isinstance(artist, Text):
            _recolour(artist, "color")
        elif isinstance(artist, Patch):
            _recolour(artist, "facecolor", "edgecolor", "hatchcolor")
        elif isinstance(artist, Collection):
            # Colours that come from a colour map are fixed first, or drawing would renew them.
            artist.update_scalarmappable()
            faces, edges = artist.get_facecolor(), artist.get_edgecolor()
            artist.set_array(None)
            artist.update_scalarmappable()
            artist.set(facecolor=faces, edgecolor=edges)
            _recolour(artist, "facecolor", "edgecolor")
        elif isinstance(artist, AxesImage):
            pixels = np.array(artist.to_rgba(np.asarray(artist.get_array()), bytes=True))
            pixels[..., :3] = np.rint(pixels[..., :3] @ _LUMA)[..., None]
            artist.set_data(pixels)
