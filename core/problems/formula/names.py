"""What a formula's words stand for, and which of x1, x2, … each of its variables is."""

import difflib
import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple, NoReturn

from core.base.i18n import N_
from core.problems.formula.functions import CONSTANTS, FUNCTIONS
from core.problems.formula.tokens import BRACKETS, GREEK, LETTER, Source, Token, partners

MAX_VARIABLES = 50

# Over the tokens, each followed by a space: f(x, y) =, f = @(x, y), lambda x, y: and their like.
_WORD = rf"[{LETTER}]\S* "
_LIST = rf"(?:{_WORD}|[,;{{}}] |[0-9]+ |[(\[] [0-9]+ [)\]] )*"
_HEADING = re.compile(
    rf"(?:def {_WORD}\( (?P<a>{_LIST})\) : |{_WORD}< - (?=function )"
    rf"|(?:(?:min|minimi[sz]e|minimizar) )?(?P<name>{_WORD})?(?:[(\[] (?P<b>{_LIST})[)\]] )?= )?"
    rf"(?:(?:@|function) \( (?P<c>{_LIST})\) |lambda (?P<d>{_LIST}): "
    rf"|(?:\( )?(?P<e>{_WORD}{_LIST})(?:\) )?-> )?(?:return )?"
)
# Over the tokens after a letter: (1), [0], [[1]], (:, 1) and [:, 0].
_INDEX = re.compile(
    r"\[ \[ ([0-9]+) \] \]|\( (?:: , )?([0-9]+) \)|\[ (?:: , )?([0-9]+) \]|\{ ([0-9]+) \}"
)
_UNCLEAR_INDEX = re.compile(r"\( (?:0|[1-9] , [1-9]) \)|\[ (?:- [0-9]+|[0-9] , [0-9]) \]")
_VARIABLE = re.compile(rf"(?P<letter>[{LETTER}])(?:_?(?P<index>[0-9]{{1,9}}))?")
_GREEK = re.compile(rf"^(?:{'|'.join(GREEK)})(?![a-z])")
_SUMS = ("sum", "prod", "norm", "dot", "mean", "suma")

_UNKNOWN = N_(
    "unknown name {part}; give it a value, or list the variables first, as in f(x, a) = …"
)
_MIXED = N_("{part} does not go with {other}; write the variables in one way")


class Variables(NamedTuple):
    # For each variable token's text, its position among x1, x2, …
    positions: dict[str, int]
    # As many as the formula reads, or as its heading lists.
    size: int


class _Heading(NamedTuple):
    # What is being defined, and its arguments.
    name: str
    arguments: list[str]


def read_names(source: Source, tokens: list[Token]) -> tuple[list[Token], Variables]:
    """The tokens after any heading, with each word as functions, constants and variables."""
    heading, tokens = _take_heading(_unwrapped(tokens))
    tokens = list(_with_indices(source, list(_split(source, tokens, heading.arguments))))
    used: dict[str, Token] = {}
    for token in tokens:
        if token.kind == "variable":
            used.setdefault(token.text, token)
    if heading.name in used:
        source.refuse(used[heading.name], N_("{part} is on both sides of the = sign"))
    listed = [_key(name) for name in heading.arguments]
    # x and y are x1 and x2 even in f(y, x), or in f(x) = x y.
    is_plain = heading.name in ("f", "z") and {*used} <= {"x", "y", "x_1", "x_2"}
    if {*used} <= {*listed} and not is_plain:
        positions = {name: listed.index(name) for name in used}
    else:
        _check_letters(source, tokens, used)
        positions = _numbered(source, used)
    for name, position in positions.items():
        if position >= MAX_VARIABLES:
            message = N_("{part} is past the limit of {most} variables")
            source.refuse(used[name], message, most=MAX_VARIABLES)
    count = max(positions.values(), default=-1) + 1
    return tokens, Variables(positions, max(count, min(len(listed), MAX_VARIABLES)))


