"""A typed Adam against the built-in one: whole runs, with their logs."""

import time

import numpy as np

from core.base.notation import duration
from core.engine.run import Run
from core.lab.rule_edits import as_rule
from core.methods import METHODS, method_for
from tests.benchmarks.timing import report
from tests.oracles import formula, paper_network, random_network

ADAM = METHODS["adam"]


def race(work, problem, start, updates):
    settings = ADAM.defaults() | {"rate": 1e-4, "max_iterations": updates, "gradient_tol": 0}
    typed = as_rule(problem, ADAM, settings, {})
    timings = []
    # In turn and by the processor's clock, so that other work weighs on both alike.
    for method, keys in [(method_for("rule", typed), typed), (ADAM, settings)] * 15:
        began = time.process_time()
        run = Run(problem, method, keys, np.array(start, float)).finish()
        timings.append((time.process_time() - began) / updates)
        assert run.state.iteration == updates
    ours, built_in = min(timings[::2]), min(timings[1::2])
    report(work, duration(ours), f"built-in, {duration(built_in)}", built_in / ours, "0.5×")


def measure():
    race("Rosenbrock's formula", formula("100(y - x^2)^2 + (1 - x)^2"), (-1.2, 1), 20_000)
    race("x² + y²", formula("x^2 + y^2"), (-9, 7), 20_000)
    race("The paper's network", paper_network(), (-10, -10), 20_000)
    for rows in (8, 200):
        network = random_network([25, 37, 1], ["tansig", "purelin"], rows)
        race(f"{network.size} weights, {rows} patterns", network, network.default_start(0), 500)
