"""A multi-start's map and charts draw what is there."""

from dataclasses import replace

import numpy as np
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.collections import PolyCollection
from matplotlib.colors import rgb_to_hsv, to_rgb
from matplotlib.figure import Figure
from scipy.spatial.distance import pdist

from core.figures.common.contours import Contours
from core.figures.studies.basins import Basins
from core.figures.studies.outcome_charts import (
    BestByEvaluations,
    BestByStarts,
    FinalValues,
    ProfileChart,
)
from core.studies.multistart.comparison import MultiStartComparison
from core.studies.multistart.scene import multistart_scene
from core.studies.multistart_study import MULTISTARTS
from tests.core.figures.reading import (
    book,
    colour_at,
    drawn,
    pixel_at,
    pixels_of,
    read,
    ruler,
    texts,
    ticks,
    value_of,
    values_at,
)

quartic = np.polynomial.Polynomial([0, 1, -3, 0, 1])
LEFT, RIDGE, RIGHT = np.sort(quartic.deriv().roots())
SETTINGS = 'method = "steepest-descent"\nrate = 0.005\ngradient_tol = 1e-7\nmax_iterations = 9000'


def picture(formula, starts):
    rest = f"[[experiment.multistart]]\n{SETTINGS}\n{starts}"
    return multistart_scene(
        book(f'kind = "formula"\nformula = "{formula}"', rest=rest).of(MULTISTARTS, 0)
    )


@pytest.fixture(scope="module")
def wells():
    """Small steps go down the side of the ridge that they start on; 30% start on the left."""
    return picture("x^4 - 3x^2 + x + (y - 0.5)^2", "starts = 400\nlow = [-1.5, -1]\nhigh = [4, 2]")


def entry_at(shown, x):
    return next(e for e in shown.comparison.outcomes if abs(e.end_point.point[0] - x) < 1e-3)


def assert_coloured(plot, x, y, entry):
    colour = colour_at(plot, *pixel_at(plot.axes, x, y))
    assert rgb_to_hsv(colour)[0] == pytest.approx(rgb_to_hsv(to_rgb(entry.colour))[0], abs=0.02)


def test_a_start_has_the_colour_of_the_well_it_falls_into(wells):
    plot = drawn(Basins, wells)
    marks = {line.get_marker(): np.ravel(read(line)) for line in plot.axes.lines[3:]}
    np.testing.assert_allclose([marks["*"], marks["o"]], [(LEFT, 0.5), (RIGHT, 0.5)], atol=1e-4)
    plot.axes.findobj(Contours)[0].remove()
    plot.figure.canvas.draw()
    for x in (-1.4, -0.3, 0.5, 2, 3.8):
        for y in (-0.8, 1.8):
            assert_coloured(plot, x, y, entry_at(wells, LEFT if x < RIDGE else RIGHT))
    start = plot.start_near(*pixel_at(plot.axes, 4 - 1e-3, -1 + 1e-3))
    assert plot.result.starts[start] == pytest.approx((4, -1))


@pytest.mark.parametrize("sampling", ["grid", "random"])
def test_the_basins_of_one_variable_lie_under_its_curve(sampling):
    starts = f'sampling = "{sampling}"\nstarts = 200\nlow = [-2]\nhigh = [2.2]'
    shown = picture("x^4 - 3x^2 + x", starts)
    plot = drawn(Basins, shown)
    x, y = read(plot.axes.lines[3])
    np.testing.assert_allclose(y, quartic(x), atol=1e-8)
    for x in (-1.8, -0.2, 0.5, 1.9):
        assert_coloured(plot, x, quartic(x) - 1.2, entry_at(shown, LEFT if x < RIDGE else RIGHT))
        assert colour_at(plot, *pixel_at(plot.axes, x, quartic(x) + 1.5)).min() == 1
        start = plot.start_near(*pixel_at(plot.axes, x, 5))
        assert plot.result.starts[start] == pytest.approx([x], abs=0.1)
    star = next(line for line in plot.axes.lines if line.get_marker() == "*")
    assert np.ravel(read(star)) == pytest.approx((LEFT, quartic(LEFT)), abs=1e-4)


