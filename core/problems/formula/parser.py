r"""Reads a typed formula into a graph, or says exactly where it cannot.

    sum      product, joined by + or −
    product  signed, joined by ×, ÷ or nothing at all
    signed   any signs, then a power             so −x^2 is −(x²)
    power    atom, then ^ signed or superscript  so 2^−x reads, and 2^3^2 is 2⁹
    atom     number, name, (sum), |sum|, \frac{sum}{sum} or a call
    call     function, any ^ whole number, then (sum, …) or a short argument, as in cos 2πx

Whatever people read in two ways is refused: 1/2x, e^2x, 1,000, sin x/2, and x2 beside x or y.
"""

from typing import NamedTuple

from core.base.i18n import N_, tr
from core.problems.formula import interpreter as op
from core.problems.formula.expression import ONE, ZERO, Graph
from core.problems.formula.functions import CONSTANTS, FUNCTIONS, Function, logarithm, root
from core.problems.formula.names import read_names, spelling
from core.problems.formula.punctuation import read_bars, read_commas
from core.problems.formula.tokens import (
    BRACKETS,
    NEVER_CLOSED,
    UNEXPECTED,
    FormulaError,
    Source,
    Token,
    scan,
)
from core.settings.parameters import is_number

MAX_LENGTH, MAX_DEPTH = 10_000, 40

_CLOSING = BRACKETS | {"open": "close"}
_FACTORS = {"number", "constant", "variable", "function", r"\frac", *_CLOSING}

_NOT_A_NUMBER = N_("{part} is not a number within ±1e100")
_NEEDS_BRACKETS = N_("{part} must be followed by its argument in brackets")
_SPREADSHEET = N_(
    "a spreadsheet reads {part} in its own way; for the usual meaning, remove the first ="
)


class Parsed(NamedTuple):
    graph: Graph
    # The node that is F.
    value: int
    # What each variable that it reads is called, by position among x1, x2, …
    spellings: dict[int, str]
    # Up to the last that it reads, or that its heading lists.
    variables: int


def parse(text: str) -> Parsed:
    source = Source(text)
    if len(text) > MAX_LENGTH:
        message = tr("a formula may have up to {most} characters", most=MAX_LENGTH)
        source.fail(MAX_LENGTH, len(text), message)
    tokens, variables = read_names(source, list(scan(text)))
    if not tokens:
        message = tr("type a formula, such as {example}", example="x1^2 + 25 x2^2")
        raise FormulaError(message, 0, len(text))
    tokens = [*read_commas(source, tokens), Token("end", "", len(text), len(text))]
    parser = Parser(source, read_bars(source, tokens, MAX_DEPTH), variables.positions)
    return Parsed(parser.graph, parser.formula(), parser.spellings, variables.size)


