"""Importance, the error histogram and each class's scores: their numbers, plots and files."""

import csv
import json
from dataclasses import replace

import numpy as np
import pytest
from matplotlib.text import Text

from core.base import i18n
from core.base.blocks import Table
from core.cli.main import main
from core.datasets.split import TEST, TRAINING
from core.figures.studies.diagnosis import ClassScores, ErrorHistogram, InputImportance
from core.problems.network import importance
from core.problems.network.class_scores import shown
from core.problems.network.metrics import assess
from core.studies.run_study import RUNS
from tests.core.figures.reading import book, drawn, read, ruler, texts, ticks, values_at
from tests.core.figures.test_table_plots import problem_of, table

RANDOM = np.random.default_rng(4)
A, B, NOISE = RANDOM.normal(size=(3, 200)).round(3)
SOIL = RANDOM.choice(["clay", "loam", "sand"], 200)
Y = (30 * A + 5 * B + 12 * (SOIL == "sand")).round(3)
INPUTS = {"noise": NOISE, "b": B, "soil": SOIL, "a": A}
CLASSES = np.array(["high", "low", "mid"])[np.digitize(Y, (-15, 15))]
RUN = 'method = "scaled-conjugate-gradient"'
# In points: the pane in a window of 1280 by 650.
PANE = (240, 225)


def untrained(text):
    problem = problem_of(text)
    return assess(problem, np.random.default_rng(0).normal(size=problem.size))


def shuffled_by_hand(fit, rows):
    """Each column is shuffled in the table itself, and goes through the whole model."""
    chosen, columns = fit.dataset.rows[rows], fit.dataset.input_columns

    def error(outputs):
        if fit.dataset.classifies:
            return np.array([(outputs.argmax(axis=1) != fit.actual[rows]).mean()])
        return np.sqrt(((outputs - fit.actual[rows]) ** 2).mean(axis=0))

    def moved(column, order):
        key = "numbers" if column.is_number else "codes"
        cells = getattr(column, key).copy()
        cells[chosen] = cells[chosen[order]]
        return replace(column, **{key: cells})

    return np.array([
        [
            error(fit.model.outputs([moved(c, order) if c is one else c for c in columns])[chosen])
            for order in importance.shuffles(len(rows))
        ]
        for one in columns
    ]) - error(fit.outputs[rows])  # fmt: skip


@pytest.mark.parametrize("hidden", ["[]", "[3]", "[9, 4]"])
@pytest.mark.parametrize("targets", [{"y1": Y, "y2": 1e3 * B + A}, {"class": CLASSES}])
def test_importance_is_the_loss_from_shuffling_a_whole_column_of_the_test_rows(hidden, targets):
    gapped = INPUTS | {"b": np.where(np.arange(200) % 9, B.astype(str), "")}
    fit = untrained(table(f"hidden = {hidden}", **gapped, **targets))
    found = fit.with_importance().importance
    assert found.rises.shape == (4, importance.SHUFFLES, len(targets))
    np.testing.assert_array_equal(found.rows, np.flatnonzero(fit.dataset.parts == TEST))
    np.testing.assert_allclose(found.rises, shuffled_by_hand(fit, found.rows), atol=1e-9)


def test_importance_samples_many_rows_and_does_without_test_rows(monkeypatch):
    monkeypatch.setattr(importance, "MOST_ROWS", 50)
    fit = untrained(table("split = [1, 0, 0]", **INPUTS, y=Y))
    found = fit.with_importance().importance
    assert (found.part, len(set(found.rows))) == (TRAINING, 50)
    np.testing.assert_allclose(found.rises, shuffled_by_hand(fit, found.rows), atol=1e-9)
    np.testing.assert_array_equal(found.rises, fit.with_importance().importance.rises)


