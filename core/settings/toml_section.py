"""Reads one table of a lab file, and says exactly where anything is wrong."""

import difflib
import json
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NoReturn

import numpy as np

from core.base.errors import InputError
from core.base.i18n import tr, tr_count
from core.compiled import Indices, Matrix, Vector
from core.settings.parameters import Parameter, are_numbers, is_number

MAX_TEXT = 200


def quoted(value: object) -> str:
    text = json.dumps(value, ensure_ascii=False, default=str)
    return text if len(text) <= 60 else text[:59] + "…"


# What SciPy, PyTorch and the book call some keys. Their spelling would suggest the wrong one.
_CALLED_HERE = {
    "tol": "gradient_tol", "gtol": "gradient_tol", "alpha": "rate", "lr": "rate", "x0": "start",
}  # fmt: skip


def nearest(word: str, candidates: Iterable[str]) -> str:
    word, candidates = word[:MAX_TEXT].lower(), list(candidates)
    if _CALLED_HERE.get(word) in candidates:
        return _CALLED_HERE[word]
    return difflib.get_close_matches(word, candidates, 1, 0)[0]


@dataclass(frozen=True)
class Context:
    """What a section depends on besides its own keys."""

    # The lab file's folder, from which a table's path is taken.
    folder: Path | None = None
    seed: int = 0
    # The section's table, where it has been read already.
    table: Any = None
    # The network folders, besides the lab's own, that a table may be read from.
    shares: Collection[str] = ()
    # The part that each of the table's usable rows is in, where a study has divided them itself.
    parts: Indices | None = None
    # Whether `folder` is a hand-in, whose lab may read only the tables in it.
    is_packed: bool = False
    # Whether a default may depend on a stability limit, which a lab can hide.
    with_limits: bool = True


NO_CONTEXT = Context()


class Section:
    def __init__(
        self, values: Mapping[str, Any], place: str = "", context: Context = NO_CONTEXT
    ) -> None:
        self.values, self.place, self.context = values, place, context

    def __contains__(self, key: str) -> bool:
        return key in self.values

    def fail(self, message: str) -> NoReturn:
        raise InputError(f"{self.place}: {message}" if self.place else message)

    def reject(self, key: str, expectation: str) -> NoReturn:
        self.fail(f"{key} = {quoted(self.values[key])}: {expectation}")

    def allow(self, keys: Collection[str]) -> None:
        for key in self.values:
            if key not in keys:
                self.fail(
                    tr(
                        "unknown key {key}; the nearest valid one is {nearest}",
                        key=quoted(key),
                        nearest=quoted(nearest(key, keys)),
                    )
                )

    def required(self, key: str) -> Any:
        if key not in self.values:
            for misspelt in difflib.get_close_matches(key, list(self.values), 1, 0.7):
                Section({misspelt: None}, self.place).allow([key])
            self.fail(tr("the key {key} is missing", key=quoted(key)))
        return self.values[key]

    def setting(self, parameter: Parameter) -> Any:
        if parameter.key not in self.values:
            return parameter.default
        try:
            return parameter.check(self.values[parameter.key])
        except InputError as error:
            self.reject(parameter.key, str(error))

    def settings(self, parameters: Iterable[Parameter]) -> dict[str, Any]:
        return {parameter.key: self.setting(parameter) for parameter in parameters}

    def text(self, key: str, default: str = "", longest: int = MAX_TEXT) -> str:
        value = self.values.get(key, default)
        if not isinstance(value, str) or len(value) > longest:
            self.reject(key, tr("expected text in quotes, up to {most} characters", most=longest))
        return value

    def flag(self, key: str, default: bool) -> bool:
        value = self.values.get(key, default)
        if not isinstance(value, bool):
            self.reject(key, tr("expected true or false"))
        return value

    def word(self, key: str, options: Collection[str]) -> str:
        return self._among(key, self.required(key), options)

    def words(self, key: str, options: Collection[str], distinct: bool = False) -> tuple[str, ...]:
        words = self.required(key)
        if not isinstance(words, list) or not words:
            self.reject(key, tr("expected a list of names in quotes"))
        checked = tuple(self._among(key, word, options) for word in words)
        if distinct and len(set(checked)) < len(checked):
            self.reject(key, tr("a name appears twice"))
        return checked

    def _among(self, key: str, word: object, options: Collection[str]) -> str:
        if not isinstance(word, str) or word not in options:
            self.fail(
                tr(
                    "{key}: unknown value {value}; the nearest valid one is {nearest}",
                    key=key,
                    value=quoted(word),
                    nearest=quoted(nearest(str(word), list(options)[:2000])),
                )
            )
        return word

    def vector(self, key: str, length: int) -> Vector:
        return np.array(self._numbers(key, self.required(key), length), float)

    def matrix(self, key: str, columns: int, rows: int | None = None) -> Matrix:
        """A row per line of the matrix. A single column may be written as a plain list."""
        lines = self.required(key)
        if not isinstance(lines, list) or not lines:
            self.reject(key, tr("expected a list of rows, such as [[1, 2], [3, 4]]"))
        if rows is not None and len(lines) != rows:
            self.reject(
                key,
                tr_count(
                    "expected {wanted} row, not {got}",
                    "expected {wanted} rows, not {got}",
                    rows,
                    wanted=rows,
                    got=len(lines),
                ),
            )
        if columns == 1:
            lines = [line if isinstance(line, list) else [line] for line in lines]
        for index, line in enumerate(lines, 1):
            self._numbers(f"{key}[{index}]", line, columns)
        return np.array(lines, float)

    def _numbers(self, key: str, values: object, length: int) -> Sequence[float]:
        if not isinstance(values, list) or len(values) != length:
            expectation = tr_count(
                "expected a list of {length} number",
                "expected a list of {length} numbers",
                length,
                length=length,
            )
            self.fail(f"{key} = {quoted(values)}: {expectation}")
        if not are_numbers(values):
            value = next(value for value in values if not is_number(value))
            problem = tr("{value} is not a number within ±1e100", value=quoted(value))
            self.fail(f"{key}: {problem}")
        return values

    def table(self, key: str) -> "Section":
        if not isinstance(values := self.required(key), dict):
            self.reject(key, tr("expected a section headed [{key}]", key=key))
        return Section(values, self._within(key), self.context)

    def tables(self, key: str, most: int) -> list["Section"]:
        tables = self.values.get(key, [])
        if not isinstance(tables, list) or not all(isinstance(table, dict) for table in tables):
            self.reject(key, tr("expected sections headed [[{key}]]", key=key))
        if len(tables) > most:
            self.fail(tr("more than {most} [[{key}]] sections", most=most, key=key))
        return [
            Section(table, self._within(f"{key}[{n}]"), self.context)
            for n, table in enumerate(tables, 1)
        ]

    def _within(self, key: str) -> str:
        return f"{self.place}.{key}" if self.place else key
