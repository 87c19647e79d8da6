"""What a method declares."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from core.base import notation
from core.base.i18n import N_, tr
from core.compiled import Kernel, Struct, Vector, kernel
from core.compiled.linalg import MAX_MATRIX_SIZE
from core.methods.common.footprint import Footprint
from core.methods.common.run_state import RunState
from core.methods.common.stability import Limit
from core.methods.common.written import Written
from core.problems import Problem
from core.settings.parameters import Number, Parameter, Settings, automatic, in_tables

# Says why a method cannot run on a problem, or returns None.
Need = Callable[[Problem], str | None]

USUAL_ITERATIONS = 1000
STOP_PARAMETERS = (
    automatic(
        "max_iterations", N_("Iteration limit"), USUAL_ITERATIONS, low_excluded=False,
        high=1e12, whole=True, first=1,
        help=N_("Stop after this many updates. Automatically, more for a slow method whose rate "
                   "is automatic too."),
    ),
    automatic(
        "gradient_tol", N_("Gradient below"), 1e-6, low_excluded=False, first=1e-12,
        help=N_("Stop when the gradient's length is below this. 0 turns the test off. "
                   "Automatically, less on a faint surface."),
    ),
    Number(
        "goal", N_("F below"), None, log=True, blank=N_("off"),
        help=N_("Stop when F is below this."),
    ),
)  # fmt: skip


def learning_rate(usual: float, is_length: bool = False, **when: tuple[str, ...]) -> Number:
    """It multiplies a gradient, unless it `is_length`: the size of a step."""
    return automatic(
        "rate", N_("Learning rate"), usual, (0, 1) if is_length else (-1, 2), symbol="α",
        low_excluded=False, high=1e12, first=1e-4, when=when,
        help=N_("How far each update moves along its direction. Automatically, the best of a "
                   "few trial runs."),
    )  # fmt: skip


def needs_patterns(problem: Problem) -> str | None:
    return None if problem.data else tr("It learns from patterns; this problem has none.")


def needs_residuals(problem: Problem) -> str | None:
    return None if problem.least_squares else tr("It needs F to be a sum of squared errors.")


def needs_matrix(problem: Problem) -> str | None:
    if problem.size <= MAX_MATRIX_SIZE:
        return None
    return tr(
        "It takes up to {most} free parameters; conjugate-gradient takes more.",
        most=notation.count(MAX_MATRIX_SIZE),
    )


@kernel
def init_nothing(run: RunState, state: Struct) -> None:
    pass


@dataclass(frozen=True, eq=False, kw_only=True)
class Method:
    key: str
    title: str
    parameters: tuple[Parameter, ...]
    # Its settings and memory. A field named like a parameter gets that setting; a Vector or Matrix
    # gets zeros, a number per free parameter or per pair of them, unless `prepare` gives it.
    state: type[Struct]
    step: Kernel[..., int]
    # For a parameter whose field has another name.
    renamed: Mapping[str, str] = field(default_factory=dict)
    # For the inspector: its rule, a line at a time. `x[k]` is a subscript and {name} a number from
    # `explain.step.Step.values`. A line with no numbers is a remark.
    rule: Callable[[Settings], Sequence[str]] = lambda values: ("x[k+1] = {x_next}",)
    # In place of that, its update as a typed rule, given its settings and the step's values. Before
    # any step those are only `is_quadratic` and `size`.
    written: Callable[[Settings, Settings], Written] | None = None
    # The factor by which an iteration shrinks the error, on a quadratic with these eigenvalues.
    contraction: Callable[[Vector, Settings], float | None] = lambda eigenvalues, settings: None
    # Resets the memory, once the start has been evaluated.
    init: Kernel[..., None] = init_nothing
    prepare: Callable[[Problem, Settings], dict[str, Any]] = lambda problem, settings: {}
    # What settings that a lab file gives say of those that it leaves out.
    implied: Callable[[Settings], Settings] = lambda given: {}
    # Values to try for unset settings, when no rate converges with their usual ones.
    cautious: Mapping[str, float] = field(default_factory=dict)
    needs: tuple[Need, ...] = ()
    # What it makes of a problem before it starts. Given that again, it must give the same.
    sees: Callable[[Problem], Problem] = lambda problem: problem
    # Float fields of `state` that are logged.
    columns: tuple[str, ...] = ()
    # Those fields, if the columns have other names.
    column_fields: tuple[str, ...] = ()
    footprint: Footprint = field(default_factory=Footprint)
    # Whether many runs can be updated side by side: with these settings `step` never fails, and
    # its loops are as long for one run as for another.
    stacks: Callable[[Settings], bool] = lambda settings: False
    uses_gradient: bool = True
    # Whether it uses one only to finish with, and so can do without.
    gradient_is_optional: bool = False
    # On a quadratic, the largest fixed rate that is safe with these settings, where there is one.
    rate_limit: Callable[[Problem, Settings], Limit | None] = lambda problem, settings: None
    # How many starts it can take in a second or so on a small problem. None for a slow method,
    # which needs very many cheap iterations.
    thorough_starts: int | None = None

    def __str__(self) -> str:
        return self.key

    @property
    def all_parameters(self) -> tuple[Parameter, ...]:
        return (*self.parameters, *STOP_PARAMETERS)

    @property
    def stop_parameters(self) -> tuple[Parameter, ...]:
        """Those that can stop it. It accepts the others, so that methods can share settings."""
        idle = "" if self.uses_gradient else "gradient_tol"
        return tuple(one for one in STOP_PARAMETERS if one.key != idle)

    def defaults(self) -> dict[str, Any]:
        return {parameter.key: parameter.default for parameter in self.all_parameters}

    def filled(self, problem: Problem, settings: Settings) -> Settings:
        """With the usual value, in the problem's units, for each setting that is unset."""
        return dict(settings) | {
            one.key: one.scaled(problem.units if any(one.dimensions) else (1.0, 1.0))
            for one in self.all_parameters
            if isinstance(one, Number) and one.usual and settings[one.key] is None
        }

    def untuned(self, settings: Settings) -> Settings:
        """Keeping which variant of the method it is, and unsetting every number that can be."""
        tuned = (one for one in self.all_parameters if isinstance(one, Number) and one.blank)
        return {**settings, **{one.key: None for one in tuned if one.key != "restart"}}

    def in_force(self, problem: Problem, settings: Settings) -> dict[str, Any]:
        """The settings that have an effect, with their values."""
        filled = self.filled(problem, settings)
        heeded = (*self.parameters, *self.stop_parameters)
        return in_tables({one.key: filled[one.key] for one in heeded if one.applies(filled)})

    def obstacle(self, problem: Problem) -> str | None:
        """Why it cannot run on this problem, if it cannot."""
        if self.uses_gradient and not (problem.has_gradient or self.gradient_is_optional):
            return tr("It needs a gradient, and a hard limit makes F a staircase that has none.")
        return next(filter(None, (need(problem) for need in self.needs)), None)

    def surface(self, problem: Problem) -> Problem:
        """The problem as this method sees it."""
        if needs_residuals in self.needs:
            problem = problem.least_squares or problem
        return self.sees(problem)

    def stability_limit(self, problem: Problem, settings: Settings) -> Limit | None:
        is_bowl = problem.is_quadratic and problem.eigenvalues[-1] > 0
        return self.rate_limit(problem, settings) if is_bowl else None

    def field_of(self, key: str) -> str | None:
        """The field of `state` that holds a setting, if one does."""
        name = self.renamed.get(key, key)
        return name if name in self.state.fields else None

    def slot_of(self, key: str) -> int:
        return self.state.fields[self.renamed.get(key, key)].slot

    def new_state(self, problem: Problem, settings: Settings) -> Struct:
        values: dict[str, Any] = {
            name: parameter.encode(settings[parameter.key])
            for parameter in self.parameters
            if (name := self.field_of(parameter.key)) and settings[parameter.key] is not None
        }
        values |= self.prepare(problem, settings)
        for name, declared in self.state.fields.items():
            if declared.is_array and name not in values:
                values[name] = np.zeros((problem.size,) * (1 + declared.is_matrix))
        return self.state(**values)
