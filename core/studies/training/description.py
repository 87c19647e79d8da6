"""Which rows did what, and what was trained on them."""

from collections.abc import Iterator

from core.base.i18n import tr, tr_count
from core.lab.model import Experiment, RunSpec
from core.problems import Problem
from core.problems.network.members import member_count


def description(experiment: Experiment) -> list[str]:
    """As the dataset's own, in which the rows come first. It is true of the runs that are on."""
    problem, titles = experiment.problem, experiment.run_titles()
    assert problem.dataset
    seen = {i: run.method.surface(problem).dataset for i, run in experiment.active_runs().items()}
    merged = {i: one for i, one in seen.items() if one and one is not problem.dataset}
    if not merged:
        return problem.dataset.description()
    first = next(iter(merged.values()))
    if len(merged) == len(seen):
        return first.description()
    rows, *rest = problem.dataset.description()
    names = ", ".join(titles[index] for index in merged)
    return [f"{rows} {tr('The validation rows also train: {names}.', names=names)}", *rest]


def committees(experiment: Experiment) -> Iterator[str]:
    """For each run that shares the hidden neurons out, what it makes of them."""
    network, titles = experiment.problem.network, experiment.run_titles()
    for index, run in experiment.active_runs().items():
        if network and "networks" in run.settings:
            count = member_count(network.layers, run.settings["networks"])
            inputs, *hidden, outputs = network.layers
            shape = "-".join(map(str, (inputs, *(size // count for size in hidden), outputs)))
            yield tr_count(
                "{run}: {count} network {shape}, with Bayesian regularization.",
                "{run}: the mean of {count} networks {shape}, with Bayesian regularization.",
                count, run=titles[index], count=count, shape=shape,
            )  # fmt: skip


def fewer_networks(problem: Problem, run: RunSpec) -> str:
    """Empty unless the run is a committee with fewer members than it asks for."""
    asked = run.settings.get("networks")
    if problem.network and asked and (count := member_count(problem.network.layers, asked)) < asked:
        return tr("Networks in use: {count}, to share the hidden neurons equally.", count=count)
    return ""
