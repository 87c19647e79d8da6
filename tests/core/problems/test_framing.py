"""The ranges and the start that a formula gets."""

import random

import numpy as np
import pytest

from core.compiled.backend import store
from core.compiled.kernel import KERNELS
from core.lab.multistart_spec import Starts
from tests.oracles import finish, formula

HIMMELBLAU = "((x^2 + y - 11)^2 + (x + y^2 - 7)^2)"
ITS_MINIMA = [(3, 2), (-2.805, 3.131), (-3.779, -3.283), (3.584, -1.848)]
EASOM = "-cos(x) cos(y) exp(-(x - pi)^2 - (y - pi)^2)"
BRANIN = "(y - 5.1/(4pi^2)*x^2 + 5/pi*x - 6)^2 + 10(1 - 1/(8pi)) cos(x) + 10"
MCCORMICK = "sin(x + y) + (x - y)^2 - 1.5x + 2.5y + 1"

# What must show, and how wide the map may be.
FEATURES = {
    HIMMELBLAU: (ITS_MINIMA, 14),
    EASOM: ([(np.pi, np.pi)], 8),
    BRANIN: ([(-np.pi, 12.275), (np.pi, 2.275), (9.425, 2.475)], 25),
    MCCORMICK: ([(-0.547, -1.547), (2.594, 1.594)], 14),
    "(x + 2y - 7)^2 + (2x + y - 5)^2": ([(1, 3)], 10),
    "(x - 100)^2 + (y + 40)^2": ([(100, -40)], 120),
    "|x - 100| + |y + 40|": ([(100, -40)], 120),
    "-exp(-(x - 100)^2 - (y + 40)^2)": ([(99, -41), (101, -39)], 8),
    "exp(-1e4 (x^2 + y^2))": ([(-0.01, -0.01), (0.01, 0.01)], 0.1),
    "(x - 50)^2 - (y + 9)^2": ([(50, -9)], 70),
    "(x^2 + y^2 - 100)^2": ([(10, 10), (-10, -10)], 45),
    "sqrt(100 - x^2 - y^2)": ([(10, 10), (-10, -10)], 26),
    "log(x - 5) + y^2": ([(5, 0), (6, 0)], 8),
    "1/(x - 10)": ([(9,), (11,)], 20),
    "(x - 1)(x - 5)(x - 9)(x - 12)": ([(2.5,), (10.8,)], 20),
    "(x - 7)^4 + (y + 3)^2 + (z - 20)^4": ([(7, -3, 20)], 30),
}


def box(text):
    problem = formula(text)
    return np.transpose([problem.default_range(name) for name in problem.names])


@pytest.mark.parametrize("text", FEATURES)
def test_the_features_show_whatever_the_units_of_f(text):
    points, widest = FEATURES[text]
    for scale in ("1", "1e5", "1e-5", "1e-30"):
        low, high = box(f"{scale} ({text})")
        assert ((low < points) & (points < high)).all()
        assert (high - low).max() <= widest
    # A power of two changes no rounding.
    assert (box(f"2^-70 ({text})") == box(f"2 ({text})")).all()


@pytest.mark.parametrize(
    "text",
    [
        "x^4 - 3x^2 + x",
        "(1 + (x + y + 1)^2 (19 - 14x + 3x^2 - 14y + 6xy + 3y^2))"
        "(30 + (2x - 3y)^2 (18 - 32x + 12x^2 + 48y - 36xy + 27y^2))",
        "3(1-x)^2 exp(-x^2-(y+1)^2) - 10(x/5-x^3-y^5) exp(-x^2-y^2) - exp(-(x+1)^2-y^2)/3",
        "-20 exp(-0.2 sqrt((x^2 + y^2)/2)) - exp((cos(2 pi x) + cos(2 pi y))/2) + e + 20",
        "20 + x^2 + y^2 - 10 cos(2 pi x) - 10 cos(2 pi y)",
        *("99(y - x^2)^2 + (1 - x)^2", "x^3 + y^2", "(x - y)^4", "tan(xy)", "exp(x)", "x", "3"),
    ],
)
def test_the_usual_ranges_stay_where_they_show_the_features(text):
    assert {*map(tuple, box(text).T)} == {(-2, 2)}


