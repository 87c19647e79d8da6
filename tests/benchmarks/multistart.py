"""Many starts on the paper's network."""

import subprocess
import sys
from dataclasses import replace

import numpy as np
from scipy.optimize import least_squares

from core.base.notation import duration
from core.lab.examples import example_experiment
from core.lab.multistart_spec import MultiStart
from core.methods import METHODS
from core.studies.multistart.results import run_multistart
from tests.benchmarks.engine import TARGETS, P, jax_descent, response
from tests.benchmarks.timing import best_seconds, compare, report

EXPERIMENT = example_experiment("paper-multistart")
NETWORK, (MAP,) = EXPERIMENT.problem, EXPERIMENT.multistarts


def with_side(side):
    return replace(MAP, starts=replace(MAP.starts, count=side**2))


def jacobian(w):
    hidden, a = response(*w)
    s = -a * (1 - a)
    return np.column_stack([s * w[1] * hidden * (1 - hidden) * P, s * hidden])


def scipy_starts(starts):
    with np.errstate(over="ignore"):
        for start in starts:
            least_squares(lambda w: TARGETS - response(*w)[1], start, jacobian, method="lm")


def peak_megabytes():
    import resource

    run_multistart(NETWORK, with_side(1024), 0)
    print(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024)


def measure():
    import jax

    starts = with_side(24).starts.draw(NETWORK, 0)
    whole = best_seconds(lambda: run_multistart(NETWORK, MAP, 0))
    theirs = best_seconds(lambda: scipy_starts(starts), 2) / len(starts)
    compare("A Levenberg-Marquardt start, classified", whole / 256**2, "SciPy", theirs, "40×")
    report("A 256 × 256 basin map", duration(whole), target="3 s")
    alone = best_seconds(lambda: run_multistart(NETWORK, MAP, 0, threads=1))
    compare("The same on every core", whole, "one core", alone, "1.7× on two")

    settings = METHODS["backprop"].defaults() | {"rate": 5, "gradient_tol": 0}
    slow = MultiStart("backprop", settings, with_side(32).starts)
    updates = run_multistart(NETWORK, slow, 0).iterations.sum()
    ours = best_seconds(lambda: run_multistart(NETWORK, slow, 0)) / updates
    one = jax_descent(1000)
    descend = jax.jit(jax.vmap(lambda w1, w2: one(w1, w2)[0]))
    w1, w2 = slow.starts.draw(NETWORK, 0).T
    theirs = best_seconds(lambda: jax.block_until_ready(descend(w1, w2))) / 1_024_000
    compare("A backpropagation update, 1024 starts", ours, "JAX `jit` + `vmap`", theirs, "4×")

    code = f"import {__name__} as part; part.peak_megabytes()"
    peak = subprocess.check_output([sys.executable, "-c", code], text=True).strip()
    report("Peak memory for a million starts", f"{peak} MB", target="500 MB")
