"""Formulas as people paste them, in any number of variables."""

import math
import random
import re

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import optimize, special

from core import RESOURCES
from core.base.errors import InputError
from core.lab import labfile
from core.problems import FormulaError
from core.problems.formula.functions import FUNCTIONS
from tests.oracles import build, differences, finish, formula

POINT = np.array([0.7, -1.3, 0.4, 2.1])


def rosenbrock(x, y):
    return 100 * (y - x**2) ** 2 + (1 - x) ** 2


def ackley(x, y):
    waves = (np.cos(2 * np.pi * x) + np.cos(2 * np.pi * y)) / 2
    return -20 * np.exp(-0.2 * np.sqrt((x * x + y * y) / 2)) - np.exp(waves) + np.e + 20


# Each function, which has as many arguments as there are variables, and its spellings.
SPELLINGS = [
    (rosenbrock, [
        "100*(x(2)-x(1)^2)^2+(1-x(1))^2",
        "fun = @(x)100*(x(2) - x(1).^2).^2 + (1 - x(1))^2;",
        "@(x) 100*(x(:,2) - x(:,1).^2).^2 + (1 - x(:,1)).^2",
        "@(x,y) 100.*(y-x.^2).^2+(1-x).^2;",
        "100.0*(x[1]-x[0]**2.0)**2.0 + (1-x[0])**2",
        "f = lambda p: 100*np.square(p[1]-p[0]**2) + math.pow(1-p[0], 2)",
        "def rosen(u, v):\n    return 100*(v-u**2)**2 + (1-u)**2",
        "lambda b, a: 100*(a-b**2)**2 + (1-b)**2",
        "100*(y - x.^2).^2 ...\n + (1 - x).^2",
        r"\begin{aligned} f(x,y) &= 100(y-x^2)^2 \\ &+ (1-x)^2 \end{aligned}",
        "f <- function(x) 100 * (x[2] - x[1]^2)^2 + (1 - x[1])^2",
        "(x, y) -> 100(y - x^2)^2 + (1 - x)^2",
        "f[x_, y_] := 100 (y - x^2)^2 + (1 - x)^2",
        "100 (x[[2]] - x[[1]]^2)^2 + (1 - x[[1]])^2",
        r"$f(\mathbf{x}) = 100\left(x_{2}-x_{1}^{2}\right)^{2}+\left(1-x_1\right)^2$",
        r"{\displaystyle f(x,y)=100\,\left(y-x^{2}\right)^{2}+(1-x)^{2}}",
        r"\[ J(\theta_0, \theta_1) = 100 \cdot (\theta_1 - \theta_0^2)^2 + (1-\theta_0)^2 \]",
        r"100{({x}_{2}-{x}_{1}^{2})}^{2}+{(1-{x}_{1})}^{2}",
        "𝑓(𝑥,𝑦)=100(𝑦−𝑥²)²+(1−𝑥)².",
        "100〖(x_2-x_1^2)〗^2+〖(1-x_1)〗^2",
        "100(w2 - w1^2)^2 + (1 - w1)^2",
        "100(x1 - x0^2)^2 + (1 - x0)^2",
        "100(θ₂ − θ₁²)² + (1 − θ₁)²",
        "100(b - a^2)^2 + (1 - a)^2",
        "min f(x) = 100(x2 - x1^2)^2 + (1 - x1)^2",
        "=100*($B$2-A2^2)^2+POTENCIA(1-A2;2)",
    ]),
    (ackley, [
        r"f(x,y)=-20\exp \left[-0.2{\sqrt {0.5\left(x^{2}+y^{2}\right)}}\right]"
        r"-\exp \left[0.5\left(\cos 2\pi x+\cos 2\pi y\right)\right]+e+20",
        r"-20\mathrm{e}^{-0{,}2\sqrt{\frac{x^2+y^2}{2}}}"
        r"-e^{\frac12(\cos(2\pi x)+\cos(2\pi y))}+e+20",
        "-20 Exp[-0.2 Sqrt[(x^2 + y^2)/2]] - E^((Cos[2 Pi x] + Cos[2 Pi y])/2) + E + 20",
        "-20*np.exp(-0.2*np.sqrt(.5*(x**2+y**2)))"
        "-np.exp(.5*(np.cos(2*np.pi*x)+numpy.cos(2*math.pi*y)))+np.e+20",
        "=20+EXP(1)-20*EXP(-0,2*RAIZ((A1^2+B1^2)/2))-EXP((COS(2*PI()*A1)+COS(2*PI()*B1))/2)",
    ]),
    (lambda x: x**4 - 3 * x**2 + x, [
        "x^4 - 3x^2 + x", "y = x⁴ − 3x² + x", "t^4 - 3t^2 + t", "x[0]**4 - 3*x[0]**2 + x[0]",
        "g(alpha) = alpha^4 - 3 alpha^2 + α", "f(rate) = rate^4 - 3rate^2 + rate", "z^4 - 3z^2 + z",
    ]),
    (lambda x, y, z: x**2 + 2 * y**2 + 3 * z**2, [
        "x1^2 + 2 x2^2 + 3 x3^2", "3z^2 + x^2 + 2y^2", "w1^2 + 2w2^2 + 3w3w3",
        "f(w1, w2, b) = w1^2 + 2w2^2 + 3b^2", "b^2 + 2w1^2 + 3w2^2", "w11^2 + 2w12^2 + 3w21^2",
    ]),
    (lambda x, y, z, w: x * y - z * w, ["f(x, y, z, w) = xy - zw", "x1x2 - x3x4", "a*b - c d"]),
    (lambda x, y: 2 * x * y, [
        "2⋅x⋅y", "@(x,y) 2.*x.*y;", r"2\times x\cdot y", "2\u2062𝑥\u2062𝑦", "x./(1./(2*y))",
        "２ｘｙ",
        "f(y, x) = x(y + y)", "(u+v)^2 - u^2 - v^2 + uv - u v",
    ]),
    (lambda x, y: x * x * y, [r"x^2y\,", "x_{1}^2x_{2}", "x²y"]),
    (lambda x: x / 2, [r"\frac{1}{2}x", r"\dfrac x 2", r"\tfrac12 x", "½x", "x(0,5)", "x(1)/2"]),
    (lambda x: np.sin(x) ** 2, [
        "sin^2(x)", "sin²(x)", r"\sin^{2} x", "sen²x", "sin\u2061(x)^2", r"\sin^2{x}",
    ]),
    (lambda x, y: np.sin(x) * np.cos(y), ["sin x cos y", "sinx·cosy", r"\sin x\cos y"]),
    (lambda x: np.sin(x * x), ["sin x^2", r"\sin x^{2}"]),
    (lambda x, y: abs(x) - 2 * abs(y), [
        "|x|-2|y|", "| x | - 2 | y |", r"\left|x\right|-2\lvert y\rvert", "||x||-|2y|",
    ]),
    (lambda x, y: abs(2 * abs(y) - x), ["|2|y|-x|", "|x-2|y||", "||2y|-x|", "|(x - |y|) - |y||"]),
    (lambda x, y: abs(x) * abs(y), ["|x||y|", "|x| |y|", "|x|*|y|", "|x|y||", "|x||1||y|"]),
    (lambda x, y: np.log(abs(y)) + x**0.5, ["ln|y| + √x", r"\ln\left|y\right|+\sqrt[2]{x}"]),
    (lambda x, y: np.cbrt(x * y), [r"\sqrt[3]{xy}", "∛(x y)"]),
    (lambda x: np.log2(x), ["log₂(x)", r"\log_{2} x", "log_2(x)", "np.log2(x)"]),
    (lambda x, y: np.exp(-x) + np.exp(x + y), ["e⁻ˣ + e⁽ˣ⁺ʸ⁾", r"e^{-x}+\exp{(x+y)}"]),
    (lambda x: max(0, 1 - x), ["max(0,1-x)", r"\max\{0, 1-x\}", "np.max([0, 1-x])", "relu(1-x)"]),
    (lambda x, y: max(0.5, y) + x**0.5, ["max(0,5; y) + pow(x,0,5)", "max((0,5), y) + x^0,5"]),
    (lambda x, y: min(x, y, 2), ["min(x,y,2)", "Min[x, 2, y]", "min(x,2,y)"]),
    (lambda x, y: y**2, ["y^2", "x2^2", "x[1]**2", "x(2)^2"]),
    (lambda x, y: x**2, ["f(x, y) = x^2", "@(x,y) x.^2"]),
    (lambda x, y, z: x * z, ["x1 x3", "x(1)*x(3)", "x[0]*x[2]"]),
]  # fmt: skip


