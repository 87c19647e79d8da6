"""The log's memory budget, and finding a row in it."""

from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from core.engine.trace import RUN_BYTES, row_limit
from core.lab.model import Experiment, Lab, RunSpec
from core.methods import METHODS
from core.studies.lab_results import LabResults
from core.studies.run_study import RUNS
from core.studies.runs.results import Solver, solve
from tests.oracles import begin, build, take_steps

FILTER = build("filter")


@pytest.fixture
def traces():
    whole = take_steps(FILTER, "lms", None, 20_000)
    return whole, take_steps(FILTER, "lms", None, 20_000, log_bytes=800 * whole.rows[0].nbytes)


def test_the_budget_holds_a_million_rows_of_two_weights():
    assert row_limit(3 + 2 + 2, RUN_BYTES) > 10**6


def test_thinning_keeps_both_ends_and_true_rows(traces):
    whole, thinned = traces
    assert 200 < len(thinned) <= 800
    assert_array_equal(thinned.rows[:100], whole.rows[:100])
    assert_array_equal(thinned.rows[-100:], whole.rows[-100:])
    assert_array_equal(thinned.rows, whole.rows[thinned.iterations.astype(int)])


def test_thinning_keeps_neighbours_so_that_a_zigzag_shows(traces):
    gaps = np.diff(traces[1].iterations)
    assert gaps.min() == 1
    assert (np.minimum(gaps[:-1], gaps[1:]) == 1).all()


def test_row_at_finds_the_last_row_not_after_an_iteration(traces):
    for trace in traces:
        for iteration in (0, 0.5, 99, 5000.5, 12_345, 20_000, np.inf):
            assert trace.row_at(iteration) == np.count_nonzero(trace.iterations <= iteration) - 1


def test_a_trace_already_handed_out_survives_thinning():
    run = begin(FILTER, "lms", log_bytes=1)
    run.advance(60)
    early, copy = run.trace, run.trace.rows.copy()
    run.finish()
    assert_array_equal(early.rows, copy)


def many_runs(problem, count, iterations):
    settings = METHODS["steepest-descent"].defaults() | {"max_iterations": iterations}
    runs = (RunSpec("steepest-descent", settings | {"rate": k * 1e-9}) for k in range(1, count + 1))
    return Experiment("", problem, tuple(runs))


def test_all_the_logs_of_a_lab_share_one_budget(monkeypatch):
    monkeypatch.setattr("core.engine.trace.LAB_BYTES", 2**20)
    short, long = many_runs(FILTER, 3, 50), many_runs(FILTER, 10, 30_000)
    results = LabResults(Lab(experiments=(short, long, long)))
    experiments = [results.of(RUNS, index) for index in range(3)]
    traces = [result.trace for runs in experiments for result in runs.results.values()]
    assert 2**19 < sum(trace.rows.base.nbytes for trace in traces) <= 2**20
    assert [len(trace) for trace in traces[:3]] == [51] * 3
    assert {trace.last_iteration for trace in traces[3:]} == {30_000}


@pytest.mark.parametrize("seconds", [0, np.inf], ids=["running", "finished"])
def test_logs_give_up_memory_when_runs_are_added(seconds):
    solver, experiment = Solver(), many_runs(FILTER, 1, 300_000)
    solver.follow(experiment, 0)
    solver.work(seconds)
    solver.follow(experiment, 0, 2**16)
    solver.work(np.inf)
    rows, whole = (
        solver.runs().results[0].trace.rows,
        solve(experiment, 0).results[0].trace.rows,
    )
    assert (rows if rows.base is None else rows.base).nbytes <= 2**16
    assert_array_equal(rows, whole[rows[:, 0].astype(int)])
    assert rows[-1, 0] == 300_000


def test_wide_runs_wait_their_turn_and_end_where_they_would_have(monkeypatch):
    experiment = many_runs(FILTER, 5, 300_000)
    together = solve(experiment, 0).results
    monkeypatch.setattr("core.studies.runs.results.MOST_NUMBERS_AT_ONCE", 2 * FILTER.size)
    solver = Solver()
    solver.follow(experiment, 0)
    solver.work(0)
    early = solver.runs().results.values()
    assert [result.trace.last_iteration > 0 for result in early] == [True] * 2 + [False] * 3
    solver.work(np.inf)
    assert [r.point for r in solver.runs().results.values()] == [r.point for r in together.values()]


def test_a_runs_key_holds_no_copy_of_a_long_start():
    experiment = many_runs(build("network", example="moons", hidden=[100, 100]), 1, 1)
    (run,) = experiment.runs
    moved = replace(run, start=(0.0,) * experiment.problem.size)
    key = experiment.numbers_of(run, 0)
    assert key != experiment.numbers_of(moved, 0)
    assert len(repr(key)) < 1000
