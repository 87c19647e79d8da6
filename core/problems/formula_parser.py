"""Reads a typed formula into a graph, or says exactly where it cannot.

    sum      product, joined by + or −
    product  signed, joined by ×, ÷ or nothing at all
    signed   any signs, then a power             so −x^2 is −(x²)
    power    atom, then ^ signed or superscript  so 2^−x reads, and 2^3^2 is 2⁹
    atom     number, name, (sum) or function(sum)

Whatever people read in two ways is refused: 1/2x, e^2x, 1,000, and x2 beside x or y.
"""

import math
import re
from collections.abc import Iterator
from typing import NamedTuple, NoReturn

from core.errors import InputError
from core.i18n import later, tr
from core.parameters import is_number
from core.problems import interpreter as op
from core.problems.expression import X1, X2, ZERO, Graph

MAX_LENGTH, MAX_DEPTH = 1000, 40

FUNCTIONS = {
    "exp": op.EXP, "log": op.LOG, "ln": op.LOG, "sqrt": op.SQRT, "√": op.SQRT, "abs": op.ABS,
    "sin": op.SIN, "sen": op.SIN, "cos": op.COS, "tan": op.TAN, "tanh": op.TANH,
    "logsig": op.LOGSIG,
}  # fmt: skip
_VARIABLES = {"x1": X1, "x2": X2, "x": X1, "y": X2, "x_1": X1, "x_2": X2, "x₁": X1, "x₂": X2}
_CONSTANTS = {"pi": math.pi, "π": math.pi, "e": math.e}
_BRACKETS = {"(": ")", "[": "]", "{": "}"}
_SPELLINGS = {"**": "^", "−": "-", "–": "-", "÷": "/", **dict.fromkeys("×·⋅∙∗", "*")}
_LOWERED = str.maketrans("⁺⁻⁰¹²³⁴⁵⁶⁷⁸⁹", "+-0123456789")

_HEADING = re.compile(r"\s*[Ffz]\s*(\([\w\s,;]*\)\s*)?=")
_TOKEN = re.compile(
    r"(?P<number>([0-9]+(\.[0-9]*|,[0-9]+)?|\.[0-9]+)([eE][-+−]?[0-9]+)?)"
    r"|(?P<superscript>[⁺⁻]?[⁰¹²³⁴-⁹]+)"
    r"|(?P<name>√|[A-Za-zÀ-ÖØ-öø-ÿπ][A-Za-zÀ-ÖØ-öø-ÿπ0-9_₀-₉]*)"
    r"|\*\*|\S"
)
# Longest first, so that tanh is not tan·h. "ex" is more likely a slip for exp or eˣ than e·x.
_NAME = re.compile(
    "|".join(sorted({*FUNCTIONS, *_VARIABLES, *_CONSTANTS} - {"e"}, key=len, reverse=True)) + "|e$"
)
_THOUSANDS = re.compile(r"[1-9][0-9]{0,2},[0-9]{3}")

_UNEXPECTED = later("{part} does not belong here")
_NOT_A_NUMBER = later("{part} is not a number within ±1e100")


class FormulaError(InputError):
    """The mistake is text[position : position + length]; the length is 0 only for empty text."""

    def __init__(self, message: str, position: int = 0, length: int = 0) -> None:
        super().__init__(message)
        self.position, self.length = position, length


class Token(NamedTuple):
    # "number", "superscript", "name", "end", or the symbol itself.
    kind: str
    text: str
    start: int
    end: int


def parse(text: str) -> tuple[Graph, int]:
    """The formula's graph, and the node that is F."""
    parser = _Parser(text)
    return parser.graph, parser.formula()


def _quote(text: str) -> str:
    line = "".join(c if c.isprintable() else "�" for c in " ".join(text.split()))
    return f'"{line}"' if len(line) <= 40 else f'"{line[:39]}…"'


