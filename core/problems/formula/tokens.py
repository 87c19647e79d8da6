"""Cuts a formula into numbers, words and symbols, however they were typeset."""

import re
import unicodedata
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple, NoReturn

from core.base.errors import InputError
from core.base.i18n import N_, tr

UNEXPECTED = N_("{part} does not belong here")
NEVER_CLOSED = N_("{part} is never closed")

BRACKETS = {"(": ")", "[": "]", "{": "}", "〖": "〗"}
LETTER = "A-Za-zÀ-ÖØ-öø-ÿΑ-Ρα-ω"
GREEK = {
    "alpha": "α", "beta": "β", "gamma": "γ", "delta": "δ", "eta": "η", "theta": "θ", "lambda": "λ",
    "mu": "μ", "xi": "ξ", "rho": "ρ", "sigma": "σ", "tau": "τ", "phi": "φ", "varphi": "φ",
    "psi": "ψ", "omega": "ω",
}  # fmt: skip

_LOOKALIKES = {
    **dict.fromkeys("−–—‐‑‒", "-"), **dict.fromkeys("×·⋅∙∗•", "*"), **dict.fromkeys("÷∕⁄", "/"),
    "ˆ": "^", "∣": "|", "│": "|", "≔": "=",
}  # fmt: skip
_SPELLINGS = {
    "**": "^", ".^": "^", ".*": "*", "./": "/", ":=": "=", "=>": "->", "→": "->",
    "↦": "->", r"\mapsto": "->", r"\cdot": "*", r"\times": "*", r"\ast": "*", r"\div": "/",
    r"\{": "{", r"\}": "}", r"\lbrack": "[", r"\rbrack": "]", r"\vert": "|",
    r"\dfrac": r"\frac", r"\tfrac": r"\frac", r"\frac": r"\frac", "{,}": ",",
}  # fmt: skip

_SUBSCRIPT = r"_\{\s*[0-9]+\s*\}|_\([0-9]+\)|[0-9_₀-₉]"
_WORD = rf"[{LETTER}](?:[{LETTER}]|{_SUBSCRIPT})*"
_FONT = r"\\(?:math(?:rm|it|bf)|operatorname|text|boldsymbol|vec)\s*"
_TOKEN = re.compile(
    r"(?P<abs>\\left\s*(?:\||\\l?vert)|\\lvert)|(?P<abs_end>\\right\s*(?:\||\\r?vert)|\\rvert)"
    # What only sets the type, or names a library.
    r"|(?P<nothing>\\(?:left|right|[bB]igg?[lr]?|displaystyle|textstyle|q?quad)(?![A-Za-z])"
    r"|\\[,;:!\s()\[\]\\]|[$~]|&(?=\s*[-+=])|\\(?:begin|end)\{(?:equation|align(?:ed)?)\*?\}"
    r"|(?:np|numpy|jnp|math|Math|torch|tf|sp|sympy|linalg)\.(?=[A-Za-z])"
    # MATLAB's mark of a line that goes on.
    r"|\.\.\.[ \r]*\n)"
    r"|(?P<number>(?:[0-9]+(?:\.(?![*/^]|\.\.)[0-9]*)?|\.[0-9]+)(?:[eE][-+]?[0-9]+)?|[¼-¾⅐-⅞])"
    # No digit follows a raised letter, where it would be read as an index.
    r"|(?P<raised>[⁺⁻]?(?:[⁰¹²³⁴-⁹]*[ˣʸᶻ]+|[⁰¹²³⁴-⁹]+"
    r"|⁽(?:[⁺⁻⁰¹²³⁴-⁹]|[ˣʸᶻ](?![⁰¹²³⁴-⁹]))+⁾))"
    r"|\\[dt]?frac"
    rf"|(?P<word>[√∛]|{_FONT}\{{\s*{_WORD}\s*\}}(?:(?=_)(?:{_SUBSCRIPT})+)?"
    rf"|\\[A-Za-z]+(?:(?=_)(?:{_SUBSCRIPT})+)?|\{{[{LETTER}]\}}(?=_)(?:{_SUBSCRIPT})+"
    # Spreadsheets fix a cell as A$1.
    rf"|[A-Z]\$[0-9]+|{_WORD})"
    r"|\*\*|\.[*/^]|:=|->|=>|\\[{}]|\{,\}|\S"
)
_TYPESETTING = re.compile(rf"{_FONT}|[\\{{}}()$\s]")


