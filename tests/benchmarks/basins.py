"""Basin maps and sweeps of formulas, against JAX's `jit` and `vmap`.

JAX makes the same updates and the same stop tests, in two ways, and the faster counts: a
`while_loop` for each start, or one loop for all that holds finished starts still. A third way
is bare: it has no F and no tests. It is set against a whole map with no tolerance, in wall time.
"""

from functools import partial

import numpy as np

from core.engine.batch import Batch
from core.engine.stack import stack_code
from core.lab.multistart_spec import MultiStart, Starts
from core.methods import METHODS
from core.methods.rule.method import typed_method
from core.studies.multistart.results import run_multistart
from tests.benchmarks.timing import best_seconds, processor_seconds
from tests.oracles import formula

SIDE, LIMIT = 128, 1000
# The formula, half the box's width, and momentum's rate.
FORMULAS = {
    "Himmelblau": ("(x^2 + y - 11)^2 + (x + y^2 - 7)^2", 5, 0.01),
    "Rosenbrock": ("100*(y - x^2)^2 + (1 - x)^2", 2, 0.002),
    "Beale": ("(1.5 - x + x*y)^2 + (2.25 - x + x*y^2)^2 + (2.625 - x + x*y^3)^2", 3, 0.001),
    "Peaks": ("3*(1 - x)^2*exp(-x^2 - (y + 1)^2) - 10*(x/5 - x^3 - y^5)*exp(-x^2 - y^2)"
              " - exp(-(x + 1)^2 - y^2)/3", 3, 0.05),
    "Rastrigin": ("20 + x^2 + y^2 - 10*cos(2*pi*x) - 10*cos(2*pi*y)", 5, 0.002),
    "Ackley": ("-20*exp(-0.2*sqrt((x^2 + y^2)/2)) - exp((cos(2*pi*x) + cos(2*pi*y))/2)", 5, 0.02),
    "Logarithms": ("log(1 + (x^2 - 1)^2 + y^2) + log(1 + exp(x - y))", 3, 0.1),
    "Two neurons": ("(tanh(x + y) - 0.5)^2 + (tanh(x - 2*y) + 0.3)^2 + (x^2 + y^2)/100", 3, 0.2),
    "Powers": ("(1 + x^2)^0.7 + abs(y - 1)^2.5 + x*y/4", 3, 0.05),
    "Quotients": ("(x^2 + y^2)/20 - 1/(1 + (x - 1)^2 + y^2)"
                  " - 2/(1 + (x + 2)^2 + (y - 1)^2)", 4, 0.2),
}  # fmt: skip
# More kinds, which came later.
OTHERS = {
    "Arc tangents": ("atan(x^2 + y^2) + atan(x - y)^2", 3, 0.1),
    "Hyperbolic": ("cosh(x/2) + sinh(y/3)^2 + x*y/9", 3, 0.2),
    "Tangent": ("tan(x/4)^2 + log1p(y^2) + expm1(x*y/9)", 3, 0.2),
    "Creases": ("max(x^2 + y^2, (x - 1)^2 + 2*y^2) + min(x, y)/4 + abs(x - y)", 3, 0.01),
    "Roots": ("sqrt(1 + x^2 + 3*y^2) + sqrt(0.1 + (x - 1)^2)", 3, 0.1),
    "40 sines": ("x^2 + y^2" + "".join(f" + sin({k}*x + y)^2/{k}" for k in range(1, 41)), 3, 0.001),
    "5 variables": (
        " + ".join(f"(x{k}^4 - 16*x{k}^2 + 5*x{k})/2" for k in range(1, 6)), 5, 0.01
    ),
    "10 variables": (
        " + ".join(f"100*(x{k + 1} - x{k}^2)^2 + (1 - x{k})^2" for k in range(1, 10)), 2, 0.001
    ),
}  # fmt: skip
TYPED_ADAM = """m = b1*m + (1 - b1)*g
v = b2*v + (1 - b2)*g^2
x = x - alpha*(m/(1 - b1^k))/(sqrt(v/(1 - b2^k)) + 1e-8)"""


def momentum(jnp, x, g, m, s, k, rate):
    m = 0.9 * m - (1 - 0.9) * rate * g
    return x + m, m, s


def adam(jnp, x, g, m, s, k, rate):
    m, s = 0.9 * m + (1 - 0.9) * g, 0.999 * s + (1 - 0.999) * g * g
    return x - rate * (m / (1 - 0.9**k)) / (jnp.sqrt(s / (1 - 0.999**k)) + 1e-8), m, s


