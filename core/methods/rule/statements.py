"""Cuts a rule into its assignments, and says what each of their words stands for."""

import difflib
import re
from collections.abc import Collection, Iterator
from typing import NamedTuple, NoReturn

from core.base.i18n import N_, tr
from core.methods.rule.operations import RULE_FUNCTIONS
from core.problems.formula.functions import CONSTANTS
from core.problems.formula.parser import MAX_DEPTH
from core.problems.formula.punctuation import read_bars, read_commas
from core.problems.formula.tokens import BRACKETS, GREEK, FormulaError, Source, Token, scan

MAX_LENGTH, MAX_LINES, MAX_NAME = 4000, 60, 24
EXAMPLE = "x = x - alpha*g"
# What every rule can read, and only x of which it can change.
GIVEN = ("x", "F", "g", "H", "k", "I")
ASSIGNMENTS = ("=", "+=", "-=", "*=", "/=")

_LETTERS = GREEK | {"epsilon": "ε", "kappa": "κ", "nu": "ν", "zeta": "ζ", "Delta": "Δ"}
_SPELT_OUT = re.compile(rf"^(?:{'|'.join(_LETTERS)})(?![a-z])")
_COMMENT = re.compile(r"(#|%|//).*")
# After an operand, this could as well be a remainder or a whole division.
_UNCLEAR_COMMENT = re.compile(r"(%|//)\s*(?:[0-9(]|\w+\s*(?:$|[-+*/=<>!),;#]))")
_PAIRS = {"<=", ">=", "==", "!=", *ASSIGNMENTS[1:]}
_SIGNS = {"≤": "<=", "≥": ">=", "≠": "!=", "←": "="}
_OPERATORS = {"+", "-", "*", "/", "^", "<", ">", "=", *_PAIRS}
_SYNONYMS = {
    "si": "if", "where": "if", "norma": "norm", "suma": "sum", "valor": "value", "media": "mean",
    "máx": "max", "mín": "min", "clamp": "clip",
}  # fmt: skip
# With no bracket after them, these are natural names for a constant.
_CALLED_ONLY = ("clip", "mean")

TRANSPOSE = N_("{part} is not needed: write dot(a, b) for aᵀb, and H*v for a matrix times v")
INVERSE = N_("{part} would invert a matrix; write solve(H, v)")
_NO_STATEMENTS = N_(
    "a rule has no {part}: its lines run once an update, and if(test, a, b) makes a choice"
)
_NO_LOGIC = N_("a rule has no {part}: for both of two tests write (a < b)*(c < d), for either +")
_HINTS = {
    **dict.fromkeys(["'", "’", "′", "ᵀ", "@", "transpose"], TRANSPOSE),
    **dict.fromkeys(["\\", "inv", "pinv"], INVERSE),
    **dict.fromkeys(["&", "and", "or", "not"], _NO_LOGIC),
    **dict.fromkeys(
        ["for", "while", "else", "elif", "then", "def", "return", "import"], _NO_STATEMENTS
    ),
}


class RuleSource(Source):
    def __init__(self, text: str) -> None:
        super().__init__(text)
        self.is_latex = self.is_spreadsheet = False

    def fail(self, start: int, end: int, message: str) -> NoReturn:
        line, column = self.text.count("\n", 0, start) + 1, start - self.text.rfind("\n", 0, start)
        placed = tr(
            "line {line}, column {column}: {mistake}", line=line, column=column, mistake=message
        )
        raise FormulaError(placed, start, end - start)


class Statement(NamedTuple):
    target: Token
    # One of ASSIGNMENTS.
    sign: Token
    # What follows the sign, and then an "end".
    tokens: list[Token]


def identity(name: str) -> str:
    """One spelling for beta1, beta_1 and β₁."""
    name = _SPELT_OUT.sub(lambda word: _LETTERS[word[0]], name)
    return re.sub(r"(?<![0-9])_(?=[0-9]+$)", "", name)


def is_predefined(name: str) -> bool:
    """Whether it is a function or a number, unless the user gives it a value."""
    return name in CONSTANTS or _function(name) not in (None, *_CALLED_ONLY)


