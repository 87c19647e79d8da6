"""A network's work shared among threads: right, the same on any number of them, and stoppable."""

import os
import subprocess
import sys
import threading
import weakref
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from core import RESOURCES
from core.compiled import crew
from core.problems.network import sharing
from tests.oracles import ReferenceNetwork, complex_step, random_network, take_steps

# As plain Python there are no helpers. The last test covers that.
pytestmark = pytest.mark.long
SHAPES = [
    ([5, 7, 2], ["tansig", "purelin"], 700, "mean", None),
    ([3, 5, 3], ["logsig", "softmax"], 513, "cross-entropy", None),
    ([4, 6, 5, 1], ["tansig", "relu", "logsig"], 2100, "sum", 17),
    ([2, 9, 1], ["tansig", "purelin"], 5, "half-mean", None),
]


@pytest.fixture
def cores(monkeypatch):
    """Has even a small network cut into parts, and sets how many cores there seem to be."""
    monkeypatch.setattr(sharing, "PART_COST", 5)
    monkeypatch.setattr(sharing, "ROUND_PARTS", 3)
    monkeypatch.setattr(sharing, "FEWEST_ROWS", 3)
    monkeypatch.setattr(sharing, "LARGEST_SUMMED", 50)
    # A team lasts as long as its objectives, and has as many members as there were cores.
    monkeypatch.setattr(sharing, "_teams", {})

    def have(count):
        sharing._teams.clear()
        monkeypatch.setattr(crew, "core_count", lambda: count)

    return have


def everything(objective, x):
    gradient, (square, hessian) = np.empty(len(x)), np.full((2, len(x), len(x)), np.nan)
    objective.gauss_newton(objective, x, square)
    value = objective.evaluate(objective, x, gradient, 1)
    objective.hessian(objective, x, hessian)
    # Asked for F alone, it leaves the gradient as it is.
    other = objective.evaluate(objective, 2 * x, gradient, 0)
    return np.hstack([value, other, gradient, square[np.tril_indices(len(x))], hessian.ravel()])


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("decay", [0.0, 0.3])
def test_any_number_of_threads_gives_the_same_digits(shape, decay, cores):
    problem = random_network(*shape)
    problem.loss = replace(problem.loss, decay=decay)
    points = np.random.default_rng(0).normal(size=(8, problem.size))
    whole = problem.network.objective(*problem.patterns.training, problem.loss)
    results = []
    for count in (1, 2, 3, 8):
        cores(count)
        objective = problem.objective()
        assert isinstance(objective, sharing.SharedObjective)
        results.append([everything(objective, x) for x in points])
        assert_array_equal(results[-1], results[0])
    assert_allclose(results[0], [everything(whole, x) for x in points], 1e-10, 1e-12)


@pytest.mark.parametrize(("layers", "cuts_rows"), [([5, 7, 2], True), ([3, 4, 2], False)])
def test_the_parts_add_up_to_numpys_answer(layers, cuts_rows, cores):
    cores(3)
    problem = random_network(layers, ["tansig", "purelin"], 1700, "mean", None)
    reference, x = ReferenceNetwork(problem), problem.default_start(0)
    jacobian = complex_step(reference.residuals, x)
    square = (jacobian.T @ jacobian)[np.tril_indices(len(x))]
    steps = 1e-5 * np.eye(len(x))
    hessian = [(reference.gradient(x + h) - reference.gradient(x - h)) / 2e-5 for h in steps[:3]]
    expected = [reference.value(x), reference.value(2 * x), *reference.gradient(x), *square]
    assert problem.objective().team.cuts_rows == cuts_rows
    found = everything(problem.objective(), x)
    assert_allclose(found[: len(expected)], expected, 1e-9, 1e-11)
    assert_allclose(found[len(expected) :][: 3 * len(x)], np.ravel(hessian), atol=1e-6)


def test_runs_on_one_problem_have_one_team_for_as_long_as_they_last():
    problem = random_network([10, 30, 1], ["tansig", "purelin"], 3000, "mean", None)
    first, second = problem.objective(), problem.objective()
    assert first.team is second.team
    assert problem.edited(error="sum").objective().team is not first.team
    team = weakref.ref(first.team)
    del first, second
    assert team() is None


def test_runs_that_compete_for_the_helpers_end_as_they_do_alone(cores):
    problem = random_network(*SHAPES[0])
    starts = np.random.default_rng(0).normal(size=(12, problem.size))

    def end(start):
        return take_steps(problem, "levenberg-marquardt", start, 10).points[-1]

    cores(1)
    alone = list(map(end, starts))
    cores(4)
    with ThreadPoolExecutor(3) as threads:
        assert_array_equal(list(threads.map(end, starts)), alone)


def test_no_helper_is_woken_while_a_batch_has_every_core(cores):
    cores(3)
    problem = random_network(*SHAPES[0])
    objective, x = problem.objective(), problem.default_start(0)
    helpers = objective.team.crew
    for occupied, woken in ((3, 0), (2, 1), (1, 2), (0, 2)):
        helpers.members[:] = 0
        with ExitStack() as batch:
            for _ in range(occupied):
                batch.enter_context(crew.occupying_a_core())
            everything(objective, x)
        assert np.count_nonzero(helpers.members) == woken


def test_a_halt_ends_a_long_matrix_on_every_thread():
    problem = random_network([40, 45, 1], ["tansig", "purelin"], 20_000, "mean", None)
    objective, hessian = problem.objective(), np.empty((problem.size, problem.size))
    x = problem.default_start(0)
    with ThreadPoolExecutor(1) as thread:
        working = thread.submit(objective.hessian, objective, x, hessian)
        threading.Timer(0.2, setattr, (objective, "halted", 1)).start()
        working.result()
    for net in (objective, *objective.team._kept_alive):
        assert net.block < 20_000 // 128
    # The next caller is not halted by it.
    later = problem.objective()
    later.gauss_newton(later, x, hessian)
    assert_allclose(hessian[-1, -1], 20_000)
    assert hessian.diagonal().all()


def test_as_plain_python():
    script = """
from core.problems.network import sharing
from tests.oracles import ReferenceNetwork, np, random_network
sharing.PART_COST = 5
problem = random_network([2, 2, 1], ["tansig", "purelin"], 520)
x = problem.default_start(0)
assert problem.objective().team.part_blocks == 2
assert np.allclose(problem.gradient(x), ReferenceNetwork(problem).gradient(x))"""
    environment = os.environ | {"LADERA_DEBUG_KERNELS": "1"}
    subprocess.run(
        [sys.executable, "-c", script], cwd=RESOURCES.parent, env=environment, check=True
    )
