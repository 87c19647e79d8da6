"""Edits to what a network learns: where its targets come from, and the patterns themselves."""

import re
from collections.abc import Collection, Sequence
from itertools import product
from typing import Any
from unicodedata import normalize

import numpy as np

from core.base import notation
from core.base.errors import InputError
from core.base.i18n import tr
from core.compiled import Matrix
from core.lab import network_edits
from core.lab.model import Experiment
from core.lab.network_edits import NO_PATTERNS, first_valid, network_of
from core.problems import Problem
from core.problems.network.classes import Classes
from core.problems.network.transfer import HARD_LIMITS, LEVELS
from core.problems.network.typed import (
    MAX_POINTS,
    TargetKind,
    is_evenly_spaced,
    sampling_of,
    target_kind,
)
from core.tables.pasted_numbers import read_cells

Rows = Sequence[Sequence[float]]
MOST_CLASSES = 12
# A lab that is any larger could not be opened again.
MAX_NUMBERS = 200_000


def are_typed(problem: Problem) -> bool:
    return bool(problem.network) and target_kind(problem.source) == TargetKind.TYPED


def _rows(problem: Problem) -> Matrix:
    assert problem.patterns
    return np.hstack([problem.patterns.inputs, problem.patterns.targets])


def pattern_rows(problem: Problem) -> list[list[float]]:
    """A row for each pattern: its inputs, and then its targets."""
    return list(_rows(problem).tolist())


def with_target_kind(
    experiment: Experiment, kind: TargetKind, seed: int, formula: str = ""
) -> Experiment:
    """On the same inputs. Typed patterns begin as the present ones, and a formula as the one
    given, if that suits the network."""
    problem, network = experiment.problem, network_of(experiment.problem)
    if kind == TargetKind.TYPED:
        return _with_rows(experiment, _rows(problem))
    keys: dict[str, Any] = {"targets": None, "target": None}
    if is_evenly_spaced(problem):
        keys |= _grid_keys(*sampling_of(problem))
    if kind == TargetKind.FORMULA:
        texts = filter(None, (formula, _example_formula(network.layers[0], network.transfer[-1])))
        return experiment.with_problem(first_valid(problem, (keys | {"target": t} for t in texts)))
    teacher = network_edits.nominal_weights(problem, seed)
    keys["weights"] = list(teacher.values())
    moved = experiment.with_problem(first_valid(problem, [keys]))
    # A run that began at the teacher's own weights would have nothing to learn.
    answer, other = tuple(map(teacher.get, problem.names)), network.fresh_start([seed, 3]).round(2)
    idle = [i for i, run in enumerate(moved.runs) if moved.start_of(run, seed) == answer]
    return moved.with_start(idle, tuple(other.tolist()))


def _example_formula(inputs: int, last_transfer: str) -> str:
    """Within what the last layer can give."""
    wave = "sin(pi p / 2)" if inputs == 1 else "sin(p1) cos(p2)"
    return f"0.5 + 0.4 {wave}" if last_transfer in LEVELS else f"1 + {wave}"


def _grid_keys(points: int, low: float, high: float) -> dict[str, Any]:
    return {"inputs": None, "points": points, "range": [low, high]}


def with_sampling(experiment: Experiment, **changes: float) -> Experiment:
    """With other `points`, `low` or `high`, and so with evenly spaced inputs."""
    problem = experiment.problem
    keys = _grid_keys(*sampling_of(problem)._replace(**changes))  # type: ignore[arg-type]
    return experiment.with_problem(problem.edited(**keys))


def _with_rows(experiment: Experiment, rows: Matrix) -> Experiment:
    if not len(rows):
        raise InputError(tr("At least one pattern must stay."))
    _check_size(*rows.shape)
    inputs, targets = np.split(rows, [network_of(experiment.problem).layers[0]], axis=1)
    keys = NO_PATTERNS | {"inputs": inputs.tolist(), "targets": targets.tolist()}
    return experiment.with_problem(experiment.problem.edited(**keys))


def _check_size(rows: int, columns: int) -> None:
    if rows > MAX_POINTS or rows * columns > MAX_NUMBERS:
        raise InputError(tr("That is too many patterns to type. Open them in Your data."))


def with_cells(experiment: Experiment, row: int, column: int, cells: Rows) -> Experiment:
    """Write numbers from one cell on. Past the last pattern they make new ones, filled with 0."""
    rows, (height, width) = _rows(experiment.problem), np.shape(cells)
    if column + width > rows.shape[1]:
        raise InputError(
            tr(
                "{count} columns do not fit from this cell on. Use the Paste button to replace "
                "all the patterns.",
                count=width,
            )
        )
    rows = np.pad(rows, [(0, max(0, row + height - len(rows))), (0, 0)])
    rows[row : row + height, column : column + width] = cells
    return _with_rows(experiment, rows)


