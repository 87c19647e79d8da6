"""Typed rules, against NumPy and against the built-in methods."""

import random

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from core.engine.endings import ending_of
from core.engine.run import Run
from core.lab.rule_edits import as_rule, obstacle_to_rule, with_text
from core.methods import METHODS, method_for
from core.methods.common.run_state import SINGULAR
from core.methods.rule.cautions import caution
from core.methods.rule.method import rule_of
from core.problems import FormulaError
from tests.oracles import build, formula, paper_network, quadratic, random_network

BANANA = formula("10(y - x^2)^2 + (1 - x)^2")
BOWL = quadratic([[4, 1, 0], [1, 3, 1], [0, 1, 2]], [1, -2, 0.5])
WIDE = formula(" + ".join(f"cosh(x{i} - 0.1 x{i % 11 + 1} - {i / 9})" for i in range(1, 12)))


def run_of(problem, key, settings, start=None, updates=12):
    start = np.resize([-0.6, 0.8, 0.3], problem.size) if start is None else start
    method = method_for(key, settings)
    limits = {"max_iterations": updates, "gradient_tol": 1e-9}
    return Run(problem, method, method.defaults() | settings | limits, start).finish()


def typed(text, problem=BANANA, updates=12, **constants):
    given = {f"constants.{name}": value for name, value in constants.items()}
    return run_of(problem, "rule", with_text(given, text, {}, lambda: 0.01), updates=updates)


class RandomRule:
    """Each expression is made twice: as a rule's text, and as Python on NumPy's arrays."""

    FORMS = {  # noqa: RUF012
        "N": [
            ("dot({V}, {V})", "np.dot({0}, {1})"), ("norm({V})", "np.linalg.norm({0})"),
            ("value(x + 0.1*tanh({V}))", "value(x + 0.1*np.tanh({0}))"),
            ("sum({V})", "np.sum({0})"), ("mean({V})", "np.mean({0})"),
            ("max({V})", "np.max({0})"), ("min({V})", "np.min({0})"),
            ("({N} - {N})", "({0} - {1})"), ("cos({N})", "np.cos({0})"),
            ("if({N} > 0.21, {N}, {N})", "({1} if {0} > 0.21 else {2})"),
            ("mod(k, 3)", "(k % 3)"), ("(k <= 2)", "float(k <= 2)"), ("c^k", "c**k"),
        ],
        "V": [
            ("({V} + {V})", "({0} + {1})"), ("({V} - {N})", "({0} - {1})"),
            ("({N}*{V})", "({0}*{1})"),
            ("({V} .* {V})", "({0}*{1})"), ("({V}/(1 + {V}^2))", "({0}/(1 + ({1})**2))"),
            ("sqrt(1 + |{N}|*{V}**2)", "np.sqrt(1 + abs({0})*({1})**2)"), ("(-{V})", "(-{0})"),
            ("max({V}, {N})", "np.maximum({0}, {1})"), ("({M}*{V})", "({0} @ {1})"),
            ("grad(x - 0.1*sin({V}))", "grad(x - 0.1*np.sin({0}))"), ("diag({M})", "np.diag({0})"),
            ("solve(0.01*tanh({M}) + I, {V})", "np.linalg.solve(0.01*np.tanh({0}) + I, {1})"),
            ("if({V} < 0.13, {V}, {N})", "np.where({0} < 0.13, {1}, {2})"),
            ("clip({V}, -0.2, 0.4)", "np.clip({0}, -0.2, 0.4)"),
            ("if(k == 2, {V}, {V})", "({0} if k == 2 else {1})"),
        ],
        "M": [
            ("({M} + {N}*I)", "({0} + {1}*I)"), ("outer({V}, {V})", "np.outer({0}, {1})"),
            ("({M}/2 - {M})", "({0}/2 - {1})"), ("({M}*{M})", "({0} @ {1})"),
            ("diag({V})", "np.diag({0})"),
            ("if(k >= 3, {M}, {M})", "({0} if k >= 3 else {1})"),
        ],
    }  # fmt: skip
    LEAVES = {"N": ["F", "k", "c", "0.7", "s", "t"], "V": [*"xguv"], "M": [*"HIB"]}  # noqa: RUF012

    def __init__(self, seed):
        self.chance, self.text, self.python = random.Random(seed), [], []
        targets = [*zip("stuvB", "NNVVM", strict=True), ("x", "V"), ("u", "V"), ("x", "V")]
        self.chance.shuffle(targets)
        for name, shape in targets:
            ours, theirs = self.expression(shape, self.chance.randrange(4))
            # Bounded, so that rounding does not grow; and of its shape, whatever it reads.
            base = {"x": "x - 0.05*", "u": "0*g + ", "v": "0*x + ", "B": "0*I + "}.get(name, "")
            self.text.append(f"{name} = {base}sin({ours})")
            self.python.append(f"{name} = {base}np.sin({theirs})")

    def expression(self, shape, depth):
        if depth == 0:
            return (self.chance.choice(self.LEAVES[shape]),) * 2
        ours, theirs = self.chance.choice(self.FORMS[shape])
        pieces = ours.replace("}", "{").split("{")
        parts = [self.expression(one, self.chance.randrange(depth)) for one in pieces[1::2]]
        pieces[1::2] = [part[0] for part in parts]
        return "".join(pieces), theirs.format(*(part[1] for part in parts))

    def path(self, problem, x, updates):
        size, points = len(x), [x]
        names = {"np": np, "I": np.eye(size), "c": 0.8, "grad": problem.gradient, "x": x}
        names |= {"s": 0, "t": 0, "u": 0 * x, "v": 0 * x, "B": np.zeros((size, size))}
        names["value"] = lambda point: problem.values(point[None])[0]
        for k in range(1, updates + 1):
            x = names["x"]
            names |= {"k": k, "F": names["value"](x), "g": problem.gradient(x)}
            names["H"] = problem.hessian(x)
            exec("\n".join(self.python), names)
            points.append(names["x"])
        return points


