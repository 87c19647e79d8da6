"""`{A}` and `{2*A}` within a text. Braces that hold anything but a formula in the lab's variables
are left alone, and so are those that belong to LaTeX."""

import re
from collections.abc import Collection, Iterator
from contextlib import suppress

from core.base.errors import InputError
from core.lab.calculation import Values, variables_in
from core.lab.variables import number_of, spelt
from core.problems.formula.functions import FUNCTIONS

_BRACES = re.compile(r"(?<!\\)\{([^{}\n]{1,200})(?<!\\)\}")
_MATHEMATICS = re.compile(r"\$\$[^$]+\$\$|(?<![\d\\])\$(?![\s$])[^$]*(?<![\s\\])\$(?!\d)")
# These look at the text just before the braces, of which this much is enough.
_BEFORE = 200
_GROUP = r"\{(?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*\}"
_COMMAND = re.compile(
    rf"\\(?:(?:[dt]?frac|binom|overset|underset|stackrel)\s*(?:{_GROUP}|\w)?|sqrt\s*(?:\[[^]]*\])?"
    r"|math[a-z]+|text[a-z]*|operatorname|boldsymbol|bm|(?:wide)?(?:hat|tilde|bar)|vec|d?dot|check"
    r"|breve|acute|grave|(?:over|under)[a-z]+|begin|end)\s*\Z"
)
_SCRIPT = re.compile(r"[_^]\s*\Z")
_OPERAND = re.compile(r"(?:[\w)}\]²³] ?[-+−*/·×] ?|\\(?:cdot|times)\s*|[^\W_]|[-+−)])\Z")


def _templates(text: str, variables: Collection[str]) -> Iterator[tuple[re.Match[str], str]]:
    """Each with the text just before it."""
    for found in _BRACES.finditer(text) if variables else ():
        words = set(re.findall(r"[^\W\d]\w*", found[1]))
        try:
            if not words.isdisjoint(variables) and variables_in(found[1], variables):
                yield found, text[max(0, found.start() - _BEFORE) : found.start()]
        except InputError:
            continue


def _replaced(text: str, parts: list[tuple[re.Match[str], str]]) -> str:
    pieces, at = [], 0
    for found, new in parts:
        pieces += [text[at : found.start()], new]
        at = found.end()
    return "".join([*pieces, text[at:]])


def in_formula(text: str, values: Values) -> str:
    """A value is bracketed wherever it could otherwise be read in another way."""
    parts = []
    for found, before in _templates(text, values):
        if before.endswith("_"):
            continue
        number, after = spelt(number_of(found[1], values)), text[found.end() : found.end() + 1]
        word = re.search(r"(?<![\\\w])\d*([^\W\d]\w*) *\Z", before)
        if _COMMAND.search(before):
            number = f"{{{number}}}"
        elif word and word[1].lower() not in (*FUNCTIONS, "return"):
            # x(2) would be x₂.
            number = f"*({number})"
        elif (
            number.startswith("-")
            or before.rstrip()[-1:] not in "+-−*/^=(<>{"
            or re.match(r"[\w.,{]", after)
        ):
            number = f"({number})"
        parts.append((found, number))
    return _replaced(text, parts)


def _is_latex(found: re.Match[str], before: str, mathematics: list[range]) -> bool:
    is_script = _SCRIPT.search(before) and any(found.start() in span for span in mathematics)
    return bool(is_script or _COMMAND.search(before) or before.endswith("_"))


def _mathematics(text: str) -> list[range]:
    return [range(*span.span()) for span in _MATHEMATICS.finditer(text)]


def in_prose(text: str, values: Values) -> str:
    """Markdown. What has no value is left as it was typed; `doubtful_braces` lists it."""
    parts, mathematics = [], _mathematics(text) if values else []
    for found, before in _templates(text, values):
        if _is_latex(found, before, mathematics):
            continue
        try:
            number = spelt(number_of(found[1], values))
        except InputError:
            continue
        is_base = re.match(r"\s?\^|[²³]", text[found.end() : found.end() + 2])
        is_bracketed = number.startswith("-") and (is_base or _OPERAND.search(before))
        parts.append((found, f"({number})" if is_bracketed else number))
    return _replaced(text, parts)


def doubtful_braces(text: str, values: Values) -> list[str]:
    """Those that are still in the text as it is shown, and were most likely meant as values."""
    shown = in_prose(text, values)
    mathematics = _mathematics(shown)
    return [
        found[0]
        for found in _BRACES.finditer(shown)
        if re.fullmatch(r"[^,]*[^\W\d][^,]*", found[1])
        and not any(found.start() in span for span in mathematics)
        and not _is_latex(found, shown[max(0, found.start() - _BEFORE) : found.start()], [])
    ]


def names_in(text: str, variables: Collection[str]) -> set[str]:
    """The variables that its braces may read; or that it does, if it is all one formula."""
    with suppress(InputError):
        if "{" in text:
            return variables_in(text, variables)
    found = (variables_in(one[1], variables) for one, _ in _templates(text, variables))
    return set().union(*found)
