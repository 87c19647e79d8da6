"""Edits to an experiment's network: its layers, its weights, and which of them are free.

Each keeps all that still has a meaning, and raises InputError for what cannot be had.
"""

import zlib
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from core.base.errors import InputError
from core.base.i18n import tr
from core.compiled import Indices, Matrix, Vector
from core.lab.model import Experiment, RunSpec, put
from core.methods import METHODS, Method
from core.problems import Problem
from core.problems.network.classes import Classes
from core.problems.network.network import Network, read_layers
from core.problems.network.transfer import HARD_LIMITS, LEVELS
from core.problems.network.typed import MAX_POINTS, TargetKind, sampling_of, target_kind
from core.problems.network.weight_layout import Layout
from core.settings.toml_section import Section

# The keys that say where the patterns come from, all removed.
NO_PATTERNS = dict.fromkeys(("inputs", "points", "range", "targets", "target", "noise"))


@dataclass(frozen=True)
class Layer:
    size: int
    transfer: str
    biased: bool = True
    # The layer, by position, whose weights it inherits.
    origin: int | None = None


def network_of(problem: Problem) -> Network:
    assert problem.network
    return problem.network


def layers_of(problem: Problem) -> tuple[Layer, ...]:
    network = network_of(problem)
    parts = zip(network.layers[1:], network.transfer, network.biased, strict=True)
    return tuple(Layer(*part, origin=index) for index, part in enumerate(parts))


def with_layer(experiment: Experiment, index: int, seed: int, **changes: Any) -> Experiment:
    layers = layers_of(experiment.problem)
    return with_layers(experiment, put(layers, index, replace(layers[index], **changes)), seed)


def with_hidden_layer(experiment: Experiment, seed: int) -> Experiment:
    """One more, before the last, and like the hidden layer below it."""
    *hidden, last = layers_of(experiment.problem)
    new = replace(hidden[-1], origin=None) if hidden else Layer(2, "tansig")
    return with_layers(experiment, (*hidden, new, last), seed)


def without_layer(experiment: Experiment, index: int, seed: int) -> Experiment:
    layers = layers_of(experiment.problem)
    return with_layers(experiment, layers[:index] + layers[index + 1 :], seed)


def with_inputs(experiment: Experiment, count: int, seed: int) -> Experiment:
    return with_layers(experiment, layers_of(experiment.problem), seed, count)


def with_layers(
    experiment: Experiment, layers: Sequence[Layer], seed: int, inputs: int | None = None
) -> Experiment:
    """Weights that remain keep their values, and stay free or fixed. New ones are random."""
    old, network = experiment.problem, network_of(experiment.problem)
    sizes = [inputs or network.layers[0], *(layer.size for layer in layers)]
    layout = Layout(read_layers(Section({"layers": sizes})), tuple(one.biased for one in layers))
    origins = _origins(network.layout, layout, layers)
    keys: dict[str, Any] = {
        "layers": sizes,
        "transfer": [layer.transfer for layer in layers],
        "bias": None if all(layout.biased) else any(layout.biased) and list(layout.biased),
        "free": None,
    }
    if network.weights is not None:
        weights = _inherited(network.weights, origins, _random(layout, [seed, 1]))
        keys["weights"] = weights[layout.present].tolist()
    if old.size < len(old.all_names):
        heirs = {int(origins[place]): layout.names[place] for place in layout.present.tolist()}
        free = [heirs[place] for place in network.places.tolist() if place in heirs]
        # A surface stays a surface.
        wanted = max(len(free), min(2, old.size))
        keys["free"] = list(dict.fromkeys([*free, *layout.present_names]))[:wanted]
    problems = (keys | patterns for patterns in _patterns_for(old, sizes[0], layers[-1]))
    return _carried(experiment, first_valid(old, problems), origins, seed)


