"""What nobody tuned, at its usual size and at ten times it. The ratio is the growth in time."""

import tempfile
import time
from dataclasses import replace
from pathlib import Path

import numpy as np

from core.base.notation import duration
from core.engine.run import Run
from core.explain.inspector import Inspector, StepRequest
from core.explain.theory import Theorist
from core.export.report import write_report
from core.lab import labfile
from core.lab.examples import example_experiment
from core.lab.model import Experiment, Lab, RunSpec
from core.lab.sweep_spec import Sweep
from core.methods import METHODS
from core.problems import read_problem
from core.settings.toml_section import Section
from core.studies.lab_results import LabResults
from core.studies.multistart.results import run_multistart
from core.studies.run_study import write_log
from core.studies.runs.results import solve
from core.studies.sweep_study import SWEEPS
from core.tables.csvfile import Dialect
from tests.benchmarks.timing import best_seconds, report
from tests.benchmarks.training import random_network

FILTER, NETWORK = (example_experiment(f"paper-{name}") for name in ("filter", "network"))


def growth(work, make, target="10×", repeats=2, clock=time.perf_counter):
    """`make` turns a scale, 1 or 10, into the job."""
    usual, large = (best_seconds(make(scale), repeats, clock) for scale in (1, 10))
    report(work, f"{duration(usual)} → {duration(large)}", ratio=large / usual, target=target)


def problem_of(kind, scale):
    """Ten times the work for one evaluation of F."""
    size, random = round(12 * scale**0.5), np.random.default_rng(0)
    if kind == "network":
        return random_network([3, 5, 1], 300 * scale)
    if kind == "table":
        rows = (",".join(map(str, row)) for row in random.normal(size=(300 * scale, 4)).round(3))
        return read_problem(
            Section({"kind": "network", "table_text": "\n".join(rows), "patience": 0})
        )
    keys = {
        "filter": {"taps": size, "period": 7.3},
        "quadratic": {"A": np.diag(np.geomspace(1e-3, 1, size)).tolist()},
        "formula": {"formula": "+".join(f"sin({k}x+y)^2" for k in range(1, 1 + 5 * scale))},
    }
    return read_problem(Section({"kind": kind} | keys[kind]))


def per_evaluation(problem, method):
    settings = method.defaults() | {"max_iterations": 40, "gradient_tol": 0}
    runs = [Run(problem, method, settings, problem.default_start(0)).finish() for _ in range(3)]
    return min(run.seconds for run in runs) / runs[0].counts.evaluations


def every_method(kind):
    usual, large = (problem_of(kind, scale) for scale in (1, 10))
    times = {
        key: (per_evaluation(usual, method), per_evaluation(large, method))
        for key, method in METHODS.items()
        if not method.obstacle(usual)
    }
    key = max(times, key=lambda key: times[key][1] / times[key][0])
    first, second = times[key]
    report(
        f"An evaluation on a {kind}: of {len(times)} methods, `{key}` grows most",
        f"{duration(first)} → {duration(second)}", ratio=second / first, target="10×",
    )  # fmt: skip


def lms(iterations):
    settings = METHODS["lms"].defaults() | {"max_iterations": iterations, "gradient_tol": 0}
    return Experiment("", FILTER.problem, (RunSpec("lms", settings),))


def measure():
    for kind in ("filter", "quadratic", "formula", "network", "table"):
        every_method(kind)
    (basins,) = NETWORK.with_some_multistart().multistarts

    def survey(scale):
        starts = replace(basins.starts, count=round(256 * scale**0.5) ** 2)
        return lambda: run_multistart(NETWORK.problem, replace(basins, starts=starts), 0)

    def sweep(scale):
        run = RunSpec("momentum", METHODS["momentum"].defaults())
        usual = Sweep.default(FILTER.problem, run.method, run.settings, ["rate", "gamma"])
        run = replace(run, sweep=replace(usual, points=round(96 * scale**0.5)))
        return lambda: SWEEPS.start(replace(FILTER, runs=(run,)), 0, 0).finish()

    def inspect(scale):
        return lambda: Inspector().answer(StepRequest(NETWORK, 0, 2, 46_000 * scale))

    def theory(scale):
        runs = solve(replace(FILTER, runs=FILTER.runs * scale), 0)

        def work_out():
            theorist = Theorist()
            theorist.take((runs, 0))
            theorist.work(60)
            return theorist.report()

        return work_out

    def reopen(scale):
        lab = Lab(experiments=(Experiment("", random_network([3, 5, 1], 2000 * scale)),))
        return lambda: labfile.loads(labfile.dumps(lab))

    growth("A basin map of 65 536 starts", survey)
    growth("A sweep of 9216 runs", sweep)
    growth("The inspector, jumping to iteration 46 000", inspect)
    growth("Theory for 6 runs", theory)
    growth("Saving and opening a lab of 2000 patterns", reopen)
    with tempfile.TemporaryDirectory() as folder:

        def export(scale):
            trace = solve(lms(100_000 * scale), 0).results[0].trace
            return lambda: write_log(trace, Dialect(), Path(folder) / "log.csv")

        def hand_in(scale):
            book = LabResults(Lab(experiments=(FILTER,) * scale))
            return lambda: write_report(book, Path(folder) / "report.pdf")

        growth("A CSV log of 100 000 rows", export)
        growth("A PDF report of one experiment", hand_in, repeats=1)
