"""Beyond two parameters, the map is F on the plane that it says, and the paths lie on it."""

import math
from dataclasses import replace

import numpy as np
import pytest

import ladera
from core.base.errors import InputError
from core.export.pictures import illustrations
from core.figures import ContourMap, Surface
from core.figures.common.contours import Contours
from core.figures.common.scene import Scene, scene_of
from core.lab import labfile
from core.lab.writing import dumps
from core.problems.hessian_directions import strongest_directions
from core.studies.run_study import RUNS
from core.studies.runs.map_grids import GridRequest, MapGrids, map_grid
from tests.core.figures.reading import book, drawn, read, scene, texts

P = np.linspace(-2, 2, 21)
T = 1 + np.sin(np.pi * P / 2)


def network(hidden, transfer="tansig"):
    keys = f"inputs = {P.tolist()}\ntargets = {T.tolist()}\ntransfer = ['{transfer}', 'purelin']"
    return f"kind = 'network'\nlayers = [1, {hidden}, 1]\n{keys}"


def error(x):
    """Of a network with one hidden layer."""
    w, b, v = x[:-1].reshape(3, -1)
    return np.mean((T - np.tanh(np.outer(P, w) + b) @ v - x[-1]) ** 2)


def hessian(x, h=1e-4):
    def second(a, b):
        return error(x + a + b) - error(x + a - b) - error(x - a + b) + error(x - a - b)

    steps = h * np.eye(len(x))
    return np.array([[second(a, b) for a in steps] for b in steps]) / (4 * h * h)


def view(plane, rest=""):
    return f"[experiment.view]\nplane = '{plane}'\n{rest}"


def words(plot):
    return " ".join(" ".join(texts(plot)).split())


def assert_contours_are_of(plot, function):
    lines = next(one for one in plot.axes.findobj(Contours) if not one.filled)
    errors = [
        abs(function(place) - level) / gap
        for level, gap, path in zip(
            lines.levels[1:], np.diff(lines.levels), lines.get_paths()[1:], strict=True
        )
        for place in path.vertices[::15]
    ]
    assert len(errors) > 20
    assert np.quantile(errors, 0.95) < 0.2


BFGS = "method = 'bfgs'\nmax_iterations = 60"
DESCENT = "method = 'steepest-descent'\nrate = {}\nmax_iterations = 150"
BOWL = "kind = 'quadratic'\nA = [[4, 1, 0], [1, 3, 1], [0, 1, 1]]\nd = [1, 0, -1]"


def test_the_default_is_the_principal_plane_through_the_end():
    shown = scene(network(5), BFGS)
    result, plot = shown.runs.results[0], drawn(ContourMap, shown)
    offsets = result.trace.points - result.end
    _, lengths, rows = np.linalg.svd(offsets)
    # The start is to the left and above.
    rows = rows[:2] * (np.sign(rows[:2] @ offsets[0]) * (-1, 1))[:, None]
    assert_contours_are_of(plot, lambda place: error(result.end + place @ rows))
    path = np.column_stack(read(plot.paths.by_run[0].line))
    assert len(path) > 20
    assert np.abs(path[:, None] - offsets @ rows.T).sum(axis=2).min(axis=1).max() < 1e-8
    assert np.ravel(read(plot.contact)) == pytest.approx((0, 0), abs=1e-8)
    grid = shown.grid
    assert grid.values[np.ix_(grid.y == 0, grid.x == 0)].item() == pytest.approx(result.value)
    share = math.floor(1000 * (lengths[:2] ** 2).sum() / (lengths**2).sum()) / 10
    for said in (words(plot), words(drawn(Surface, shown))):
        assert f"Principal plane through the end of BFGS Holds {share:g}% of its motion" in said