@pytest.mark.parametrize("problem", [BANANA, BOWL, WIDE], ids=["2", "3", "11"])
def test_random_rules_do_what_numpy_does(problem):
    for seed in range(40):
        rule = RandomRule(seed + 100 * problem.size)
        ours = typed("\n".join(rule.text), problem, 4, c=0.8).trace.points
        assert_allclose(ours, rule.path(problem, ours[0], 4), 0, 1e-7, err_msg=str(rule.text))


BETAS = ("fletcher-reeves", "polak-ribiere", "hestenes-stiefel", "paper")
ANYWHERE = [
    ("steepest-descent", {"rate": 0.013}),
    ("steepest-descent", {"step": "decreasing", "rate": 0.02, "decay": 0.3}),
    ("newton", {}),
    ("momentum", {"rate": 0.03, "gamma": 0.7}),
    ("nesterov", {"rate": 0.004, "gamma": 0.6}),
    ("adagrad", {"rate": 0.2, "epsilon": 0.01}),
    ("rmsprop", {"rate": 0.02, "rho": 0.6, "epsilon": 1e-3}),
    ("adam", {"rate": 0.07, "beta1": 0.5, "beta2": 0.8, "epsilon": 1e-3}),
    ("adam", {}),
    ("conjugate-gradient", {"step": "fixed", "rate": 0.004}),
]
ON_QUADRATICS = [
    ("steepest-descent", {"step": "optimal"}),
    *(("conjugate-gradient", {"beta": b, "restart": n}) for b in BETAS for n in (None, 1, 2)),
]
QUADRATICS = [BOWL, build("filter"), random_network([3, 2], ["purelin"], 20)]