def jax_maps(text, names, update, tolerance):
    """Each takes the starts' variables and rates, and gives their iterations and ends."""
    import jax
    import jax.numpy as jnp

    jax.config.update("jax_enable_x64", True)
    known = vars(jnp) | {"max": jnp.maximum, "min": jnp.minimum}
    value_of = eval(f"lambda {', '.join(names)}: {text.replace('^', '**')}", known)
    measure = jax.value_and_grad(lambda x: value_of(*x))

    def begin(x):
        zeros = (0.0 * x[0],) * len(x)
        return zeros[0], x, *measure(x), zeros, zeros

    def goes_on(run):
        k, x, value, g, *_ = run
        is_finite = (abs(value) <= 1e100) & (sum(map(abs, x)) < jnp.inf)
        length = jnp.sqrt(sum(one * one for one in g))
        return (
            is_finite & (length >= tolerance) & (k < LIMIT) & (length > 1e-150) & (length < 1e150)
        )

    def moved(x, g, m, s, k, rate):
        each = (update(jnp, *one, k, rate) for one in zip(x, g, m, s, strict=True))
        return tuple(zip(*each, strict=True))

    def step(run, rate, k):
        done, x, _, g, m, s = run
        x, m, s = moved(x, g, m, s, k, rate)
        return done + 1, x, *measure(x), m, s

    def until_it_stops(x, rate):
        return jax.lax.while_loop(goes_on, lambda run: step(run, rate, run[0] + 1), begin(x))[:2]

    def held_still(rate, run, k):
        return jax.tree.map(partial(jnp.where, goes_on(run)), step(run, rate, k), run)

    def all_at_once(x, rate):
        def advance(state):
            return state[0] + 1, jax.vmap(held_still, (0, 0, None))(rate, state[1], state[0])

        first = 1.0, jax.vmap(begin)(x)
        return jax.lax.while_loop(lambda state: goes_on(state[1]).any(), advance, first)[1][:2]

    def bare(x, rate):
        def untested(k, run):
            return moved(run[0], measure(run[0])[1], *run[1:], k, rate)

        return jax.lax.fori_loop(1, LIMIT + 1, untested, (x, *begin(x)[4:]))[0]

    return jax.jit(jax.vmap(until_it_stops)), jax.jit(all_at_once), jax.jit(jax.vmap(bare))


def row(title, text, half, method, keys, update, rates, is_sweep=False):
    import jax

    problem = formula(text)
    settings = method.defaults() | keys | {"max_iterations": LIMIT, "gradient_tol": 1e-6}
    size = problem.size
    box = Starts("grid" if size == 2 else "random", SIDE**2, (-half,) * size, (half,) * size)
    starts, rates = box.draw(problem, 0), np.full(SIDE**2, rates)

    def run_all(**changes):
        swept = {"rate": rates} if is_sweep else None
        batch = Batch(problem, method, settings | changes, 0, starts, swept=swept)
        batch.start()
        batch.finish()
        return batch.results.iterations

    def whole_map(**changes):
        if is_sweep:
            return run_all(**changes)
        spec = MultiStart(method.key, settings | changes, box)
        return run_multistart(problem, spec, 0).iterations

    def compile_afresh():
        fresh = formula(text)
        stack_code(fresh, method, settings)
        fresh.speed_up()

    updates = run_all().sum()
    whole = processor_seconds(whole_map)
    ours, compiling = processor_seconds(run_all), processor_seconds(compile_afresh, 1)
    given, timings = (tuple(starts.T.copy()), rates), []
    *peers, bare = jax_maps(text, ("x", "y") if size == 2 else problem.names, update, 1e-6)
    for peer in peers:
        assert abs(peer(*given)[0].sum() / updates - 1) < 0.02, "it must do the same work"
        timings.append(processor_seconds(lambda peer=peer: jax.block_until_ready(peer(*given)), 1))
    theirs = min(timings)
    least = best_seconds(lambda: jax.block_until_ready(bare(*given)), 2)
    # With no tolerance a start still ends where its gradient is exactly zero.
    least *= whole_map(gradient_tol=0).mean() / LIMIT
    longest = best_seconds(partial(whole_map, gradient_tol=0), 3)
    times = " | ".join(f"{1000 * one:.0f} ms" for one in (compiling, ours, whole, theirs))
    ratios = f"{theirs / ours:.1f}× | {theirs / whole:.1f}× | {least / longest:.1f}×"
    print(f"| {title} | {updates / SIDE**2:.0f} | {times} | {ratios} |", flush=True)


def measure():
    print(
        "| Map | Updates | Compiling | Runs | With verdicts | JAX | Ratio | With verdicts | Bare |"
    )
    for title, (text, half, rate) in (FORMULAS | OTHERS).items():
        row(title, text, half, METHODS["momentum"], {"rate": rate, "gamma": 0.9}, momentum, rate)
    text, half, _ = FORMULAS["Himmelblau"]
    row("Himmelblau, Adam", text, half, METHODS["adam"], {"rate": 0.1, "epsilon": 1e-8}, adam, 0.1)
    row("Himmelblau, typed Adam", text, half, typed_method(TYPED_ADAM), {}, adam, 0.1)
    rates = np.geomspace(1e-4, 1e-2, SIDE**2)
    row(
        "Himmelblau, a rate each",
        text,
        half,
        METHODS["momentum"],
        {"gamma": 0.9},
        momentum,
        rates,
        True,
    )
    bowl = "x^2 + x*y + 25*y^2"
    row("A quadratic", bowl, 2, METHODS["momentum"], {"rate": 0.01, "gamma": 0.9}, momentum, 0.01)