def _function(word: str) -> str | None:
    word = _SYNONYMS.get(word.lower(), word.lower())
    return word if word in RULE_FUNCTIONS else None


def read_statements(source: RuleSource, shadowed: Collection[str]) -> list[Statement]:
    """`shadowed` are the user's constants that have a function's name, or are called e or pi."""
    if len(source.text) > MAX_LENGTH:
        message = tr("a rule may have up to {most} characters", most=MAX_LENGTH)
        source.fail(MAX_LENGTH, len(source.text), message)
    statements = [_statement(source, tokens) for tokens in _cut(source)]
    if not statements:
        raise FormulaError(tr("type a rule, such as {example}", example=EXAMPLE))
    if len(statements) > MAX_LINES:
        message = N_("{part} is past the limit of {most} lines")
        source.refuse(statements[MAX_LINES].target, message, most=MAX_LINES)
    own = {*GIVEN, *map(identity, shadowed), *(identity(one.target.text) for one in statements)}
    for one in statements:
        words = list(_with_kinds(source, _with_norms(one.tokens), own))
        end = Token("end", "", words[-1].end, words[-1].end)
        tokens = [*read_commas(source, words, RULE_FUNCTIONS), end]
        one.tokens[:] = read_bars(source, tokens, MAX_DEPTH)
    return statements


def comment_start(line: str) -> int:
    return match.start() if (match := _COMMENT.search(line)) else len(line)


def _lines(source: RuleSource) -> Iterator[list[Token]]:
    offset = 0
    for line in source.text.split("\n"):
        code = line[: comment_start(line)]
        if code.strip()[-1:] not in ("", ";") and (mark := _UNCLEAR_COMMENT.match(line, len(code))):
            message = tr("begin a comment with #; for a remainder write mod(a, b)")
            source.fail(offset + mark.start(), offset + mark.end(1), message)
        # MATLAB's ~= and its mark of a line that goes on.
        code = code.replace("~=", "!=").rstrip().removesuffix("...")
        yield _joined(scan(code, offset))
        offset += len(line) + 1


def _joined(scanned: Iterator[Token]) -> list[Token]:
    """With the signs that a formula does not have."""
    tokens: list[Token] = []
    for token in scanned:
        before = tokens[-1] if tokens and tokens[-1].end == token.start else None
        if before and (pair := before.kind + token.kind) in (*_PAIRS, "||"):
            pair = "‖" if pair == "||" else pair
            tokens[-1] = Token(pair, pair, before.start, token.end)
        elif before and (before.kind, token.kind, len(tokens)) == ("<", "-", 2):
            tokens[-1] = Token("=", "=", before.start, token.end)
        elif before and (before.kind, token.text) in (("∇", "F"), ("∇", "f")):
            tokens[-1] = Token("word", "grad", before.start, token.end)
        elif before and (before.kind, token.text) == (".", "T"):
            tokens[-1] = Token("ᵀ", "ᵀ", before.start, token.end)
        elif token.kind == "ᵏ":
            tokens += [token._replace(kind="raised"), token._replace(kind="word", text="k")]
        else:
            tokens.append(token._replace(kind=_SIGNS.get(token.kind, token.kind)))
    return tokens


def _cut(source: RuleSource) -> list[list[Token]]:
    """A statement ends at a semicolon, or with its line unless it plainly goes on."""
    parts: list[list[Token]] = [[]]
    depth = 0
    for tokens in filter(None, _lines(source)):
        is_assignment = len(tokens) > 1 and tokens[1].kind in ASSIGNMENTS
        ends = {token.kind for token in (*parts[-1][-1:], tokens[0])}
        if is_assignment or not (depth > 0 or ends & _OPERATORS):
            parts.append([])
            depth = 0
        for token in tokens:
            depth += (token.kind in BRACKETS) - (token.kind in BRACKETS.values())
            if token.kind == ";" and depth <= 0:
                parts.append([])
            else:
                parts[-1].append(token)
    return list(filter(None, parts))