def test_the_importance_plot_ranks_the_inputs_with_their_spread():
    runs = book(table("", **INPUTS, y=Y), RUN).of(RUNS, 0)
    fit = assess(runs.experiment.problem, runs.results[0].point)
    plot = drawn(InputImportance, fit)
    heights, names = ticks(plot.axes, 1)
    assert [names[k] for k in np.argsort(-heights)] == ["a", "soil", "b", "noise"]
    rises = shuffled_by_hand(fit, np.flatnonzero(fit.dataset.parts == TEST))[..., 0]
    rises = rises[[list(INPUTS).index(name) for name in names]]
    _, whiskers = plot.axes.collections
    ends = plot.axes.transData.transform(np.vstack(whiskers.get_segments()))
    np.testing.assert_allclose(ends[::2, 1], heights)
    low, high = ruler(*ticks(plot.axes, 0))(ends[:, 0]).reshape(-1, 2).T
    np.testing.assert_allclose((low + high) / 2, rises.mean(axis=1), atol=1e-7)
    np.testing.assert_allclose((high - low) / 2, rises.std(axis=1, ddof=1), atol=1e-7)


def bars(plot, collection):
    """Each one's left, right, bottom and top, by the axes' labels."""
    corners = np.vstack([path.vertices[[0, 2]] for path in collection.get_paths()])
    x, y = values_at(plot.axes, plot.axes.transData.transform(corners))
    return x[::2], x[1::2], y[::2], y[1::2]


def test_the_histogram_counts_each_parts_errors_in_the_tables_units():
    fit = replace(untrained(table("", **INPUTS, y1=B + A, y2=Y)), focus=1)
    plot = drawn(ErrorHistogram, fit)
    errors, below = Y - fit.outputs[:, 1], 0
    for part, collection in zip((2, 1, 0), plot.axes.collections, strict=True):
        left, right, bottom, top = bars(plot, collection)
        middles, own = (left + right) / 2, errors[fit.dataset.parts == part]
        counts = np.bincount(np.abs(own[:, None] - middles).argmin(axis=1), minlength=len(middles))
        np.testing.assert_allclose(bottom, below, atol=1e-6)
        np.testing.assert_allclose(top, below := below + counts, atol=1e-6)
    assert read(plot.axes.lines[0])[0] == pytest.approx([0, 0], abs=1e-8)
    assert "Actual − predicted: y2" in texts(plot)


def test_a_wild_error_is_counted_and_a_perfect_fit_is_drawn():
    fit = untrained(table("", **INPUTS, y=Y))
    outputs = fit.actual + NOISE[:, None]
    outputs[:2, 0] = 1e9, np.nan
    assert "Errors off this scale: 2" in texts(drawn(ErrorHistogram, replace(fit, outputs=outputs)))
    plot = drawn(ErrorHistogram, replace(fit, outputs=fit.actual))
    assert bars(plot, plot.axes.collections[-1])[3].max() == pytest.approx(200)


@pytest.mark.parametrize("kind", [ErrorHistogram, InputImportance])
@pytest.mark.parametrize("weight", [np.nan, 1e200])
def test_weights_that_blew_up_are_said_to_have(kind, weight):
    problem = problem_of(table("", **INPUTS, y=Y))
    plot = drawn(kind, assess(problem, np.full(problem.size, weight)))
    assert "These weights give no usable predictions." in texts(plot)


def test_each_classes_scores_with_those_that_are_undefined():
    fit = untrained(table("split = [1, 0, 0]", x=A[:10], **{"class": list("aaaabbbccd")}))
    fit = replace(fit, outputs=np.eye(4)[[0, 0, 0, 1, 1, 1, 0, 0, 1, 3]])
    right = [(3 / 5, 3 / 4, 2 / 3), (1 / 2, 2 / 3, 4 / 7), (None, 0, 0), (1, 1, 1)]
    assert [one[1:4] for one in fit.class_scores(TRAINING)] == right
    assert {one[1:] for one in fit.class_scores(TEST)} == {(None, None, None, 0)}
    plot = drawn(ClassScores, fit)
    (across, headings), (heights, names) = ticks(plot.axes, 0), ticks(plot.axes, 1)
    cells = {}
    for text in plot.axes.texts:
        x, y = plot.axes.transData.transform(text.get_position())
        cells[names[abs(heights - y).argmin()], headings[abs(across - x).argmin()]] = (
            text.get_text()
        )
    assert [cells["b (3)", key] for key in ("Precision", "Recall", "F1")] == [
        "0.50",
        "0.67",
        "0.57",
    ]
    assert [cells["c (2)", key] for key in ("Precision", "Recall", "F1")] == ["–", "0.00", "0.00"]
    tracks, filled = ([p.get_extents().width for p in c.get_paths()] for c in plot.axes.collections)
    np.testing.assert_allclose(
        np.divide(filled, tracks), np.nan_to_num(np.array(right, float).flat)
    )
    assert [shown(one, 2) for one in (0.999, 0.001, 1, 0)] == ["0.99", "0.01", "1.00", "0.00"]