@pytest.mark.parametrize(
    ("problem", "key", "given"),
    [(problem, *one) for problem in (BANANA, WIDE, paper_network(), BOWL) for one in ANYWHERE]
    + [(problem, *one) for problem in QUADRATICS for one in ON_QUADRATICS],
)
def test_a_method_edited_as_a_rule_gives_its_iterates_and_counts(problem, key, given):
    settings = METHODS[key].defaults() | given
    built_in = run_of(problem, key, settings)
    rule = run_of(problem, "rule", as_rule(problem, METHODS[key], settings, {}))
    assert len(built_in.trace) > 1
    assert_allclose(rule.trace.points, built_in.trace.points, rtol=1e-10, atol=1e-12)
    assert (rule.counts, rule.state.stop) == (built_in.counts, built_in.state.stop)


@pytest.mark.parametrize("step", ["optimal", "search", "wolfe"])
@pytest.mark.parametrize("key", ["steepest-descent", "conjugate-gradient"])
def test_a_line_search_is_not_offered_as_a_rule(key, step):
    settings = METHODS[key].defaults() | {"step": step}
    assert "line search" in obstacle_to_rule(BANANA, METHODS[key], settings)


@pytest.mark.parametrize(
    "text",
    [
        "v = 0.5*v + g; x -= alpha*v;",
        "# momentum\r\nv = 0,5 v + g  % the velocity, kept\r\n\r\nx := x − α·v // go down here",
        "v *= .5\nv += ∇F(x)\nx ← x - αv",
        "v = (v/2 +\n  g)\nx <- x\n  - alpha .* v ./ 1",
        "v = if(k==1,0,v)/2 + np.sign(g)*|g|\nx = x - alpha*v*||g||/norm(g)",
        "old = v\nv = old/2 + g**1 + 0*F(x)\nx = x - \\alpha v",
    ],
)
def test_it_reads_what_students_type(text):
    plain = typed("v = 0.5*v + g\nx = x - 0.01*v")
    assert_allclose(typed(text).trace.points, plain.trace.points, rtol=1e-13)


@pytest.mark.parametrize(
    ("text", "part", "words"),
    [
        ("a = g'*g\nx = x - a*g", "'", "line 1, column 6"),
        ("x = x - (g.T @ g)*g", ".T", "dot(a, b)"),
        ("x = x - H\\g", "\\g", "solve(H, v)"),
        ("x = x - inv(H)*g", "inv", "solve(H, v)"),
        ("x = x - H^-1*g", "H^-1", "solve(H, v)"),
        ("p = g\n\nx = x - g/H", "g/H", "line 3, column 9"),
        ("x = x - solve(H + mu, g)", "H + mu", "mu*I"),
        ("x = x - solve(g, H)", "solve(g, H)", "a matrix and then a vector"),
        ("x = x - g*H*g", "g*H", "come first"),
        ("x = x - H^2*g", "^2", "power of a matrix"),
        ("x = x - H^0.5*g", "H^0.5", "power of a matrix"),
        ("x = x - (H.*H)*g", ".*", "matrix product"),
        ("a = g^T g\nx = x - a*g", "^T", "dot(a, b)"),
        ("x = x - g/(g^{T} H g)", "^{T}", "dot(a, b)"),
        ("x = x - (g^\\top*g)*g", "^\\top", "dot(a, b)"),
        ("x = x - (2g·g)*g", "·", "dot(a, b)"),
        ("x = x - (g \\cdot (H*g))*g", "\\cdot", "dot(a, b)"),
        ("x = x - a*g_t", "g_t", "as g"),
        ("x = x - g/max(F)", "max(F)", "a vector"),
        ("x = x + randn(2)", "randn", "no random"),
        ("m\u0302 = g", "\u0302", "m_hat"),
        ("x = x - H", "x - H", "mixes"),
        ("x = 2*H", "x", "not a matrix"),
        ("x = x - grad(F)", "grad(F)", "a point"),
        ("x = x - dot(k, g)", "dot(k, g)", "two vectors"),
        ("g = 2*g\nx = x - g", "g", "cannot be changed"),
        ("x_new = x - g", "x_new", "never changes x"),
        ("x[k+1] = x[k] - g", "x[k+1] = x[k] - g", "gives a name its value"),
        ("x = x - g[0]", "g", "no index"),
        ("x = x - sqr(g)", "sqr", "sqrt"),
        ("x = x - a*grad", "grad", "brackets"),
        ("x = x - (g\ny = 1", "(", "never closed"),
        ("x = if(k = 1, x, g)", "=", "=="),
        ("x = if(k > 1, x)", "if", "three arguments"),
        ("x = if(1 < k < 3, x, g)", "<", "two things"),
        ("x = if(k > 1 and F < 2, x, g)", "and", "both"),
        ("r = k % 2\nx = x - r*g", "%", "mod(a, b)"),
        ("x = __import__('os')", "'", "line 1"),
        ("x -=", "-=", "missing"),
        ("x = x\n" * 61, "x", "60 lines"),
        ("x = x" + "".join(f" + c{n}" for n in range(21)), "c20", "20 constants"),
        ("x = " + "(" * 99 + "x" + ")" * 99, "(", "nested"),
        ("x = x" + " " * 3996, " ", "4000"),
        ("# nothing", "", "type a rule"),
    ],
)
def test_a_mistake_is_pointed_at(text, part, words):
    with pytest.raises(FormulaError) as caught:
        rule_of(text)
    error = caught.value
    assert text[error.position : error.position + error.length] == part
    assert words in str(error)