def _statement(source: RuleSource, tokens: list[Token]) -> Statement:
    for token in tokens:
        if token.text in _HINTS:
            source.refuse(token, _HINTS[token.text])
        if token.text == "\N{COMBINING CIRCUMFLEX ACCENT}":
            source.refuse(token, N_("a name takes no hat; write m_hat"))
        if token.kind == "word" and source.typed(token).startswith("\\") and token.text in GIVEN:
            source.refuse(token, INVERSE)
        if token.kind == "word" and len(token.text) > MAX_NAME:
            source.refuse(token, N_("{part} is longer than {most} letters"), most=MAX_NAME)
    target = tokens[0]
    if len(tokens) < 2 or target.kind != "word" or tokens[1].kind not in ASSIGNMENTS:
        if target.text == "if":
            source.refuse(target, N_("write a choice as x = if(test, a, b)"))
        message = N_("a line gives a name its value, as in {example}")
        source.refuse(target, message, tokens[-1], example=EXAMPLE)
    if target.text in GIVEN[1:] or not target.text[0].isalpha():
        source.refuse(target, N_("{part} is given, and cannot be changed; use another name"))
    if len(tokens) == 2:
        source.refuse(tokens[1], N_("something is missing after {part}"))
    return Statement(target, tokens[1], tokens[2:])


def _with_norms(tokens: list[Token]) -> list[Token]:
    """‖a‖ as norm(a). A pair of bars that has no partner is two bars."""
    is_paired, is_open = sum(token.kind == "‖" for token in tokens) % 2 == 0, False
    result = []
    for token in tokens:
        if token.kind != "‖" or (not is_paired and token.end - token.start == 1):
            result.append(token)
        elif not is_paired:
            result += [Token("|", "|", at, at + 1) for at in (token.start, token.end - 1)]
        elif is_open := not is_open:
            result += [token._replace(kind="word", text="norm"), token._replace(kind="〖")]
        else:
            result.append(token._replace(kind="〗"))
    return result


def _with_kinds(source: RuleSource, tokens: list[Token], own: set[str]) -> Iterator[Token]:
    """Each word as a function, a constant such as π, or variables."""
    for token, after in zip(tokens, [*tokens[1:], None], strict=True):
        if token.kind != "word":
            yield token
            continue
        name, function = identity(token.text), _function(token.text)
        has_bracket = after is not None and after.kind in BRACKETS
        is_call = has_bracket and after is not None and after.start == token.end
        if is_call and (name == "F" or (name == "f" and name not in own)):
            yield token._replace(kind="function", text="value")
        elif source.typed(token).startswith("∇") and not has_bracket:
            yield token._replace(kind="variable", text="g")
        elif function and (has_bracket or not (name in own or function in _CALLED_ONLY)):
            yield token._replace(kind="function", text=function)
        elif token.text in CONSTANTS and name not in own:
            yield token._replace(kind="constant")
        elif is_call and not re.fullmatch("[α-ω][0-9]*", name):
            _refuse_call(source, token, name in own)
        elif name not in own and re.fullmatch("[xFgH]_[kt]", name):
            source.refuse(token, N_("write {part} as {name}"), name=name[0])
        else:
            yield from _factors(token, own)


def _refuse_call(source: RuleSource, word: Token, is_known: bool) -> NoReturn:
    if word.text.lower() in ("rand", "randn", "random", "normal", "uniform"):
        source.refuse(word, N_("a rule has no random numbers, and so no {part}"))
    if is_known:
        message = N_("{part} is not a function, and takes no index; for a product write *")
        source.refuse(word, message)
    for nearest in difflib.get_close_matches(word.text, RULE_FUNCTIONS, 1, 0.6):
        message = N_("unknown name {part}; the nearest function is {nearest}")
        source.refuse(word, message, nearest=nearest)
    source.refuse(word, N_("{part} is not a function; for a product write *"))


def _factors(word: Token, own: set[str]) -> Iterator[Token]:
    """A Greek letter may be written against a known name, as in αg."""
    match = re.fullmatch(r"([α-ω](?:_?[0-9]+)?)([^0-9_].*)", word.text)
    is_product = match and identity(word.text) not in own and identity(match[2]) in own
    for text in match.groups() if match and is_product else [word.text]:
        yield word._replace(kind="variable", text=text)
