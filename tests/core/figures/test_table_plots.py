"""The plots of a network that learns a table draw what is there."""

import numpy as np
import pytest
from matplotlib.collections import PathCollection
from matplotlib.colors import to_rgb

from core.export.pictures import illustrations
from core.figures import ContourMap
from core.figures.common.contours import Contours
from core.figures.common.scene import RunsScene, scene_of
from core.figures.studies.fit import Confusion, FittedCurve, PredictedAgainstActual, Regions
from core.figures.studies.outcome_charts import BestByEvaluations, FinalValues
from core.figures.studies.training import TrainingCurves
from core.problems.network.metrics import assess
from core.studies.multistart.scene import multistart_scene
from core.studies.multistart_study import MULTISTARTS
from core.studies.run_study import RUNS
from tests.core.figures.reading import book, colour_at, drawn, pixel_at, read, texts, ticks

U, V = np.random.default_rng(3).uniform((0, -5), (4, 15), (60, 2)).round(3).T
Y = (3 * U + U**2 + 7).round(3)
CLASSES = np.array(["low", "mid", "top"])[np.digitize(U + V / 10, (1.2, 3.6))]
WHOLE = "split = [1, 0, 0]\nhidden = []\nweight_decay = 0"


def table(rest, **columns):
    rows = [columns, *zip(*columns.values(), strict=True)]
    text = "\n".join(",".join(map(str, row)) for row in rows)
    return f'kind = "network"\ntable_text = """\n{text}\n"""\n{rest}'


def problem_of(text):
    return book(text).lab.experiments[0].problem


def standard(values, of):
    return (values - of.mean()) / of.std()


def descent(rate, steps):
    method = f'method = "backprop"\nupdate = "batch"\nrate = {rate}'
    return f"{method}\nmax_iterations = {steps}\nstart = [-0.5, 0.3]"


def line_error(w, b, rows=slice(None), fitted=slice(None)):
    errors = standard(Y[rows], Y[fitted]) - np.multiply.outer(w, standard(U[rows], U[fitted]))
    return ((errors - np.asarray(b)[..., None]) ** 2).mean(axis=-1)


def test_the_fitted_curve_and_the_predictions_are_in_the_tables_units():
    fit = assess(problem_of(table(WHOLE, u=U, y=Y)), [0.6, -0.1])

    def predicted(u):
        return (0.6 * standard(u, U) - 0.1) * Y.std() + Y.mean()

    dots, curve = drawn(FittedCurve, fit).axes.lines
    np.testing.assert_allclose(read(dots), [U, Y], atol=1e-8)
    u, y = read(curve)
    np.testing.assert_allclose(y, predicted(u), atol=1e-8)
    diagonal, dots = drawn(PredictedAgainstActual, fit).axes.lines
    np.testing.assert_allclose(read(dots), [Y, predicted(U)], atol=1e-8)
    np.testing.assert_allclose(*read(diagonal))


def test_a_prediction_far_off_is_still_shown():
    fit = assess(problem_of(table(WHOLE, u=U, y=Y)), [-2.0, 0.5])
    dots = drawn(PredictedAgainstActual, fit).axes.lines[1]
    assert dots.axes.bbox.count_contains(dots.get_transform().transform(dots.get_xydata())) == 60
    plot = drawn(PredictedAgainstActual, assess(fit.problem, [1.0, 1e9]))
    assert "Predictions off this scale: 60" in texts(plot)


@pytest.fixture(scope="module")
def classified():
    """A poor linear classifier, and the class that it names for any inputs."""
    weights, biases = np.array([[-3, 0.5], [0.2, -2], [2, 1]]), np.array([0.5, 0, -1])
    fit = assess(problem_of(table(WHOLE, u=U, v=V, kind=CLASSES)), [*weights.ravel(), *biases])
    labels = np.array(fit.model.targets[0].labels)
    return fit, lambda u, v: labels[
        (np.column_stack([standard(u, U), standard(v, V)]) @ weights.T + biases).argmax(axis=1)
    ]


def test_the_confusion_matrix_has_actual_classes_in_rows(classified):
    fit, predict = classified
    plot = drawn(Confusion, fit)
    assert (plot.axes.get_xlabel(), plot.axes.get_ylabel()) == ("Predicted class", "Actual class")
    counts = {}
    for text in plot.axes.texts:
        at = plot.axes.transData.transform(text.get_position())
        column, row = (
            names[np.abs(pixels - at[k]).argmin()]
            for k in (0, 1)
            for pixels, names in [ticks(plot.axes, k)]
        )
        counts[row, column] = int(text.get_text())
        assert counts[row, column] == np.sum((row == CLASSES) & (predict(U, V) == column))
        assert (colour_at(plot, *(at + 20)).min() > 0.95) == (counts[row, column] == 0)
    assert len(counts) == 9
    assert any(counts[a, b] != counts[b, a] for a, b in counts)


def test_a_region_has_the_colour_of_the_class_predicted_there(classified):
    fit, predict = classified
    plot = drawn(Regions, fit)
    colours = {name: np.array(to_rgb(mark.get_color())) for mark, name in plot.legend_entries()[:3]}
    dots = plot.axes.findobj(PathCollection)[0]
    np.testing.assert_allclose(dots.get_offsets(), np.column_stack([U, V]))
    np.testing.assert_allclose(dots.get_facecolors()[:, :3], [colours[name] for name in CLASSES])
    dots.remove()
    plot.figure.canvas.draw()
    u, v = np.array([0.3, 0.3, 2.5, 3.7]), np.array([-3, 13, -4, 13])
    assert len(set(predict(u, v))) == 3
    for x, y, name in zip(u, v, predict(u, v), strict=True):
        tint, own = 1 - colour_at(plot, *pixel_at(plot.axes, x, y)), 1 - colours[name]
        assert tint / tint.max() == pytest.approx(own / own.max(), abs=0.05)