def _unwrapped(tokens: list[Token]) -> list[Token]:
    """Without the stop that ended a line or a sentence, or the braces of {\\displaystyle …}."""
    if len(tokens) > 1 and tokens[-1].kind in (";", ".", ","):
        tokens = tokens[:-1]
    is_wrapped = tokens and tokens[0].kind == "{" and tokens[-1].kind == "}"
    if is_wrapped and len(tokens) > 2 and partners(tokens)[0] == len(tokens) - 1:
        return _unwrapped(tokens[1:-1]) if tokens[1].kind != "{" else tokens[1:-1]
    return tokens


def _take_heading(tokens: list[Token]) -> tuple[_Heading, list[Token]]:
    match = _HEADING.match("".join(f"{token.text} " for token in tokens))
    name = _key((match and match["name"]) or "").strip()
    # "x = …", "xy = …" and "sin(x) = …" are equations.
    if not match or name.startswith(("x", "yx")) or name in FUNCTIONS:
        return _Heading("", []), tokens
    listed = next(filter(None, match.group("c", "d", "e", "a", "b")), "")
    # Wolfram writes its arguments as x_.
    arguments = [word.lower().rstrip("_") for word in re.findall(rf"[{LETTER}]\S*", listed)]
    return _Heading(name, list(dict.fromkeys(arguments))), tokens[match[0].count(" ") :]


def _greek(word: str) -> str:
    return _GREEK.sub(lambda name: GREEK[name[0]], word.lower())


def _key(word: str) -> str:
    """One spelling for X1, x_1 and x₁, or for theta and θ."""
    match = _VARIABLE.fullmatch(word := _greek(word))
    return f"{match['letter']}_{int(match['index'])}" if match and match["index"] else word


def _split(source: Source, tokens: list[Token], listed: list[str]) -> Iterator[Token]:
    """Names may be run together, as in x1x2 or xsin(y). A letter other than x, y and z may be so
    only if it also stands alone, or every misspelt function would be a product of variables."""
    words = {_greek(token.text) for token in tokens if token.kind == "word"}
    listed = [_greek(name) for name in listed]
    letters = {word[0] for word in {*words, *listed} if _VARIABLE.fullmatch(word)}
    letters |= {word[0] for word in words if re.fullmatch(r"(.)_?\d+(\1_?\d+)+", word)}
    letters = (letters - {"e", "i", "π"}) | {*"xyz"}
    known = sorted({*FUNCTIONS, *CONSTANTS, *listed} - {"e"} - letters, key=len, reverse=True)
    # Longest first, so that tanh is not tan·h. "ex" is more likely a slip for exp or eˣ than e·x.
    names = re.compile(
        rf"log_[0-9]{{1,9}}|(?:{'|'.join(map(re.escape, known))})(?![0-9_])"
        rf"|[{''.join(letters)}](?:_?[0-9]{{1,9}})?|e$"
    )
    for token in tokens:
        if token.kind != "word":
            yield token
            continue
        word, at = _greek(token.text), 0
        while at < len(word):
            if not (match := names.match(word, at)):
                _refuse_word(source, token)
            name, at = match[0], match.end()
            kind = "variable"
            if name not in listed and name in CONSTANTS:
                kind = "constant"
            elif name not in listed and (name in FUNCTIONS or name.startswith("log_")):
                kind = "function"
            start, end = token.start, token.end
            if len(word) == end - start:
                start, end = start + match.start(), start + at
            yield Token(kind, _key(name) if kind == "variable" else name, start, end)


def _refuse_word(source: Source, word: Token) -> NoReturn:
    if (stem := word.text.lower().partition("_")[0]) in _SUMS:
        source.refuse(word, N_("{part} works on a vector; write its terms out"))
    for nearest in difflib.get_close_matches(stem[:20], list(FUNCTIONS), 1, 0.7):
        message = N_("unknown name {part}; the nearest function is {nearest}")
        source.refuse(word, message, nearest=nearest)
    source.refuse(word, _UNKNOWN)


