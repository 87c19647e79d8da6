"""A plane that moves keeps its background, and each frame is still what a new plot would draw."""

from dataclasses import replace

import numpy as np
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure

from core.figures import ContourMap, Surface
from core.figures.common.moving_text import MovingText
from core.figures.common.page import styled
from core.problems.map_view import View
from core.studies.runs.map_grids import GridRequest, MapGrids
from tests.core.figures.reading import drawn, scene
from tests.core.figures.test_planes import assert_contours_are_of, error, network, view, words

RUN = "method = 'steepest-descent'\nrate = 0.05\nmax_iterations = 60"
FORMULA = "kind = 'formula'\nformula = 'sin(x1*x3) + (x2 - x4)^2 + log(x1 + x3 + 3) + x4^2'"
SIZE = 300, 280


def frames(shown, cursors, zoom=None):
    first, grids = GridRequest.of(shown.runs, 0, 0), MapGrids()
    for cursor in cursors:
        request = replace(first, row=first.planes.row_at(cursor), zoom=zoom, is_draft=True)
        yield cursor, replace(shown, grid=grids.grid(request))


def painted(plot, cursor, background=None):
    """As a canvas does it. Returns the pixels and the background."""
    canvas = plot.figure.canvas
    plot.seek(cursor)
    if background is None:
        canvas.draw()
        background = canvas.copy_from_bbox(plot.figure.bbox)
    canvas.restore_region(background)
    for artist in plot.moving():
        artist.draw(canvas.get_renderer())
    return np.array(canvas.buffer_rgba()), background


@pytest.mark.parametrize("kind", [ContourMap, Surface])
@pytest.mark.parametrize(
    ("problem", "plane"), [(network(5), "slice"), (network(5), "hessian"), (FORMULA, "slice")]
)
@styled()
def test_a_kept_background_gives_the_picture_of_a_new_one(kind, problem, plane):
    shown = scene(problem, RUN, rest=view(plane))
    plot, background, kept = drawn(kind, shown, size=SIZE), None, 0
    for cursor, one in frames(shown, [0, 20, 20.5, 21, 22, np.inf]):
        is_new = plot.show(one)
        kept += not is_new
        pixels, background = painted(plot, cursor, None if is_new else background)
        assert np.array_equal(pixels, painted(drawn(kind, one, cursor, SIZE), cursor)[0]), cursor
    assert kept >= 2
    assert not plot.moving_surface


@styled()
def test_the_contours_and_the_note_of_a_later_frame_are_of_its_own_point():
    shown = scene(network(5), RUN, rest=view("slice"))
    (_, first), (_, later) = frames(shown, [10, 40], View((0, 1), (-4, -4), (4, 4)))
    plot = drawn(ContourMap, first, size=SIZE)
    assert not plot.show(later)
    point = shown.runs.results[0].trace.points[40]
    assert_contours_are_of(plot, lambda at: error(np.r_[at, point[2:]]))
    assert "iteration 40 of" in words(plot)


def test_a_scale_covers_every_frame():
    for _, one in frames(scene(FORMULA, RUN, rest=view("slice")), range(0, 60, 3)):
        levels, values = one.grid.levels, one.grid.values
        assert (np.diff(levels) > 0).all()
        assert levels[0] - 1e-5 <= np.nanmin(values) < np.nanmax(values) <= levels[-1] + 1e-5


@pytest.mark.parametrize(("rotation", "va"), [(0, "top"), (0, "bottom"), (90, "bottom")])
@styled()
def test_pasted_text_inks_what_set_text_does(rotation, va):
    inks = []
    for animated in (False, True):
        canvas = FigureCanvasAgg(Figure((4, 4), 144))
        text = MovingText(
            0.5, 0.5, "Iteración 1 207 de λ₁\nPaths", ha="center", va=va, size=8, rotation=rotation,
            rotation_mode="anchor", animated=animated,
        )  # fmt: skip
        canvas.figure.add_artist(text).draw(canvas.get_renderer())
        alpha = np.asarray(canvas.buffer_rgba())[..., 3]
        places = np.argwhere(alpha > 100)
        inks.append((float(alpha.sum()), np.r_[places.min(0), places.mean(0), places.max(0)]))
    assert inks[1][0] == pytest.approx(inks[0][0], rel=0.03)
    np.testing.assert_allclose(inks[1][1], inks[0][1], atol=3)
