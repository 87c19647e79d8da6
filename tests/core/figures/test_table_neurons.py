from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose

from core.figures.studies.fit import fit_plots, focuses
from core.figures.studies.table_neurons import TableNeurons
from core.studies.run_study import RUNS, assessment_of
from core.studies.training.tasks import Assessor, Moment
from core.tables import Column
from tests.core.figures.reading import book, drawn, read, texts
from tests.core.figures.test_network_plots import painted, tile_share
from tests.core.figures.test_table_plots import table

U, V, W = np.random.default_rng(0).uniform(0, 10, (3, 60))


def trained(**columns):
    problem = table("hidden = [3]", **columns)
    return book(problem, 'method = "levenberg-marquardt"\nmax_iterations = 30').of(RUNS, 0)


@pytest.mark.parametrize(("level", "name"), [(0, "bar"), (1013, "bar − 1013"), (-500, "bar + 500")])
def test_the_sum_is_the_prediction_in_the_tables_units(level, name):
    fit = assessment_of(trained(depth=100 * U, bar=level + 0.8 * (U - U.mean())), 0)
    plot = drawn(TableNeurons, fit)
    across, total = read(plot.contributions.sum)
    assert plot.axes.get_ylabel() == name and np.ptp(across) > 900
    assert_allclose(total + level, fit.model.outputs([Column("", across)])[:, 0], atol=1e-5)
    parts = np.array(plot.contributions.parts.get_segments())[..., 1]
    assert_allclose(parts.sum(axis=0) + read(plot.contributions.bias)[1], total, atol=1e-5)


def test_more_inputs_are_mapped_by_influence_or_by_choice():
    runs = trained(age=U, idle=W, dose=100 * V, crop=U + 2 * V)
    fit = assessment_of(runs, 0)
    plot = painted(TableNeurons, fit)
    assert any("Other inputs at their means" in text for text in texts(plot))
    (age, idle, dose), crop = fit.model.inputs, fit.actual[fit.dataset.parts == 0]
    across, up = plot.over
    assert (across.feature, up.feature) == (age, dose)
    place = across.low + 0.8 * (across.high - across.low), idle.centre, (up.low + 3 * up.high) / 4
    predicted = fit.model.outputs([Column("", np.array([at])) for at in place])[0, 0]
    share = (predicted - crop.min()) / np.ptp(crop)
    assert tile_share(plot, 1, 0, 0.8, 0.75) == pytest.approx(share, abs=0.03)

    keys = {text: key for key, text in focuses(TableNeurons, fit.dataset).items()}
    chosen = drawn(TableNeurons, replace(fit, focus=keys["idle, dose"]))
    assert [axis.feature for axis in chosen.over] == [idle, dose]
    early = Assessor().answer(Moment(fit.problem, runs.results[0], 0))
    assert [axis.feature for axis in drawn(TableNeurons, early).over] == [age, dose]


def test_a_column_of_labels_is_never_an_axis():
    soil, kind = np.where(W > 5, "clay", "sand"), np.where(U > 5, "weed", "crop")
    plot = drawn(TableNeurons, assessment_of(trained(soil=soil, age=U, kind=kind), 0))
    assert (plot.axes.get_xlabel(), plot.axes.get_ylabel()) == ("age", "n: crop")
    assert not len(plot.contributions.targets.get_xydata())
    assert TableNeurons not in fit_plots(trained(soil=soil, kind=kind).experiment.problem)