@pytest.mark.parametrize(
    ("text", "function"), [(text, function) for function, texts in SPELLINGS for text in texts]
)
def test_what_a_spelling_means(text, function):
    problem, size = formula(text), function.__code__.co_argcount
    assert problem.names == tuple(f"x{k + 1}" for k in range(size))
    assert_allclose(problem.values(POINT[None, :size]), function(*POINT[:size]), 1e-13)


@pytest.mark.parametrize(
    ("text", "part", "words"),
    [
        ("a x^2 + y", "a", "give it a value"),
        ("(x - x_0)^2", "x_0", "does not go with"),
        ("x(2) + y", "x(2)", "does not go with"),
        ("x(1) + x[1]", "x(1)", "does not go with"),
        ("x3 - 3x", "x3", "may be a power"),
        ("a2 + b2", "a2", "may be a power"),
        ("x(0)^2 + x(1)^2", "x(0)", "unclear"),
        ("x[-1]", "x[-1]", "unclear"),
        ("x(2,1)", "x(2,1)", "unclear"),
        ("A^2 + a", "a", "does not go with"),
        ("a + b + c + d + e", "e", "unknown name"),
        ("g(t)", "g", "unknown name"),
        ("erf(t)", "erf", "unknown name"),
        ("sqr(x)", "sqr", "nearest function is sqrt"),
        ("np.sum(x**2)", "sum", "write its terms out"),
        (r"\sum_{i=1}^{3} x_i", r"\sum_", "write its terms out"),
        ("x51", "x51", "50 variables"),
        ("x[50] + x[0]", "x[50]", "50 variables"),
        ("y = x + y", "y", "both sides"),
        ("x = y^2", "=", "does not belong"),
        ("sin^-1(x)", "sin^", "asin"),
        ("sin⁻¹(x)", "sin⁻¹", "asin"),
        ("sin x/2", "sin", "in brackets"),
        ("sin x y", "sin", "in brackets"),
        ("sin x (y + 1)", "sin", "in brackets"),
        ("sin2x", "sin2x", "unknown name"),
        ("log3(x)", "log3", "unknown name"),
        ("√x²+y²", "√", "in brackets"),
        ("xy = 1", "=", "does not belong"),
        ("√2x", "√", "in brackets"),
        ("|x|y|x|", "|x|y|x|", "two ways"),
        ("|x| + |y", "|", "never closed"),
        ("max(x,0,5)", "0,5", "may be decimal"),
        ("max(0,5x, y)", "0,5", "may be decimal"),
        ("max(x)", "max", "two arguments"),
        ("atan(x, y)", ",", "does not belong"),
        ("x.^2.^3", "x.^2.^3", "comes first"),
        ("=EXP(-A1^2)", "-A1^2", "spreadsheet"),
        ("=LOG(A1)", "LOG", "spreadsheet"),
        ("=ATAN2(A1;B1)", "ATAN2", "spreadsheet"),
        (r"2\frac{1}{2}x", r"\frac", "operator is missing"),
        ("x²^3", "^", "does not belong"),
        ("x1 + ... + x5", ".", "does not belong"),
        ("x % 2", "%", "does not belong"),
        ("__import__('os')", "import__", "unknown name"),
    ],
)
def test_what_is_ambiguous_is_refused_at_its_place(text, part, words):
    with pytest.raises(FormulaError, match=words) as caught:
        formula(text)
    assert text[caught.value.position :][: caught.value.length] == part


