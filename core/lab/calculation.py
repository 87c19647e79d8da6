"""A formula whose names stand for values: a lab's variables, and whatever words a caller adds.

The formulas' parser reads it. Each name or call is an input of the graph, and is worked out only
when it is needed, so the branch of an `if` that is not taken costs nothing. A value is a number, a
list of numbers or a matrix.
"""

import inspect
import operator
import re
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass
from decimal import Decimal
from functools import cache, lru_cache, partial
from typing import Any, NamedTuple, NoReturn

import numpy as np

from core.base import notation
from core.base.errors import InputError
from core.base.i18n import N_, tr
from core.problems.formula.expression import VARIABLE, Graph
from core.problems.formula.functions import CONSTANTS, FUNCTIONS
from core.problems.formula.parser import MAX_DEPTH, Parser
from core.problems.formula.punctuation import read_bars
from core.problems.formula.tokens import FormulaError, Source, Token, scan
from core.settings.toml_section import nearest, quoted

MAX_LENGTH = 1000

Values = Mapping[str, float]
# By name, functions whose first argument is the caller's `subject`.
Words = Mapping[str, Callable[..., Any]]

_COMPARISONS = {
    "<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge,
    "==": operator.eq, "!=": operator.ne,
}  # fmt: skip
_SIGNS = {"≤": "<=", "≥": ">=", "≠": "!="}
_OWN_TOKEN = re.compile(r"""("[^"]*"|'[^']*'|[<>=!]=|[<>≤≥≠])""")


class Later:
    """Marks an argument that is passed as a function, which works it out for some subject."""


def as_number(value: Any) -> float:
    if isinstance(value, str) or np.size(value) != 1:
        raise InputError(tr("expected one number; pick one from a list as in optimum[1]"))
    return float(np.ravel(value)[0])


def as_whole(value: Any, low: int, high: int) -> int:
    if not (low <= (number := as_number(value)) <= high and number.is_integer()):
        least, most = notation.count(low), notation.count(high)
        raise InputError(tr("expected a whole number from {low} to {high}", low=least, high=most))
    return int(number)


def _pick(whole: Any, *places: Any) -> Any:
    for place in places:
        whole = np.atleast_1d(whole)
        whole = whole[as_whole(place, 1, len(whole)) - 1]
    return whole


def _round(value: Any, decimals: Any = 0) -> float:
    """Halves go away from zero, as at school."""
    places = as_whole(decimals, -15, 15)
    shifted = Decimal(repr(as_number(value))).scaleb(places)
    return float(shifted.to_integral_value("ROUND_HALF_UP").scaleb(-places))


def _over_all(reduce: Callable[..., Any]) -> Callable[..., Any]:
    return lambda first, *rest: reduce(np.concatenate([np.ravel(one) for one in (first, *rest)]))


GENERAL: dict[str, Callable[..., Any]] = {
    "if": lambda test, a, b: a if as_number(test) else b,
    "round": _round,
    "mod": lambda a, b: np.mod(a, b),
    "min": _over_all(np.min),
    "max": _over_all(np.max),
    "sum": _over_all(np.sum),
    "norm": _over_all(np.linalg.norm),
    "argmin": _over_all(lambda numbers: np.argmin(numbers) + 1),
    "argmax": _over_all(lambda numbers: np.argmax(numbers) + 1),
    "dot": lambda a, b: np.dot(a, b),
    "solve": lambda matrix, b: np.linalg.solve(matrix, b),
}
_SYMBOLS: dict[str, Callable[..., Any]] = {
    **_COMPARISONS,
    "[": lambda *items: np.array(items, float),
    "]": _pick,
}


class _Term(NamedTuple):
    name: str
    # Nodes, or texts that were in quotes. None for a variable.
    arguments: tuple[int | str, ...] | None
    first: Token
    last: Token


@cache
def _arguments(function: Callable[..., Any]) -> tuple[int, float, int | None]:
    """The fewest and the most that it takes, and which of them is `Later`."""
    own = list(inspect.signature(function).parameters.values())
    named = [one for one in own if one.kind is not one.VAR_POSITIONAL]
    later = next((k for k, one in enumerate(own) if Later in _marks(one.annotation)), None)
    fewest = sum(one.default is one.empty for one in named)
    return fewest, len(own) if own == named else np.inf, later


def _marks(annotation: object) -> tuple[object, ...]:
    return getattr(annotation, "__metadata__", ())


