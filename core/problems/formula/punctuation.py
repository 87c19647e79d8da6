"""Two marks that have two meanings: the comma, decimal or between arguments, and the bar of |x|."""

import re
from collections.abc import Iterator, Mapping

from core.base.i18n import N_
from core.problems.formula.functions import FUNCTIONS, Function
from core.problems.formula.tokens import BRACKETS, NEVER_CLOSED, Source, Token, partners

Functions = Mapping[str, Function]

_DECIMAL = re.compile(r"[0-9]+,[0-9]+([eE][-+]?[0-9]+)?")
_THOUSANDS = re.compile(r"[1-9][0-9]{0,2},[0-9]{3}")
_OPERANDS = ("number", "constant", "variable")
_BEGINNINGS = {*_OPERANDS, *BRACKETS, "function", r"\frac", "|", "+", "-"}
_ENDINGS = {*_OPERANDS, *BRACKETS.values(), "close"}


def _levels(tokens: list[Token], kinds: tuple[str, ...]) -> dict[int, list[int]]:
    """The positions of these marks, by that of the bracket that they are directly in, or -1."""
    found: dict[int, list[int]] = {}
    within = [-1]
    for at, token in enumerate(tokens):
        if token.kind in BRACKETS:
            within.append(at)
        elif token.kind in BRACKETS.values() and len(within) > 1:
            within.pop()
        elif token.kind in kinds:
            found.setdefault(within[-1], []).append(at)
    return found


def _most_arguments(tokens: list[Token], opening: int, functions: Functions) -> float:
    is_call = opening > 0 and tokens[opening - 1].kind == "function"
    function = functions.get(tokens[opening - 1].text) if is_call else None
    return function.most if function else 1


def _without_lists(tokens: list[Token], functions: Functions) -> list[Token]:
    """max([x, y]) as max(x, y)."""
    closing, dropped = partners(tokens), set()
    for at, end in closing.items():
        if _most_arguments(tokens, at, functions) > 1 and closing.get(at + 1) == end - 1:
            is_whole = BRACKETS[tokens[at + 1].kind] == tokens[end - 1].kind
            dropped |= {at + 1, end - 1} if is_whole else set()
    return [token for at, token in enumerate(tokens) if at not in dropped]


def _is_between_digits(tokens: list[Token], at: int) -> bool:
    if not 0 < at < len(tokens) - 1:
        return False
    before, comma, after = tokens[at - 1 : at + 2]
    is_tight = (before.end, comma.end) == (comma.start, after.start)
    return is_tight and bool(_DECIMAL.fullmatch(before.text + comma.text + after.text))


def _decimal_commas(source: Source, tokens: list[Token], functions: Functions) -> Iterator[int]:
    """A comma between digits is decimal, unless a function needs it, as in max(0,1-x)."""
    for opening, marks in _levels(tokens, (",", ";")).items():
        most = _most_arguments(tokens, opening, functions)
        tight = [at for at in marks if _is_between_digits(tokens, at)]
        has_semicolons = any(tokens[at].kind == ";" for at in marks)
        if has_semicolons or len(marks) - len(tight) == most - 1:
            yield from tight
        elif tight and 1 < len(marks) != most - 1:
            message = N_(
                "the comma in {part} may be decimal or part two arguments; use a point, or a "
                "space after it"
            )
            source.refuse(tokens[tight[0] - 1], message, tokens[tight[0] + 1])


def read_commas(
    source: Source, tokens: list[Token], functions: Functions = FUNCTIONS
) -> list[Token]:
    """With each decimal comma inside its number."""
    tokens = _without_lists(tokens, functions)
    for at in sorted(_decimal_commas(source, tokens, functions), reverse=True):
        before, after = tokens[at - 1], tokens[at + 1]
        if _THOUSANDS.fullmatch(f"{before.text},{after.text}") or not _is_between_digits(
            tokens, at
        ):
            message = N_("the comma in {part} may mark thousands; use a point or nothing")
            source.refuse(before, message, after)
        number = Token("number", f"{before.text}.{after.text}", before.start, after.end)
        tokens[at - 1 : at + 2] = [number]
    return tokens


def read_bars(source: Source, tokens: list[Token], deepest: int) -> list[Token]:
    """With each bar as "open" or "close"."""
    read = list(tokens)
    for bars in _levels(tokens, ("|",)).values():
        for at, kind in zip(bars, _pairing(source, tokens, bars, deepest), strict=True):
            read[at] = tokens[at]._replace(kind=kind)
    return read


def _pairing(source: Source, tokens: list[Token], bars: list[int], deepest: int) -> list[str]:
    """Of all the ways to pair some bars, the one with the fewest oddities: a bar that opens on a
    sign or on another bar, or has a space on its inner side. So |x|-2|y| is two pairs, and
    |2|x|-1| is nested."""
    # By depth and the latest bar's kind: the oddities, whether another way has as few, and the way.
    ways: dict[tuple[int, str], tuple[int, bool, str]] = {(0, ""): (0, False, "")}
    for at in bars:
        bar, before, after = tokens[at], tokens[max(at - 1, 0)], tokens[at + 1]
        earlier, ways = ways, {}
        for (depth, latest), (oddities, is_tied, way) in earlier.items():
            moves = []
            if after.kind in _BEGINNINGS and depth <= deepest:
                odd = (after.kind in ("+", "-")) + source.text[bar.end].isspace()
                odd += before.kind == "|" and latest == "open"
                moves.append(((depth + 1, "open"), oddities + odd))
            if depth and (latest if before.kind == "|" else before.kind) in _ENDINGS:
                odd = source.text[bar.start - 1].isspace()
                moves.append(((depth - 1, "close"), oddities + odd))
            for state, total in moves:
                if state not in ways or total < ways[state][0]:
                    ways[state] = total, is_tied, f"{way} {state[1]}"
                elif total == ways[state][0]:
                    ways[state] = total, True, ways[state][2]
    if (0, "close") not in ways:
        source.refuse(tokens[bars[-1 if len(bars) % 2 else 0]], NEVER_CLOSED)
    _, is_tied, way = ways[0, "close"]
    if is_tied:
        message = N_("the bars in {part} can be paired in two ways; use abs( )")
        source.refuse(tokens[bars[0]], message, tokens[bars[-1]])
    return way.split()
