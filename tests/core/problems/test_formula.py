"""Typed formulas: what they mean, their derivatives, and how mistakes are pointed at."""

import pickle
import random

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import optimize

from core.base import i18n
from core.base.errors import InputError
from core.lab import labfile
from core.methods import METHODS
from core.problems import PRESETS, FormulaError
from core.problems.formula import interpreter
from core.problems.formula.parser import MAX_DEPTH, MAX_LENGTH
from tests.oracles import build, complex_step, differences, finish, formula

POINT = np.array([0.7, 1.3])
RUNNABLE = [key for key, method in METHODS.items() if not method.obstacle(formula("x"))]

MEANINGS = {
    "-x^2": lambda x, y: -(x**2),
    "2^-x*3": lambda x, y: 3 * 2 ** (-x),
    "x^y^2": lambda x, y: x ** (y**2),
    "x1**-x2**2": lambda x, y: x ** -(y**2),
    "x - y - 1 + x/y/2*x": lambda x, y: x - y - 1 + x * x / (2 * y),
    "--x*-+y": lambda x, y: -x * y,
    "2x + 3(x+1)(y-1) + x(y)": lambda x, y: 2 * x + 3 * (x + 1) * (y - 1) + x * y,
    "F = 5x1^2 − 6x1x2 + 5X2²": lambda x, y: 5 * x * x - 6 * x * y + 5 * y * y,
    "f(x₁, x₂) = x₁³×x_2⁻² ÷ 2·x1": lambda x, y: x**4 / (2 * y * y),
    "x²y + x^2 y + 2xy^3 + x^(2)y": lambda x, y: 3 * x * x * y + 2 * x * y**3,
    "0,5x + .25y + 1.e-1 + 2E1 + 0,125": lambda x, y: x / 2 + y / 4 + 20.225,
    "2e-x + ye^x + e^{2x}": lambda x, y: 2 * np.e - x + y * np.exp(x) + np.exp(2 * x),
    "(1/2)[x + y]^17 + x^0 + y^1": lambda x, y: (x + y) ** 17 / 2 + 1 + y,
    "ln(x) log(x y) + sqrt(y)/√(x+y)": lambda x, y: (
        np.log(x) * np.log(x * y) + (y / (x + y)) ** 0.5
    ),
    "xsen(2πy) + sin(x)^2 cos(pi x y)": lambda x, y: (
        x * np.sin(2 * np.pi * y) + np.sin(x) ** 2 * np.cos(np.pi * x * y)
    ),
    "tan(x y) tanh(x - y)": lambda x, y: np.tan(x * y) * np.tanh(x - y),
    "logsig(3x - y) exp(-x y)": lambda x, y: np.exp(-x * y) / (1 + np.exp(y - 3 * x)),
    "abs(x - y)^2.5 + abs(x)": lambda x, y: (y - x) ** 2.5 + x,
    "(x - y)^-3 + (x - y)^21": lambda x, y: (x - y) ** -3 + (x - y) ** 21,
    "2^3^2\n\t+ sqrt(4)": lambda x, y: 514 + 0 * x,
}


@pytest.mark.parametrize("text", MEANINGS)
def test_value_gradient_and_hessian(text):
    problem = build("formula", formula=text, variables=2)

    def gradient(x):
        return complex_step(lambda z: MEANINGS[text](*z), x)

    assert_allclose(problem.values(POINT[None]), MEANINGS[text](*POINT), 1e-13)
    assert_allclose(problem.gradient(POINT), gradient(POINT), 1e-12, 1e-14)
    assert_allclose(problem.hessian(POINT), differences(gradient, POINT), 1e-8, 1e-9)


@pytest.mark.parametrize("x", [(0, 0), (1, 1), (-1.2, 1), (3, -40)])
def test_rosenbrock_matches_its_closed_forms(x):
    problem, x = formula(PRESETS["rosenbrock"].formula), np.array(x, float)
    assert_allclose(problem.gradient(x), optimize.rosen_der(x), 1e-14)
    assert_allclose(problem.hessian(x), optimize.rosen_hess(x), 1e-14)


