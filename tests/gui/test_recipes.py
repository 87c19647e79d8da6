"""The architecture page's recipes: registering a problem or a plot is all that it takes."""

from dataclasses import replace

import numpy as np
import pytest

from core import figures
from core.cli.main import main
from core.figures.studies import fit
from core.lab import labfile
from core.problems import PROBLEMS
from tests.gui.driving import pick, settle, type_in
from tests.recipes.distances import Distances
from tests.recipes.washboard import Washboard


@pytest.fixture
def washboard(monkeypatch):
    monkeypatch.setitem(PROBLEMS, Washboard.kind, Washboard)


@pytest.fixture
def distances(monkeypatch):
    monkeypatch.setattr(figures, "PLOTS", [*figures.PLOTS, Distances])


def exported_plots(lab, folder):
    labfile.save(replace(lab, experiments=lab.experiments[:1]), folder / "lab.ladera")
    assert main(["run", str(folder / "lab.ladera"), "--out", str(folder), "--figures", "png"]) == 0
    return {path.name for path in folder.rglob("*.png")}


def test_a_registered_problem_is_chosen_edited_saved_and_exported(washboard, open_window, tmp_path):
    window = open_window()
    window.tabs.setCurrentIndex(4)
    tab = settle(window)
    pick(tab.problem.kind, "washboard")
    assert settle(tab).problem.kind.currentText() == "Washboard"
    depth = tab.problem.settings.form.editors["depth"]
    assert depth.isVisible()
    type_in(depth, "0.1")
    results = settle(tab).scene.runs.results.values()
    assert all(canvas.isVisible() and canvas.plot for canvas in (tab.map, tab.surface, tab.curves))
    for result in results:
        x = result.trace.points[0]
        assert result.trace.values[0] == pytest.approx(np.sum(x**2 / 2 + 0.1 - 0.1 * np.cos(3 * x)))
    assert min(result.value for result in results) == pytest.approx(0, abs=1e-6)

    assert {"map.png", "surface.png"} <= exported_plots(tab.editor.document.lab, tmp_path)
    reopened = open_window(tmp_path / "lab.ladera").tabs.current
    assert (reopened.scene.problem.kind, reopened.scene.problem.settings) == (
        "washboard",
        {"depth": 0.1},
    )


def test_a_registered_problem_has_multistarts(washboard, open_window, tmp_path):
    path = tmp_path / "lab.ladera"
    path.write_text(
        'format = 1\n[[experiment]]\n[experiment.problem]\nkind = "washboard"\ndepth = 1\n'
        '[[experiment.multistart]]\nmethod = "bfgs"\nstarts = 400\n'
    )
    window = open_window(path)
    entries = settle(window).scene.comparison.outcomes
    # x + 3 sin 3x rises through zero three times.
    assert sum(entry.end_point.kind == "minimum" for entry in entries) == 3**2


def test_a_registered_plot_is_shown_and_exported_where_it_suits(distances, open_window, tmp_path):
    tab = open_window().tabs.current
    assert tab.details.picker.isVisible()
    pick(tab.details.picker, "distances")
    assert len(settle(tab).detail.plot.axes.lines) == len(tab.scene.runs.results) > 0
    assert isinstance(tab.detail.plot, Distances)
    tab.window().tabs.setCurrentIndex(4)
    tab = settle(tab)
    pick(tab.problem.kind, "quadratic")
    assert settle(tab).detail.isVisible()
    assert tab.details.title.text() == "Distance to the optimum"
    (tmp_path / "suits").mkdir()
    assert "distances.png" in exported_plots(tab.editor.document.lab, tmp_path / "suits")

    pick(tab.problem.kind, "formula")
    assert not settle(tab).detail.isVisible()
    assert Distances not in figures.plots_for(tab.scene.problem)


def test_a_registered_plot_of_a_fit_is_shown_in_your_data(monkeypatch, window):
    class Errors(fit.PredictedAgainstActual):
        key, title = "errors", "Errors"
        suits = staticmethod(lambda problem: True)

        def draw(self, scene):
            self.axes.plot(scene.outputs[:, 0])

    monkeypatch.setattr(fit, "FIT_PLOTS", [*fit.FIT_PLOTS, Errors])
    window.tabs.setCurrentIndex(3)
    pick(settle(window).fit.picker, "errors")
    tab = settle(window)
    assert len(tab.fit.canvas.plot.axes.lines[0].get_ydata()) == len(tab.dataset.rows)
