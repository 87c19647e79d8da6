"""Five methods that are commonly compared, from the plainest to the one that knows most."""

from core.lab.model import MAX_RUNS, Experiment, RunSpec
from core.methods import METHODS
from core.problems import Problem

# Multiplications in an iteration, beyond which a method with a matrix would hold up the others.
MATRIX_BUDGET = 3e8


def usual_methods(problem: Problem) -> list[str]:
    """Of each kind, the first that can run on it."""
    is_small = problem.size**2 * (problem.pattern_count + problem.size) < MATRIX_BUDGET
    kinds = (
        ["momentum"],
        ["adam"],
        ["scaled-conjugate-gradient" if problem.network else "conjugate-gradient"],
        ["bfgs", "l-bfgs"],
        (["levenberg-marquardt", "newton"] if is_small else []) + ["rprop"],
    )
    usable = ([key for key in kind if not METHODS[key].obstacle(problem)] for kind in kinds)
    return [keys[0] for keys in usable if keys]


def with_usual_methods(experiment: Experiment) -> Experiment:
    """Those that are not among its runs yet are added, with their defaults."""
    runs = list(experiment.active_runs().values())
    present, start = {run.method_key for run in runs}, runs[0].start if runs else None
    for key in usual_methods(experiment.problem):
        if key not in present and len(experiment.runs) < MAX_RUNS:
            run = RunSpec(key, METHODS[key].defaults(), start=start)
            experiment = experiment.with_run(len(experiment.runs), run)
    return experiment