def test_the_plane_is_the_selected_runs_and_says_what_it_holds_of_the_others():
    runs = book(network(5), BFGS, DESCENT.format(0.05)).of(RUNS, 0)
    for selected, result in runs.results.items():
        shown = scene_of(runs, selected)
        plane = shown.view.plane
        assert error(shown.view.point_at(0, 0)) == pytest.approx(result.value)
        paths = [one.trace.points - result.end for one in runs.results.values()]
        rows = np.linalg.svd(np.vstack([one / np.linalg.norm(one) for one in paths]))[2][:2]
        np.testing.assert_allclose(np.abs(rows @ plane.directions.T), np.eye(2), atol=1e-8)
        other = runs.results[1 - selected]
        moves = other.trace.points - other.end
        assert plane.source.others_held == pytest.approx(
            ((moves @ rows.T) ** 2).sum() / (moves**2).sum()
        )


def test_a_diverged_run_moves_neither_the_plane_nor_the_frame():
    alone, both = scene(network(3), BFGS), scene(network(3), BFGS, DESCENT.format(50))
    assert both.runs.results[1].diverged
    np.testing.assert_array_equal(alone.grid.values, both.grid.values)


@pytest.mark.parametrize("cursor", [0, 7.5, math.inf])
def test_a_slice_passes_through_the_current_point(cursor):
    runs = book(network(3), BFGS, rest=view("slice", "axes = ['b2_1', 'w1_2_1']")).of(RUNS, 0)
    points = runs.results[0].trace.points
    point = {0: points[0], 7.5: points[7:9].mean(axis=0), math.inf: points[-1]}[cursor]
    grid, last = map_grid(runs, 0, cursor), map_grid(runs, 0)
    plot = drawn(ContourMap, Scene(runs, 0, grid=grid), cursor)
    assert_contours_are_of(plot, lambda at: error(np.r_[point[0], at[1], point[2:-1], at[0]]))
    assert np.ravel(read(plot.contact)) == pytest.approx(point[[-1, 1]])
    assert (plot.axes.get_xlabel(), plot.axes.get_ylabel()) == ("b²₁", "w¹₂,₁")
    when = "the end" if cursor == math.inf else f"iteration {cursor}"
    assert f"Slice through {when} of BFGS" in words(plot)
    # Neither the frame nor the colours change along the timeline.
    assert (grid.view.low, grid.view.high) == (last.view.low, last.view.high)
    np.testing.assert_array_equal(grid.levels[1:-1], last.levels[1:-1])
    assert grid.levels[0] <= grid.values.min() <= grid.values.max() <= grid.levels[-1]


@pytest.mark.parametrize("cursor", [0, 20])
def test_the_hessians_plane_is_along_its_strongest_eigenvectors(cursor):
    runs = book(network(3), BFGS, rest=view("hessian")).of(RUNS, 0)
    point, grid = runs.results[0].trace.points[cursor], map_grid(runs, 0, cursor)
    values, columns = np.linalg.eigh(hessian(point))
    strongest = np.argsort(-np.abs(values))[:2]
    rows = columns.T[strongest]
    rows *= np.sign((rows * grid.view.directions).sum(axis=1))[:, None]
    plot = drawn(ContourMap, Scene(runs, 0, grid=grid), cursor)
    assert_contours_are_of(plot, lambda place: error(point + place @ rows))
    assert plot.axes.get_xlabel() == f"u (λ = {values[strongest[0]]:.3g})"


@pytest.mark.parametrize("transfer", ["tansig", "poslin"])
def test_a_large_hessians_directions_come_from_gradients(transfer):
    problem = book(network(60, transfer)).lab.experiments[0].problem
    for x in np.random.default_rng(0).normal(0, 0.5, (4, problem.size)):
        values, columns = np.linalg.eigh(problem.hessian(x))
        strongest = np.argsort(-np.abs(values))[:2]
        found, rows = strongest_directions(problem, x)
        assert found == pytest.approx(values[strongest], rel=1e-4)
        np.testing.assert_allclose(np.abs(rows @ columns[:, strongest]), np.eye(2), atol=1e-2)


@pytest.mark.parametrize("leading", [(5, 5), (-9, 4), (3, 0), (0, 0)])
def test_repeated_negative_and_zero_curvatures_are_found(leading):
    diagonal = np.r_[leading, np.linspace(0, 0.9 * abs(leading[1]), 68)]
    text = f"kind = 'quadratic'\nA = {np.diag(diagonal).tolist()}"
    found, rows = strongest_directions(book(text).lab.experiments[0].problem, np.ones(70))
    assert found == pytest.approx(leading, abs=1e-3)
    np.testing.assert_allclose(rows @ rows.T, np.eye(2), atol=1e-9)


