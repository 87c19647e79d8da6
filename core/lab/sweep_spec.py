"""A sweep as a lab describes it."""

from dataclasses import dataclass, replace

import numpy as np

from core.base import notation
from core.base.errors import InputError
from core.base.i18n import N_, tr
from core.compiled import Vector
from core.lab.multistart_spec import MAX_NUMBERS
from core.methods import Method
from core.methods.common.method import USUAL_ITERATIONS, needs_matrix
from core.problems import Problem
from core.settings.parameters import LARGEST, Choice, Number, Settings, word_of

MEASURE = Choice(
    "measure", N_("Show"), None,
    options={"iterations": N_("Iterations"), "value": N_("Final F"),
             "validation": N_("Validation error")},
    help=N_("What is plotted for each setting: unless you choose, the validation error where "
            "there is one, and else the iterations."),
)  # fmt: skip
POINTS = Number(
    "points", N_("Points"), None, low=2, high=1024, whole=True, log=True, first=2,
    help=N_("How many values of each setting are tried."),
)  # fmt: skip


def measures(problem: Problem, method: Method) -> list[str]:
    """The usual one first."""
    return [*(["validation"] if method.surface(problem).validation else []), "iterations", "value"]


def sweepable(method: Method, settings: Settings) -> dict[str, Number]:
    """The settings in force that vary continuously."""
    return {
        one.key: one
        for one in method.parameters
        if isinstance(one, Number)
        and not (one.whole or (one.blank and not one.usual))
        and one.applies(settings)
        and method.field_of(one.key)
    }


@dataclass(frozen=True)
class Axis:
    key: str
    low: float
    high: float
    log: bool

    @property
    def word(self) -> str:
        return word_of(self.key)

    @staticmethod
    def default(
        problem: Problem, method: Method, settings: Settings, key: str, with_limit: bool = True
    ) -> "Axis":
        """A rate up to just past its limit; a fraction over its whole range; else some decades."""
        one, value = sweepable(method, settings)[key], settings[key]
        if with_limit and key == "rate" and (limit := method.stability_limit(problem, settings)):
            return Axis(key, _round(0.01 * limit.rate), _round(1.15 * limit.rate), False)
        if one.high <= 2 and not one.log:
            return Axis(
                key,
                max(one.low, 0.01 * one.low_excluded),
                min(one.high, 0.99 * max(round(one.high), 1)),
                False,
            )
        centre = value or one.usual or one.default or 1.0
        if one.low == -LARGEST and not (one.log and centre > 0):
            # A rule's constant has no bounds, so its value says what kind of number it is.
            if 0 < centre < 1:
                return Axis(key, 0.0, max(0.99, centre), False)
            far = _round(max(-LARGEST, min(4 * centre, LARGEST)))
            return Axis(key, min(far, 0.0), max(far, 0.0), False)
        if not one.log:
            return Axis(
                key,
                one.low,
                min(one.high, _round(one.low + 4 * abs(centre - one.low) + 0.1)),
                False,
            )
        return Axis(
            key, _round(min(centre, one.high) / 100), min(one.high, _round(centre * 30)), True
        )

    def checked(self, one: Number) -> "Axis":
        one.check(self.low)
        one.check(self.high)
        if not self.high - self.low > 1e-9 * abs(self.high):
            raise InputError(tr("the range must end above where it begins"))
        if self.log and self.low <= 0:
            raise InputError(tr("a logarithmic range must begin above 0"))
        return self

    def values(self, count: int) -> Vector:
        return np.asarray((np.geomspace if self.log else np.linspace)(self.low, self.high, count))


def _round(value: float) -> float:
    return notation.significant(value, 2)


@dataclass(frozen=True)
class Sweep:
    axes: tuple[Axis, ...]
    points: int
    measure: str = "iterations"

    @staticmethod
    def default(
        problem: Problem,
        method: Method,
        settings: Settings,
        keys: list[str],
        with_limit: bool = True,
    ) -> "Sweep":
        """Its ranges tell of a stability limit only `with_limit`."""
        work = (settings["max_iterations"] or USUAL_ITERATIONS) * (problem.cost + 100)
        is_slow = work > 2e7 or bool(problem.dataset)
        is_long = bool(problem.dataset) and (work > 2e9 or needs_matrix in method.needs)
        points = ((240, 96), (40, 20), (12, 6))[is_slow + is_long][len(keys) - 1]
        axes = tuple(Axis.default(problem, method, settings, key, with_limit) for key in keys)
        return Sweep(axes, points, measures(problem, method)[0])

    def on(self, problem: Problem, method: Method, restarts: int) -> "Sweep":
        """As it can be run: with a measure that the problem has, and starts that fit in memory."""
        measure = self.measure if self.measure in measures(problem, method) else "value"
        most = (MAX_NUMBERS / problem.size / restarts) ** (1 / len(self.axes))
        return replace(self, measure=measure, points=max(2, min(self.points, int(most))))

    def suits(self, method: Method, settings: Settings) -> bool:
        return all(axis.key in sweepable(method, settings) for axis in self.axes)

    def grid(self) -> dict[str, Vector]:
        """Each setting's value for every run. The first varies fastest."""
        meshes = np.meshgrid(*(axis.values(self.points) for axis in self.axes))
        return {axis.key: mesh.ravel() for axis, mesh in zip(self.axes, meshes, strict=True)}