def _origins(old: Layout, new: Layout, layers: Sequence[Layer]) -> Indices:
    """For each place among the new weights, its place among the old, or −1."""
    origins, before = np.full(new.count, -1, np.int64), old.matrices(np.arange(old.count))
    for layer, (weights, biases) in zip(layers, new.matrices(origins), strict=True):
        if layer.origin is not None:
            old_weights, old_biases = before[layer.origin]
            rows, columns = np.minimum(weights.shape, old_weights.shape)
            weights[:rows, :columns] = old_weights[:rows, :columns]
            biases[:rows] = old_biases[:rows]
    return origins


def _inherited(old: Vector, origins: Indices, otherwise: Vector) -> Vector:
    return np.where(origins >= 0, old[origins], otherwise)


def _random(layout: Layout, seeds: Sequence[int]) -> Vector:
    """With two decimals, so that a step can be checked by hand."""
    return layout.nguyen_widrow(seeds).round(2)


def _patterns_for(problem: Problem, inputs: int, last: Layer) -> Iterable[dict[str, Any]]:
    """Keys that fit its patterns to other ends, from those that keep most to those that keep
    least."""
    patterns, network, kind = problem.patterns, network_of(problem), target_kind(problem.source)
    assert patterns
    if kind != TargetKind.TYPED and inputs == network.layers[0]:
        yield {}
    elif kind != TargetKind.TYPED and inputs <= 2:
        points, low, high = sampling_of(problem)
        points = min(points, 11 if inputs > network.layers[0] else MAX_POINTS)
        yield {"inputs": None, "points": points, "range": [low, high]}
    yield NO_PATTERNS | {
        "inputs": _widened(patterns.inputs, inputs).tolist(),
        "targets": _targets_for(patterns.targets, network.transfer[-1], last).tolist(),
    }


def _targets_for(targets: Matrix, transfer: str, last: Layer) -> Matrix:
    """A hard limit can meet only its own two levels, so two classes are renamed to those."""
    if last.transfer not in HARD_LIMITS:
        return _widened(targets, last.size)
    low, high = LEVELS[last.transfer]
    if last.transfer != transfer and (classes := Classes.of(targets, "purelin")):
        targets = np.where(targets >= classes.thresholds, high, low)
    return _widened(targets, last.size, low)


def _widened(rows: Matrix, width: int, filling: float = 0.0) -> Matrix:
    missing = max(0, width - rows.shape[1])
    return np.pad(rows[:, :width], [(0, 0), (0, missing)], constant_values=filling)


def first_valid(problem: Problem, choices: Iterable[dict[str, Any]]) -> Problem:
    """With the first of these changes that it accepts. A cross-entropy gives way if it must."""
    refusals = []
    for changes in choices:
        for error in dict.fromkeys((problem.source.get("error"), None)):
            try:
                return problem.edited(**changes, error=error)
            except InputError as refusal:
                refusals.append(refusal)
    raise refusals[-1]


def _carried(experiment: Experiment, problem: Problem, origins: Indices, seed: int) -> Experiment:
    """The starts and the map go with their weights, wherever those now are."""
    old, new, view = network_of(experiment.problem), network_of(problem), experiment.view
    inherited, fresh = origins[new.places], _random(new.layout, [seed, 2])[new.places]

    def carried(run: RunSpec, before: RunSpec) -> RunSpec:
        if before.start is not None:
            start = _inherited(old.all_weights(np.array(before.start)), inherited, fresh)
            run = replace(run, start=tuple(start.tolist()))
        try:
            return run.checked(problem)
        except InputError:
            return replace(run, sweep=None)

    moved = experiment.with_problem(problem)
    if view:
        across, up = (np.flatnonzero(inherited == old.places[axis]).tolist() for axis in view.axes)
        stays = across and up and view.is_line == (problem.size == 1)
        view = replace(view, axes=(across[0], up[0])) if stays else None
    return replace(moved, runs=tuple(map(carried, moved.runs, experiment.runs)), view=view)


