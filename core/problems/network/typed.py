"""Reading a network whose patterns the lab file gives, or says how to make."""

from collections.abc import Callable, Container
from enum import StrEnum
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from core.base import notation
from core.base.i18n import N_, tr
from core.compiled import Matrix
from core.datasets.data import GeneratedPatterns, GivenPatterns, Patterns
from core.problems.formula.parser import MAX_LENGTH
from core.problems.formula.tokens import FormulaError
from core.problems.loss import ERROR, Loss
from core.problems.map_view import is_range
from core.problems.network.network import Network, read_layers, read_network, read_transfer
from core.problems.network.target_formula import TargetFormula, input_names
from core.problems.problem import Problem
from core.settings.parameters import LARGEST, Number, Parameter, Settings
from core.settings.toml_section import Section

KEYS: tuple[str, ...] = (
    "layers", "transfer", "bias", "weights", "free",
    "inputs", "points", "range", "targets", "target", "noise",
)  # fmt: skip
PARAMETERS: tuple[Parameter, ...] = (ERROR,)

MAX_POINTS = 10_000
USUAL_RANGE = (-2.0, 2.0)
POINTS = Number(
    "points", N_("Points"), 21, low=2, high=MAX_POINTS, whole=True,
    help=N_("How many evenly spaced values each input takes, from one end of the range to the "
            "other."),
)  # fmt: skip
NOISE = Number(
    "noise", N_("Noise"), 0.0, low=0, high=1e12, step=0.02, symbol="σ",
    help=N_("The standard deviation of the Gaussian noise that is added to each target. The "
            "lab's seed decides it."),
)  # fmt: skip


class TargetKind(StrEnum):
    OWN = "own"
    FORMULA = "formula"
    TYPED = "typed"


class Sampling(NamedTuple):
    """Each input takes so many evenly spaced values, and every combination is a pattern."""

    points: int
    low: float
    high: float

    def grid(self, inputs: int) -> Matrix:
        # Weighing the ends gives 0 and 0.1 exactly, where adding up steps would not.
        steps = np.arange(self.points)
        along = (self.low * steps[::-1] + self.high * steps) / (self.points - 1)
        along[[0, -1]] = self.low, self.high
        return np.stack(np.meshgrid(*[along] * inputs, indexing="ij"), -1).reshape(-1, inputs)


def target_kind(keys: Container[str]) -> TargetKind:
    if "targets" in keys:
        return TargetKind.TYPED
    return TargetKind.FORMULA if "target" in keys else TargetKind.OWN


def sampling_of(problem: Problem) -> Sampling:
    """The one that comes nearest to its inputs."""
    assert problem.patterns
    inputs = problem.patterns.inputs
    low, high = float(inputs.min()), float(inputs.max())
    points = round(min(len(inputs), MAX_POINTS) ** (1 / inputs.shape[1]))
    return Sampling(max(2, points), *((low, high) if is_range(low, high) else USUAL_RANGE))


def is_evenly_spaced(problem: Problem) -> bool:
    assert problem.patterns
    inputs, sampling = problem.patterns.inputs, sampling_of(problem)
    count, width = inputs.shape
    return sampling.points**width == count and np.allclose(inputs, sampling.grid(width), 1e-12, 0)


def read_parts(section: Section, settings: Settings) -> tuple[Network, Patterns, Loss]:
    """Without `targets` or `target`, it learns its own response at the nominal weights."""
    for key in ("target", "noise", "points", "range"):
        _exclude(section, "targets", key)
    layers = read_layers(section)
    transfer = read_transfer(section, len(layers) - 1)
    inputs, choices = _read_inputs(section, layers[0])
    is_own = target_kind(section.values) == TargetKind.OWN
    network = read_network(section, layers, transfer, needs_weights=is_own)
    noise, seed = section.setting(NOISE), section.context.seed
    patterns: Patterns
    if "targets" in section:
        patterns = GivenPatterns(inputs, section.matrix("targets", layers[-1], len(inputs)))
    elif is_own:
        teacher = partial(network.response, network.start(0))
        patterns = GeneratedPatterns(inputs, teacher, noise, seed, choices)
    else:
        formula = _read_formula(section, inputs, layers[-1])
        patterns = GeneratedPatterns(inputs, formula, noise, seed, choices)
    loss = Loss(settings["error"])
    if not loss.is_squared:
        _check_cross_entropy(section, transfer[-1], None if is_own else patterns.targets)
    return network, patterns, loss


def _exclude(section: Section, one: str, other: str) -> None:
    if one in section and other in section:
        section.reject(other, tr("give only one of {keys}", keys=f"{one}, {other}"))


def _read_inputs(section: Section, count: int) -> tuple[Matrix, dict[str, Any]]:
    """As listed, or else on a grid; and the keys that make that grid."""
    for key in ("points", "range"):
        _exclude(section, "inputs", key)
    if "inputs" in section or not any(key in section for key in ("target", "points", "range")):
        return section.matrix("inputs", count), {}
    points = section.setting(POINTS)
    low, high = section.vector("range", 2).tolist() if "range" in section else USUAL_RANGE
    if not is_range(low, high):
        section.reject("range", tr("expected a low end and then a higher one, within ±1e12"))
    if points**count > MAX_POINTS:
        limit = tr("that makes more than {most} patterns", most=notation.count(MAX_POINTS))
        section.fail(f"points = {points}: {limit}")
    return Sampling(points, low, high).grid(count), {"points": points, "range": [low, high]}


def _read_formula(section: Section, inputs: Matrix, outputs: int) -> Callable[[Matrix], Matrix]:
    text = section.text("target", longest=10 * MAX_LENGTH)
    if outputs > 1:
        section.reject("target", tr("a formula needs a network with one output"))
    try:
        formula = TargetFormula(text, inputs.shape[1])
        if len(bad := inputs[~(np.abs(formula(inputs)[:, 0]) <= LARGEST)]):
            named = list(zip(input_names(inputs.shape[1]), bad[0], strict=True))[:4]
            place = ", ".join(f"{name} = {notation.number(value)}" for name, value in named)
            raise FormulaError(tr("it has no finite value at {place}", place=place), 0, len(text))
    except FormulaError as error:
        if not section.place:
            raise
        section.fail(f"target: {error}")
    return formula


def _check_cross_entropy(section: Section, last_transfer: str, targets: Matrix | None) -> None:
    if last_transfer not in ("softmax", "logsig"):
        section.reject("error", tr("it needs softmax or logsig in the last layer"))
    if section.setting(NOISE):
        section.reject("noise", tr("cross-entropy needs probabilities as targets"))
    if targets is not None:
        sums_fit = last_transfer == "logsig" or np.allclose(targets.sum(1), 1, 0, 1e-9)
        if not (sums_fit and targets.min() >= 0 and targets.max() <= 1):
            key = "targets" if "targets" in section else "target"
            section.reject(key, tr("cross-entropy needs probabilities as targets"))