class _Parser(Parser):
    def __init__(self, text: str, variables: Collection[str], words: Collection[str]) -> None:
        source, self._variables, self._words = Source(text), variables, {*words, *GENERAL}
        source.is_spreadsheet = False
        super().__init__(source, [], {})
        scanned = [*self._scan(), Token("end", "", len(text), len(text))]
        tokens = [*map(self._with_kind, scanned, scanned[1:]), scanned[-1]]
        self.tokens = read_bars(source, tokens, MAX_DEPTH)
        self.terms: list[_Term] = []

    def _scan(self) -> Iterator[Token]:
        at = 0
        for place, part in enumerate(_OWN_TOKEN.split(self.source.text)):
            if place % 2 == 0:
                yield from scan(part, at)
            elif part[0] in "\"'":
                yield Token("text", part[1:-1], at, at + len(part))
            else:
                yield Token(_SIGNS.get(part, part), part, at, at + len(part))
            at += len(part)

    def _with_kind(self, token: Token, after: Token) -> Token:
        """A lab's variable hides a word of the same name, unless a bracket follows."""
        name, has_bracket = token.text, (after.kind, after.start) == ("(", token.end)
        if token.kind != "word":
            return token
        is_function = name.lower() in FUNCTIONS
        if name in self._variables and not (has_bracket and (is_function or name in self._words)):
            return token._replace(kind="variable")
        if name in self._words:
            return token._replace(kind="variable", text=f"{name}(")
        if is_function or name in CONSTANTS:
            return token._replace(kind="function" if is_function else "constant", text=name.lower())
        return self._refuse_word(token)

    def _refuse_word(self, token: Token) -> NoReturn:
        name = token.text
        known = {one.lower(): one for one in (*FUNCTIONS, *sorted(self._words), *self._variables)}
        message = N_("unknown name {part}; the nearest valid one is {nearest}")
        self.refuse(token, message, nearest=quoted(known[nearest(name, known)]))

    def _term(self, name: str, arguments: tuple[int | str, ...] | None, first: Token) -> int:
        self.terms.append(_Term(name, arguments, first, self.last))
        return self.graph.variable(len(self.terms) - 1)

    def sum(self) -> int:
        first, node = self.next, super().sum()
        if self.next.kind in _COMPARISONS:
            node = self._term(self.take().kind, (node, super().sum()), first)
        if self.next.kind in _COMPARISONS:
            self.refuse(self.next, N_("compare two things at a time, as in (a < b)*(b < c)"))
        return node

    def _listed(self) -> tuple[int | str, ...]:
        opening, items = self.take(), list[int | str]()
        while self.next.kind != ")" or items:
            items.append(self.take().text if self.next.kind == "text" else self.sum())
            if self.next.kind not in (",", ";"):
                break
            self.take()
        self.close(opening)
        return tuple(items)

    def atom(self) -> int:
        first = self.next
        if first.kind == "[":
            node = self._term("[", self._listed(), first)
        elif first.kind != "variable":
            node = super().atom()
        elif self.take().text.endswith("("):
            arguments = self._listed() if self.next.kind == "(" else ()
            node = self._term(first.text[:-1], arguments, first)
        else:
            node = self._term(first.text, None, first)
        while (self.next.kind, self.next.start) == ("[", self.last.end):
            node = self._term("]", (node, *self._listed()), first)
        return node


@dataclass(frozen=True)
class _Calculation:
    source: Source
    graph: Graph
    root: int
    terms: list[_Term]


@lru_cache(maxsize=2048)
def _parse(text: str, variables: tuple[str, ...], words: tuple[str, ...]) -> _Calculation:
    if len(text) > MAX_LENGTH:
        raise FormulaError(tr("a formula may have up to {most} characters", most=MAX_LENGTH))
    parser = _Parser(text, variables, words)
    if parser.next.kind == "end":
        raise FormulaError(tr("type a formula, such as {example}", example="2*A"))
    return _Calculation(parser.source, parser.graph, parser.formula(), parser.terms)


def variables_in(text: str, variables: Collection[str]) -> set[str]:
    """Those that it reads. Raises FormulaError if it is not a formula in them."""
    terms = _parse(text, tuple(variables), ()).terms
    return {term.name for term in terms if term.arguments is None}


def calculate(text: str, values: Values, words: Words | None = None, subject: object = None) -> Any:
    """Raises InputError. What is undefined is NaN."""
    words = words or {}
    parsed = _parse(text, tuple(values), tuple(words))

    def value_of(node: int | str, subject: object) -> Any:
        if isinstance(node, str):
            return node
        inputs: list[Any] = [None] * len(parsed.terms)
        for needed in parsed.graph.needed_by([node]):
            operation, _, _, number = parsed.graph.nodes[needed]
            if operation == VARIABLE:
                place = int(number)
                inputs[place] = np.asarray(result_of(parsed.terms[place], subject), float)[()]
        return parsed.graph.values([node], inputs)[0]

    def result_of(term: _Term, subject: object) -> Any:
        if term.arguments is None:
            return values[term.name]
        function = words.get(term.name) or GENERAL.get(term.name) or _SYMBOLS[term.name]
        given: list[Any] = [subject] if term.name in words else []
        fewest, most, later = _arguments(function)
        if not fewest <= len(given) + len(term.arguments) <= most:
            message = N_("{part} has too few or too many arguments")
            parsed.source.refuse(term.first, message, term.last)
        if term.name == "if":
            test = as_number(value_of(term.arguments[0], subject))
            return test if np.isnan(test) else value_of(term.arguments[1 if test else 2], subject)
        for node in term.arguments:
            is_later = len(given) == later
            given.append(partial(value_of, node) if is_later else value_of(node, subject))
        try:
            is_unknown = term.name in _COMPARISONS and any(np.isnan(one).any() for one in given)
            return np.nan if is_unknown else function(*given)
        except InputError as error:
            if later is not None:
                raise
            raise InputError(f"{parsed.source.typed(term.first, term.last)}: {error}") from error

    try:
        with np.errstate(all="ignore"):
            return value_of(parsed.root, subject)
    except InputError:
        raise
    except (ValueError, TypeError) as error:
        raise InputError(
            tr("{formula} cannot be worked out: check the sizes of its lists and matrices",
               formula=quoted(text))
        ) from error  # fmt: skip