def test_crowded_marks_give_way_to_the_best():
    starts = "starts = 900\nlow = [-60, -60]\nhigh = [60, 60]"
    plot = drawn(Basins, picture("0.01*(x^2 + y^2) - cos(2x) - cos(2y)", starts))
    marks = plot.axes.lines[3:]
    assert marks[0].get_marker() == "*"
    assert pdist(np.vstack([pixels_of(mark) for mark in marks])).min() > 12


def test_ends_far_outside_the_box_set_no_scale():
    rest = (
        '[[experiment.multistart]]\nmethod = "newton"\nstarts = 400\nlow = [-3, -3]\nhigh = [3, 3]'
    )
    mccormick = 'kind = "formula"\nformula = "sin(x + y) + (x - y)^2 - 1.5x + 2.5y + 1"'
    comparison = book(mccormick, rest=rest).of(MULTISTARTS, 0)
    comparison.results[0].scores[:40] = -1.6e17
    plot = drawn(FinalValues, multistart_scene(comparison))
    assert max(abs(value_of(label)) for label in ticks(plot.axes, 0)[1]) < 1e3
    assert any(text.endswith("% diverged or ended off this scale") for text in texts(plot))


def test_the_histogram_has_each_wells_share_at_its_f(wells):
    plot = drawn(FinalValues, wells)
    (bars,) = plot.axes.findobj(PolyCollection)
    found = {}
    for path, colour in zip(bars.get_paths(), bars.get_facecolors(), strict=True):
        values, shares = values_at(plot.axes, plot.axes.transData.transform(path.vertices))
        found[tuple(colour[:3])] = values.mean(), np.ptp(shares)
    for x, share in ((LEFT, 30), (RIGHT, 70)):
        assert found.pop(to_rgb(entry_at(wells, x).colour)) == pytest.approx(
            (quartic(x), share), abs=0.06
        )
    assert not found


@pytest.mark.parametrize("kind", [BestByStarts, BestByEvaluations])
def test_the_median_best_drops_once_the_best_is_likelier_than_not(wells, kind):
    plot = drawn(kind, wells)
    result = wells.comparison.results[0]
    cost = (
        1
        if kind is BestByStarts
        else (result.evaluations + result.gradients + result.hessians).mean()
    )
    spent, best = read(plot.axes.lines[0], "x")
    counts = (spent / cost).round(6)
    assert counts[:3] == pytest.approx([1, 2, 3])
    assert best == pytest.approx(quartic(np.where(0.7**counts < 0.5, LEFT, RIGHT)), abs=1e-6)


def test_the_profile_is_f_from_the_best_outcome_to_the_other(wells):
    plot = drawn(ProfileChart, wells)
    ends, names = ticks(plot.axes, 0)
    assert names == [entry_at(wells, x).title for x in (LEFT, RIGHT)]
    pixels = pixels_of(plot.axes.lines[0])
    x = LEFT + (RIGHT - LEFT) * (pixels[:, 0] - ends[0]) / (ends[1] - ends[0])
    assert ruler(*ticks(plot.axes, 1))(pixels[:, 1]) == pytest.approx(quartic(x), abs=1e-3)


def test_a_new_maps_first_picture_is_painted_over_the_last_as_a_redraw_would_be(wells):
    old = wells.comparison
    (result,) = old.results.values()
    mirrored = result.outcome_of[::-1].copy()
    begun = replace(result, running=True, ends=result.ends.copy(), outcome_of=mirrored)
    new = replace(wells, comparison=MultiStartComparison(old.experiment, old.seed, {0: begun}))

    def last_picture(*scenes):
        canvas = FigureCanvasAgg(Figure())
        plot, redraws = Basins(canvas.figure), 0
        for scene in scenes:
            if plot.show(scene):
                canvas.draw()
                redraws += 1
            for artist in plot.moving():
                artist.draw(canvas.get_renderer())
        return np.array(canvas.buffer_rgba(), int), redraws

    (before, _), (fresh, _) = last_picture(wells), last_picture(new)
    sketch, redraws = last_picture(wells, new)
    assert redraws == 1
    assert (np.abs(sketch - fresh).max(axis=2) > 8).mean() < 0.01
    assert (np.abs(sketch - before).max(axis=2) > 8).mean() > 0.2
    assert last_picture(wells, new, wells)[1] == 2
