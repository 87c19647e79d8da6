"""The linear solvers against LAPACK, as Newton and Levenberg-Marquardt call them."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from tests.oracles import finish, linear_neuron, quadratic, take_steps

SIZES = [1, 2, 7, 8, 9, 17, 40]


def symmetric(eigenvalues, seed=0):
    size = len(eigenvalues)
    rotation = np.linalg.qr(np.random.default_rng(seed).normal(size=(size, size)))[0]
    return rotation * eigenvalues @ rotation.T


def newton_step(a, b):
    return take_steps(quadratic(a, -b), "newton", np.zeros(len(b)), 1).points[1]


@pytest.mark.parametrize("size", SIZES)
@pytest.mark.parametrize("scale", [1e-40, 1, 1e40])
def test_indefinite_systems_of_any_scale(size, scale):
    random = np.random.default_rng(size)
    a, b = scale * symmetric(random.normal(size=size)), random.normal(size=size)
    assert_allclose(newton_step(a, b), np.linalg.solve(a, b), 1e-9)


@pytest.mark.parametrize("a", [[[0, 1], [1, 0]], [[1e-20, 1], [1, 1]], symmetric([1e-11, 1])])
def test_awkward_but_regular_systems(a):
    b = np.array([1.0, 2.0])
    assert_allclose(newton_step(a, b), np.linalg.solve(a, b), 1e-4)


@pytest.mark.parametrize("size", SIZES)
def test_a_lost_rank_is_seen_through_rounding(size):
    for seed in range(10):
        a = symmetric([0, *np.geomspace(1e-3, 1e3, size - 1)], seed)
        trace, ending = finish(quadratic(a, np.ones(size)), "newton")
        assert (ending.stop, len(trace)) == ("singular", 1)


@pytest.mark.parametrize("size", [*SIZES, 24, 25, 53, 101])
@pytest.mark.parametrize("patterns", [3, 60])
def test_damped_systems_of_full_and_deficient_rank(size, patterns):
    random = np.random.default_rng(size)
    z, t = random.normal(size=(patterns, size)), random.normal(size=patterns)
    trace = take_steps(linear_neuron(z, t, False), "levenberg-marquardt", None, 1, mu=0.3)
    assert_allclose(trace.points[1], np.linalg.solve(z.T @ z + 0.3 * np.eye(size), z.T @ t), 1e-9)


def test_damping_too_small_to_mend_a_singular_system_is_raised():
    problem = linear_neuron([[1, 1], [2, 2]], [1, 2], False)
    trace, ending = finish(problem, "levenberg-marquardt", mu=1e-200)
    assert ending.stop == "gradient"
    assert trace.column("mu")[1] > 1e-20
    assert trace.points[-1].sum() == pytest.approx(1)
