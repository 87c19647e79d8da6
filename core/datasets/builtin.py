"""Small tables to start from. Each is the same every time."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache
from itertools import product
from typing import Any

import numpy as np

from core.base.i18n import N_
from core.compiled import Matrix
from core.tables import Column, Table

_EVERY_ROW = {"split": [1, 0, 0]}


def _classes(points: Matrix, codes: Any, labels: tuple[str, ...]) -> list[Column]:
    inputs = [Column(f"x{k}", numbers=values.copy()) for k, values in enumerate(points.T, 1)]
    return [*inputs, Column("y", codes=np.asarray(codes, np.int64), labels=labels)]


def _parity(bits: int) -> list[Column]:
    points = np.array(list(product((0.0, 1.0), repeat=bits)))
    return _classes(points, points.sum(axis=1) % 2, ("0", "1"))


def _sine() -> list[Column]:
    random = np.random.default_rng(1)
    x = np.sort(random.uniform(-2 * np.pi, 2 * np.pi, 200))
    return [Column("x", x.round(4)), Column("y", (np.sin(x) + random.normal(0, 0.1, 200)).round(4))]


def _twins(arm: Matrix, noise: float) -> list[Column]:
    """Two classes: points along a curve, and the same turned half a circle."""
    points = np.vstack([arm, -arm]) + np.random.default_rng(2).normal(0, noise, (2 * len(arm), 2))
    return _classes(points.round(4), np.repeat([0, 1], len(arm)), ("A", "B"))


def _moons() -> list[Column]:
    angle = np.linspace(0, np.pi, 200)
    return _twins(np.column_stack([np.cos(angle) - 0.5, np.sin(angle) - 0.25]), 0.15)


def _spirals() -> list[Column]:
    angle = 3.3 * np.pi * np.sqrt(np.linspace(0.01, 1, 300))
    return _twins(np.column_stack([np.cos(angle), np.sin(angle)]) * angle[:, None] / 2, 0.16)


def _demand() -> list[Column]:
    """Eight years: growth, a busy summer and December, and chance that lingers for months."""
    season = np.array([84, 80, 90, 95, 104, 116, 124, 119, 102, 94, 91, 108]) / 100
    shocks = np.random.default_rng(3).normal(0, 0.012, 100)
    chance = np.convolve(shocks, [1, 1.3, 0.9, 0.2, -0.3], "valid")
    demand = np.tile(season, 8) * (1200 + 9 * np.arange(96)) * np.exp(chance)
    months = tuple(f"{2018 + k // 12}-{k % 12 + 1:02}" for k in range(96))
    return [Column("t", codes=np.arange(96), labels=months), Column("y", demand.round())]


@dataclass(frozen=True)
class Example:
    title: str
    make: Callable[[], list[Column]]
    # Its own defaults for some lab-file keys; and the hidden layers that the window gives it.
    defaults: dict[str, Any] = field(default_factory=dict)
    hidden: tuple[int, ...] = ()

    @property
    def keys(self) -> dict[str, Any]:
        return self.defaults | ({"hidden": list(self.hidden)} if self.hidden else {})


# Some need patience: their validation error rests for a while before each new bend is learned.
EXAMPLES = {
    "xor": Example(N_("XOR"), lambda: _parity(2), _EVERY_ROW, (4,)),
    "parity": Example(N_("Parity of four bits"), lambda: _parity(4), _EVERY_ROW),
    "sine": Example(N_("Sine"), _sine, {"patience": 2000}),
    "moons": Example(N_("Moons"), _moons, {"patience": 100}),
    "spirals": Example(N_("Spirals"), _spirals, {"patience": 1000}, (12, 12)),
    "demand": Example(N_("Monthly demand"), _demand),
}


@cache
def example_table(key: str) -> Table:
    columns = tuple(EXAMPLES[key].make())
    return Table(columns, len(columns[0].missing), {})
