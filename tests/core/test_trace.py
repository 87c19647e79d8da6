"""The log's memory budget, and finding a row in it."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from core.trace import row_limit
from tests.oracles import begin, build, take_steps

FILTER = build("filter")


@pytest.fixture
def traces(monkeypatch):
    whole = take_steps(FILTER, "lms", None, 20_000)
    monkeypatch.setattr("core.trace.BUDGET_BYTES", 800 * whole.rows[0].nbytes)
    return whole, take_steps(FILTER, "lms", None, 20_000)


def test_the_budget_holds_a_million_rows_of_two_weights():
    assert row_limit(3 + 2 + 2) > 10**6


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


def test_a_trace_already_handed_out_survives_thinning(monkeypatch):
    monkeypatch.setattr("core.trace.BUDGET_BYTES", 1)
    run = begin(FILTER, "lms")
    run.advance(60)
    early, copy = run.trace, run.trace.rows.copy()
    run.finish()
    assert_array_equal(early.rows, copy)