def test_little_of_the_map_is_undefined():
    (left, bottom), (right, top) = box("sqrt(x) + y^2")
    assert -0.3 < left < 0
    assert (right, bottom, top) == (2, -2, 2)


def test_moved_and_stretched_surfaces_show_their_minima():
    draw = np.random.default_rng(0)
    for _ in range(40):
        scale = np.round(10 ** draw.uniform(-1.5, 1.5, 2), 3)
        shift = np.round(scale * draw.uniform(-40, 40, 2), 2)
        u, v = (f"(({x} - {c})/{s})" for x, c, s in zip("xy", shift, scale, strict=True))
        text = HIMMELBLAU.replace("x", u).replace("y", v)
        (low, high), minima = box(text), shift + scale * np.array(ITS_MINIMA)
        assert ((low < minima) & (minima < high)).all(), text
        assert (high - low < 80 * scale).all(), text


@pytest.mark.parametrize("text", [EASOM, BRANIN, "-exp(-(x - 100)^2 - (y + 40)^2)"])
def test_the_window_start_is_on_a_slope_down_to_a_feature(text):
    problem = formula(text)
    assert problem.default_start(0).tolist() == [1, 1]
    trace, _ = finish(problem, "bfgs", problem.formula.suitable_start())
    least = 0.397887 if text == BRANIN else -1
    assert trace.values[0] > least + 0.3
    assert trace.values[-1] == pytest.approx(least, abs=1e-5)


def test_any_formula_gets_a_box_and_a_start_in_it_without_compiled_code(monkeypatch):
    monkeypatch.setattr(store, "load", None)
    for kernel in KERNELS.values():
        for cached in ("address", "_entry"):
            monkeypatch.delitem(vars(kernel), cached, raising=False)
    draw = random.Random(0)

    def grown(depth):
        if depth == 0:
            number = f"{draw.uniform(1, 9):.2f}e{draw.choice([-40, -9, -2, 0, 0, 0, 2, 10, 40])}"
            return draw.choice(["x", "y", "z", f"(x - {number})", f"({number} y)"])
        a, b = grown(depth - 1), grown(draw.randrange(depth))
        name = draw.choice(["exp", "log", "sqrt", "sin", "tan", "abs", "floor", "asin", "-"])
        return draw.choice(
            [f"({a} {draw.choice('+-*/^')} {b})", f"({a}^2 + {b})", f"({name}({a}))"]
        )

    for _ in range(150):
        problem = formula(grown(draw.randint(1, 4)))
        starts = Starts.default(problem).checked(problem)
        assert (
            np.diff([starts.low, problem.formula.suitable_start(), starts.high], axis=0) > 0
        ).all()


def test_the_window_start_is_not_beside_a_minimum():
    (start,) = formula("x^4 - 3x^2 + x").formula.suitable_start()
    assert min(abs(start + 1.3008), abs(start - 1.1309)) > 0.4


@pytest.mark.parametrize("sign", "+-")
def test_a_map_of_more_variables_slices_through_the_feature(sign):
    problem = formula(sign + "exp(-(x - 7)^2 - (y + 3)^2 - (z - 20)^2)")
    assert problem.anchor(np.ones(3), 0) == pytest.approx([7, -3, 20])


@pytest.mark.parametrize(
    ("text", "pit"),
    [
        ("60000/x + 0.15x", [400_000**0.5]),
        ("2 pi x^2 + 660/x", [(165 / np.pi) ** (1 / 3)]),
        ("x + y + 100/(xy)", [100 ** (1 / 3)] * 2),
        ("xy + 64/x + 64/y", [4, 4]),
    ],
)
def test_a_pit_beside_a_pole_is_framed_on_its_own_side(text, pit):
    low, high = box(text)
    assert (low == 0).all()
    assert ((pit < high) & (high < 4 * np.array(pit))).all()
    trace, _ = finish(formula(text), "bfgs", formula(text).formula.suitable_start())
    assert trace.points[-1] == pytest.approx(pit, rel=1e-4)


def test_a_formula_with_no_linear_part_is_framed():
    low, high = box("hardlim((1*x2)^(0.5 - 0.5))")
    assert (low < high).all()