def test_the_scores_reach_the_json_the_files_and_the_report(tmp_path, capsys):
    labels = np.where(np.arange(200) == 7, "=rare", CLASSES)
    text = table("", **INPUTS, **{"class": labels})
    lab = tmp_path / "lab.ladera"
    lab.write_text(
        f'format = 1\n[[experiment]]\nname = "e"\n[experiment.problem]\n{text}\n'
        f'[[experiment.run]]\nname = "r"\n{RUN}'
    )
    assert main(["run", str(lab), "--json", "--out", str(tmp_path)]) == 0

    def rows(name):
        return list(csv.DictReader((tmp_path / "e" / name).read_text().splitlines()))

    scores = json.loads(capsys.readouterr().out)["experiments"][0]["runs"][0]["classes"]["test"]
    pairs = [
        (r["class"], r["predicted_class"])
        for r in rows("r-predictions.csv")
        if r["split"] == "test"
    ]
    assert scores[0] == {"class": "=rare", "precision": None, "recall": None, "f1": None, "rows": 0}
    for one in scores[1:]:
        right = pairs.count((one["class"],) * 2)
        assert one["recall"] == right / [a for a, _ in pairs].count(one["class"])
        assert one["precision"] == right / [p for _, p in pairs].count(one["class"])
    rare, *others = (row for row in rows("r-classes.csv") if row["split"] == "test")
    assert list(rare.values()) == ["test", "'=rare", "", "", "", "0"]
    assert [float(row["f1"]) for row in others] == [one["f1"] for one in scores[1:]]
    runs = book(text, RUN).of(RUNS, 0)
    fit = assess(runs.experiment.problem, runs.results[0].point)
    falls = shuffled_by_hand(fit, np.flatnonzero(fit.dataset.parts == TEST)).mean(axis=1)[:, 0]
    written = {row["input"]: float(row["accuracy_fall"]) for row in rows("r-importance.csv")}
    assert written == pytest.approx(dict(zip(INPUTS, falls, strict=True)))
    assert next(iter(written)) == "a"
    _, classes = (one for one in RUNS.report(runs, ()) if isinstance(one, Table))
    assert classes.rows[0] == ["=rare", "–", "–", "–", "0"]
    assert classes.rows[1][3] == f"{scores[1]['f1']:.3f}"
    assert not any(isinstance(one, Table) for one in RUNS.report(runs, ["table"]))
    assert {path.name for path in (tmp_path / "e").glob("r_*")} == {"r_network.py", "r_network.m"}


@pytest.mark.parametrize("language", ["en", "es"])
@pytest.mark.parametrize("kind", [InputImportance, ClassScores, ErrorHistogram])
def test_long_names_and_200_classes_stay_apart_and_in_the_pane(kind, language):
    name = "Concentración media de partículas en suspensión"
    inputs = {f"{name} {k}": np.roll(np.tile(A, 3) + np.arange(600), k) for k in range(30)}
    target = [f"{name} {k % 200}" for k in range(600)] if kind is ClassScores else np.tile(Y, 3)
    text = table(f'target_columns = ["{name}"]', **inputs, **{name: target})
    fit = untrained(text).with_importance()
    i18n.set_language(language)
    try:
        plot = drawn(kind, fit, size=PANE)
    finally:
        i18n.set_language("en")
    shown = [one for one in plot.figure.findobj(Text) if one.get_text() and one.get_visible()]
    boxes = [one.get_window_extent() for one in shown]
    for k, box in enumerate(boxes):
        assert plot.figure.bbox.padded(1).count_contains(box.corners()) == 4, shown[k]
        assert not box.padded(-0.5).count_overlaps(boxes[:k]), shown[k]
    names = ticks(plot.axes, 1)[1]
    assert len(set(names)) == len(names)
