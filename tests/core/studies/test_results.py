"""Solving an experiment as it is edited, and what the built-in labs give."""

import pytest

from core.lab import labfile
from core.studies.runs.results import Solver, solve


def builtin(name):
    lab = labfile.load(labfile.find_lab(name))
    return [solve(experiment, lab.seed) for experiment in lab.experiments]


def outcomes(runs):
    return [(r.iterations, r.ending.stop, r.ending.shape) for r in runs.results.values()]


def test_the_filter_lab():
    main, variations = builtin("paper-filter")
    converged = [(count, "gradient", "minimum") for count in (70, 13, 1, 2, 27)]
    assert outcomes(main) == [*converged, (150, "max-iterations", "")]
    assert [run.paper_iterations for run in main.experiment.runs] == [71, 14, 1, 48, 90, None]
    assert [stop for _, stop, _ in outcomes(variations)] == [*["gradient"] * 3, "pattern-error"]


def test_the_network_lab():
    (runs,) = builtin("paper-network")
    assert outcomes(runs) == [
        (pytest.approx(25_079, rel=1e-4), "goal", "minimum"),
        (117, "gradient", "plateau"),
        (pytest.approx(462_512, rel=1e-4), "gradient", "minimum"),
        (pytest.approx(14_625, abs=500), "pattern-error", ""),
        (14, "gradient", "minimum"),
    ]


@pytest.fixture
def experiment():
    return labfile.load(labfile.find_lab("paper-filter")).experiments[0]


def test_an_edit_redoes_only_the_run_that_it_changes(experiment):
    solver = Solver()
    solver.follow(experiment, 0)
    solver.work(60)
    before = solver.runs().results
    solver.follow(experiment.with_start([2], (1.0, 1.0)), 0)
    assert not solver.runs().finished
    solver.work(60)
    after = solver.runs().results
    assert [index for index in after if after[index] is not before[index]] == [2]
    assert after[2].trace.points[0].tolist() == [1, 1]


def test_cancelled_runs_can_be_run_again(experiment):
    solver = Solver()
    solver.follow(experiment, 0)
    solver.halt()
    solver.work(60)
    assert set(outcomes(solver.runs())) == {(0, "cancelled", "")}
    solver.forget_stopped()
    solver.follow(experiment, 0)
    solver.work(60)
    assert outcomes(solver.runs()) == outcomes(solve(experiment, 0))
