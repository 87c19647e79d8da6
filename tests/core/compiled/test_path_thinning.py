from fractions import Fraction

import numpy as np
import pytest
from scipy.ndimage import binary_dilation

from core.compiled.path_thinning import Stroke, clipped

DETAIL = 128


def stroke_of(points, pieces=1):
    rows = np.array(points, float)
    stroke = Stroke(lambda part: (part[:, 0], part[:, 1]), DETAIL)
    for end in np.linspace(0, len(rows), pieces + 1)[1:]:
        stroke.extend(rows[: int(end)])
    return stroke


def drawn(stroke, position=None):
    """The line, then the marker at its head."""
    line, head = stroke.up_to(len(stroke.rows) - 1 if position is None else position)
    return np.vstack([line, np.full(3, np.nan), head, head])[:, :2]


def ink(points):
    """Every pixel that a polyline touches, by dense sampling."""
    dense = np.linspace(points[:-1], points[1:], 2 * DETAIL).reshape(-1, 2)
    dense = dense[(np.abs(dense - 0.5) <= 0.5).all(axis=1)]
    picture = np.zeros((DETAIL + 1, DETAIL + 1), bool)
    picture[tuple((dense * DETAIL).astype(int).T)] = True
    return picture


@pytest.mark.parametrize("seed", range(6))
def test_what_is_kept_looks_like_the_whole_path_at_any_cursor(seed):
    random = np.random.default_rng(seed)
    points = 0.5 + np.cumsum(random.normal(size=(3000, 2)) * 0.03 / 3**seed, axis=0)
    for position in (700, 2999):
        whole, kept = ink(points[: position + 1]), ink(drawn(stroke_of(points), position))
        near = np.ones((5, 5), bool)
        assert not (whole & ~binary_dilation(kept, near)).any()
        assert not (kept & ~binary_dilation(whole, near)).any()


def test_a_long_zigzag_keeps_both_sides_in_few_vertices():
    k = np.arange(400_000)
    kept = drawn(stroke_of(np.column_stack([k / len(k), 0.5 + 0.2 * (-1.0) ** k])))
    assert len(kept) < 10 * DETAIL
    assert ink(kept)[2:-2, [40, 88]].all()


def test_extending_in_pieces_changes_nothing():
    points = np.random.default_rng(1).uniform(-0.2, 1.2, (500, 2))
    np.testing.assert_array_equal(drawn(stroke_of(points)), drawn(stroke_of(points, 7)))


def test_a_runaway_path_is_cut_at_the_frame():
    stroke = stroke_of([(0.5, 0.5), (1.5, 1.0), (-1e90, 3), (np.inf, np.nan)])
    assert (stroke.pen.exit_x, stroke.pen.exit_y, stroke.pen.exit_row) == (1, 0.75, 0.5)
    assert np.nanmax(np.abs(drawn(stroke)[:-2] - 0.5)) <= 0.5


def exact_cut(start, end):
    """Liang and Barsky's clipping, in rational numbers."""
    enter, leave = Fraction(0), Fraction(1)
    pairs = [(Fraction(a), Fraction(b) - Fraction(a)) for a, b in zip(start, end, strict=True)]
    for at, change in pairs:
        first, second = sorted((-at / change, (1 - at) / change))
        enter, leave = max(enter, first), min(leave, second)
    ends = [[float(at + t * change) for at, change in pairs] for t in (enter, leave)]
    return ends if enter <= leave else []


@pytest.mark.parametrize("seed", range(4))
def test_a_segment_is_cut_where_exact_arithmetic_cuts_it(seed):
    random = np.random.default_rng(seed)
    for _ in range(300):
        through, direction = random.uniform(-0.5, 1.5, 2), random.normal(size=2)
        reaches = -(10 ** random.uniform(-2, 8)), 10 ** random.uniform(-2, random.choice([2, 100]))
        ends = random.permutation([through + reach * direction for reach in reaches])
        cut, exact = clipped(*ends.T)[1:, :2], np.reshape(exact_cut(*ends), (-1, 2))
        np.testing.assert_allclose(cut, exact, atol=1e-6)


def test_a_path_that_swings_ever_wider_stays_on_its_own_line():
    reach = (-2.24) ** np.arange(286)
    stroke = stroke_of(np.column_stack([0.6 + 0.3 * reach, 0.7 - 0.2 * reach]))
    for position in (0.5, 2.31, 40.3, 50.5, 285):
        x, y, _ = stroke.up_to(position)[0].T
        assert np.nanmax(np.abs(2 * (x - 0.6) + 3 * (y - 0.7))) < 1e-3


def test_a_step_under_way_is_drawn_from_where_it_comes_into_view():
    line, _ = stroke_of([(-1, 0.2), (3, 0.6)]).up_to(0.375)
    np.testing.assert_allclose(line[1:], [(0, 0.3, 0.25), (0.5, 0.35, 0.375)])
