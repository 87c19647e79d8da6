"""Sweeps and the step inspector tell the truth about runs on a table."""

import csv
from dataclasses import replace

import numpy as np
import pytest

from core.explain.inspector import Inspector, StepRequest
from core.explain.step import step_at
from core.lab.sweep_spec import Sweep
from core.methods import METHODS
from core.studies.runs.replay import Replay
from core.studies.runs.results import solve
from core.studies.sweep.results import SweepJob
from core.studies.sweep_study import sweep_json, write_sweep
from core.tables.csvfile import Dialect
from tests.core.studies.test_compare import lab_of, table

SWEEP = 'sweep = {vary = ["rate"], low = [0.01], high = [0.3], points = 4}'


@pytest.mark.parametrize("restarts", [1, 4])
def test_a_sweep_measures_the_validation_error_of_single_runs(restarts, tmp_path):
    text = f'{{method = "adam", restarts = {restarts}, max_iterations = 80, {SWEEP}}}'
    (experiment,) = lab_of(table(), text).experiments
    (run,) = experiment.runs
    found = SweepJob(experiment, run, run.sweep, 5).finish()
    singles = [
        solve(experiment.with_run(0, run.changed(settings={**run.settings, "rate": rate})), 5)
        for rate in found.settings["rate"]
    ]
    singles = [one.results[0] for one in singles]
    assert found.measured.tolist() == [one.validation for one in singles]
    assert found.evaluations.tolist() == [one.evaluations for one in singles]
    assert found.ends.tolist() == [one.point for one in singles]
    assert sweep_json(found)["best"]["validation"] == found.measured.min()
    write_sweep(found, Dialect(), tmp_path / "a")
    rows = csv.DictReader((tmp_path / "a").read_text().splitlines())
    assert [float(row["validation"]) for row in rows] == found.measured.tolist()


def test_a_sweep_measures_f_once_the_validation_rows_are_gone():
    (experiment,) = lab_of(table(), f'{{method = "adam", {SWEEP}}}').experiments
    bare = replace(experiment, problem=experiment.problem.edited(split=[1, 0, 0]))
    found = SweepJob(bare, bare.runs[0], bare.runs[0].sweep, 5).finish()
    assert found.measured.tolist() == found.values.tolist()


def test_a_sweep_with_restarts_fits_in_memory():
    problem = lab_of(table()).experiments[0].problem
    sweep = Sweep.default(problem, METHODS["adam"], METHODS["adam"].defaults(), ["rate", "beta1"])
    assert replace(sweep, points=500).on(problem, METHODS["adam"], 500).points == 35


@pytest.mark.parametrize("method", ["adam", "levenberg-marquardt", "scaled-conjugate-gradient"])
def test_the_replay_follows_the_start_that_won_to_its_last_step(method):
    text = f'{{method = "{method}", restarts = 8, max_iterations = 200}}'
    (experiment,) = lab_of(table(True, keys=", patience = 3"), text).experiments
    result, run = solve(experiment, 5).results[0], experiment.runs[0]
    assert result.trace.points[0].tolist() != list(experiment.start_of(run, 5))
    assert result.restored < result.iterations
    replay, surface = Replay(experiment, 0, 5, result), run.method.surface(experiment.problem)
    for k in (result.iterations - 1, 0, result.iterations // 2):
        step = step_at(replay, surface, run, k)
        np.testing.assert_array_equal([step.x, step.values["x_next"]], result.trace.points[k:][:2])
    shown = Inspector().answer(StepRequest(experiment, 5, 0, 0, result=result)).html
    assert f"{result.trace.values[1]:.5g}" in shown


@pytest.mark.parametrize("classes", [False, True])
def test_every_method_has_a_step_to_show(classes):
    problem = lab_of(table(classes)).experiments[0].problem
    usable = (key for key, method in METHODS.items() if not method.obstacle(problem))
    runs = ", ".join(f'{{method = "{key}", max_iterations = 2}}' for key in usable)
    (experiment,) = lab_of(table(classes), runs).experiments
    for index, result in solve(experiment, 5).results.items():
        assert (
            "The update"
            in Inspector().answer(StepRequest(experiment, 5, index, 0, result=result)).html
        )