UNARY = {
    **{name: getattr(math, name) for name in (
        "exp", "expm1", "log", "log1p", "log2", "log10", "sqrt", "fabs", "floor", "ceil", "sin",
        "cos", "tan", "asin", "acos", "atan", "sinh", "cosh", "tanh", "asinh", "atanh",
    )},
    "cbrt": np.cbrt, "square": np.square, "sign": np.sign, "tansig": np.tanh,
    "logsig": special.expit, "purelin": float, "poslin": lambda a: max(a, 0),
    "hardlim": lambda a: float(a >= 0), "sec": lambda a: 1 / math.cos(a),
    "csc": lambda a: 1 / math.sin(a), "cot": lambda a: 1 / math.tan(a),
    "sech": lambda a: 1 / math.cosh(a), "csch": lambda a: 1 / math.sinh(a),
    "coth": lambda a: 1 / math.tanh(a),
}  # fmt: skip
BINARY = {"atan2": math.atan2, "pow": math.pow, "hypot": math.hypot, "max": max, "min": min}


def test_random_formulas_of_every_function_have_the_right_values_and_derivatives():
    draw, seen = random.Random(2), set()

    def grown(depth):
        """Its text and its value at `x`. Arguments are kept within (0.1, 0.9)."""
        if depth == 0:
            k = draw.randrange(len(x))
            return f"x[{k}]", x[k]
        (a, u), (b, v) = grown(depth - 1), grown(draw.randrange(depth))
        a, b = (f"0.5 + 0.4*sin({part} + {shift})" for part, shift in ((a, 1), (b, 2)))
        u, v = 0.5 + 0.4 * math.sin(u + 1), 0.5 + 0.4 * math.sin(v + 2)
        name = draw.choice([*UNARY, *BINARY, "acosh"])
        seen.add(FUNCTIONS[name])
        if name in BINARY:
            return f"{name}({a}, {b})", BINARY[name](u, v)
        if name == "acosh":
            return f"acosh(1 + {a})", math.acosh(1 + u)
        return f"{name}({a})*({b})", UNARY[name](u) * v

    for _ in range(150):
        x = np.array([draw.uniform(-1, 1) for _ in range(draw.randint(1, 6))])
        text, value = grown(3)
        problem = build("formula", formula=text, variables=len(x))
        assert_allclose(problem.values(x[None]), value, 1e-11, 1e-14, err_msg=text)
        slopes = differences(lambda z, problem=problem: problem.values(z[None])[0], x, 1e-5)
        assert_allclose(problem.gradient(x), slopes, 1e-6, 1e-8, err_msg=text)
        bends = differences(problem.gradient, x, 1e-5)
        assert_allclose(problem.hessian(x), bends, 1e-6, 1e-8, err_msg=text)
    assert seen == set(FUNCTIONS.values())


