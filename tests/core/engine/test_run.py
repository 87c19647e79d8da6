"""The one loop: every method on every problem, pausing, logging and cancelling."""

import sys
import threading
from itertools import cycle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from core.engine import run as engine
from core.engine.endings import ending_of
from core.methods import METHODS
from tests.oracles import (
    PENALISING,
    SMOOTH_METHODS,
    begin,
    build,
    finish,
    formula,
    paper_network,
    quadratic,
    random_network,
)

PROBLEMS = {
    "filter": (build("filter"), None),
    "quadratic": (quadratic([[2, 1], [1, 2]], [1, 0]), None),
    "formula": (formula("log(1 + x^2) + (y - sin(x))^2"), None),
    "network": (paper_network(), (9, 1.1)),
    "linear": (random_network([2, 2], ["purelin"], 150), None),
    "classifier": (random_network([1, 2], ["logsig"], 9, "cross-entropy"), np.zeros(4)),
}
VARIANTS = [
    *((method, {}) for method in METHODS),
    ("steepest-descent", {"step": "optimal"}),
    ("steepest-descent", {"step": "decreasing"}),
    ("conjugate-gradient", {"step": "fixed", "beta": "paper"}),
    ("lms", {"order": "random"}),
    ("backprop", {"update": "pattern", "order": "random", "batch_size": 4}),
]
EVERY_PAIRING = pytest.mark.parametrize(
    ("problem", "start", "method", "settings"),
    [
        pytest.param(*given, method, keys, id="-".join(map(str, [name, method, *keys.values()])))
        for name, given in PROBLEMS.items()
        for method, keys in VARIANTS
        if not METHODS[method].obstacle(given[0])
    ],
)


@pytest.mark.parametrize(
    ("method", "refused"),
    [
        ("steepest-descent", set()),
        ("newton", set()),
        ("conjugate-gradient", set()),
        ("lms", {"quadratic", "formula"}),
        ("backprop", {"quadratic", "formula"}),
        ("levenberg-marquardt", {"quadratic", "formula", "classifier"}),
    ],
)
def test_which_problems_a_method_refuses(method, refused):
    assert {name for name, (p, _) in PROBLEMS.items() if METHODS[method].obstacle(p)} == refused


@EVERY_PAIRING
def test_it_descends_and_logs_the_truth(problem, start, method, settings):
    trace, ending = finish(problem, method, start, **settings)
    assert ending.stop in (
        "gradient",
        "max-iterations",
        "stalled",
        *["converged"] * (method in PENALISING),
    )
    assert ending.describe()[0].isupper()
    assert np.median(trace.values[1:]) < trace.values[0]
    assert trace.rows.shape[1] == len(list(trace.columns))
    assert_array_equal(trace.values, problem.values(trace.points))
    assert_allclose(trace.gradient_norms[-1], np.linalg.norm(problem.gradient(trace.points[-1])))


@EVERY_PAIRING
@pytest.mark.parametrize("budget", [2**20, 1], ids=["whole", "thinned"])
def test_pausing_changes_no_bit(problem, start, method, settings, budget):
    settings = settings | {"log_bytes": budget}
    straight, paused, rerun = (
        begin(problem, method, start, seed=3, max_iterations=400, gradient_tol=0, **settings)
        for _ in range(3)
    )
    straight.advance(10**6)
    sizes = cycle([1, 1, 7, 0, 64])
    while not paused.finished:
        paused.advance(next(sizes))
    for other in (paused, rerun.finish()):
        assert other.trace.rows.tobytes() == straight.trace.rows.tobytes()
        assert other.state.evaluations == straight.state.evaluations
        assert other.state.stop == straight.state.stop


@EVERY_PAIRING
def test_a_state_forgets_its_last_run(problem, start, method, settings):
    fresh = begin(problem, method, start, max_iterations=25, **settings).finish()
    start = fresh.trace.points[0]
    used = begin(problem, method, 0.3 - start, max_iterations=25, **settings).finish()
    used.state.rows = 0
    engine.restart(used.state, start.copy())
    assert used.finish().trace.rows.tobytes() == fresh.trace.rows.tobytes()
    assert used.state.evaluations == fresh.state.evaluations


def test_one_step_is_one_update_and_a_finished_run_stays_put():
    run = begin(build("filter"), "steepest-descent", max_iterations=3)
    for rows in (1, 2, 3, 4, 4):
        assert (len(run.trace), run.state.evaluations, run.finished) == (rows, rows, rows == 4)
        run.advance(1)


def test_the_seed_decides_the_random_order():
    first, second = (finish(paper_network(), "lms", (3, 8), order="random", seed=s) for s in (0, 1))
    assert not np.array_equal(first[0].points, second[0].points)


@pytest.mark.parametrize(
    ("patterns", "batch_size", "logged"),
    [(128, 1, range(701)), (300, 1, [0, 300, 600, 700]), (300, 7, [*range(0, 700, 43), 700])],
)
def test_many_patterns_are_logged_once_an_epoch(patterns, batch_size, logged):
    problem = random_network([1, 2, 1], ["tansig", "purelin"], patterns)
    settings = {"update": "pattern", "batch_size": batch_size, "rate": 0.01}
    trace, _ = finish(problem, "backprop", max_iterations=700, **settings)
    assert trace.iterations.tolist() == list(logged)
    assert_array_equal(trace.values, problem.values(trace.points))


def test_a_small_pattern_error_stops_a_run_in_mid_epoch():
    problem = random_network([1, 2, 1], ["tansig", "purelin"], 3000)
    trace, ending = finish(problem, "lms", pattern_error_tol=0.01)
    assert (ending.stop, len(trace)) == ("pattern-error", 2)
    assert trace.column("pattern_error")[-1] < 0.01


@pytest.mark.parametrize("method", SMOOTH_METHODS)
def test_halting_keeps_the_rows_so_far(method):
    run = begin(paper_network(), method, (9, 1.1), gradient_tol=0)
    run.advance(1)
    rows = run.trace.rows.copy()
    run.halt()
    assert ending_of(run.finish()).stop == "cancelled"
    assert_array_equal(run.trace.rows, rows)


def test_python_runs_while_a_kernel_does():
    run = begin(build("filter"), "lms", max_iterations=10**9, gradient_tol=0)
    # Without a log, a single call runs to the limit unless another thread gets to halt it.
    run.state.room = 0
    worker = threading.Thread(target=engine.advance, args=(run.state, sys.maxsize))
    worker.start()
    while worker.is_alive() and run.state.iteration < 1000:
        worker.join(0.001)
    run.halt()
    worker.join()
    assert ending_of(run).stop == "cancelled"
    assert run.state.iteration >= 1000