def test_directions_keep_their_signs_along_the_timeline():
    # The strongest direction turns slowly through (1, −1, 0), where the larger component changes.
    problem = "kind = 'formula'\nformula = '5(x - y)^2 + x^4 + y^2 + z^2/9'"
    runs = book(problem, DESCENT.format(0.02), rest=view("hessian")).of(RUNS, 0)
    requests = [replace(GridRequest.of(runs, 0, k), is_draft=True) for k in range(0, 90, 6)]
    assert {np.sign(MapGrids().grid(one).view.directions[0, 0]) for one in requests} == {-1, 1}
    grids = MapGrids()
    directions = np.array([grids.grid(request).view.directions for request in requests])
    assert (directions[1:] * directions[:-1]).sum(axis=2).min() > 0.9


def test_an_eigenvector_keeps_its_axis_when_two_eigenvalues_cross():
    problem = "kind = 'formula'\nformula = 'x^4 + 2y^2 + z^2/2'"
    runs = book(problem, DESCENT.format(0.05), rest=view("hessian")).of(RUNS, 0)
    grids = MapGrids()
    for k in (0, 5):
        plane = grids.grid(GridRequest.of(runs, 0, k)).view.plane
        np.testing.assert_allclose(plane.directions, np.eye(3)[:2], atol=1e-12)
        assert plane.source.curvatures == pytest.approx([12 * plane.point[0] ** 2, 4])
    assert plane.source.curvatures[0] < 4


def test_the_principal_plane_does_not_flip_as_a_rate_is_turned():
    grids, directions = MapGrids(), []
    for rate in np.linspace(0.01, 0.1, 10):
        request = GridRequest.of(book(network(5), DESCENT.format(rate)).of(RUNS, 0), 0)
        directions.append(grids.grid(replace(request, is_draft=True)).view.directions)
    assert (np.multiply(directions[1:], directions[:-1]).sum(axis=2) > 0.7).all()


@pytest.mark.parametrize("plane", ["principal", "slice", "hessian"])
@pytest.mark.parametrize(
    ("problem", "run"),
    [
        (BOWL, "method = 'bfgs'\nmax_iterations = 0"),
        (BOWL, "method = 'newton'"),
        (BOWL, "method = 'newton'\nstart = [1e90, 0, 1]"),
        (BOWL, DESCENT.format(1e12)),
        (BOWL, DESCENT.format(0.6)),
        ("kind = 'formula'\nformula = 'sqrt(x) + y^2 + z^2'", BFGS + "\nstart = [-1, 1, 1]"),
        ("kind = 'formula'\nformula = 'sqrt(x) + y^2 + z^2'", DESCENT.format(0.1)),
        ("kind = 'formula'\nformula = 'x + y + z'", DESCENT.format(0.1)),
    ],
)
def test_a_degenerate_run_still_gives_a_plane(plane, problem, run):
    shown = scene(problem, run, rest=view(plane))
    spans = np.subtract(shown.view.high, shown.view.low)
    assert (spans > 1e-3).all()
    assert (spans < 100).all() or "1e90" in run
    np.testing.assert_allclose(
        shown.view.directions @ shown.view.directions.T, np.eye(2), atol=1e-12
    )
    assert "nan" not in words(drawn(ContourMap, shown, size=(300, 300))).split()


@pytest.mark.parametrize("plane", ["principal", "hessian"])
def test_the_window_ends_on_the_plane_that_an_export_has_whatever_it_showed_before(plane):
    grids, chance = MapGrids(), np.random.default_rng(0)
    for start in chance.normal(size=(8, 7)).tolist():
        run = f"method = 'bfgs'\nmax_iterations = 6\nstart = {start}"
        runs = book(network(2), run, rest=view(plane)).of(RUNS, 0)
        for cursor in (0, 3, math.inf):
            shown = grids.grid(replace(GridRequest.of(runs, 0, cursor), is_draft=True)).view
        np.testing.assert_array_equal(shown.directions, scene_of(runs).view.directions)


