"""One declaration per setting. Spinners, validation, lab files and the manual derive from it."""

import math
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeGuard

from core.base import notation
from core.base.errors import InputError
from core.base.i18n import N_, tr

Settings = Mapping[str, Any]

LARGEST = 1e100
# Where a logarithmic spinner stops in each decade.
_LOG_STOPS = (1, 1.2, 1.5, 2, 2.5, 3, 4, 5, 6, 7, 8, 9)


def is_number(value: object) -> TypeGuard[float]:
    return are_numbers([value])


def are_numbers(values: Sequence[Any]) -> bool:
    for kind in set(map(type, values)):
        if kind is bool or not issubclass(kind, (float, int)):
            return False
    return all(map(LARGEST.__ge__, map(abs, values)))


def word_of(key: str) -> str:
    """Its own key, where a setting is in a table of the lab file: `a` for `constants.a`."""
    return key.rpartition(".")[2]


def in_tables(settings: Settings) -> dict[str, Any]:
    """As a file has them: `constants.a` is the key `a` of the table `constants`."""
    nested: dict[str, Any] = {}
    for key, value in settings.items():
        table, _, word = key.rpartition(".")
        (nested.setdefault(table, {}) if table else nested)[word] = value
    return nested


@dataclass(frozen=True, eq=False)
class Parameter(ABC):
    key: str
    label: str
    default: Any
    help: str = field(kw_only=True)
    symbol: str = field(default="", kw_only=True)
    # It has an effect only while each of these other settings has one of the listed values.
    when: Mapping[str, tuple[str, ...]] = field(default_factory=dict, kw_only=True)

    @property
    def word(self) -> str:
        return word_of(self.key)

    @property
    def caption(self) -> str:
        return f"{tr(self.label)} {self.symbol}".strip()

    def applies(self, settings: Settings) -> bool:
        return all(settings.get(key, values[0]) in values for key, values in self.when.items())

    @abstractmethod
    def check(self, value: object) -> Any:
        """The value in its stored form. Raises InputError with what was expected instead."""

    @abstractmethod
    def encode(self, value: Any) -> float:
        """The value as compiled code sees it."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Number(Parameter):
    low: float = -LARGEST
    high: float = LARGEST
    low_excluded: bool = False
    whole: bool = False
    log: bool = False
    step: float = 1
    # What a spinner shows for no value; a parameter that has it may be None.
    blank: str = ""
    # Where a spinner lands when it is turned up from zero or from no value.
    first: float = 1e-8
    # What no value stands for on a surface of ordinary size; and the powers of F's unit and of
    # x's that it has, by which it is rescaled for any other.
    usual: float | None = None
    dimensions: tuple[int, int] = (0, 0)

    def check(self, value: object) -> float | None:
        if value is None and self.blank:
            return None
        if (
            not is_number(value)
            or not self.low <= value <= self.high
            or (self.low_excluded and value == self.low)
            or (self.whole and value != int(value))
        ):
            raise InputError(self.expectation())
        return int(value) if self.whole else float(value)

    def scaled(self, units: tuple[float, float]) -> float:
        assert self.usual is not None
        factor = math.prod(unit**power for unit, power in zip(units, self.dimensions, strict=True))
        value = min(notation.significant(self.usual * factor, 3), self.high)
        return int(value) if self.whole else value

    def expectation(self) -> str:
        if self.whole:
            low, high = notation.count(int(self.low)), notation.count(int(self.high))
            return tr("expected a whole number from {low} to {high}", low=low, high=high)
        low, high = notation.number(self.low), notation.number(self.high)
        if self.low_excluded:
            return tr("expected a number above {low}, up to {high}", low=low, high=high)
        return tr("expected a number from {low} to {high}", low=low, high=high)

    def encode(self, value: float | None) -> float:
        return math.nan if value is None else value

    def turned(self, value: float | None, clicks: int) -> float | None:
        """The value after so many clicks of a spinner, stopping at the bounds."""
        for _ in range(abs(clicks)):
            following = self._next(value, 1 if clicks > 0 else -1)
            if self.low_excluded and following <= self.low:
                break
            value = self.check(min(max(following, self.low), self.high))
        return value

    def _next(self, value: float | None, direction: int) -> float:
        if value is None:
            return self.usual or self.first
        if not self.log:
            return float(f"{value + direction * self.step:.12f}")
        if value <= 0:
            return self.first if direction > 0 else value
        decade = math.floor(math.log10(value))
        stops = [float(f"{stop}e{decade + shift}") for shift in (-1, 0, 1) for stop in _LOG_STOPS]
        if self.whole:
            stops = [0.0, *(stop for stop in stops if stop.is_integer())]
        beyond = [stop for stop in stops if (stop - value) * direction > 0]
        return min(beyond, key=lambda stop: abs(stop - value), default=value)


def automatic(
    key: str, label: str, usual: float, dimensions: tuple[int, int] = (0, 0), **others: Any
) -> Number:
    """A positive number that, left unset, is chosen for the problem."""
    others = {"low": 0, "low_excluded": True, "log": True, "blank": N_("auto"), **others}
    return Number(key, label, None, usual=usual, dimensions=dimensions, **others)


@dataclass(frozen=True, eq=False, kw_only=True)
class Choice(Parameter):
    # Lab-file word → label.
    options: Mapping[str, str]

    def check(self, value: object) -> str:
        if not isinstance(value, str) or value not in self.options:
            raise InputError(tr("expected one of {options}", options=", ".join(self.options)))
        return value

    def encode(self, value: str) -> int:
        return list(self.options).index(value)


@dataclass(frozen=True, eq=False, kw_only=True)
class Listed(Parameter):
    """A list, which a form shows as a line of text. Kernels never see it."""

    # What the line says while it is empty.
    blank: str

    @abstractmethod
    def parse(self, text: str) -> object:
        """As a lab file would have it, for `check` to judge."""

    @abstractmethod
    def spell(self, value: Any) -> str: ...

    def encode(self, value: Any) -> float:
        return math.nan


@dataclass(frozen=True, eq=False, kw_only=True)
class Text(Parameter):
    """It has an editor of its own, and kernels never see it."""

    def check(self, value: object) -> str:
        if not isinstance(value, str):
            raise InputError(tr("expected text in quotes"))
        return value

    def encode(self, value: str) -> float:
        return math.nan