class FormulaError(InputError):
    """The mistake is text[position : position + length]; the length is 0 only for empty text."""

    def __init__(self, message: str, position: int = 0, length: int = 0) -> None:
        super().__init__(message)
        self.position, self.length = position, length


class Token(NamedTuple):
    # "number", "word", "raised" (a superscript follows), "end", or the symbol itself. A word later
    # becomes a "function", a "constant" or a "variable", and a bar "open" or "close".
    kind: str
    text: str
    start: int
    end: int


class Source:
    """A formula as it was typed, in which to point at mistakes."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.is_latex = "\\" in text or "_{" in text
        self.is_spreadsheet = text.lstrip().startswith("=")

    def typed(self, first: Token, last: Token | None = None) -> str:
        return self.text[first.start : (last or first).end]

    def fail(self, start: int, end: int, message: str) -> NoReturn:
        near = self.text[max(0, start - 12) : min(end, start + 14) + 12]
        line = tr(
            "{mistake} (character {position}, in {near})",
            mistake=message, position=start + 1, near=_quote(near),
        )  # fmt: skip
        raise FormulaError(line, start, end - start)

    def refuse(
        self, first: Token, message: str, last: Token | None = None, **values: object
    ) -> NoReturn:
        """`message` is untranslated, and quotes these tokens as {part}."""
        part = _quote(self.typed(first, last))
        self.fail(first.start, (last or first).end, tr(message, part=part, **values))


def _quote(text: str) -> str:
    line = "".join(c if c.isprintable() else "�" for c in " ".join(text.split()))
    return f'"{line}"' if len(line) <= 40 else f'"{line[:39]}…"'


@cache
def _plain(character: str) -> str:
    """𝑥 as x and − as -. It is always one character, so that places are kept."""
    if unicodedata.category(character) == "Cf":
        return " "
    if unicodedata.decomposition(character).startswith(("<font>", "<wide>", "<compat>")):
        usual = unicodedata.normalize("NFKC", character)
        character = usual if len(usual) == 1 else character
    return _LOOKALIKES.get(character, character)


def scan(text: str, offset: int = 0) -> Iterator[Token]:
    for match in _TOKEN.finditer("".join(map(_plain, text))):
        kind, part, start, end = match.lastgroup, match[0], *(offset + at for at in match.span())
        if kind is None or part in _SPELLINGS:
            symbol = _SPELLINGS.get(part, part)
            yield Token(symbol, symbol, start, end)
        elif kind == "abs":
            yield Token("word", "abs", start, end)
            yield Token("〖", "〖", start, end)
        elif kind == "abs_end":
            yield Token("〗", "〗", start, end)
        elif kind == "raised":
            yield Token(kind, "^", start, end)
            yield Token("(", "(", start, end)
            yield from scan(unicodedata.normalize("NFKC", part), start)
            yield Token(")", ")", start, end)
        elif kind == "word":
            word = re.sub("(?<![₀-₉])(?=[₀-₉])", "_", _TYPESETTING.sub("", part))
            yield Token(kind, unicodedata.normalize("NFKC", word), start, end)
        elif kind == "number":
            number = part if part.isascii() else repr(unicodedata.numeric(part))
            yield Token(kind, number, start, end)


def partners(tokens: list[Token]) -> dict[int, int]:
    """By position, the bracket that closes each opening one; or else the end."""
    found: dict[int, int] = {}
    waiting = []
    for at, token in enumerate(tokens):
        if token.kind in BRACKETS:
            waiting.append(at)
        elif token.kind in BRACKETS.values() and waiting:
            found[waiting.pop()] = at
    return found | dict.fromkeys(waiting, len(tokens))