def test_runs_that_never_moved_have_no_principal_plane():
    shown = scene(network(2), "method = 'bfgs'\nmax_iterations = 0")
    said = words(drawn(ContourMap, shown))
    assert "Slice through" in said
    assert "rincipal" not in said
    assert shown.view.plane.axes == (0, 1)


def test_the_frame_holds_the_path_of_each_start_in_turn():
    grids = MapGrids()
    for start in ([3, 2, -5], [-4, 0, 8]):
        runs = book(BOWL, f"{BFGS}\nstart = {start}").of(RUNS, 0)
        shown = grids.grid(GridRequest.of(runs, 0)).view
        x, y = shown.fractions(runs.results[0].trace.points)
        assert np.abs(np.r_[x, y] - 0.5).max() < 0.5
        assert x[0] < x[-1]


def test_a_straight_path_leaves_the_second_direction_to_no_chance():
    first, second = (
        scene(BOWL, f"method = 'newton'\nstart = [1, {y}, 3]").view.directions for y in (2, 2.001)
    )
    np.testing.assert_allclose(first, second, atol=1e-3)
    # It is as near to the first parameter as it can be.
    assert np.linalg.norm(first[:, 0]) == pytest.approx(1)


def test_a_typed_quadratic_has_even_contours_on_any_plane():
    assert scene("kind = 'formula'\nformula = 'x^2 + 2y^2 + 5z^2 + x*y'", BFGS).grid.is_even


@pytest.mark.parametrize(
    ("problem", "runs", "rest", "said"),
    [
        ("kind = 'filter'\ntaps = 3", [BFGS], "", "the nearest minimum"),
        (BOWL, [], "", "the nearest minimum"),
        (
            "kind = 'formula'\nformula = 'x^4 + y^2 + (z - 1)^2'",
            [BFGS],
            "[experiment.view]\naxes = ['x2', 'x1']\nlow = [-1, -2]\nhigh = [3, 4]",
            "(·, ·, 1)",
        ),
    ],
)
def test_where_the_slice_is_fixed(problem, runs, rest, said):
    shown = scene(problem, *runs, rest=rest)
    assert f"Fixed slice through {said}" in words(drawn(ContourMap, shown))
    assert replace(shown.view, plane=None) == shown.runs.experiment.shown_view(0)


@pytest.mark.parametrize("plane", ["principal", "slice", "hessian", "fixed"])
@pytest.mark.parametrize("rest", ["", "axes = ['x3', 'x1']", "low = [-1, -2]\nhigh = [3, 4]"])
def test_the_plane_and_its_ranges_are_saved(plane, rest):
    lab = book(BOWL, BFGS, rest=view(plane, rest)).lab
    (first,), (second,) = lab.experiments, labfile.loads(dumps(lab)).experiments
    assert (second.shown_plane, second.view, second.zoom) == (plane, first.view, first.zoom)
    if "low" in rest:
        assert scene(BOWL, BFGS, rest=view(plane, rest)).view.high == (3, 4)


def test_an_unknown_plane_is_refused():
    with pytest.raises(InputError, match=r"nearest valid one is .?hessian"):
        book(BOWL, rest=view("hesian"))


def test_a_tables_surface_is_exported_flat_and_in_3d_unless_it_is_hidden():
    results = book("kind = 'network'\nexample = 'sine'", BFGS, rest=view("hessian"))
    pictures = {one.name: one for one in illustrations(results, 0)}
    for name in ("bfgs-surface", "bfgs-surface-3d"):
        assert "Hessian's strongest" in words(drawn(pictures[name].kind, pictures[name].scene()))
    assert not any("surface" in one.name for one in illustrations(results, 0, ["surface"]))


def test_a_run_from_python_plots_any_plane():
    run = ladera.minimize(ladera.formula("x^4 + y^2 + 3z^2 + x*y"), [1, 2, 3], "bfgs")
    assert run.plot().axes[0].get_xlabel() == "u (principal component 1)"
    assert run.plot(plane="hessian").axes[0].get_xlabel() == "u (λ = 6)"
    assert run.plot(axes=["x3", "x1"]).axes[0].get_xlabel() == "x₃"