def test_any_text_is_refused_or_runs():
    chance, accepted = random.Random(0), 0
    pieces = [*"xgHFkIv()()+-*/^,;=<|‖²ᵏ√∇ \n2", "if(", "dot(", "solve(", "grad(", "\\frac", "e"]
    for _ in range(1500):
        text = "v = g\nx = " + "".join(chance.choices(pieces, k=chance.randint(1, 7)))
        try:
            accepted += typed(text, updates=2).finished
        except FormulaError as error:
            assert 0 <= error.position <= error.position + error.length <= len(text)
    assert accepted > 50


@pytest.mark.parametrize(
    "unused", ["sqrt(-1 - g^2)", "0/0", "solve(0*H, g)", "grad(x + 1)*value(x - 1)"]
)
@pytest.mark.parametrize("form", ["if(k > 0, g, {})", "if(g^2 < 0, {}, g)"])
def test_a_branch_not_taken_has_no_effect(form, unused):
    plain, run = typed("x = x - 0.01*g"), typed(f"x = x - 0.01*{form.format(unused)}")
    assert_array_equal(run.trace.rows, plain.trace.rows)
    assert run.counts == plain.counts == (13, 13, 0)


def test_what_a_skipped_branch_holds_is_still_computed_where_it_is_needed():
    run = typed("x = x - 0.01*(if(k > 99, H*g, 0) + 0.01*H*g + 0*(H*g))")
    assert_array_equal(run.trace.rows, typed("x = x - 0.01*(0.01*H*g)").trace.rows)


def test_a_singular_system_stops_the_run_where_it_is():
    run = typed("x = x - 0.01*g\nx = x - solve((3 - k)*I, 0*g)")
    assert (run.state.stop, run.state.iteration) == (SINGULAR, 2)
    assert_array_equal(run.state.x, run.trace.points[-1])


@pytest.mark.parametrize(
    ("text", "counts"),
    [
        ("x = x - 0.01*grad(x)*value(x)/F", (5, 5, 0)),
        ("y = x - 0.01*g\nx = if(value(y) < F, y, x)", (5, 5, 0)),
        ("y = x + g\nx = if(value(y) < F, y, x)", (5, 1, 0)),
        ("y = x - 0.01*g\nx = x - 0.001*(g + grad(y)*value(y))", (9, 9, 0)),
        ("x = x - 0.01*if(k > 3, solve(H + 99*I, H*g), g)", (5, 5, 1)),
    ],
)
def test_each_point_counts_once(text, counts):
    assert typed(text, updates=4).counts == counts


