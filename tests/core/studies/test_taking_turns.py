"""Runs share their thread by time, and not by turns."""

from types import SimpleNamespace

import pytest

from core.studies.runs import results


class Costly:
    """A run whose every slice takes so long."""

    busy, spent = True, 0.0

    def __init__(self, clock, cost):
        self.clock, self.cost = clock, cost

    def work(self, seconds):
        self.clock.now += self.cost
        self.spent += self.cost


@pytest.fixture
def clock(monkeypatch):
    clock = SimpleNamespace(now=0.0, perf_counter=lambda: clock.now)
    monkeypatch.setattr(results, "time", clock)
    return clock


def solve(solver, jobs, seconds):
    solver._experiment = SimpleNamespace(problem=SimpleNamespace(size=2))
    solver.keep_up({place: place for place in range(len(jobs))}, jobs.__getitem__)
    solver.work(seconds)


def test_a_run_with_slow_steps_does_not_starve_the_quick_ones(clock):
    jobs = [Costly(clock, cost) for cost in (0.002, 10, 0.005)]
    solve(results.Solver(), jobs, 29.9)
    assert [job.spent for job in jobs] == pytest.approx([10, 10, 10], abs=0.3)


def test_a_new_run_does_not_hold_up_an_old_one(clock):
    solver, old, new = results.Solver(), Costly(clock, 0.002), Costly(clock, 0.002)
    solve(solver, [old], 10)
    solve(solver, [old, new], 2)
    assert (old.spent, new.spent) == pytest.approx((11, 1), abs=0.1)
