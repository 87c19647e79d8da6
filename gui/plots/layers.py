"""A figure's background in pieces, since Matplotlib can only draw it all at once."""

from collections.abc import Iterator
from typing import Any, cast

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.ticker import FixedFormatter


def layers(whole: Figure | Axes) -> Iterator[Artist]:
    """Drawn in this order, they give the picture that `Figure.draw` does."""
    unseen: list[Artist] = [whole.patch]
    if isinstance(whole, Axes):
        whole.apply_aspect()
        unseen += [] if whole.axison else [whole.xaxis, whole.yaxis]
    if isinstance(whole, Figure) or (whole.axison and whole.get_frame_on()):
        yield whole.patch
    else:
        unseen += whole.spines.values()
    for artist in sorted(whole.get_children(), key=Artist.get_zorder):
        if artist.get_visible() and not artist.get_animated() and artist not in unseen:
            yield from _pieces(artist)


def _pieces(artist: Any) -> Iterator[Artist]:
    if isinstance(artist, Axes):
        yield from layers(artist)
    elif isinstance(artist, Axis) and _is_placed(artist):
        # Making a tick takes longer than drawing it, so each is a piece, with nothing to draw.
        for count in range(len(artist.majorTicks), len(artist.get_majorticklocs())):
            artist.get_major_ticks(count + 1)
            yield Artist()
        # Drawn whole, it would also measure each label, to place what is already placed.
        yield from cast(Any, artist)._update_ticks()
        yield artist.label
    else:
        yield artist


def _is_placed(axis: Any) -> bool:
    """By `Plot.place` and `set_ticks`."""
    return not axis._autolabelpos and isinstance(axis.get_major_formatter(), FixedFormatter)
