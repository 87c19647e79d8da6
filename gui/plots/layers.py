"""A figure's background in pieces, since Matplotlib can only draw it all at once."""

from collections.abc import Iterator

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure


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
            yield from layers(artist) if isinstance(artist, Axes) else [artist]