@pytest.mark.parametrize(
    ("text", "part", "position", "words"),
    [
        ("", "", 0, "type a formula"),
        ("F =", "F =", 0, "type a formula"),
        ("x +", "+", 2, "missing after"),
        ("x + * y", "*", 4, "does not belong"),
        ("2(x + (y)", "(", 1, "never closed"),
        ("(x + y]", "]", 6, "does not belong"),
        ("x + y)", ")", 5, "does not belong"),
        ("F = x + sinc(y)", "sinc", 8, "unknown name"),
        ("x2 + y2", "x2", 0, "may be a power"),
        ("ex(y)", "ex", 0, "unknown name"),
        ("x2 + y", "x2", 0, "may be a power"),
        ("2sin -x", "sin", 1, "in brackets"),
        ("1/2x", "x", 3, "divisor"),
        ("x/2 (y+1)", "(", 4, "divisor"),
        ("e^2x", "x", 3, "exponent"),
        ("x 2", "2", 2, "operator is missing"),
        ("1,000x", "1,000", 0, "thousands"),
        ("log(x, 2)", ",", 5, "does not belong"),
        ("x/(1-1)", "/(1-1)", 1, "by zero"),
        ("x + log(-1)", "log(-1)", 4, "not a number"),
        ("x + 9^9^9", "9^9^9", 4, "not a number"),
        ("1e999", "1e999", 0, "not a number"),
        ("x.y", ".", 1, "does not belong"),
        ("x\n\0", "\0", 2, "does not belong"),
    ],
)
def test_a_mistake_is_pointed_at(text, part, position, words):
    with pytest.raises(FormulaError, match=words) as caught:
        formula(text)
    error = pickle.loads(pickle.dumps(caught.value))
    assert (error.position, text[error.position :][: error.length]) == (position, part)
    assert str(error).isprintable()


def test_a_mistake_is_explained_in_the_current_language():
    i18n.set_language("es")
    with pytest.raises(FormulaError, match='falta algo después de "\\+" \\(carácter 3'):
        formula("x +")


@pytest.mark.parametrize(("opening", "closing"), [("(", ")"), ("sin(", ")"), ("x^", "")])
def test_the_depth_limit(opening, closing):
    formula(opening * MAX_DEPTH + "x" + closing * MAX_DEPTH)
    with pytest.raises(FormulaError, match=f"{MAX_DEPTH} deep"):
        formula(opening * (MAX_DEPTH + 1) + "x" + closing * (MAX_DEPTH + 1))