def with_usable_run(experiment: Experiment) -> Experiment:
    """Where none of its methods can train the network any more, one that can is added."""
    problem, runs = experiment.problem, experiment.runs
    if not runs or not all(run.method.obstacle(problem) for run in runs):
        return experiment
    method = usual_method(problem)
    run = RunSpec(method.key, method.defaults(), start=runs[0].start)
    return experiment.with_run(len(runs), run)


def usual_method(problem: Problem) -> Method:
    """The book's, for this network. A search can train any."""
    is_adaline = network_of(problem).transfer == ("purelin",)
    keys = "lms" if is_adaline else "backprop", "perceptron", "differential-evolution"
    return next(METHODS[key] for key in keys if not METHODS[key].obstacle(problem))


def weights_at(problem: Problem, x: Sequence[float] | Vector) -> dict[str, float]:
    """Every weight by name, with the free ones at x."""
    network = network_of(problem)
    values = network.all_weights(np.array(x))[network.layout.present]
    return dict(zip(problem.all_names, values.tolist(), strict=True))


def nominal_weights(problem: Problem, seed: int) -> dict[str, float]:
    """The teacher's, if it has one; and where a run starts that has no start of its own."""
    return weights_at(problem, problem.default_start(seed))


def start_weights(experiment: Experiment, run: int, seed: int) -> dict[str, float]:
    if not experiment.runs:
        return nominal_weights(experiment.problem, seed)
    return weights_at(experiment.problem, experiment.start_of(experiment.runs[run], seed))


def with_nominal_weights(
    experiment: Experiment, values: Mapping[str, float], seed: int
) -> Experiment:
    """The runs go on starting where they did."""
    problem, runs = experiment.problem, experiment.runs
    if not values.keys().isdisjoint(problem.names):
        runs = tuple(replace(run, start=experiment.start_of(run, seed)) for run in runs)
    weights = list((nominal_weights(problem, seed) | dict(values)).values())
    return replace(experiment, runs=runs).with_problem(problem.edited(weights=weights))


def with_start_weights(
    experiment: Experiment, run: int, values: Mapping[str, float], seed: int
) -> Experiment:
    """A free weight moves every run that starts with this one, and a fixed one the surface."""
    names = experiment.problem.names if experiment.runs else ()
    free = {axis: values[name] for axis, name in enumerate(names) if name in values}
    if free:
        start = experiment.moved_start(run, seed, free)
        experiment = experiment.with_start(experiment.sharing_start(run, seed), start)
        experiment = experiment.showing_starts(seed)
    fixed = {name: values[name] for name in values.keys() - set(names)}
    return with_nominal_weights(experiment, fixed, seed) if fixed else experiment


def random_weights(problem: Problem, shown: Mapping[str, float], seed: int) -> dict[str, float]:
    """Others for those shown, which seed the draw: it differs each time, yet can be repeated."""
    layout = network_of(problem).layout
    values = _random(layout, [seed, zlib.crc32(np.array([*shown.values()]).tobytes())])
    drawn = dict(zip(layout.names, values.tolist(), strict=True))
    return {name: drawn[name] for name in shown}


def with_free(experiment: Experiment, names: Collection[str], run: int, seed: int) -> Experiment:
    """A weight that becomes fixed stays where this run started it, unless a teacher says where."""
    old, chosen = experiment.problem, set(names)
    if not chosen:
        raise InputError(tr("At least one weight must be free."))
    keys: dict[str, Any] = {"free": None if len(chosen) == len(old.all_names) else list(names)}
    if target_kind(old.source) != TargetKind.OWN and not chosen >= set(old.names):
        nominal, shown = nominal_weights(old, seed), start_weights(experiment, run, seed)
        keys["weights"] = [(nominal if name in chosen else shown)[name] for name in old.all_names]
    origins = np.arange(network_of(old).layout.count)
    return _carried(experiment, old.edited(**keys), origins, seed)


def on_example(experiment: Experiment, example: Experiment, keep_runs: bool) -> Experiment:
    moved = experiment.afresh_on(example.problem)
    return moved if keep_runs else replace(moved, runs=example.runs, view=example.view)