class _Parser:
    def __init__(self, text: str) -> None:
        self.text, self.graph = text, Graph()
        if len(text) > MAX_LENGTH:
            message = tr("a formula may have up to {most} characters", most=MAX_LENGTH)
            self.fail(MAX_LENGTH, len(text), message)
        self.tokens = [*self.scan(), Token("end", "", len(text), len(text))]
        self.index = self.depth = 0
        # Where the latest exponent after a ^ ended, unless a bracket closed it.
        self.bare_exponent_end = -1

    def fail(self, start: int, end: int, message: str) -> NoReturn:
        near = self.text[max(0, start - 12) : min(end, start + 14) + 12]
        line = tr(
            "{mistake} (character {position}, in {near})",
            mistake=message, position=start + 1, near=_quote(near),
        )  # fmt: skip
        raise FormulaError(line, start, end - start)

    def refuse(self, first: Token, message: str, last: Token | None = None) -> NoReturn:
        """`message` is untranslated, and quotes these tokens as {part}."""
        start, end = first.start, (last or first).end
        self.fail(start, end, tr(message, part=_quote(self.text[start:end])))

    def scan(self) -> Iterator[Token]:
        heading = _HEADING.match(self.text)
        for match in _TOKEN.finditer(self.text, heading.end() if heading else 0):
            text = _SPELLINGS.get(match[0], match[0])
            token = Token(match.lastgroup or text, text, *match.span())
            yield from self.names_in(token) if token.kind == "name" else [token]

    def names_in(self, word: Token) -> Iterator[Token]:
        """Names may be run together, as in x1x2 or xsin(y)."""
        text, at = word.text.lower(), 0
        while at < len(text):
            if not (name := _NAME.match(text, at)):
                message = later(
                    "unknown name {part}; use x1 and x2 (or x and y), pi, e, exp, log, sqrt, abs, "
                    "sin, cos, tan, tanh or logsig"
                )
                self.refuse(word, message)
            yield Token("name", name[0], word.start + at, word.start + name.end())
            at = name.end()

    @property
    def next(self) -> Token:
        return self.tokens[self.index]

    @property
    def last(self) -> Token:
        return self.tokens[self.index - 1]

    def take(self) -> Token:
        self.index += 1
        return self.last

    def formula(self) -> int:
        if self.next.kind == "end":
            message = tr("type a formula, such as {example}", example="x1^2 + 25 x2^2")
            raise FormulaError(message, 0, len(self.text))
        root = self.sum()
        if self.next.kind != "end":
            self.refuse(self.next, _UNEXPECTED)
        names = {token.text: token for token in reversed(self.tokens)}
        if "x2" in names and ("x" in names or "y" in names):
            message = later("{part} may mean x² here; use either x1 and x2, or x and y")
            self.refuse(names["x2"], message)
        return root

    def checked(self, first: Token, node: int) -> int:
        """The node just read, unless it has folded to a constant that is no use."""
        number = self.graph.number(node)
        if number is not None and not is_number(number):
            self.refuse(first, _NOT_A_NUMBER, self.last)
        return node

    def sum(self) -> int:
        first, node = self.next, self.product()
        while self.next.kind in ("+", "-"):
            operation = op.ADD if self.take().kind == "+" else op.SUBTRACT
            node = self.checked(first, self.graph.apply(operation, node, self.product()))
        return node

    def product(self) -> int:
        first, node = self.next, self.signed()
        division: Token | None = None
        while self.next.kind in ("*", "/", "name", "number", *_BRACKETS):
            if self.next.kind in ("*", "/"):
                division = self.last if self.take().kind == "/" else None
            else:
                self.allow_unwritten_product(division)
            factor = self.signed()
            if division and factor == ZERO:
                self.refuse(division, later("{part} divides by zero"), self.last)
            operation = op.DIVIDE if division else op.MULTIPLY
            node = self.checked(first, self.graph.apply(operation, node, factor))
        return node

    def allow_unwritten_product(self, division: Token | None) -> None:
        if self.next.kind == "number":
            self.refuse(self.next, later("an operator is missing before {part}"))
        if division:
            message = later("it is unclear whether {part} is in the divisor; add * or brackets")
            self.refuse(self.next, message)
        if self.next.start == self.bare_exponent_end:
            message = later("it is unclear whether {part} is in the exponent; add * or brackets")
            self.refuse(self.next, message)

    def signed(self) -> int:
        negative = False
        while self.next.kind in ("+", "-"):
            negative ^= self.take().kind == "-"
        if self.depth > MAX_DEPTH:
            message = tr("brackets and powers may be nested {most} deep", most=MAX_DEPTH)
            self.fail(self.last.start, self.last.end, message)
        self.depth += 1
        node = self.power()
        self.depth -= 1
        return self.graph.apply(op.NEGATE, node) if negative else node

    def power(self) -> int:
        first = self.next
        node = self.checked(first, self.atom())
        if self.next.kind == "superscript":
            exponent = self.graph.constant(float(self.take().text.translate(_LOWERED)))
        elif self.next.kind == "^":
            self.take()
            exponent = self.signed()
            if self.last.kind not in _BRACKETS.values():
                self.bare_exponent_end = self.last.end
        else:
            return node
        exponent = self.checked(first, exponent)
        return self.checked(first, self.graph.apply(op.POWER, node, exponent))

    def atom(self) -> int:
        if self.next.kind == "end":
            self.refuse(self.last, later("something is missing after {part}"))
        token = self.take()
        if token.kind == "number":
            if _THOUSANDS.fullmatch(token.text):
                message = later("the comma in {part} may mark thousands; use a point or nothing")
                self.refuse(token, message)
            return self.graph.constant(float(token.text.replace(",", ".").replace("−", "-")))
        if token.kind in _BRACKETS:
            return self.bracketed(token)
        if token.text in _VARIABLES:
            return _VARIABLES[token.text]
        if token.text in _CONSTANTS:
            return self.graph.constant(_CONSTANTS[token.text])
        if token.text not in FUNCTIONS:
            self.refuse(token, _UNEXPECTED)
        if self.next.kind not in _BRACKETS:
            self.refuse(token, later("{part} must be followed by its argument in brackets"))
        return self.graph.apply(FUNCTIONS[token.text], self.bracketed(self.take()))

    def bracketed(self, opening: Token) -> int:
        node = self.sum()
        if self.next.kind == "end":
            self.refuse(opening, later("{part} is never closed"))
        if self.take().kind != _BRACKETS[opening.kind]:
            self.refuse(self.last, _UNEXPECTED)
        return node
