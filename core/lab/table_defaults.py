"""The network and the method that a table gets, where the user has chosen none.

They follow from the counts of its rows, inputs and outputs, and from no value in it. The numbers
here were tuned on the public tables of docs/benchmarks.md.
"""

from dataclasses import replace
from typing import Any

from core.datasets.dataset import Dataset
from core.datasets.split import TEST, TRAINING, VALIDATION
from core.lab.model import Experiment, RunSpec
from core.methods import METHODS, committee, l_bfgs_prior
from core.problems import Problem
from core.problems.network.members import member_count
from core.problems.network.on_table import DEFAULT_HIDDEN
from core.problems.network.weight_layout import weight_count

# Keys that give the network's size, or count on it.
SIZE_KEYS = ("hidden", "layers", "weights", "free", "transfer")
# A committee may take this many multiplications for each row, and this many iterations must fit.
WORK_PER_ROW, USUAL_ITERATIONS, MOST_ROWS = 3e6, 30, 20_000
# A member has a weight for so many errors. With the second number it is safe to warm up.
ERRORS_PER_WEIGHT, PLENTY = 5, 8
FEWEST_NEURONS, MOST_NEURONS, MOST_NETWORKS, MOST_IN_ALL = 5, 12, 7, 36
# Without a committee, a table with many rows or classes gets this many neurons.
WIDE_HIDDEN, MANY_ROWS = 30, 1000
# The methods that the default size is chosen for.
WIDE_METHODS = (committee.METHOD.key, l_bfgs_prior.METHOD.key)
# A committee's members are too narrow for more classes. One wide network has a neuron for so many
# rows, within these bounds, and so many iterations.
MOST_CLASSES, ROWS_PER_NEURON, NARROWEST, WIDEST, WIDE_ITERATIONS = 3, 15, 20, 100, 100


def _rows(dataset: Dataset) -> int:
    return int(dataset.part_sizes[TRAINING] + dataset.part_sizes[VALIDATION])


def _errors(dataset: Dataset) -> int:
    """The chances of the classes add up to 1, so one of them tells nothing new."""
    return _rows(dataset) * (dataset.widths[1] - dataset.classifies)


def _is_memorised(dataset: Dataset) -> bool:
    """So few rows hold no evidence, and a truth table has no noise: they are fitted exactly."""
    return not dataset.part_sizes[TEST] and dataset.equal.is_too_small


def _iterations(dataset: Dataset, hidden: tuple[int, ...]) -> float:
    """How many the budget allows one member: for JᵀJ, its passes, and its factorisations."""
    (inputs, outputs), rows = dataset.widths, _rows(dataset)
    size = weight_count((inputs, *hidden, outputs))
    cost = size**2 * (_errors(dataset) / 2 + size + 30) + rows * (20 * size + 100 * sum(hidden))
    return WORK_PER_ROW * max(rows, 50) / cost * (rows <= MOST_ROWS)


def _committee(dataset: Dataset) -> tuple[int, int] | None:
    """How many networks, and the neurons of each: as many as the rows support and time allows."""
    (inputs, outputs), errors = dataset.widths, _errors(dataset)
    supported = errors // (ERRORS_PER_WEIGHT * (inputs + 1 + outputs))
    wanted = min(max(supported, FEWEST_NEURONS), MOST_NEURONS)
    if dataset.classifies and outputs > MOST_CLASSES:
        return None
    # On a few rows of very many inputs, even one neuron with a decay for each input fits well.
    fewest = FEWEST_NEURONS if dataset.classifies or errors >= MANY_ROWS else 1
    for neurons in range(wanted, fewest - 1, -1):
        affordable = int(_iterations(dataset, (neurons,)) / USUAL_ITERATIONS)
        if affordable >= (3 if neurons > FEWEST_NEURONS else 2 if neurons > 3 else 1):
            # Networks of one or two neurons would all end alike.
            most = MOST_NETWORKS if neurons > 2 else 1
            return min(affordable, most, MOST_IN_ALL // neurons), neurons
    return None


def _suits_prior(dataset: Dataset) -> bool:
    """For a table that gets no committee."""
    return dataset.classifies and _rows(dataset) <= MOST_ROWS


def default_hidden(dataset: Dataset) -> list[int]:
    if _is_memorised(dataset):
        return list(DEFAULT_HIDDEN)
    if shape := _committee(dataset):
        return [shape[0] * shape[1]]
    inputs, outputs = dataset.widths
    if _suits_prior(dataset) and inputs + outputs < 500:
        return [min(max(_rows(dataset) // ROWS_PER_NEURON, NARROWEST), WIDEST)]
    is_rich = _rows(dataset) >= MANY_ROWS or outputs > min(DEFAULT_HIDDEN)
    return [WIDE_HIDDEN] if is_rich and inputs + outputs < 500 else list(DEFAULT_HIDDEN)


def ordinary_hidden(dataset: Dataset) -> list[int]:
    """For other methods, which would be slow on the default size."""
    return [WIDE_HIDDEN] if dataset.widths[1] > min(DEFAULT_HIDDEN) else list(DEFAULT_HIDDEN)


def _run(key: str, **settings: Any) -> RunSpec:
    return RunSpec(key, METHODS[key].defaults() | settings)


def default_run(problem: Problem) -> RunSpec:
    """For the network that the problem has, whoever chose it."""
    dataset, network = problem.dataset, problem.network
    assert dataset and network
    if _is_memorised(dataset):
        is_curve = not dataset.classifies and dataset.widths[0] <= 2 and problem.size <= 500
        return _run("levenberg-marquardt" if is_curve else "scaled-conjugate-gradient")
    (inputs, *hidden, outputs), shape = network.layers, _committee(dataset)
    if len(hidden) > 1:
        # A committee's size and settings were tuned for one hidden layer.
        return _run("scaled-conjugate-gradient")
    if shape and not committee.METHOD.obstacle(problem):
        count = member_count(network.layers, max(1, min(hidden, default=1) // shape[1]))
        member = tuple(size // count for size in hidden)
        # A size that the user chose may take longer than the budget, but not without end.
        if (allowed := _iterations(dataset, member) / count) > 1:
            # Between one or two inputs' values there is little room to overfit.
            is_curve = inputs <= 2 and not dataset.series
            has_plenty = _errors(dataset) >= PLENTY * weight_count((inputs, *member, outputs))
            return _run(
                committee.METHOD.key,
                networks=count,
                warm_up=10 if is_curve or has_plenty else 1,
                tolerance=0.3 if is_curve else 1.0,
                max_iterations=min(max(round(allowed), USUAL_ITERATIONS), 1000),
            )
    if _suits_prior(dataset):
        return _run(l_bfgs_prior.METHOD.key, max_iterations=WIDE_ITERATIONS)
    return _run("l-bfgs", max_iterations=300 if _rows(dataset) > MOST_ROWS else None)


def with_default_size(problem: Problem) -> Problem:
    assert problem.dataset
    if any(key in problem.source for key in SIZE_KEYS):
        return problem
    return problem.edited(hidden=default_hidden(problem.dataset))


def with_defaults(experiment: Experiment) -> Experiment:
    problem = with_default_size(experiment.problem)
    return replace(experiment, problem=problem, runs=(default_run(problem),))