class Parser:
    def __init__(self, source: Source, tokens: list[Token], positions: dict[str, int]) -> None:
        self.source, self.refuse, self.tokens = source, source.refuse, tokens
        self.positions, self.graph = positions, Graph()
        self.spellings: dict[int, str] = {}
        self.index = self.depth = 0
        # Where the latest exponent after a ^ ended, unless a bracket closed it.
        self.bare_exponent_end = -1
        # The token that ended the latest power.
        self.power_end = -1

    @property
    def next(self) -> Token:
        return self.tokens[self.index]

    @property
    def last(self) -> Token:
        return self.tokens[self.index - 1]

    def take(self) -> Token:
        if self.next.kind == "end":
            self.refuse(self.last, N_("something is missing after {part}"))
        self.index += 1
        return self.last

    def coming(self, count: int) -> list[str]:
        return [token.kind for token in self.tokens[self.index : self.index + count]]

    def formula(self) -> int:
        node = self.sum()
        if self.next.kind != "end":
            self.refuse(self.next, UNEXPECTED)
        return node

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
        while self.next.kind in ("*", "/") or self.next.kind in _FACTORS:
            if self.next.kind in ("*", "/"):
                division = self.last if self.take().kind == "/" else None
            else:
                self.allow_unwritten_product(division)
            sign, factor = self.last, self.signed()
            if division:
                node = self.quotient(division, node, factor)
            else:
                node = self.joined(sign, op.MULTIPLY, node, factor)
            self.checked(first, node)
        return node

    def joined(self, sign: Token, operation: int, a: int, b: int) -> int:
        """A product or a power. A rule's parser minds how its sign was typed."""
        return self.graph.apply(operation, a, b)

    def quotient(self, sign: Token, above: int, below: int) -> int:
        if below == ZERO:
            self.refuse(sign, N_("{part} divides by zero"), self.last)
        return self.graph.apply(op.DIVIDE, above, below)

    def allow_unwritten_product(self, division: Token | None) -> None:
        is_mixed_number = self.last.kind == "number" and self.coming(7) == [
            r"\frac", "{", "number", "}", "{", "number", "}"
        ]  # fmt: skip
        if self.next.kind == "number" or (is_mixed_number and self.power_end != self.index):
            self.refuse(self.next, N_("an operator is missing before {part}"))
        if division:
            message = N_("it is unclear whether {part} is in the divisor; add * or brackets")
            self.refuse(self.next, message)
        if self.next.start == self.bare_exponent_end:
            message = N_("it is unclear whether {part} is in the exponent; add * or brackets")
            self.refuse(self.next, message)

    def signed(self) -> int:
        first, negative = self.next, False
        while self.next.kind in ("+", "-"):
            negative ^= self.take().kind == "-"
        if self.depth > MAX_DEPTH:
            message = tr("brackets and powers may be nested {most} deep", most=MAX_DEPTH)
            self.source.fail(self.last.start, self.last.end, message)
        self.depth += 1
        node = self.power()
        self.depth -= 1
        # There −x^2 is (−x)².
        if negative and self.source.is_spreadsheet and self.power_end == self.index:
            self.refuse(first, _SPREADSHEET, self.last)
        return self.graph.apply(op.NEGATE, node) if negative else node

    def power(self) -> int:
        first = self.next
        node = self.checked(first, self.atom())
        if self.next.kind not in ("^", "raised"):
            return node
        sign, begin = self.take(), self.index
        exponent = self.atom() if sign.kind == "raised" else self.signed()
        # MATLAB and spreadsheets take a^b^c from the left.
        is_leftward = self.source.is_spreadsheet or self.source.typed(sign) == ".^"
        if is_leftward and self.power_end == self.index:
            message = N_("it is unclear which power in {part} comes first; add brackets")
            self.refuse(first, message, self.last)
        # In LaTeX a bare exponent is one character, so x^2y is clear.
        is_clear = self.source.is_latex and self.last.end - self.tokens[begin].start == 1
        if self.last.kind not in _CLOSING.values() and not is_clear:
            self.bare_exponent_end = self.last.end
        self.power_end = self.index
        exponent = self.checked(first, exponent)
        return self.checked(first, self.joined(sign, op.POWER, node, exponent))

    def atom(self) -> int:
        token = self.take()
        if token.kind == "number":
            return self.graph.constant(float(token.text))
        if token.kind == "variable":
            self.spellings[self.positions[token.text]] = spelling(token.text)
            return self.graph.variable(self.positions[token.text])
        if token.kind == "constant":
            # Spreadsheets write PI().
            self.index += 2 * (self.coming(2) == ["(", ")"])
            return self.graph.constant(CONSTANTS[token.text])
        if token.kind == "function":
            return self.call(token)
        if token.kind == r"\frac":
            return self.fraction(token)
        if token.kind not in _CLOSING:
            self.refuse(token, UNEXPECTED)
        node = self.sum()
        self.close(token)
        return self.graph.apply(op.ABS, node) if token.kind == "open" else node

    def close(self, opening: Token) -> None:
        if self.next.kind == "end":
            self.refuse(opening, NEVER_CLOSED)
        if self.take().kind != _CLOSING[opening.kind]:
            self.refuse(self.last, UNEXPECTED)

    def fraction(self, sign: Token) -> int:
        parts = []
        for _ in range(2):
            token = self.next
            if token.kind == "number" and token.text.isdecimal() and len(token.text) > 1:
                # \frac12
                self.tokens[self.index] = token._replace(text=token.text[1:], start=token.start + 1)
                parts.append(self.graph.constant(int(token.text[0])))
            elif token.kind in ("{", "number", "constant", "variable"):
                parts.append(self.atom())
            else:
                self.refuse(sign, _NEEDS_BRACKETS)
        return self.quotient(sign, *parts)

    def call(self, name: Token) -> int:
        function, exponent = self.function(name), self.function_exponent(name)
        if self.next.kind in BRACKETS:
            opening, arguments = self.take(), [self.sum()]
            while self.next.kind in (",", ";") and len(arguments) < function.most:
                self.take()
                arguments.append(self.sum())
            self.close(opening)
        else:
            arguments = [self.short_argument(name)]
        if len(arguments) < function.fewest:
            message = N_("{part} needs two arguments")
            self.refuse(name, N_("{part} needs three arguments") if function.most == 3 else message)
        return self.graph.apply(op.POWER, function.build(self.graph, *arguments), exponent)

    def function(self, name: Token) -> Function:
        # There LOG is to base 10, and ATAN2 takes x first.
        if self.source.is_spreadsheet and name.text in ("log", "atan2"):
            self.refuse(name, _SPREADSHEET)
        if name.text.startswith("log_"):
            if (base := int(name.text[4:])) < 2:
                self.refuse(name, UNEXPECTED)
            return logarithm(base)
        if self.source.typed(name) == r"\sqrt" and self.next.kind == "[":
            return root(self.whole_number(name))
        return FUNCTIONS[name.text]

    def function_exponent(self, name: Token) -> int:
        """The 2 of sin²(x). No −1, which may mean the inverse or the reciprocal."""
        if self.next.kind not in ("^", "raised"):
            return ONE
        self.take()
        return self.graph.constant(self.whole_number(name))

    def whole_number(self, name: Token) -> int:
        is_plain = self.next.kind in ("number", *BRACKETS)
        number = self.graph.number(self.atom()) if is_plain else None
        if number is None or number < 1 or not number.is_integer():
            message = N_("{part} is unclear; write sin(x)^2 for a power, or asin for an inverse")
            self.refuse(name, message, self.last)
        return int(number)

    def short_argument(self, name: Token) -> int:
        """One without brackets, where its end is plain: cos 2πx + 1, sin x cos y, ln|x|, √x."""
        is_root = name.text in ("sqrt", "√", "cbrt", "∛")
        if name.text[-1].isdigit() and "_" not in name.text:
            self.refuse(name, _NEEDS_BRACKETS)
        begin, node = self.index, ONE
        if self.next.kind == "open" or self.next.text == "abs":
            return self.atom()
        for kinds in (("number",), ("constant",), ("variable", r"\frac")):
            if self.next.kind in kinds and not (is_root and self.index > begin):
                if self.index > begin:
                    self.allow_unwritten_product(None)
                node = self.graph.apply(op.MULTIPLY, node, self.signed())
        goes_on = self.next.kind in ("*", "/", "^", "raised") or self.next.kind in _FACTORS
        is_new_call = self.next.kind == "function" or self.coming(2) == ["*", "function"]
        # A root sign covers one symbol, so an operator ends it.
        is_root_ended = is_root and self.next.kind == "*"
        # √x²+y² has lost the line that showed how far it goes.
        if is_root and self.power_end == self.index:
            self.refuse(name, _NEEDS_BRACKETS)
        if self.index == begin or (goes_on and not is_new_call and not is_root_ended):
            self.refuse(name, _NEEDS_BRACKETS)
        return node