def test_names_may_swap_and_a_constant_may_have_any_name():
    run = typed("t = a\na = b\nb = t + k\nx = x + 0*g + a", updates=4)
    assert_allclose(np.diff(run.trace.points[:, 0]), [0, 1, 2, 4])
    run = typed("x = x + e*max + value*pi", updates=1, e=2, max=3, value=0.5)
    assert_allclose(np.diff(run.trace.points[:, 0]), [6 + np.pi / 2])


def test_only_a_rule_with_matrices_is_limited_in_size():
    large = random_network([50, 40, 1], ["tansig", "purelin"], 3)
    assert not method_for("rule", {"rule": "x = x - g/norm(g)"}).obstacle(large)
    assert "2000" in method_for("rule", {"rule": "x = x - H*g"}).obstacle(large)


@pytest.mark.parametrize(
    ("text", "expected"),
    [("m = if(g > 0, m/k, g)\nx -= m", True), ("x -= g/norm(g)", True), ("x -= F*g", True),
     ("x -= I*g", False), ("x -= grad(x + 1)", True),
     ("x -= if(k > 3, grad(x + 1), g)", False)],
)  # fmt: skip
def test_it_knows_whether_it_stacks(text, expected):
    assert rule_of(text).stacks == expected


def test_the_textbooks_inverse_bfgs_update_ends_a_quadratic_in_n_steps():
    text = """s = x - xp; y = g - gp; r = 1/dot(y, s)
    B = if(k == 1, I, (I - r*outer(s, y))*B*(I - r*outer(y, s)) + r*outer(s, s))
    xp = x; gp = g; p = -B*g
    x = x - dot(g, p)/dot(p, H*p)*p"""
    run = typed(text, BOWL)
    assert run.state.iteration == 3
    assert_allclose(run.state.x, -np.linalg.solve(BOWL.hessian(run.state.x), [1, -2, 0.5]))


def test_clip_and_t_may_still_name_constants():
    run = typed("x = x - 0.5^T*g*min(1, clip/norm(g))", updates=1, T=2, clip=0.1)
    assert np.linalg.norm(np.diff(run.trace.points, axis=0)) == pytest.approx(0.025)


def test_its_single_numbers_are_logged():
    run = typed("value = 1\nn = n + 2\np = -g\nvalue = dot(g, g)/dot(g, H*g)\nx += value*p", BOWL)
    trace = run.trace
    assert trace.own_columns == ("rule.value", "rule.n")
    assert_array_equal(trace.column("rule.n"), [np.nan, *range(2, 25, 2)])
    lengths = np.linalg.norm(np.diff(trace.points, axis=0), axis=1)
    assert_allclose(trace.column("rule.value")[1:], lengths / trace.gradient_norms[:-1])


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("x = x - g/sqrt(v)\nv = v + g^2", "no-number"),
        ("x = x - 0.01*g*(3 - k)/(3 - k)", "no-number"),
        ("x = x - 10*g", "overflow"),
    ],
)
def test_dividing_by_zero_is_not_blamed_on_the_rate_or_the_surface(text, cause):
    assert ending_of(typed(text)).cause == cause


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("m = 0\nm = b*m + g\nx -= a*m", "m remembers nothing"),
        ("x -= a*g/(1 - b^t)", "mean k?"),
        ("x -= f/dot(g, g)*g", "mean F?"),
        ("x -= a*(g - g_old)", "g_old is a constant until"),
        ("x -= a*g1", "not an element"),
        ("x -= a*g/|g|", "norm(v)"),
        ("x -= solve(sqrt(H), g)", "function of a matrix"),
        ("t = 1\nt = if(value(x - t*g) < F, t, t/2)\nx -= t*g/abs(g)", ""),
        ("x -= t*solve(-H/2 + mu*I - H*H, g)", ""),
    ],
)
def test_a_likely_slip_is_remarked_on(text, words):
    said = caution(rule_of(text))
    assert words in said and bool(said) == bool(words)