def test_the_side_that_max_does_not_take_adds_nothing():
    problem = formula("sqrt(max(0, x)) + y^2")
    assert_array_equal(problem.gradient([-1, 3]), [0, 6])
    assert_array_equal(problem.hessian([-1, 3]), [[0, 0], [0, 2]])


def test_an_infinite_curvature_stays_in_its_own_entry():
    assert_array_equal(formula("x^1.5 + y^2").hessian([0, 1]), [[np.inf, 0], [0, 2]])


def test_rosenbrock_in_fifty_variables():
    terms = (
        rf"100\left(x_{{{k + 1}}}-x_{{{k}}}^{{2}}\right)^{{2}}+\left(1-x_{{{k}}}\right)^{{2}}"
        for k in range(1, 50)
    )
    problem, x = formula(" + ".join(terms)), np.random.default_rng(0).normal(size=50)
    assert_allclose(problem.values(x[None]), optimize.rosen(x), 1e-13)
    assert_allclose(problem.gradient(x), optimize.rosen_der(x), 1e-12)
    assert_allclose(problem.hessian(x), optimize.rosen_hess(x), 1e-12)


def test_a_full_hessian_takes_no_more_instructions_than_a_few_times_the_formula():
    problem = formula("exp(" + "".join(f"cos(x{k})" for k in range(1, 51)) + ")")
    assert np.all(problem.hessian(np.full(50, 0.1)))
    assert problem.cost < 20 * 100


