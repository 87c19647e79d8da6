import numpy as np
import pytest

from core.engine.run import Run
from core.lab.examples import example_problem
from core.methods import METHODS

METHOD = METHODS["nesterov"]


def test_it_follows_the_papers_rule():
    quartic, x, velocity = example_problem("formula"), np.array([1.5, 0.0]), np.zeros(2)
    run = Run(quartic, METHOD, METHOD.defaults() | {"max_iterations": 50}, x).finish()
    for _ in range(50):
        a, b = x + 0.98 * velocity
        gradient = np.array([-4 * (b - a) ** 3 + 8 * b - 1, 4 * (b - a) ** 3 + 8 * a + 1])
        velocity = 0.98 * velocity - 0.001 * gradient
        x = x + velocity
    assert run.state.x == pytest.approx(x)


@pytest.mark.parametrize(("share", "converges"), [(0.99, True), (1.01, False)])
def test_its_stability_limit_is_where_it_stops_converging(share, converges):
    problem, settings = example_problem("filter"), METHOD.defaults() | {"gamma": 0.6}
    settings["rate"] = share * METHOD.stability_limit(problem, settings).rate
    run = Run(problem, METHOD, settings, np.array([0.0, -2.0])).finish()
    assert (run.state.gradient_norm < 1e-3) == converges
