"""Adaptive noise cancellation with one linear neuron.

The neuron sees z = (v(t), v(t−1), …) of a reference v, and its target is the contaminated signal
o. The mean squared error is F = c − 2wᵀh + wᵀRw. Taps that are not free stay at zero.
"""

from typing import Self

import numpy as np

from core.base.i18n import N_
from core.compiled import Matrix, Vector
from core.datasets.source import has_source
from core.problems.filter.recorded import Recording
from core.problems.filter.sampling import FilterObjective, record
from core.problems.filter.simulated import Simulation
from core.problems.filter.source import SignalSource
from core.problems.loss import Loss
from core.problems.problem import Problem, read_free
from core.settings.parameters import Number, Parameter
from core.settings.toml_section import Section

TAPS = Number(
    "taps", N_("Taps"), 2, low=1, high=200, whole=True,
    help=N_("How many samples of the supply the neuron sees: v(t), v(t−1), …"),
)  # fmt: skip


class FilterProblem(Problem):
    kind = "filter"
    title = Simulation.title
    parameters: tuple[Parameter, ...] = (*Simulation.parameters, TAPS)
    drawing_kernels = (record,)
    is_quadratic = True

    signals: SignalSource
    loss = Loss("mean")

    def __init__(self, section: Section) -> None:
        source = Recording if has_source(section) else Simulation
        self.title, self.keys = source.title, ("free", *source.keys)
        self.parameters = (*source.parameters, TAPS)
        super().__init__(section)
        taps = self.settings["taps"]
        names = tuple(f"w1_1_{tap + 1}" for tap in range(taps))
        free = read_free(section, names)
        self._name(names, free)
        self.cost = self.size**2
        self.data = self.signals = (
            Recording(section, self._read_table(section), taps, free.astype(float))
            if has_source(section)
            else Simulation(self.settings, free.astype(float))
        )

    def objective(self, seed: int = 0) -> FilterObjective:
        return self.signals.objective(seed)

    @property
    def least_squares(self) -> Self:
        return self

    def pattern_inputs(self) -> Matrix:
        return self.signals.pattern_inputs()

    def default_start(self, seed: int) -> Vector:
        return self.signals.start.copy()

    def default_range(self, name: str) -> tuple[float, float]:
        """Unless the signals say: around the start and the optimum, whatever their units."""
        if self.signals.weight_range:
            return self.signals.weight_range
        optimum = np.zeros(self.size) if self.optimum is None else self.optimum
        centre, reach = optimum[self.names.index(name)] / 2, np.abs(optimum).max() or 1.0
        return float(centre - reach), float(centre + reach)