def test_a_quadratic_in_three_variables():
    problem = formula("x1^2 + 2 x2^2 + 3 (x3 - 1)^2 - x1 x3")
    assert_array_equal(problem.objective().curvature, [[2, 0, -1], [0, 4, 0], [-1, 0, 6]])
    assert_allclose(problem.optimum, [6 / 11, 0, 12 / 11], atol=1e-14)


@pytest.mark.parametrize(("start", "end"), [(-2, -1.3008), (2, 1.1309)])
def test_a_curve_has_its_two_minima(start, end):
    trace, ending = finish(formula("x^4 - 3x^2 + x"), "newton", [start])
    assert ending.shape == "minimum"
    assert_allclose(trace.points[-1], [end], atol=1e-4)


def lab_with(text, rest):
    head = f'format = 1\n[[experiment]]\n[experiment.problem]\nkind = "formula"\nformula = "{text}"'
    return labfile.loads(f"{head}\n{rest}")


RUN, MULTISTART = (f'[[experiment.{kind}]]\nmethod = "bfgs"\n' for kind in ("run", "multistart"))


@pytest.mark.parametrize(
    ("text", "rest", "size"),
    [
        ("x^2", RUN, 1),
        ("x^2", RUN + "start = [3]", 1),
        ("x^2", "[experiment.view]\nlow = [0, 0]\nhigh = [1, 1]\n" + RUN + "start = [3]", 1),
        ("x^2", MULTISTART + "points = [1, 2]", 1),
        ("x^2", "variables = 3", 3),
        ("x^2", RUN + RUN + "start = [3, 4]", 2),
        ("x^2", MULTISTART + "low = [-3, -4]", 2),
        ("x^2", MULTISTART + "points = [[1, 2]]", 2),
        ("x^2", "[experiment.view]\nlow = [0, 0]\nhigh = [1, 1]", 2),
        ("x^2", '[experiment.view]\naxes = ["x2", "x1"]\nlow = [0, 0]\nhigh = [1, 1]', 2),
        ("f(x, y, z) = x y", RUN + "start = [3, 4]", 2),
        ("y^2", RUN, 2),
        ("3", RUN + "start = [3, 4]", 2),
    ],
)
def test_a_lab_keeps_the_variables_that_it_states(text, rest, size):
    lab = lab_with(text, rest)
    again = labfile.loads(labfile.dumps(lab))
    assert lab.experiments[0].problem.size == again.experiments[0].problem.size == size
    assert labfile.dumps(again) == labfile.dumps(lab)


def test_a_lab_cannot_state_fewer_variables_than_its_formula_reads():
    with pytest.raises(InputError, match="variables = 2: the formula has 3"):
        lab_with("x1 x3", "variables = 2")


def test_the_manual_is_true():
    page = (RESOURCES.parent / "docs" / "student" / "your-problem.md").read_text("utf-8")
    sections = {part.partition("\n")[0]: part for part in re.split("\n#+ ", page)}

    def quoted(heading, column):
        rows = [line.split("|") for line in sections[heading].splitlines() if line[:2] == "| "]
        return [text for row in rows for text in re.findall("`(.*?)`", row[column])]

    assert [formula(text).size for text in quoted("Pasting", 2)] == [2] * 6
    names = {name.partition("(")[0] for name in quoted("Operators and functions", 2)}
    assert {FUNCTIONS[name] for name in names - {"log_3"}} == set(FUNCTIONS.values())
    for text in quoted("What is refused", 1):
        with pytest.raises(FormulaError):
            formula(text)
    assert all(formula(text) for text in quoted("What is refused", 2))