def test_the_length_limit():
    assert formula("xy" * (MAX_LENGTH // 2)).gradient([1, 1]).tolist() == [5000, 5000]
    assert formula("-" * (MAX_LENGTH - 1) + "x").gradient([1]).tolist() == [-1]
    with pytest.raises(FormulaError, match=f"{MAX_LENGTH} characters"):
        formula("x" * 10**6)


def test_any_text_is_a_surface_or_a_pointed_mistake():
    pieces = [*"xye()()[]+-*/^^²⁻⁰ ,.=0129√\n\0é٣\ud800", "x1", "x2", "**", "1e99", "log(", "F="]
    pieces += [*"|||{}_;@$\\ˣ½w", "max(", "sin", "\\frac", "\\sqrt", "lambda ", ".^", "->"]
    draw, surfaces = random.Random(0), 0
    for _ in range(6000):
        text = "".join(draw.choices(pieces, k=draw.randint(1, 7)))
        try:
            problem = formula(text)
            problem.hessian(np.ones(problem.size))
            surfaces += 1
        except FormulaError as error:
            assert 0 <= error.position < error.position + error.length <= len(text)
            assert str(error).isprintable()
    assert surfaces > 200


def random_formula(draw, depth):
    """Its text, and the same function in NumPy."""
    if depth == 0:
        return draw.choice([("x", lambda z: z[0]), ("y", lambda z: z[1]), ("1.5", lambda z: 1.5)])
    (a, f), (b, g) = (random_formula(draw, draw.randrange(depth)) for _ in range(2))
    return draw.choice(
        [
            (f"({a}+{b})", lambda z: f(z) + g(z)),
            (f"({a}-{b})", lambda z: f(z) - g(z)),
            (f"({a}*{b})", lambda z: f(z) * g(z)),
            (f"({a}/(2+cos({b})))", lambda z: f(z) / (2 + np.cos(g(z)))),
            (f"((1+{a}^2)^tanh({b}))", lambda z: (1 + f(z) ** 2) ** np.tanh(g(z))),
            (f"(-{a}^3)", lambda z: -(f(z) ** 3)),
            (f"log(1+exp(sin({a})))", lambda z: np.log(1 + np.exp(np.sin(f(z))))),
        ]
    )


def test_random_formulas_have_the_right_derivatives():
    draw = random.Random(1)
    for _ in range(200):
        text, function = random_formula(draw, 4)
        problem = build("formula", formula=text, variables=2)
        assert_allclose(problem.values(POINT[None]), function(POINT), 1e-11, 1e-13, err_msg=text)
        assert_allclose(problem.gradient(POINT), complex_step(function, POINT), 1e-9, 1e-12)
        assert_allclose(problem.hessian(POINT), differences(problem.gradient, POINT), 1e-5, 1e-7)


def test_equal_parts_are_shared_and_constants_and_powers_cost_no_calls():
    objective = formula("(x + y)^4 + sqrt(4) exp(1) (y + x)^2").objective()
    operations = objective.operations[objective.first : objective.ends[0]]
    assert sorted(operations) == [interpreter.ADD] * 2 + [interpreter.MULTIPLY] * 3


def test_a_polynomial_of_degree_two_is_a_quadratic():
    problem = formula("(x - 1)^2 + (2y + x)(y + 3)/2 + sqrt(2)")
    assert problem.is_quadratic
    assert_array_equal(problem.objective().curvature, [[2, 0.5], [0.5, 2]])
    trace, _ = finish(problem, "conjugate-gradient")
    assert trace.last_iteration == 2
    assert_allclose(trace.points[-1], problem.optimum)
    assert finish(formula("x^2 + 25y^2"), "steepest-descent")[1].limit.rate == pytest.approx(0.04)


@pytest.mark.parametrize("text", ["x^2 y", "abs(x) + y^2", "x^2/y", "2^x", "(1e99x)^2", "log(x)^0"])
def test_what_is_not_a_quadratic(text):
    assert not formula(text).is_quadratic


def test_a_preset_brings_its_start_and_range_however_it_is_spelt():
    problem = formula("F = 100*(y−x²)**2+(1-x)^2")
    assert problem.formula.preset is PRESETS["rosenbrock"]
    assert (*problem.default_start(0), *problem.default_range("x2")) == (-1.2, 1, -1, 3)
    other = problem.edited(formula="99(y - x^2)^2 + (1 - x)^2")
    assert (other.formula.preset, *other.default_start(0)) == (None, 1, 1)


@pytest.mark.parametrize(
    ("key", "point"), [("rosenbrock", (1, 1)), ("himmelblau", (3, 2)), ("beale", (3, 0.5))]
)
def test_presets_have_their_known_minima(key, point):
    assert formula(PRESETS[key].formula).values(np.array([point])) == 0


@pytest.mark.parametrize("method", RUNNABLE)
def test_starting_where_f_is_undefined(method):
    trace, ending = finish(formula("log(x) + y^2"), method, (-1, 1))
    assert (ending.stop, ending.cause, len(trace)) == ("diverged", "undefined", 1)


@pytest.mark.parametrize("method", ["conjugate-gradient", "bfgs"])
@pytest.mark.parametrize("text", ["log(x) + y^2", "sqrt(x) + y^2"])
def test_a_search_stops_at_the_edge_of_an_undefined_region(method, text):
    ending = finish(formula(text), method)[1]
    # log x is a pole as well.
    assert (ending.shape, ending.remark) == ("", "pole" if "log" in text else "edge")


def test_a_fixed_step_into_an_undefined_region():
    ending = finish(formula("log(x) + y^2"), "steepest-descent")[1]
    assert (ending.stop, ending.cause) == ("diverged", "undefined")


@pytest.mark.parametrize(
    ("method", "settings"),
    [("variable-rate", {"rate": 100}), ("bfgs", {}), ("scaled-conjugate-gradient", {})],
)
def test_methods_that_try_their_steps_back_out_of_an_undefined_region(method, settings):
    trace, ending = finish(formula("x - log(x) + y^2"), method, (9, 0), **settings)
    assert ending.shape == "minimum"
    assert_allclose(trace.points[-1], [1, 0], atol=1e-5)


@pytest.mark.parametrize("method", RUNNABLE)
@pytest.mark.parametrize(
    "text",
    [
        "3",
        "x",
        "log(x y)",
        "sqrt(x) + y^2",
        "abs(x) + abs(y)",
        "1/x",
        "-exp(x^2)",
        "x^y",
        "tan(xy)",
    ],
)
def test_awkward_surfaces_end_in_words(method, text):
    trace, ending = finish(formula(text), method, POINT, max_iterations=300)
    assert ending.describe()
    assert ending.stop == "diverged" or np.isfinite(trace.values).all()


def test_in_a_lab_file(tmp_path):
    path = tmp_path / "own.ladera"
    text = 'format = 1\n[[experiment]]\n[experiment.problem]\nkind = "formula"\nformula = "x² + y"'
    path.write_text(text, "utf-8")
    labfile.save(labfile.load(path), path)
    assert labfile.load(path).experiments[0].problem.formula.text == "x² + y"
    path.write_text(text.replace("y", "k"), "utf-8")
    with pytest.raises(InputError, match=r'problem: formula: unknown name "k"'):
        labfile.load(path)
    with pytest.raises(InputError, match="formula = 3"):
        build("formula", formula=3)