def without_patterns(experiment: Experiment, positions: Collection[int]) -> Experiment:
    rows = _rows(experiment.problem)
    return _with_rows(experiment, rows[~np.isin(np.arange(len(rows)), list(positions))])


def with_pasted_cells(experiment: Experiment, row: int, column: int, text: str) -> Experiment:
    return with_cells(experiment, row, column, read_cells(text)[1])


def with_pasted(experiment: Experiment, text: str, seed: int) -> Experiment:
    """In place of all the patterns. The targets are the columns headed t, t1, t2, …, or else the
    last, one for each output. The network's two ends are made to fit."""
    headings, rows = read_cells(text, least_columns=2)
    width, sizes = len(rows[0]), network_of(experiment.problem).layers
    if width < 2:
        raise InputError(tr("Each row needs its inputs and then its targets."))
    _check_size(len(rows), width)
    order, named = _by_heading(headings, width)
    outputs = named or min(sizes[-1], width - 1)
    if (width - outputs, outputs) != (sizes[0], sizes[-1]):
        # With one pattern left, so that the old ones cannot be too many for the new width.
        experiment = _with_rows(experiment, _rows(experiment.problem)[:1])
        experiment = network_edits.with_layer(experiment, len(sizes) - 2, seed, size=outputs)
        experiment = network_edits.with_inputs(experiment, width - outputs, seed)
    return _with_rows(experiment, np.array(rows)[:, order])


def _by_heading(headings: list[str], width: int) -> tuple[list[int], int]:
    """The order to take the columns in, and how many are named as targets."""
    names = [re.fullmatch(r"([pt])_?([0-9]{0,4})", normalize("NFKC", one)) for one in headings]
    is_target = [bool(name and name[1] == "t") for name in names]
    # Before other names, as in "t, y", it is more likely the time.
    is_time = is_target[:1] == [True] and not all(names)
    if len(names) != width or all(is_target) or not any(is_target) or is_time:
        return list(range(width)), 0
    numbers = [int(name[2] or 0) if name and all(names) else 0 for name in names]
    return sorted(range(width), key=lambda k: (is_target[k], numbers[k])), sum(is_target)


def target_choices(problem: Problem) -> list[tuple[float, ...]]:
    """What a pattern that is clicked into the input plane may have as its targets."""
    assert problem.patterns
    targets, transfer = problem.patterns.targets, network_of(problem).transfer[-1]
    choices, count = np.unique(targets, axis=0), targets.shape[1]
    if classes := Classes.of(targets, transfer):
        if classes.by_largest or transfer == "softmax":
            choices = np.where(np.eye(count, dtype=bool), classes.high, classes.low)
        elif 2**count <= MOST_CLASSES:
            choices = np.array(list(product(*zip(classes.low, classes.high, strict=True))))
    elif len(choices) > MOST_CLASSES and count == 1:
        rungs = np.linspace(targets.min(), targets.max(), 9)
        choices = np.unique([[notation.significant(rung, 3)] for rung in rungs], axis=0)
    return list(map(tuple, choices[:MOST_CLASSES].tolist()))


def with_pattern_at(
    experiment: Experiment,
    position: int,
    place: tuple[float, float],
    targets: Sequence[float] = (),
    output: int = 0,
) -> Experiment:
    """Move a pattern to a place on its plot, or add one there if `position` is past the last.

    With two inputs the place is (p₁, p₂), and a new pattern has these `targets`. With one, it is p
    and the target of one output.
    """
    problem, network = experiment.problem, network_of(experiment.problem)
    rows, (across, up) = _rows(problem), place
    is_new = position >= len(rows)
    if network.layers[0] == 2:
        row = np.array([across, up, *(targets if is_new else rows[position, 2:])])
    else:
        # A new one is like its neighbour in the other outputs.
        row = rows[np.abs(rows[:, 0] - across).argmin() if is_new else position].copy()
        row[0], row[1 + output] = across, _attainable(problem, up)
    return with_cells(experiment, min(position, len(rows)), 0, [row.tolist()])


def _attainable(problem: Problem, target: float) -> float:
    transfer = network_of(problem).transfer[-1]
    if transfer in HARD_LIMITS:
        return min(LEVELS[transfer], key=lambda level: abs(level - target))
    return target if not problem.loss or problem.loss.is_squared else min(max(target, 0.0), 1.0)
