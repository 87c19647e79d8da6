"""Basin maps and sweeps of formulas, against JAX's `jit` and `vmap`.

JAX makes the same updates and the same stop tests, in two ways, and the faster counts: a
`while_loop` for each start, or one loop for all that holds finished starts still. A third way
is bare: it has no F and no tests, and its time is scaled to the same number of updates.
"""

from functools import partial

import numpy as np

from core.engine.batch import Batch
from core.engine.stack import _code, stack_code
from core.lab.multistart_spec import MultiStart, Starts
from core.methods import METHODS
from core.methods.rule.method import typed_method
from core.studies.multistart.results import run_multistart
from tests.benchmarks.timing import processor_seconds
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
TYPED_ADAM = """m = b1*m + (1 - b1)*g
v = b2*v + (1 - b2)*g^2
x = x - alpha*(m/(1 - b1^k))/(sqrt(v/(1 - b2^k)) + 1e-8)"""


def momentum(jnp, x, g, m, s, k, rate):
    m = 0.9 * m - (1 - 0.9) * rate * g
    return x + m, m, s


def adam(jnp, x, g, m, s, k, rate):
    m, s = 0.9 * m + (1 - 0.9) * g, 0.999 * s + (1 - 0.999) * g * g
    return x - rate * (m / (1 - 0.9**k)) / (jnp.sqrt(s / (1 - 0.999**k)) + 1e-8), m, s


def jax_maps(text, update, tolerance):
    """Each takes the starts' x, y and rate, and gives their iterations and ends."""
    import jax
    import jax.numpy as jnp

    jax.config.update("jax_enable_x64", True)
    measure = jax.value_and_grad(
        eval(f"lambda x, y: {text.replace('^', '**')}", dict(vars(jnp))), (0, 1)
    )

    def begin(x, y):
        return 0.0 * x, x, y, *measure(x, y), (0.0 * x,) * 2, (0.0 * x,) * 2

    def goes_on(run):
        k, x, y, value, (gx, gy), *_ = run
        is_finite = (abs(value) <= 1e100) & (abs(x) + abs(y) < jnp.inf)
        length = jnp.sqrt(gx * gx + gy * gy)
        return (
            is_finite & (length >= tolerance) & (k < LIMIT) & (length > 1e-150) & (length < 1e150)
        )

    def step(run, rate, k):
        done, x, y, _, g, first, second = run
        x, *first = update(jnp, x, g[0], *first, k, rate)
        y, *second = update(jnp, y, g[1], *second, k, rate)
        return done + 1, x, y, *measure(x, y), tuple(first), tuple(second)

    def until_it_stops(x, y, rate):
        return jax.lax.while_loop(goes_on, lambda run: step(run, rate, run[0] + 1), begin(x, y))[:3]

    def held_still(rate, run, k):
        return jax.tree.map(partial(jnp.where, goes_on(run)), step(run, rate, k), run)

    def all_at_once(x, y, rate):
        def advance(state):
            return state[0] + 1, jax.vmap(held_still, (0, 0, None))(rate, state[1], state[0])

        first = 1.0, jax.vmap(begin)(x, y)
        return jax.lax.while_loop(lambda state: goes_on(state[1]).any(), advance, first)[1][:3]

    def bare(x, y, rate):
        def untested(k, run):
            moved = step((0, *run[:2], 0, measure(*run[:2])[1], *run[2:]), rate, k)
            return *moved[1:3], *moved[5:]

        return jax.lax.fori_loop(1, LIMIT + 1, untested, (x, y, *begin(x, y)[5:]))[:2]

    return jax.jit(jax.vmap(until_it_stops)), jax.jit(all_at_once), jax.jit(jax.vmap(bare))


def row(title, text, half, method, keys, update, rates, is_sweep=False):
    import jax

    problem = formula(text)
    settings = method.defaults() | keys | {"max_iterations": LIMIT, "gradient_tol": 1e-6}
    grid = Starts("grid", SIDE**2, (-half, -half), (half, half))
    starts, rates = grid.draw(problem, 0), np.full(SIDE**2, rates)

    def run_all():
        batch = Batch(
            problem, method, settings, 0, starts, swept={"rate": rates} if is_sweep else None
        )
        batch.start()
        batch.finish()
        return batch.results.iterations.sum()

    updates, ours = run_all(), processor_seconds(run_all)
    spec = MultiStart(method.key, settings, grid)
    whole = ours if is_sweep else processor_seconds(lambda: run_multistart(problem, spec, 0))
    compiling = processor_seconds(
        lambda: (_code.cache_clear(), stack_code(problem, method, settings)), 1
    )
    given, timings = (*starts.T.copy(), rates), []
    *peers, bare = jax_maps(text, update, 1e-6)
    for peer in peers:
        assert abs(peer(*given)[0].sum() / updates - 1) < 0.02, "it must do the same work"
        timings.append(processor_seconds(lambda peer=peer: jax.block_until_ready(peer(*given)), 1))
    theirs = min(timings)
    least = processor_seconds(lambda: jax.block_until_ready(bare(*given)), 1)
    least *= updates / (LIMIT * SIDE**2)
    times = " | ".join(f"{1000 * one:.0f} ms" for one in (compiling, ours, whole, theirs))
    ratios = f"{theirs / ours:.1f}× | {theirs / whole:.1f}× | {least / ours:.1f}×"
    print(f"| {title} | {updates / SIDE**2:.0f} | {times} | {ratios} |", flush=True)


def measure():
    print(
        "| Map | Updates | Compiling | Runs | With verdicts | JAX | Ratio | With verdicts | Bare |"
    )
    for title, (text, half, rate) in FORMULAS.items():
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