def test_training_and_validation_curves():
    runs = book(table("hidden = []\nweight_decay = 0", u=U, y=Y), descent(0.1, 12)).of(RUNS, 0)
    plot, parts = (
        drawn(TrainingCurves, RunsScene(runs, 0)),
        runs.experiment.problem.dataset.parts,
    )
    w, b = runs.results[0].trace.points.T
    for line, part in ((plot.paths.by_run[0].line, 0), (plot.validation.by_run[0].halo, 1)):
        expected = line_error(w, b, parts == part, parts == 0)
        np.testing.assert_allclose(read(line, "y"), [np.arange(13), expected], atol=1e-8)


@pytest.mark.parametrize("rate", [1.5, 3, 1e4])
def test_a_run_that_blows_up_sets_no_floor_and_no_scale(rate):
    problem = table("hidden = []\nweight_decay = 0", u=U, y=Y)
    runs = book(problem, descent(0.1, 20), descent(rate, 100)).of(RUNS, 0)
    good, wild = runs.results.values()
    plot = drawn(TrainingCurves, RunsScene(runs, 0))
    assert read(plot.paths.by_run[0].head, "y")[1] == pytest.approx([good.trace.values[-1]])
    assert plot.limits[1].high <= 4
    assert wild.trace.values[-1] > 1e9
    grid = scene_of(runs, 1).grid
    assert grid.levels[-1] < 100 * wild.trace.values[0]


def test_the_surface_around_a_trained_network():
    view = "[experiment.view]\nplane = 'slice'\naxes = ['b1_1', 'w1_1_1']"
    runs = book(table(WHOLE, u=U, y=Y), descent(0.1, 5), rest=view).of(RUNS, 0)
    result = runs.results[0]
    plot = drawn(ContourMap, scene_of(runs))
    assert (plot.axes.get_xlabel(), plot.axes.get_ylabel()) == ("b¹₁", "w¹₁,₁")
    lines = next(one for one in plot.axes.findobj(Contours) if not one.filled)
    assert len(lines.levels) > 10
    for level, path in zip(lines.levels, lines.get_paths(), strict=True):
        assert line_error(*path.vertices.T[::-1]) == pytest.approx(level, abs=1e-3)
    np.testing.assert_allclose(
        read(plot.paths.by_run[0].line), result.trace.points.T[::-1], atol=1e-8
    )


METHODS = [f'method = "{key}"\nmax_iterations = 8' for key in ("levenberg-marquardt", "bfgs")]
MIXED = "F: two losses, not comparable"


@pytest.mark.parametrize(
    ("specs", "name"),
    [(METHODS, MIXED), (METHODS[:1], "F (squared error)"), (METHODS[1:], "F (cross-entropy)")],
)
def test_learning_curves_name_their_losses(specs, name):
    runs = book(table("hidden = [2]", u=U, v=V, kind=CLASSES), *specs).of(RUNS, 0)
    plot = drawn(TrainingCurves, RunsScene(runs, 0))
    assert plot.axes.get_ylabel() == name
    if name == MIXED:
        assert {"squared error", "cross-entropy"} <= set(texts(plot))
        assert [title for _, title in plot.legend_entries()] == [
            "Levenberg-Marquardt (squared error)",
            "BFGS (cross-entropy)",
        ]


def test_multistart_charts_name_their_losses():
    rest = "".join(f"[[experiment.multistart]]\n{one}\nstarts = 4\n" for one in METHODS)
    picture = multistart_scene(
        book(table(WHOLE, u=U, v=V, kind=CLASSES), rest=rest).of(MULTISTARTS, 0)
    )
    assert {MIXED, "A (squared error)", "B (cross-entropy)"} <= set(
        texts(drawn(BestByEvaluations, picture))
    )
    assert drawn(FinalValues, picture).axes.get_xlabel() == "Final F (squared error)"


MANY = np.array([f"a rather long class {k}" for k in range(12)])[np.arange(60) % 12]


@pytest.mark.parametrize(
    "lab",
    [
        (table("hidden = [2]", u=U, v=V, kind=MANY), *METHODS),
        (table("hidden = [2]", u=U, kind=MANY), METHODS[0]),
        (table("hidden = [2]", u=U, y=Y), METHODS[0]),
        ('kind = "filter"\ntaps = 3', 'method = "lms"\nmax_iterations = 300'),
        ('kind = "network"\nlayers = [1, 2, 1]\ninputs = [0, 1]\ntargets = [1, 0]', METHODS[0]),
    ],
    ids=["regions", "classes", "regression", "filter", "network"],
)
def test_legends_and_notes_cover_no_data_and_fit_a_small_pane(lab):
    seen = 0
    for one in illustrations(book(*lab), 0):
        plot = drawn(one.kind, one.scene(), size=(235, 200))
        assert not any(axes.get_legend() for axes in plot.figure.axes)
        notes = [text for text in plot.axes.texts if "Contours" in text.get_text()]
        for artist in (*plot.figure.legends, *notes):
            box, seen = artist.get_window_extent(), seen + 1
            assert box.y0 >= plot.axes.bbox.y1
            assert plot.figure.bbox.padded(1).count_contains(box.corners()) == 4, one.name
    assert seen