def _with_indices(source: Source, tokens: list[Token]) -> Iterator[Token]:
    """x(1) and x[[1]] as the variable "x(1", and x[0] as "x[0"."""
    at = 0
    while at < len(tokens):
        token, at = tokens[at], at + 1
        if token.kind == "variable" and "_" not in token.text:
            after = " ".join(one.text for one in tokens[at : at + 5])
            if match := _UNCLEAR_INDEX.match(after):
                message = N_("{part} is unclear; variables are x(1), x(2), … or x[0], x[1], …")
                source.refuse(token, message, tokens[at + match[0].count(" ")])
            if match := _INDEX.match(after):
                at += match[0].count(" ") + 1
                index = int(match[match.lastindex or 0].lstrip("0")[:9] or 0)
                name = f"{token.text}{'[' if match[3] else '('}{index}"
                token = Token("variable", name, token.start, tokens[at - 1].end)
        yield token


def _parts(name: str) -> tuple[str, str, int]:
    """A variable's letter, the mark before its index ("" if it has none), and the index."""
    match = re.fullmatch(r"(.+)([_(\[])([0-9]+)", name)
    return (match[1], match[2], int(match[3])) if match else (name, "", 0)


def spelling(name: str) -> str:
    """A variable token's text, for people."""
    letter, mark, index = _parts(name)
    return {"": letter, "_": f"{letter}{index}"}.get(mark) or name + BRACKETS[mark]


def _check_letters(source: Source, tokens: list[Token], used: dict[str, Token]) -> None:
    """Refuses a letter that may well be something other than a variable."""
    letters = {_parts(name)[0] for name in used}
    alone = {token.text for token, after in pairwise(tokens) if after.kind not in BRACKETS}
    alone.update(token.text for token in tokens[-1:])
    for token in tokens:
        letter, mark, _ = _parts(token.text)
        if token.kind == "variable" and letter not in ("x", "y", "z"):
            # Beside x it is a coefficient, and always before a bracket, a function.
            if letters & {"x", "y"} or (not mark and token.text not in alone):
                source.refuse(token, _UNKNOWN)
            first = source.typed(used[token.text])
            if (typed := source.typed(token)) != first and typed.lower() == first.lower():
                source.refuse(token, _MIXED, other=first)
        if token.kind == "constant" and token.text == "e" and "d" in used:
            source.refuse(token, _UNKNOWN)


def _numbered(source: Source, used: dict[str, Token]) -> dict[str, int]:
    """One letter goes by its indices, and several go in alphabetical order."""
    parts = {name: _parts(name) for name in used}
    indexed = {name: part for name, part in parts.items() if part[1]}
    families = {(letter, mark) for letter, mark, _ in parts.values()}
    lowest = {
        family: min(part[2] for part in parts.values() if part[:2] == family) for family in families
    }
    for name, (letter, mark, index) in indexed.items():
        # Superscripts are often lost in pasting.
        is_run_on = source.typed(used[name])[1:].isdecimal() and not source.is_spreadsheet
        is_odd = letter in used or (letter == "x" and "y" in used) or lowest[letter, mark] > 1
        if is_run_on and 2 <= index <= 9 and is_odd and len(families) > 1:
            message = N_("{part} may be a power here; use either x1 and x2, or x and y")
            source.refuse(used[name], message)
    if {*used} <= {"x", "y", "x_1", "x_2"}:
        return {name: int(name in ("y", "x_2")) for name in used}
    if len(families) == 1 and indexed:
        (letter, mark), least = next(iter(lowest.items()))
        # Square brackets count from 0, as in Python; but with ^ and no x[0] it is R or Julia.
        first = 0 if least == 0 or (mark == "[" and "^" not in source.text) else 1
        if letter == "x" or least < 10:
            return {name: index - first for name, (_, _, index) in indexed.items()}
    for name, (letter, mark, _) in indexed.items():
        for other, (its_letter, its_mark, _) in parts.items():
            if its_mark != mark and (its_letter == letter or {letter, its_letter} <= {*"xyz"}):
                source.refuse(used[name], _MIXED, other=source.typed(used[other]))
    return {name: position for position, name in enumerate(sorted(parts, key=parts.__getitem__))}
